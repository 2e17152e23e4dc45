// RUN: terrace opt %s --int-range-optimizations | FileCheck %s
// RUN: terrace opt %s --arith-unsigned-when-equivalent | FileCheck %s --check-prefix UNSIGNED

// CHECK-LABEL: @counter
// CHECK:   scf.for %[[I:.*]] =
// CHECK-NEXT: vector.print %[[I]]
// CHECK-NEXT: vector.print %true
// UNSIGNED-LABEL: @counter
// UNSIGNED: arith.remui
// UNSIGNED: arith.cmpi ult
func.func @counter() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %rest = arith.remsi %i, %c8 : index
    %is_inside = arith.cmpi slt, %i, %c8 : index
    vector.print %rest : index
    vector.print %is_inside : i1
  }
  return
}

// A sum that may wrap is only known to be positive if it promises not to.
// CHECK-LABEL: @wraps
// CHECK:   %[[PLAIN:.*]] = arith.cmpi sgt
// CHECK:   return %[[PLAIN]], %true
// UNSIGNED-LABEL: @wraps
// UNSIGNED: arith.cmpi sgt
// UNSIGNED: arith.cmpi ugt
func.func @wraps(%x: i8) -> (i1, i1) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %natural = arith.maxsi %x, %zero : i8
  %plain = arith.addi %natural, %one : i8
  %promised = arith.addi %natural, %one overflow<nsw> : i8
  %0 = arith.cmpi sgt, %plain, %zero : i8
  %1 = arith.cmpi sgt, %promised, %zero : i8
  return %0, %1 : i1, i1
}

// Halving the smallest integer, rounding up, stays negative.
// CHECK-LABEL: @smallest
// CHECK:   return %true
func.func @smallest(%x: i8) -> i1 {
  %low = arith.constant -100 : i8
  %two = arith.constant 2 : i8
  %zero = arith.constant 0 : i8
  %small = arith.minsi %x, %low : i8
  %half = arith.ceildivsi %small, %two : i8
  %0 = arith.cmpi slt, %half, %zero : i8
  return %0 : i1
}
