// RUN: terrace opt %s --symbol-dce | FileCheck %s --check-prefix DEAD
// RUN: terrace opt %s --symbol-privatize=exclude=main --symbol-dce | FileCheck %s --check-prefix PRIVATE
// RUN: terrace opt %s --duplicate-function-elimination | FileCheck %s --check-prefix SAME

// DEAD: module @library
// DEAD-NEXT: @wanted
// DEAD-NEXT: }
// DEAD-NOT: @itself
// DEAD: func @reversed
module @library {
  func.func nested @wanted()
  func.func nested @unwanted()
}

func.func private @itself() {
  call @itself() : () -> ()
  return
}

// SAME: func private @difference
// SAME-NOT: @same_difference
// SAME: func @reversed
func.func private @difference(%a: i32, %b: i32) -> i32 {
  cf.br ^next(%a : i32)
^next(%c: i32):
  %0 = arith.subi %c, %b : i32
  return %0 : i32
}

func.func private @same_difference(%x: i32, %y: i32) -> i32 {
  cf.br ^on(%x : i32)
^on(%z: i32):
  %0 = arith.subi %z, %y : i32
  return %0 : i32
}

// PRIVATE-NOT: @reversed
func.func @reversed(%a: i32, %b: i32) -> i32 {
  cf.br ^next(%a : i32)
^next(%c: i32):
  %0 = arith.subi %b, %c : i32
  return %0 : i32
}

// PRIVATE: func @main
// SAME: uses = [@library::@wanted, @difference]
// SAME-NEXT: call @difference
func.func @main(%a: i32) -> i32 attributes {uses = [@library::@wanted, @same_difference]} {
  %0 = call @same_difference(%a, %a) : (i32, i32) -> i32
  return %0 : i32
}
