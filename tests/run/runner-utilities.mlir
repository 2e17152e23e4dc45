// RUN: terrace run %s | FileCheck %s --strict-whitespace

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI8(tensor<*xi8>)
func.func private @printMemrefC32(tensor<*xcomplex<f32>>)
func.func private @printF32(f32)
func.func private @printComma()
func.func private @printNewline()
func.func private @logbf(f32) -> f32
func.func private @powf(f32, f32) -> f32
func.func private @rtclock() -> f64

memref.global "private" constant @grid : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.5, 6.0]]>

func.func @main() {
  %start = call @rtclock() : () -> f64
  %grid = memref.get_global @grid : memref<2x3xf32>
  %corner = memref.subview %grid[0, 1] [2, 2] [1, 1] : memref<2x3xf32> to memref<2x2xf32, strided<[3, 1], offset: 1>>
  %any = memref.cast %corner : memref<2x2xf32, strided<[3, 1], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  // CHECK:      Unranked Memref base@ = 0x0 rank = 2 offset = 1 sizes = [2, 2] strides = [3, 1] data =
  // CHECK-NEXT: {{\[}}[2,   3],
  // CHECK-NEXT:  [5.5,   6]]

  %letters = arith.constant dense<[72, 105]> : tensor<2xi8>
  %word = tensor.cast %letters : tensor<2xi8> to tensor<*xi8>
  call @printMemrefI8(%word) : (tensor<*xi8>) -> ()
  // CHECK: [H,  i]

  %number = arith.constant dense<(1.5, -2.0)> : tensor<complex<f32>>
  %single = tensor.cast %number : tensor<complex<f32>> to tensor<*xcomplex<f32>>
  call @printMemrefC32(%single) : (tensor<*xcomplex<f32>>) -> ()
  // CHECK:      rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT: [(1.5,-2)]

  %three = arith.constant 3.0 : f32
  %power = call @powf(%three, %three) : (f32, f32) -> f32
  %exponent = call @logbf(%power) : (f32) -> f32
  call @printF32(%power) : (f32) -> ()
  call @printComma() : () -> ()
  call @printF32(%exponent) : (f32) -> ()
  call @printNewline() : () -> ()
  // CHECK-NEXT: 27, 4

  %in_2020 = arith.constant 1.6e9 : f64
  %is_now = arith.cmpf ogt, %start, %in_2020 : f64
  vector.print %is_now : i1
  // CHECK-NEXT: 1
  return
}
