// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @offsets_keep_promises_that_still_hold
// CHECK-DAG: arith.addi %arg0, %c30_i8 overflow<nsw, nuw>
// CHECK-DAG: arith.addi %arg0, %c-10_i8 overflow<nsw> :
// CHECK-DAG: arith.addi %arg0, %c-126_i8 overflow<nuw> :
func.func @offsets_keep_promises_that_still_hold(%x: i8) -> (i8, i8, i8) {
  %c10 = arith.constant 10 : i8
  %c20 = arith.constant 20 : i8
  %c120 = arith.constant 120 : i8
  %0 = arith.addi %x, %c10 overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %c20 overflow<nsw, nuw> : i8
  %2 = arith.subi %0, %c20 overflow<nsw, nuw> : i8
  %3 = arith.addi %0, %c120 overflow<nsw, nuw> : i8
  return %1, %2, %3 : i8, i8, i8
}

// CHECK-LABEL: func.func @a_product_is_undone_only_if_it_cannot_wrap
// CHECK: %[[KEPT:.*]] = arith.divui
// CHECK: return %arg0, %[[KEPT]]
func.func @a_product_is_undone_only_if_it_cannot_wrap(%x: i32, %y: i32) -> (i32, i32) {
  %0 = arith.muli %x, %y overflow<nsw> : i32
  %1 = arith.divsi %0, %y : i32
  %2 = arith.divui %0, %y : i32
  return %1, %2 : i32, i32
}

// CHECK-LABEL: func.func @unused_halves
// CHECK-NEXT: arith.addi %arg0, %arg1
// CHECK-NEXT: arith.muli %arg0, %arg1
// CHECK-NEXT: return
func.func @unused_halves(%x: i32, %y: i32) -> (i32, i32) {
  %sum, %carry = arith.addui_extended %x, %y : i32, i1
  %low, %high = arith.mulsi_extended %x, %y : i32
  return %sum, %low : i32, i32
}

// CHECK-LABEL: func.func @work_is_done_before_widening
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1 : i8
// CHECK-NEXT: arith.extsi %[[BOTH]] : i8 to i16
// CHECK-NEXT: arith.cmpi ne, %arg0, %arg1 : i8
func.func @work_is_done_before_widening(%x: i8, %y: i8) -> (i16, i1) {
  %true = arith.constant true
  %0 = arith.extsi %x : i8 to i32
  %1 = arith.extsi %y : i8 to i32
  %2 = arith.andi %0, %1 : i32
  %3 = arith.trunci %2 : i32 to i16
  %4 = arith.cmpi eq, %0, %1 : i32
  %5 = arith.xori %4, %true : i1
  return %3, %5 : i16, i1
}

// CHECK-LABEL: func.func @casts_that_lose_something_stay
// CHECK-COUNT-2: arith.index_cast
// CHECK: arith.sitofp {{.*}} to f64
// CHECK: arith.extf
// CHECK: arith.truncf %cst
func.func @casts_that_lose_something_stay(%i: index, %n: i64, %scale: f8E8M0FNU) -> (index, f32, f8E8M0FNU, f16) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.sitofp %n : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  %4 = arith.extf %scale : f8E8M0FNU to f16
  %5 = arith.truncf %4 : f16 to f8E8M0FNU
  %tenth = arith.constant 0.1 : f32
  %6 = arith.truncf %tenth : f32 to f16
  return %1, %3, %5, %6 : index, f32, f8E8M0FNU, f16
}

// CHECK-LABEL: func.func @converted_integers_compare_as_integers
// CHECK: arith.cmpi sle, %arg0, %c6_i32
// CHECK: arith.cmpf oeq
func.func @converted_integers_compare_as_integers(%n: i32) -> (i1, i1) {
  %near = arith.constant 6.25 : f32
  %far = arith.constant 16777216.0 : f32
  %0 = arith.sitofp %n : i32 to f32
  %1 = arith.cmpf olt, %0, %near : f32
  %2 = arith.cmpf oeq, %0, %far : f32
  return %1, %2 : i1, i1
}

// CHECK-LABEL: func.func @poison_spreads_but_is_never_selected
// CHECK-NEXT: %[[POISON:.*]] = ub.poison : f32
// CHECK-NEXT: return %[[POISON]], %arg1
func.func @poison_spreads_but_is_never_selected(%p: i1, %x: f32) -> (f32, f32) {
  %0 = ub.poison : f32
  %1 = arith.addf %x, %0 : f32
  %2 = math.exp %1 : f32
  %3 = arith.select %p, %2, %x : f32
  return %2, %3 : f32, f32
}

// CHECK-LABEL: func.func @traps_and_poison_are_not_computed
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.fptoui
func.func @traps_and_poison_are_not_computed() -> (i8, i8, i8) {
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %large = arith.constant 256.0 : f32
  %0 = arith.divsi %least, %minus_one : i8
  %1 = arith.shli %minus_one, %least : i8
  %2 = arith.fptoui %large : f32 to i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: func.func @wide_floats_keep_all_their_digits
// CHECK-DAG: arith.constant 0x3FFD5555555555555555555555555555 : f128
// CHECK-DAG: arith.constant 0x3FFDAAAAAAAAAAAAAAAB : f80
func.func @wide_floats_keep_all_their_digits() -> (f128, f80) {
  %0 = arith.constant 1.0 : f128
  %1 = arith.constant 3.0 : f128
  %2 = arith.constant 1.0 : f80
  %3 = arith.constant 3.0 : f80
  %4 = arith.divf %0, %1 : f128
  %5 = arith.divf %2, %3 : f80
  return %4, %5 : f128, f80
}

// CHECK-LABEL: func.func @a_dynamic_shape_has_no_zero
// CHECK-NEXT: arith.subi
func.func @a_dynamic_shape_has_no_zero(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.subi %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// A module's body is a graph, so its operations may feed themselves.
// CHECK-LABEL: module @cycles
// CHECK: arith.addi
// CHECK: arith.select
module @cycles {
  %true = arith.constant true
  %0 = arith.addi %1, %true : i1
  %1 = arith.addi %0, %true : i1
  %2 = arith.xori %2, %true : i1
  %3 = arith.select %2, %0, %3 : i1
  vector.print %3 : i1
}
