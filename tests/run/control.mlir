// RUN: terrace run %s | FileCheck %s --match-full-lines
// RUN: terrace run %s --pipeline convert-scf-to-cf --entry choose --arg 4294967297 | FileCheck %s --check-prefix WIDE

func.func private @fibonacci(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %is_small = arith.cmpi sle, %n, %c1 : i32
  %result = scf.if %is_small -> i32 {
    scf.yield %n : i32
  } else {
    %0 = arith.subi %n, %c1 : i32
    %1 = arith.subi %0, %c1 : i32
    %2 = func.call @fibonacci(%0) : (i32) -> i32
    %3 = func.call @fibonacci(%1) : (i32) -> i32
    %4 = arith.addi %2, %3 : i32
    scf.yield %4 : i32
  }
  return %result : i32
}

func.func private @twice(%n: i32) -> i32 {
  %0 = arith.addi %n, %n : i32
  return %0 : i32
}

// WIDE: result_0: i32 = 12
func.func private @choose(%case: index) -> i32 {
  %c6 = arith.constant 6 : i32
  %f = scf.index_switch %case -> (i32) -> i32
  case 1 {
    %0 = func.constant @fibonacci : (i32) -> i32
    scf.yield %0 : (i32) -> i32
  }
  default {
    %0 = func.constant @twice : (i32) -> i32
    scf.yield %0 : (i32) -> i32
  }
  %result = call_indirect %f(%c6) : (i32) -> i32
  return %result : i32
}

func.func @main() {
  // CHECK: 12
  // CHECK-NEXT: 8
  affine.for %i = 0 to 2 {
    %0 = func.call @choose(%i) : (index) -> i32
    vector.print %0 : i32
  }

  // The value after the last would wrap around.
  // CHECK-NEXT: -100
  // CHECK-NEXT: 0
  // CHECK-NEXT: 100
  // CHECK-NEXT: done
  %first = arith.constant -100 : i8
  %end = arith.constant 127 : i8
  %step = arith.constant 100 : i8
  scf.for %i = %first to %end step %step : i8 {
    vector.print %i : i8
  }
  vector.print str "done\n"

  // CHECK-NEXT: 2
  // CHECK-NEXT: -3
  // CHECK-NEXT: -2
  %minus_seven = arith.constant -7 : index
  %remainder = affine.apply affine_map<(d0) -> (d0 mod 3)>(%minus_seven)
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%minus_seven)
  %ceiling = affine.apply affine_map<(d0) -> (d0 ceildiv 3)>(%minus_seven)
  vector.print %remainder : index
  %0 = arith.index_cast %floor : index to i64
  %1 = arith.index_cast %ceiling : index to i64
  vector.print %0 : i64
  vector.print %1 : i64
  return
}
