// RUN: terrace opt %s --convert-complex-to-standard | FileCheck %s --check-prefixes=CHECK,SMITH
// RUN: terrace opt %s --convert-complex-to-standard=complex-range=basic | FileCheck %s --check-prefixes=CHECK,BASIC
// RUN: terrace opt %s --convert-complex-to-standard --canonicalize | FileCheck %s --check-prefix=VALUES
// RUN: terrace opt %s --expand-complex --canonicalize | FileCheck %s --check-prefixes=VALUES,ACCURATE

// CHECK-LABEL: func.func @quotient
// SMITH: arith.cmpf olt
// BASIC-NOT: arith.cmpf
// CHECK: complex.create
func.func @quotient(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.div %z, %w : complex<f32>
  return %0 : complex<f32>
}

// The ratio of two zeros is NaN, whatever the flags promise of the operand.
// CHECK-LABEL: func.func @flags
// CHECK: arith.maximumf {{.*}} fastmath<nnan,arcp>
// CHECK: arith.divf {{.*}} fastmath<arcp>
func.func @flags(%z: complex<f32>) -> f32 {
  %0 = complex.abs %z fastmath<nnan,arcp> : complex<f32>
  return %0 : f32
}

// VALUES-LABEL: func.func @angle_of_the_diagonal
// VALUES: arith.constant 0.785398
func.func @angle_of_the_diagonal() -> f64 {
  %z = complex.constant [2.0, 0.0] : complex<f64>
  %0 = complex.atan2 %z, %z : complex<f64>
  %1 = complex.re %0 : complex<f64>
  return %1 : f64
}

// ACCURATE-LABEL: func.func @root_of_a_negative_number
// ACCURATE-DAG: %[[REAL:.*]] = arith.constant 0.000000e+00
// ACCURATE-DAG: %[[IMAGINARY:.*]] = arith.constant 3.000000e+00
// ACCURATE: complex.create %[[REAL]], %[[IMAGINARY]]
func.func @root_of_a_negative_number() -> complex<f64> {
  %z = complex.constant [-9.0, 0.0] : complex<f64>
  %0 = complex.sqrt %z : complex<f64>
  return %0 : complex<f64>
}
