// RUN: terrace opt %s --lower-affine | FileCheck %s
// RUN: terrace run %s --entry half --arg -9223372036854775808 | FileCheck %s --check-prefix HALF
// RUN: terrace run %s --engine interp --entry copies --arg '[1, 2, 3, 4, 5, 6]' | FileCheck %s --check-prefix COPY
// RUN: terrace run %s --engine interp --entry copies --arg '[1, 2, 3, 4, 5, 6]' --pipeline lower-affine | FileCheck %s --check-prefix COPY

// HALF: -4611686018427387904
func.func @half(%n: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 ceildiv 2)>(%n)
  return %0 : index
}

// CHECK-LABEL: @copies
// CHECK: memref.dma_start
// CHECK: memref.dma_wait
// COPY: result_0: 4xi8 = [2, 3, 5, 6]
func.func @copies(%slow: memref<6xi8>) -> memref<4xi8, 1> {
  %fast = memref.alloc() : memref<4xi8, 1>
  %tag = memref.alloc() : memref<1xi32>
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  affine.dma_start %slow[1], %fast[0], %tag[0], %c4, %c3, %c2 : memref<6xi8>, memref<4xi8, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c4 : memref<1xi32>
  return %fast : memref<4xi8, 1>
}

// CHECK-LABEL: @no_loops
// CHECK-NEXT: return %arg0
func.func @no_loops(%x: f32) -> f32 {
  %0 = affine.parallel () = () to () reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return %0 : f32
}
