// RUN: terrace opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @round_trips
// CHECK-NEXT: return %arg0
func.func @round_trips(%z: complex<f32>) -> complex<f32> {
  %0 = complex.conj %z : complex<f32>
  %1 = complex.conj %0 : complex<f32>
  %2 = complex.im %z : complex<f32>
  %3 = complex.re %1 : complex<f32>
  %4 = complex.create %3, %2 : complex<f32>
  %5 = complex.bitcast %4 : complex<f32> to f64
  %6 = arith.bitcast %5 : f64 to i64
  %7 = complex.bitcast %6 : i64 to complex<f32>
  return %7 : complex<f32>
}

// CHECK-LABEL: func.func @constants
// CHECK-NEXT: complex.constant [-5.000000e+00, 1.200000e+01]
func.func @constants() -> complex<f64> {
  %z = complex.constant [2.0, 3.0] : complex<f64>
  %0 = complex.mul %z, %z : complex<f64>
  return %0 : complex<f64>
}

// CHECK-LABEL: func.func @identities_need_flags
// CHECK: %[[PRODUCT:.*]] = complex.mul
// CHECK: %[[SUM:.*]] = complex.add
// CHECK: %[[LOGARITHM:.*]] = complex.log
// CHECK: return %[[PRODUCT]], %arg0, %[[SUM]], %arg0, %[[LOGARITHM]]
!c = complex<f64>
func.func @identities_need_flags(%z: !c, %w: !c) -> (!c, !c, !c, !c, !c) {
  %one = complex.constant [1.0, 0.0] : !c
  %0 = complex.mul %z, %one : !c
  %1 = complex.mul %z, %one fastmath<nnan,nsz> : !c
  %difference = complex.sub %z, %w : !c
  %2 = complex.add %difference, %w : !c
  %3 = complex.add %difference, %w fastmath<fast> : !c
  %power = complex.exp %z : !c
  %4 = complex.log %power : !c
  return %0, %1, %2, %3, %4 : !c, !c, !c, !c, !c
}
