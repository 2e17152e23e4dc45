// RUN: terrace opt %s --normalize-memrefs | FileCheck %s
// RUN: terrace run %s --engine interp --entry caller --arg 6 --pipeline normalize-memrefs | FileCheck %s --check-prefix VALUE

!tiled = memref<10xindex, affine_map<(i) -> (i floordiv 4, i mod 4)>>

// CHECK-LABEL: @fill(%arg0: memref<3x4xindex>)
// CHECK: affine.store %arg1, %arg0[%arg1 floordiv 4, %arg1 mod 4]
func.func private @fill(%m: !tiled) {
  affine.for %i = 0 to 10 {
    affine.store %i, %m[%i] : !tiled
  }
  return
}

// CHECK-LABEL: @caller
// CHECK-NEXT: memref.alloca() : memref<3x4xindex>
// VALUE: result_0: i64 = 6
func.func @caller(%i: index) -> index {
  %m = memref.alloca() : !tiled
  call @fill(%m) : (!tiled) -> ()
  %x = memref.load %m[%i] : !tiled
  return %x : index
}

// CHECK-LABEL: @measured(%arg0: memref<10xindex, #
func.func @measured(%m: !tiled) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : !tiled
  return %size : index
}

// CHECK-LABEL: @unbounded(%arg0: memref<4xi8, #{{.*}}>, %arg1: memref<4xi8, strided<[?]>>)
func.func @unbounded(%before: memref<4xi8, affine_map<(i) -> (i - 1)>>, %spaced: memref<4xi8, strided<[?]>>) {
  return
}
