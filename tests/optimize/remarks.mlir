// RUN: terrace opt %s --lower-affine --vectorize-loops --remarks 2>&1 | FileCheck %s

// A loop that has vectors already is not said to lack them.
// CHECK-NOT: not vectorised
// CHECK: func.func @by_hand
func.func @by_hand(%a: memref<64xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to 64 step 4 {
    vector.store %v, %a[%i] : memref<64xf32>, vector<4xf32>
  }
  return
}
