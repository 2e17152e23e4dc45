// RUN: terrace opt %s --remove-dead-values | FileCheck %s
// RUN: terrace run %s --pipeline remove-dead-values --arg 3 --check-passes | FileCheck %s --check-prefix RESULT

// CHECK-LABEL: @pair(%arg0: index) -> index
func.func private @pair(%used: index, %unused: index) -> (index, index) {
  vector.print %used : index
  return %used, %unused : index, index
}

// The product only feeds itself and an argument that is never read.
// CHECK-LABEL: @main
// CHECK:   scf.for {{.*}} -> (index) {
// CHECK-NOT: arith.muli
// CHECK:   call @pair(%{{.*}}) : (index) -> index
// RESULT: result_0: i64 = 3
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum, %product = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0, %p = %c1) -> (index, index) {
    %next_s = arith.addi %s, %i : index
    %next_p = arith.muli %p, %i : index
    scf.yield %next_s, %next_p : index, index
  }
  %first, %second = call @pair(%sum, %product) : (index, index) -> (index, index)
  return %first : index
}
