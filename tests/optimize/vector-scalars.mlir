// RUN: terrace opt %s --lower-affine --simplify --loop-invariant-code-motion --replace-scalars | FileCheck %s

// CHECK-LABEL: @two_sums
// CHECK: iter_args{{.*}} -> (vector<4xf32>, vector<4xf32>)
// CHECK-NOT: store
// CHECK: scf.yield
func.func @two_sums(%sums: memref<8xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  affine.for %k = 0 to 100 {
    %0 = vector.load %sums[%c0] : memref<8xf32>, vector<4xf32>
    %1 = arith.addf %0, %v : vector<4xf32>
    vector.store %1, %sums[%c0] : memref<8xf32>, vector<4xf32>
    %2 = vector.load %sums[%c4] : memref<8xf32>, vector<4xf32>
    %3 = arith.subf %2, %v : vector<4xf32>
    vector.store %3, %sums[%c4] : memref<8xf32>, vector<4xf32>
  }
  return
}

// The vector runs on into the next row, where the scalar is stored.
// CHECK-LABEL: @across_rows
// CHECK: vector.load
func.func @across_rows(%a: memref<2x3xf32>, %v: vector<4xf32>, %x: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  vector.store %v, %a[%c0, %c0] : memref<2x3xf32>, vector<4xf32>
  memref.store %x, %a[%c1, %c0] : memref<2x3xf32>
  %0 = vector.load %a[%c0, %c0] : memref<2x3xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}
