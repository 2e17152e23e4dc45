// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: func.func @floats
func.func @floats(%x: f32, %v: vector<4xf16>, %n: i32) {
  // CHECK: math.sqrt %arg0 : f32
  %0 = math.sqrt %x fastmath<none> : f32
  // CHECK: math.fma %arg1, %arg1, %arg1 fastmath<nnan,contract> : vector<4xf16>
  %1 = math.fma %v, %v, %v fastmath<contract, nnan> : vector<4xf16>
  // CHECK: math.clampf %arg0 to [%0, %arg0] : f32
  %2 = math.clampf %x to [%0, %x] : f32
  // CHECK: math.fpowi %arg0, %arg2 : f32, i32
  %3 = math.fpowi %x, %n : f32, i32
  // CHECK: %sin, %cos = math.sincos %arg0 : f32
  %4:2 = math.sincos %x : f32
  return
}

// CHECK-LABEL: func.func @a_test_keeps_the_shape
func.func @a_test_keeps_the_shape(%t: tensor<2x?xf64>) -> tensor<2x?xi1> {
  // CHECK: math.isnan %arg0 : tensor<2x?xf64>
  %0 = math.isnan %t : tensor<2x?xf64>
  return %0 : tensor<2x?xi1>
}
