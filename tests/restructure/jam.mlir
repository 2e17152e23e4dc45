// RUN: terrace opt %s --affine-loop-unroll-jam=unroll-jam-factor=2 | FileCheck %s
// RUN: terrace opt %s --affine-loop-unroll-jam --remarks 2>&1 | FileCheck %s --check-prefix WHY
// RUN: terrace run %s --engine interp --pipeline 'affine-loop-unroll-jam{unroll-jam-factor=2}' --entry row_sums \
// RUN:   --arg '[[1, 2], [3, 4], [5, 6]]' --arg '[0, 0, 0]' --arg 0 | FileCheck %s --check-prefix SUMS

// WHY: not unrolled and jammed, because the read-after-write dependence {{.*}} would be reversed

// CHECK-LABEL: func.func @row_sums
// CHECK: affine.for {{.*}} -> (i32, i32)
// SUMS: arr_1: 3xi32 = [3, 7, 11]
func.func @row_sums(%m: memref<3x2xi32>, %sums: memref<3xi32>, %zero: i32) {
  affine.for %i = 0 to 3 {
    %sum = affine.for %j = 0 to 2 iter_args(%partial = %zero) -> i32 {
      %0 = affine.load %m[%i, %j] : memref<3x2xi32>
      %1 = arith.addi %partial, %0 : i32
      affine.yield %1 : i32
    }
    affine.store %sum, %sums[%i] : memref<3xi32>
  }
  return
}

// CHECK-LABEL: func.func @reads_up_and_left
// CHECK-NEXT: affine.for %{{.*}} = 1 to 9 step 2
func.func @reads_up_and_left(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 8 {
      %0 = affine.load %m[%i - 1, %j - 1] : memref<9x9xi32>
      affine.store %0, %m[%i, %j] : memref<9x9xi32>
    }
  }
  return
}

// CHECK-LABEL: func.func @reads_up_and_right
// CHECK-NEXT: affine.for %{{.*}} = 1 to 9 {
func.func @reads_up_and_right(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 8 {
      %0 = affine.load %m[%i - 1, %j + 1] : memref<9x9xi32>
      affine.store %0, %m[%i, %j] : memref<9x9xi32>
    }
  }
  return
}
