// RUN: terrace opt %s --expand-math | FileCheck %s

// CHECK-LABEL: func.func @an_innermost_loop_has_short_formulas_in_place
// CHECK-NOT: {{call|f64}}
// CHECK: return
func.func @an_innermost_loop_has_short_formulas_in_place(%x: vector<8xf32>, %n: index) -> vector<8xf32> {
  %result = scf.for %i = %n to %n step %n iter_args(%v = %x) -> vector<8xf32> {
    %0 = math.exp %v : vector<8xf32>
    %1 = math.log %0 : vector<8xf32>
    %2 = math.tanh %1 : vector<8xf32>
    %3 = math.erf %2 : vector<8xf32>
    scf.yield %3 : vector<8xf32>
  }
  return %result : vector<8xf32>
}

// CHECK-LABEL: func.func @only_a_huge_angle_needs_the_call
// CHECK-NOT: call
// CHECK: scf.if
// CHECK-NEXT: call @"terrace sin vector<4xf32>"
func.func @only_a_huge_angle_needs_the_call(%x: vector<4xf32>, %n: index) -> vector<4xf32> {
  %result = scf.for %i = %n to %n step %n iter_args(%v = %x) -> vector<4xf32> {
    %0 = math.sin %v : vector<4xf32>
    scf.yield %0 : vector<4xf32>
  }
  return %result : vector<4xf32>
}

// CHECK-LABEL: func.func @the_rest_are_calls
// CHECK-COUNT-2: call @"terrace exp vector<4xf32>"
// CHECK: scf.for
// CHECK-NEXT: call @"terrace exp vector<2xf64>"
// CHECK-NEXT: scf.for
// CHECK-NEXT: call @"terrace exp f32"
// CHECK-COUNT-17: call @"terrace exp vector<4xf32>"
func.func @the_rest_are_calls(%odd: vector<7xf32>, %pair: vector<2xf64>, %x: f32, %long: vector<68xf32>, %n: index) {
  %0 = math.exp %odd : vector<7xf32>
  scf.for %i = %n to %n step %n {
    %1 = math.exp %pair : vector<2xf64>
    scf.for %j = %n to %n step %n {
      %2 = math.exp %x : f32
      %3 = math.exp %long : vector<68xf32>
    }
  }
  return
}
