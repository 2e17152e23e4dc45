// RUN: terrace opt %s --affine-loop-tile=tile-sizes=8 --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --affine-loop-tile="tile-size=8 separate" --mlir-print-local-scope | FileCheck %s --check-prefix FULL
// RUN: terrace opt %s --affine-loop-tile=cache-size=1 | FileCheck %s --check-prefix MODEL
// RUN: terrace opt %s --affine-loop-tile --remarks 2>&1 | FileCheck %s --check-prefix WHY

// CHECK-LABEL: @wavefront
// CHECK-NEXT: affine.for %[[I:.*]] = 1 to %arg1 step 8
// CHECK-NEXT: affine.for %[[J:.*]] = 1 to 65 step 4
// CHECK-NEXT: affine.for {{.*}} to min affine_map<(d0)[s0] -> (d0 + 8, s0)>(%[[I]])[%arg1]
// CHECK-NEXT: affine.for {{.*}} to affine_map<(d0) -> (d0 + 4)>(%[[J]])
// FULL-LABEL: @wavefront
// FULL: affine.if affine_set<(d0)[s0] : (-d0 + s0 - 8 >= 0)>
// FULL-NEXT: affine.for {{.*}} to affine_map<(d0) -> (d0 + 8)>
// FULL: else
// FULL-NEXT: affine.for {{.*}} to min
// MODEL-LABEL: @wavefront
// MODEL-NEXT: step 4
// MODEL-NEXT: step 4
func.func @wavefront(%m: memref<65x65xf32>, %n: index) {
  affine.for %i = 1 to %n {
    affine.for %j = 1 to 65 {
      %0 = affine.load %m[%i - 1, %j - 1] : memref<65x65xf32>
      affine.store %0, %m[%i, %j] : memref<65x65xf32>
    }
  }
  return
}

// CHECK-LABEL: @untileable
// CHECK-NOT: step
// WHY: not tiled, because the read-after-write dependence from `affine.store` {{.*}} goes backward in an inner loop
// WHY: not tiled, because it is not rectangular
// WHY: not tiled, because the {{.*}} dependence from `vector.print`
func.func @untileable(%m: memref<65x65xf32>) {
  affine.for %i = 1 to 64 {
    affine.for %j = 0 to 64 {
      %0 = affine.load %m[%i - 1, %j + 1] : memref<65x65xf32>
      affine.store %0, %m[%i, %j] : memref<65x65xf32>
    }
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
    }
  }
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      vector.print %j : index
    }
  }
  return
}
