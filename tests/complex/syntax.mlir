// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: func.func @rotate
// CHECK-SAME: scale = #complex.number<:f32 5.000000e-01, -2.000000e+00> : complex<f32>
func.func @rotate(%x: f32, %y: f32, %n: i32) -> i64 attributes {scale = #complex.number<:f32 0.5, -2.0>} {
  // CHECK: %cst = complex.constant [0.000000e+00 : f32, 1.000000e+00 : f32] : complex<f32>
  %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
  // CHECK: %0 = complex.create %arg0, %arg1 : complex<f32>
  %z = complex.create %x, %y : complex<f32>
  // CHECK: %1 = complex.powi %cst, %arg2 : complex<f32>, i32
  %turn = complex.powi %i, %n : complex<f32>, i32
  // CHECK: %2 = complex.mul %0, %1 fastmath<contract> : complex<f32>
  %turned = complex.mul %z, %turn fastmath<contract> : complex<f32>
  // CHECK: %3 = complex.bitcast %2 : complex<f32> to i64
  %bits = complex.bitcast %turned : complex<f32> to i64
  return %bits : i64
}
