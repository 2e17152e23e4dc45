// RUN: terrace opt %s --affine-loop-normalize --canonicalize --affine-loop-coalescing --canonicalize --mlir-print-local-scope | FileCheck %s
// RUN: terrace run %s --engine interp --pipeline affine-loop-normalize,canonicalize,affine-loop-coalescing --entry strided | FileCheck %s --check-prefix STRIDED
// RUN: terrace run %s --engine interp --pipeline affine-loop-coalescing --entry counts --arg 3 | FileCheck %s --check-prefix NINE
// RUN: terrace run %s --engine interp --pipeline affine-loop-coalescing --entry counts --arg -3 | FileCheck %s --check-prefix NONE

// CHECK-LABEL: @strided
// CHECK-NEXT: affine.for %{{.*}} = 0 to 4 {
// CHECK-NOT: affine.for
// CHECK: affine.parallel (%{{.*}}) = (0) to (2) {
// STRIDED: 12
// STRIDED-NEXT: 15
// STRIDED-NEXT: 32
// STRIDED-NEXT: 35
// STRIDED-NEXT: 3
// STRIDED-NEXT: 7
func.func @strided() {
  affine.for %i = 1 to 5 step 2 {
    affine.for %j = 2 to 6 step 3 {
      %0 = affine.apply affine_map<(d0, d1) -> (d0 * 10 + d1)>(%i, %j)
      vector.print %0 : index
    }
  }
  affine.parallel (%i) = (3) to (8) step (4) {
    vector.print %i : index
  }
  return
}

// Two negative lengths must not make a positive one.
// CHECK-LABEL: @counts
// CHECK: affine.max
// CHECK: scf.for
// CHECK-NOT: scf.for
// NINE: result_0: i64 = 9
// NONE: result_0: i64 = 0
func.func @counts(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %1 = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      %2 = arith.addi %inner, %c1 : index
      scf.yield %2 : index
    }
    scf.yield %1 : index
  }
  return %0 : index
}

// The value from the start of a row differs from the one that the inner loop carries.
// CHECK-LABEL: @reads_outer_value
// CHECK-COUNT-2: scf.for
func.func @reads_outer_value(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c1) -> index {
    %1 = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      %2 = arith.addi %inner, %outer : index
      scf.yield %2 : index
    }
    scf.yield %1 : index
  }
  return %0 : index
}
