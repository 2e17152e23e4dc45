// RUN: terrace opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{stores integers of 1 to 32 bits}}
!wide = !quant.any<i64>

// -----

// expected-error @+1 {{lie within `0:15`}}
!range = !quant.any<u4<0:16>>

// -----

// expected-error @+1 {{a scale must be a positive `f16`}}
!scale = !quant.uniform<i8:f16, 1.0e9>

// -----

func.func @expressed(%x: f64) {
  // expected-error @+1 {{needs a quantized type that expresses `f64`}}
  %0 = quant.qcast %x : f64 to !quant.uniform<i8:f32, 1.0>
  return
}

// -----

func.func @stored(%x: i16) {
  // expected-error @+1 {{needs a quantized type that is stored as `i16`}}
  %0 = quant.scast %x : i16 to !quant.uniform<i8:f32, 1.0>
  return
}

// -----

func.func @axis(%x: tensor<3xf32>) {
  // expected-error @+1 {{has 2 scales for dimension 0, whose size is 3}}
  %0 = quant.qcast %x : tensor<3xf32> to tensor<3x!quant.uniform<i8:f32:0, {1.0, 2.0}>>
  return
}

// -----

func.func @blocks(%x: tensor<12xf32>) {
  // expected-error @+1 {{has 3 blocks in dimension 0, but scales for 2}}
  %0 = quant.qcast %x : tensor<12xf32> to tensor<12x!quant.uniform<i8:f32:{0:4}, {1.0, 2.0}>>
  return
}
