// RUN: terrace opt %s --affine-loop-invariant-code-motion | FileCheck %s
// RUN: terrace opt %s --affine-loop-invariant-code-motion --remarks 2>&1 | FileCheck %s --check-prefix WHY

// CHECK-LABEL: @level_by_level
// CHECK-NEXT: affine.load %arg0[0]
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// CHECK-NEXT: affine.for
// CHECK-NEXT: }
func.func @level_by_level(%a: memref<8xf32>, %b: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %0 = affine.load %a[0] : memref<8xf32>
      affine.store %0, %b[%i] : memref<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @may_not_run
// CHECK-NEXT: arith.muli
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: affine.store
// WHY: this stays in its loop, because the loop may not run at all
func.func @may_not_run(%m: memref<i32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    %0 = arith.muli %x, %x : i32
    %1 = arith.divsi %0, %x : i32
    affine.store %0, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @written_through_a_view
// CHECK: affine.for
// CHECK-NEXT: affine.load
// WHY: read-after-write dependence from `affine.store` {{.*}} whose buffers may alias, may be broken
func.func @written_through_a_view(%m: memref<8xi32>) {
  %view = memref.cast %m : memref<8xi32> to memref<?xi32>
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[0] : memref<8xi32>
    %1 = arith.addi %0, %0 : i32
    affine.store %1, %view[%i] : memref<?xi32>
  }
  return
}

memref.global @counter : memref<i32> = dense<0>
func.func private @count()

// A call can reach a global, but not a buffer that nothing has been given.
// CHECK-LABEL: @across_a_call
// CHECK: affine.load %arg0[]
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load
func.func @across_a_call(%m: memref<i32>) {
  %global = memref.get_global @counter : memref<i32>
  affine.for %i = 0 to 8 {
    %0 = affine.load %global[] : memref<i32>
    %1 = affine.load %m[] : memref<i32>
    func.call @count() : () -> ()
  }
  return
}
