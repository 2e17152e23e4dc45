// RUN: terrace opt %s --lower-affine --simplify --loop-invariant-code-motion --cse --replace-scalars \
// RUN:   --vectorize-loops --simplify --remarks 2>&1 | FileCheck %s

// CHECK-LABEL: @with_remainder
// CHECK: scf.for %{{.*}} = %c0 to %c32 step %c16
// CHECK-COUNT-4: arith.mulf %{{.*}} : vector<4xf32>
// CHECK: scf.for %{{.*}} = %c32 to %c40 step %c4
// CHECK: scf.for %{{.*}} = %c40 to %c43 step %c1
func.func @with_remainder(%a: memref<43xf32>, %x: f32) {
  affine.for %i = 0 to 43 {
    %0 = affine.load %a[%i] : memref<43xf32>
    %1 = arith.mulf %0, %x : f32
    affine.store %1, %a[%i] : memref<43xf32>
  }
  return
}

// A distance of four leaves room for one vector at a time, and no more.
// CHECK-LABEL: @distant_dependence
// CHECK: scf.for %{{.*}} = %c4 to %c64 step %c4
func.func @distant_dependence(%a: memref<64xi32>) {
  affine.for %i = 4 to 64 {
    %0 = affine.load %a[%i - 4] : memref<64xi32>
    affine.store %0, %a[%i] : memref<64xi32>
  }
  return
}

// Each sum keeps its order, in a lane of its own.
// CHECK-LABEL: @column_sums
// CHECK: iter_args{{.*}} -> (vector<2xf64>, vector<2xf64>, vector<2xf64>, vector<2xf64>)
// CHECK-NOT: store
// CHECK: scf.yield
// CHECK: vector.store
func.func @column_sums(%a: memref<16x16xf64>, %sums: memref<16xf64>) {
  affine.for %j = 0 to 16 {
    affine.for %i = 0 to 16 {
      %0 = affine.load %a[%i, %j] : memref<16x16xf64>
      %1 = affine.load %sums[%j] : memref<16xf64>
      %2 = arith.addf %1, %0 : f64
      affine.store %2, %sums[%j] : memref<16xf64>
    }
  }
  return
}

// Each iteration reads what the one before wrote, which therefore stays in a register.
// CHECK-LABEL: @recurrence
// CHECK: %[[FIRST:.*]] = memref.load %arg0[%c0]
// CHECK-NEXT: iter_args(%{{.*}} = %[[FIRST]])
// CHECK-NOT: load
func.func @recurrence(%a: memref<64xf32>) {
  affine.for %i = 1 to 64 {
    %0 = affine.load %a[%i - 1] : memref<64xf32>
    %1 = arith.addf %0, %0 : f32
    affine.store %1, %a[%i] : memref<64xf32>
  }
  return
}

// CHECK-LABEL: @near_dependence
// CHECK-NOT: vector.
func.func @near_dependence(%a: memref<64xf32>) {
  // CHECK: [[@LINE+1]]:3: remark: this loop is not vectorised, because the load on line [[@LINE+2]] may depend on the store
  affine.for %i = 2 to 64 {
    %0 = affine.load %a[%i - 2] : memref<64xf32>
    %1 = arith.addf %0, %0 : f32
    affine.store %1, %a[%i] : memref<64xf32>
  }
  return
}
