// RUN: terrace opt %s --allow-unregistered-dialect --split-complex | FileCheck %s

// CHECK-LABEL: @foreign(%arg0: f32, %arg1: f32) -> f32
// CHECK-NEXT: %[[WHOLE:.*]] = builtin.unrealized_conversion_cast %arg0, %arg1 : f32, f32 to complex<f32>
// CHECK-NEXT: %[[TURNED:.*]] = "other.turn"(%[[WHOLE]])
// CHECK-NEXT: %[[PARTS:.*]]:2 = builtin.unrealized_conversion_cast %[[TURNED]] : complex<f32> to f32, f32
// CHECK-NEXT: return %[[PARTS]]#1
func.func @foreign(%z: complex<f32>) -> f32 {
  %0 = "other.turn"(%z) : (complex<f32>) -> complex<f32>
  %1 = complex.im %0 : complex<f32>
  return %1 : f32
}
