// RUN: terrace opt %s --arith-expand | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: terrace opt %s --arith-expand=include-bf16 | FileCheck %s --check-prefixes=CHECK,BF16

// CHECK-LABEL: func.func @rounding_division
// CHECK: arith.divsi
// CHECK-NOT: arith.floordivsi
func.func @rounding_division(%x: vector<2xi8>, %y: vector<2xi8>) -> vector<2xi8> {
  %0 = arith.floordivsi %x, %y : vector<2xi8>
  return %0 : vector<2xi8>
}

// CHECK-LABEL: func.func @zeros_are_told_apart_unless_excused
// CHECK: arith.cmpf ugt
// CHECK: arith.andi
// CHECK: arith.cmpf ult
// CHECK-NOT: arith.ori
// CHECK: return
func.func @zeros_are_told_apart_unless_excused(%x: f32, %y: f32) -> (f32, f32) {
  %0 = arith.maximumf %x, %y : f32
  %1 = arith.minimumf %x, %y fastmath<nsz> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: func.func @small_floats_are_optional
// PLAIN-NEXT: arith.extf
// BF16: arith.shli
// CHECK: arith.truncf {{.*}} upward
func.func @small_floats_are_optional(%x: bf16) -> bf16 {
  %0 = arith.extf %x : bf16 to f32
  %1 = arith.truncf %0 upward : f32 to bf16
  return %1 : bf16
}

// CHECK-LABEL: func.func @a_dynamic_shape_has_no_constants
// CHECK-NEXT: arith.ceildivui
// CHECK-NEXT: arith.cmpi ugt
func.func @a_dynamic_shape_has_no_constants(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %0 = arith.ceildivui %x, %y : tensor<?xi32>
  %1 = arith.maxui %0, %y : tensor<?xi32>
  return %1 : tensor<?xi32>
}
