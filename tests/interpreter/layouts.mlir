// RUN: terrace run %s --engine interp | FileCheck %s

#tiled = affine_map<(d0) -> (d0 floordiv 2, d0 mod 2)>

func.func @strides(%m: memref<2x3xf32, strided<[1, ?]>>) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
    : memref<2x3xf32, strided<[1, ?]>> -> memref<f32>, index, index, index, index, index
  vector.print %strides#1 : index
  return
}

func.func @main() {
  // A stride that nothing gives is the extent of the others.
  // CHECK: 2
  // CHECK-NEXT: 7
  %t = arith.constant dense<0.0> : tensor<2x3xf32>
  %chosen = bufferization.to_buffer %t : tensor<2x3xf32> to memref<2x3xf32, strided<[1, ?]>>
  call @strides(%chosen) : (memref<2x3xf32, strided<[1, ?]>>) -> ()
  %c7 = arith.constant 7 : index
  %given = memref.alloc()[%c7] : memref<2x3xf32, strided<[1, ?]>>
  call @strides(%given) : (memref<2x3xf32, strided<[1, ?]>>) -> ()

  // CHECK-NEXT: 3
  %tiles = memref.alloc() : memref<4xindex, #tiled>
  affine.for %i = 0 to 4 {
    affine.store %i, %tiles[%i] : memref<4xindex, #tiled>
  }
  %last = affine.load %tiles[3] : memref<4xindex, #tiled>
  vector.print %last : index

  // CHECK-NEXT: -4611686018427387904
  %least = arith.constant -9223372036854775808 : index
  %half = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%least)
  %signed = arith.index_cast %half : index to i64
  vector.print %signed : i64
  return
}
