// RUN: terrace opt %s --canonicalize | FileCheck %s

// The square of 4097 is halfway between two floats, so only the addend can round it up.
// CHECK-LABEL: func.func @fma_rounds_once
// CHECK-NEXT: arith.constant 0x4B801001 : f32
func.func @fma_rounds_once() -> f32 {
  %factor = arith.constant 4097.0 : f32
  %tiny = arith.constant 1.0e-20 : f32
  %0 = math.fma %factor, %factor, %tiny : f32
  return %0 : f32
}

// CHECK-LABEL: func.func @bit_counts_follow_the_width
// CHECK-NEXT: arith.constant dense<[7, 6, 0]> : vector<3xi7>
func.func @bit_counts_follow_the_width() -> vector<3xi7> {
  %v = arith.constant dense<[0, 1, -1]> : vector<3xi7>
  %0 = math.ctlz %v : vector<3xi7>
  return %0 : vector<3xi7>
}

// CHECK-LABEL: func.func @division_by_zero_stays
// CHECK: math.ipowi
func.func @division_by_zero_stays() -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.constant -1 : i32
  %0 = math.ipowi %zero, %negative : i32
  return %0 : i32
}
