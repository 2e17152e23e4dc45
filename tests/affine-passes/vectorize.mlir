// RUN: terrace opt %s --affine-super-vectorize="virtual-vector-size=4 vectorize-reductions" | FileCheck %s
// RUN: terrace opt %s --affine-super-vectorize="virtual-vector-size=2,4 test-fastest-varying=0,1" --mlir-print-local-scope \
// RUN:   | FileCheck %s --check-prefix BLOCK
// RUN: terrace opt %s --affine-super-vectorize=virtual-vector-size=4 --remarks 2>&1 | FileCheck %s --check-prefix WHY
// RUN: terrace run %s --engine interp | FileCheck %s --check-prefix VALUE
// RUN: terrace run %s --engine interp --pipeline "affine-super-vectorize{virtual-vector-size=4 vectorize-reductions}" \
// RUN:   | FileCheck %s --check-prefix VALUE

// The buffer ends where the loop does, so no mask is needed.
// CHECK-LABEL: @whole_buffer
// CHECK-NEXT: %[[X:.*]] = vector.broadcast %arg1 : f32 to vector<4xf32>
// CHECK: affine.for %[[I:.*]] = 0 to %{{.*}} step 4
// CHECK: %[[V:.*]] = vector.transfer_read %arg0[%[[I]]]
// CHECK-NEXT: %[[W:.*]] = arith.mulf %[[V]], %[[X]] : vector<4xf32>
// CHECK-NEXT: vector.transfer_write %[[W]], %arg0[%[[I]]] :
func.func @whole_buffer(%m: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %0 = affine.load %m[%i] : memref<?xf32>
    %1 = arith.mulf %0, %x : f32
    affine.store %1, %m[%i] : memref<?xf32>
  }
  return
}

// BLOCK-LABEL: @by_columns
// BLOCK-NEXT: step 2
// BLOCK-NEXT: step 4
// BLOCK: vector.transfer_read {{.*}} affine_map<(d0) -> (d0, 0)>
// BLOCK: vector.create_mask {{.*}} : vector<4x2xi1>
// BLOCK-NEXT: vector.transfer_write {{.*}} affine_map<(d0, d1) -> (d1, d0)>
func.func @by_columns(%row: memref<8xf32>, %m: memref<8x8xf32>) {
  affine.for %j = 0 to 8 {
    affine.for %i = 0 to 7 {
      %0 = affine.load %row[%j] : memref<8xf32>
      affine.store %0, %m[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

// CHECK-LABEL: @declined
// CHECK-NOT: vector
// WHY: not vectorised, because an `affine.store` in it does not reach neighbouring elements
// WHY: not vectorised, because its step is not 1
// WHY: not vectorised, because an `arith.divsi` in it could fail in the lanes beyond the loop's end
// WHY: not vectorised, because the read-after-write dependence
func.func @declined(%m: memref<16xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i * 2] : memref<16xi32>
  }
  affine.for %i = 0 to 8 step 2 {
    affine.store %x, %m[%i] : memref<16xi32>
  }
  affine.for %i = 0 to 7 {
    %0 = affine.load %m[%i] : memref<16xi32>
    %1 = arith.divsi %x, %0 : i32
  }
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i] : memref<16xi32>
    affine.store %0, %m[%i + 1] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: @main
// CHECK: vector.create_mask
// CHECK-NEXT: vector.transfer_write
// CHECK: arith.select
// CHECK: vector.reduction <add>
// VALUE: 18
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloca() : memref<16xi32>
  affine.for %i = 0 to 16 {
    affine.store %one, %m[%i] : memref<16xi32>
  }
  affine.for %i = 0 to 5 {
    affine.store %two, %m[%i] : memref<16xi32>
  }
  %sum = affine.for %i = 0 to 11 iter_args(%old = %two) -> i32 {
    %0 = affine.load %m[%i] : memref<16xi32>
    %1 = arith.addi %old, %0 : i32
    affine.yield %1 : i32
  }
  return %sum : i32
}
