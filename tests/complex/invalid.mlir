// RUN: terrace opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{needs a real and an imaginary part, both of type `f32`}}
%z = complex.constant [1.0, 2.0] : complex<f32>

// -----

func.func @too_few_bits(%z: complex<f64>) {
  // expected-error @+1 {{needs an integer or a float of 128 bits, not `i64`}}
  %0 = complex.bitcast %z : complex<f64> to i64
  return
}
