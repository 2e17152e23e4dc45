// RUN: terrace opt %s --interchange-loops | FileCheck %s
// RUN: terrace opt %s --interchange-loops=order=2,0,1 | FileCheck %s --check-prefix ROTATED
// RUN: terrace opt %s --interchange-loops --remarks 2>&1 | FileCheck %s --check-prefix REMARK
// RUN: not terrace opt %s --interchange-loops=order=1,1 2>&1 | FileCheck %s --check-prefix WRONG
// RUN: terrace run %s --entry sums --pipeline interchange-loops{order=2,0,1} --check-passes

// WRONG: `order` must list each depth from 0 to 1 once

// CHECK-LABEL: @sums
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 3
// CHECK-NEXT: affine.for %[[I:.*]] = 1 to 4
// CHECK-NEXT: affine.for %[[K:.*]] = 0 to 5
// CHECK-NEXT: affine.load %{{.*}}[%[[I]] - 1, %[[J]], %[[K]]]
// ROTATED-LABEL: @sums
// ROTATED-NEXT: 0 to 5
// ROTATED-NEXT: 1 to 4
// ROTATED-NEXT: 0 to 3
// ROTATED-NEXT: affine.load
func.func @sums(%m: memref<4x3x5xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 3 {
      affine.for %k = 0 to 5 {
        %up = affine.load %m[%i - 1, %j, %k] : memref<4x3x5xi32>
        %twice = arith.addi %up, %up : i32
        affine.store %twice, %m[%i, %j, %k] : memref<4x3x5xi32>
      }
    }
  }
  return
}

// CHECK-LABEL: @slanted
// CHECK-NEXT: affine.for %{{.*}} = 1 to 4
// REMARK: not interchanged, because {{.*}} goes backward in an inner loop
func.func @slanted(%m: memref<4x4xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 3 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<4x4xi32>
      affine.store %x, %m[%i, %j] : memref<4x4xi32>
    }
  }
  return
}
