// RUN: terrace opt %s --affine-parallelize | FileCheck %s --check-prefixes CHECK,PLAIN
// RUN: terrace opt %s --affine-parallelize="parallel-reductions max-nested=1" | FileCheck %s --check-prefixes CHECK,OTHER
// RUN: terrace opt %s --affine-parallelize --remarks 2>&1 | FileCheck %s --check-prefix WHY

// CHECK-LABEL: @rows_in_order
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.parallel (%{{.*}}) = (0) to (symbol(%arg1)) step (2)
// PLAIN-NEXT: affine.parallel
// OTHER-NEXT: affine.for
// WHY: not made parallel, because the read-after-write dependence from `affine.store` {{.*}} is carried by this loop
func.func @rows_in_order(%m: memref<8x?xf32>, %n: index) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to %n step 2 {
      affine.for %k = 0 to 2 {
        %0 = affine.load %m[%i - 1, %j] : memref<8x?xf32>
        affine.store %0, %m[%i, %j + %k] : memref<8x?xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: @sum
// PLAIN-NEXT: affine.for
// OTHER-NEXT: %[[SUM:.*]] = affine.parallel {{.*}} reduce ("addi")
// OTHER-NEXT: %[[V:.*]] = affine.load
// OTHER-NEXT: affine.yield %[[V]]
// OTHER: arith.addi %arg1, %[[SUM]]
func.func @sum(%m: memref<8xi32>, %start: i32) -> i32 {
  %sum = affine.for %i = 0 to 8 iter_args(%old = %start) -> i32 {
    %0 = affine.load %m[%i] : memref<8xi32>
    %1 = arith.addi %0, %old : i32
    affine.yield %1 : i32
  }
  return %sum : i32
}

// CHECK-LABEL: @running_sum
// CHECK-NEXT: affine.for
func.func @running_sum(%m: memref<8xi32>, %start: i32) {
  affine.for %i = 0 to 8 iter_args(%old = %start) -> i32 {
    %1 = arith.addi %start, %old : i32
    affine.store %1, %m[%i] : memref<8xi32>
    affine.yield %1 : i32
  }
  return
}

// CHECK-LABEL: @own_scratch
// CHECK-NEXT: affine.parallel
func.func @own_scratch(%x: f32) {
  affine.for %i = 0 to 8 {
    %t = memref.alloca() : memref<f32>
    affine.store %x, %t[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @vectors_overlap
// CHECK-NEXT: affine.for
// CHECK: affine.parallel
func.func @vectors_overlap(%m: memref<32xf32>, %v: vector<4xf32>) {
  affine.for %i = 0 to 8 {
    affine.vector_store %v, %m[%i * 3] : memref<32xf32>, vector<4xf32>
  }
  affine.for %i = 0 to 8 {
    affine.vector_store %v, %m[%i * 4] : memref<32xf32>, vector<4xf32>
  }
  return
}

// CHECK-LABEL: @not_decided
// CHECK-NOT: affine.parallel
func.func @not_decided(%m: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %m[%i * symbol(%n)] : memref<?xf32>
  }
  affine.for %i = 0 to 8 {
    %view = memref.subview %m[%i] [8] [1] : memref<?xf32> to memref<8xf32, strided<[1], offset: ?>>
    affine.store %x, %view[7 - %i] : memref<8xf32, strided<[1], offset: ?>>
  }
  return
}
