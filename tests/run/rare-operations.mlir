// RUN: terrace run %s --entry slices | FileCheck %s --check-prefix SLICES
// RUN: terrace run %s --entry constants | FileCheck %s --check-prefix CONSTANTS
// RUN: terrace run %s --entry transfer | FileCheck %s --check-prefix TRANSFER
// RUN: terrace run %s --entry tiled | FileCheck %s --check-prefix TILED
// RUN: terrace run %s --entry indirect --arg 1+2j | FileCheck %s --check-prefix INDIRECT
// RUN: terrace run %s --entry columns --arg '[[1, 2, 3], [4, 5, 6]]' | FileCheck %s --check-prefix COLUMNS

// SLICES: [5, 6],
// SLICES-NEXT: [1, 2]]
// SLICES: [1, 2],
// SLICES-NEXT: [0, 0],
// SLICES-NEXT: [5, 6]]
func.func @slices() -> (tensor<2x2xi32>, tensor<3x2xi32>) {
  %rows = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %zeros = arith.constant dense<0> : tensor<3x2xi32>
  %which = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %0 = tensor.gather %rows[%which] gather_dims([0]) : (tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %1 = tensor.scatter %0 into %zeros[%which] scatter_dims([0]) unique
    : (tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x1xindex>) -> tensor<3x2xi32>
  return %0, %1 : tensor<2x2xi32>, tensor<3x2xi32>
}

// CONSTANTS: [1, 9, 3]
func.func @constants() -> tensor<3xi16> {
  %blob = arith.constant dense_resource<weights> : tensor<3xi16>
  %sparse = arith.constant sparse<[[1]], [7]> : tensor<3xi16>
  %0 = arith.addi %blob, %sparse : tensor<3xi16>
  return %0 : tensor<3xi16>
}

memref.global "private" constant @digits : memref<6xi32> = dense<[0, 1, 2, 3, 4, 5]>

// TRANSFER: [1, 2, 4, 5]
func.func @transfer() -> memref<4xi32, 1> {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c2 = index.constant 2
  %c3 = index.add %c1, %c2
  %c4 = index.mul %c2, %c2
  %digits = memref.get_global @digits : memref<6xi32>
  %fast = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %digits[%c1], %fast[%c0], %c4, %tag[%c0], %c3, %c2 : memref<6xi32>, memref<4xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  return %fast : memref<4xi32, 1>
}

// TILED: result_0: i64 = 1
func.func @tiled() -> index {
  %tiled = memref.alloc() : memref<8xindex, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  affine.for %i = 0 to 8 {
    affine.store %i, %tiled[%i] : memref<8xindex, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  }
  %0 = affine.load %tiled[1] : memref<8xindex, affine_map<(i) -> (i mod 4, i floordiv 4)>>
  return %0 : index
}

func.func private @square(%z: complex<f32>) -> complex<f32> {
  %0 = complex.mul %z, %z : complex<f32>
  return %0 : complex<f32>
}

// INDIRECT: = -3.0+4.0j
func.func @indirect(%z: complex<f32>) -> complex<f32> {
  %f = constant @square : (complex<f32>) -> complex<f32>
  %0 = call_indirect %f(%z) : (complex<f32>) -> complex<f32>
  return %0 : complex<f32>
}

// A host's array is indexed the same whatever the layout.
// COLUMNS: [1, 2, 3],
// COLUMNS-NEXT: [3, 5, 6]]
func.func @columns(%m: memref<?x?xi32, strided<[1, ?], offset: 2>>) {
  %0 = affine.load %m[0, 2] : memref<?x?xi32, strided<[1, ?], offset: 2>>
  affine.store %0, %m[1, 0] : memref<?x?xi32, strided<[1, ?], offset: 2>>
  return
}

{-# dialect_resources: { builtin: { weights: "0x02000000010002000300" } } #-}
