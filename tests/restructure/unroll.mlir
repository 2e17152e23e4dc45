// RUN: terrace opt %s --affine-loop-unroll=unroll-factor=2 --mlir-print-local-scope | FileCheck %s
// RUN: terrace opt %s --affine-loop-unroll=unroll-factor=-1 --remarks 2>&1 | FileCheck %s --check-prefix FULL
// RUN: terrace run %s --engine interp --pipeline 'affine-loop-unroll{unroll-factor=2}' --entry swaps | FileCheck %s --check-prefix SWAPS
// RUN: terrace run %s --engine interp --pipeline affine-loop-unroll --entry counts --arg -1 | FileCheck %s --check-prefix NONE
// RUN: terrace run %s --engine interp --pipeline affine-loop-unroll --entry counts --arg 7 | FileCheck %s --check-prefix SEVEN

// FULL-DAG: not unrolled, because its trip count is not a constant
// FULL-DAG: not unrolled, because it would have more than 1048576 operations

// Two swaps cancel, and the fifth iteration is left over.
// CHECK-LABEL: @swaps
// CHECK: %[[R:.*]]:2 = affine.for %[[I:.*]] = 0 to 4 step 2 iter_args(%[[A:.*]] = %{{.*}}, %[[B:.*]] = %{{.*}})
// CHECK: affine.apply affine_map<(d0) -> (d0 + 1)>(%[[I]])
// CHECK: affine.yield %[[A]], %[[B]]
// CHECK: vector.print %c4
// CHECK: return %[[R]]#1, %[[R]]#0
// SWAPS: result_0: i32 = 2
// SWAPS: result_1: i32 = 1
func.func @swaps() -> (i32, i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %0:2 = affine.for %i = 0 to 5 iter_args(%a = %one, %b = %two) -> (i32, i32) {
    vector.print %i : index
    affine.yield %b, %a : i32, i32
  }
  return %0#0, %0#1 : i32, i32
}

// The remainder of a loop that never runs must not run either.
// CHECK-LABEL: @counts
// CHECK: affine.for %{{.*}} = max affine_map<()[s0] -> ((s0 floordiv 2) * 2, 0)>
// NONE: result_0: i32 = 0
// SEVEN: result_0: i32 = 7
func.func @counts(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = affine.for %i = 0 to %n iter_args(%count = %zero) -> i32 {
    %next = arith.addi %count, %one : i32
    affine.yield %next : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @size_is_not_negative
// CHECK-NOT: max
// CHECK: return
func.func @size_is_not_negative(%m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xindex>
  affine.for %i = 0 to %n {
    affine.store %i, %m[%i] : memref<?xindex>
  }
  return
}

func.func @long() {
  affine.for %i = 0 to 1000000000 {
    vector.print %i : index
  }
  return
}
