// RUN: terrace run %s --arg 7 | FileCheck %s

// The step does not divide the length, whatever the attribute claims.
// CHECK: result_0: i64 = 6
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %last = scf.for %i = %c0 to %n step %c2 iter_args(%seen = %c0) -> index {
    scf.yield %i : index
  } {terrace.exact}
  return %last : index
}
