// RUN: terrace opt %s --sccp | FileCheck %s

// A value that only meets itself around a loop stays constant, and so does what a private function makes of it.
// CHECK-LABEL: @doubled
// CHECK:   %[[TWO:.*]] = arith.constant 2 : i32
// CHECK:   return %[[TWO]]
func.func private @doubled(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}

// CHECK-LABEL: @squares
// CHECK:   %[[TWO:.*]] = arith.constant 2 : i32
// CHECK-NOT: arith.muli
// CHECK:   return %[[TWO]]
func.func @squares(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %one) -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  }
  %result = call @doubled(%last) : (i32) -> i32
  return %result : i32
}

// A loop that may never run gives its first value or its last.
// CHECK-LABEL: @maybe_empty
// CHECK:   %[[LAST:.*]] = scf.for
// CHECK:   return %[[LAST]]
func.func @maybe_empty(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %c0) -> index {
    scf.yield %c1 : index
  }
  return %last : index
}

// A function that is used as a value may be given anything.
// CHECK-LABEL: @escaping
// CHECK-NEXT: return %arg0
func.func private @escaping(%x: i32) -> i32 {
  return %x : i32
}

func.func @leak() -> ((i32) -> i32) {
  %one = arith.constant 1 : i32
  %0 = call @escaping(%one) : (i32) -> i32
  %f = constant @escaping : (i32) -> i32
  return %f : (i32) -> i32
}
