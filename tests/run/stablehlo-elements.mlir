// Elementwise StableHLO and CHLO at the edges of their types.

// Nothing traps.
func.func @divide_by_zero() {
  %a = stablehlo.constant dense<[7, -7, -128, -7]> : tensor<4xi8>
  %b = stablehlo.constant dense<[0, 0, -1, 2]> : tensor<4xi8>
  %r = stablehlo.divide %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[-1, -1, -128, -3]> : tensor<4xi8>
  return
}

func.func @remainder_by_zero() {
  %a = stablehlo.constant dense<[7, -7, -128, -7]> : tensor<4xi8>
  %b = stablehlo.constant dense<[0, 0, -1, 2]> : tensor<4xi8>
  %r = stablehlo.remainder %a, %b : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[7, -7, 0, -1]> : tensor<4xi8>
  return
}

func.func @narrow_integers_wrap() {
  %a = stablehlo.constant dense<[7, -8, 3]> : tensor<3xi4>
  %b = stablehlo.constant dense<[3, -1, 3]> : tensor<3xi4>
  %r = stablehlo.multiply %a, %b : (tensor<3xi4>, tensor<3xi4>) -> tensor<3xi4>
  check.expect_eq_const %r, dense<[5, -8, -7]> : tensor<3xi4>
  return
}

func.func @long_shifts() {
  %a = stablehlo.constant dense<[200, 200, 200, 100]> : tensor<4xui8>
  %b = stablehlo.constant dense<[1, 8, 255, 9]> : tensor<4xui8>
  %r = stablehlo.shift_right_arithmetic %a, %b : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  check.expect_eq_const %r, dense<[228, 255, 255, 0]> : tensor<4xui8>
  return
}

func.func @conversions_saturate() {
  %a = stablehlo.constant dense<[-1.5, 255.9, 300.0, 0x7FC00000, 0xFF800000]> : tensor<5xf32>
  %r = stablehlo.convert %a : (tensor<5xf32>) -> tensor<5xui8>
  check.expect_eq_const %r, dense<[0, 255, 255, 0, 0]> : tensor<5xui8>
  return
}

// By way of `f64`, the last bit would be lost and the tie would go down.
func.func @integers_round_once() {
  %a = stablehlo.constant dense<[1152921573326323713]> : tensor<1xi64>
  %x = stablehlo.convert %a : (tensor<1xi64>) -> tensor<1xf32>
  %r = stablehlo.bitcast_convert %x : (tensor<1xf32>) -> tensor<1xi32>
  check.expect_eq_const %r, dense<[1568669697]> : tensor<1xi32>
  return
}

func.func @small_floats() {
  %a = stablehlo.constant dense<[1.5, 240.0, 0.25, -3.0]> : tensor<4xf8E4M3FN>
  %b = stablehlo.constant dense<[0.1875, 240.0, -0.25, 0.5]> : tensor<4xf8E4M3FN>
  %x = stablehlo.add %a, %b : tensor<4xf8E4M3FN>
  %r = stablehlo.convert %x : (tensor<4xf8E4M3FN>) -> tensor<4xf32>
  check.expect_eq_const %r, dense<[1.75, 0x7FF00000, 0.0, -2.5]> : tensor<4xf32>
  return
}

func.func @total_order() {
  %a = stablehlo.constant dense<[-0.0, 0xFFC00000, 0x7F800000, 0x7FC00000]> : tensor<4xf32>
  %b = stablehlo.constant dense<[0.0, 0xFF800000, 0x7FC00000, 0x7FC00000]> : tensor<4xf32>
  %r = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[true, true, true, false]> : tensor<4xi1>
  return
}

func.func @reduce_precision() {
  %a = stablehlo.constant dense<[1.125, 1.375, 15.0, 14.9, 0.2, -0.25]> : tensor<6xf32>
  %r = stablehlo.reduce_precision %a, format = e3m2 : tensor<6xf32>
  check.expect_eq_const %r, dense<[1.0, 1.5, 0x7F800000, 14.0, 0.0, -0.25]> : tensor<6xf32>
  return
}

func.func @next_after() {
  %a = stablehlo.constant dense<[1.0, 0.0, -0.0, 1.0, 65504.0]> : tensor<5xf16>
  %b = stablehlo.constant dense<[2.0, -1.0, 0.0, 0.0, 0.0]> : tensor<5xf16>
  %x = chlo.next_after %a, %b : tensor<5xf16>, tensor<5xf16> -> tensor<5xf16>
  %r = stablehlo.bitcast_convert %x : (tensor<5xf16>) -> tensor<5xui16>
  check.expect_eq_const %r, dense<[15361, 32769, 0, 15359, 31742]> : tensor<5xui16>
  return
}

func.func @high_half() {
  %a = stablehlo.constant dense<[18446744073709551615, 9223372036854775808]> : tensor<2xui64>
  %b = stablehlo.constant dense<[18446744073709551615, 6]> : tensor<2xui64>
  %r = chlo.mulhi %a, %b : tensor<2xui64>, tensor<2xui64> -> tensor<2xui64>
  check.expect_eq_const %r, dense<[18446744073709551614, 3]> : tensor<2xui64>
  return
}

func.func @split_bits() {
  %a = stablehlo.constant dense<[16909060, -2]> : tensor<2xi32>
  %r = stablehlo.bitcast_convert %a : (tensor<2xi32>) -> tensor<2x4xui8>
  check.expect_eq_const %r, dense<[[4, 3, 2, 1], [254, 255, 255, 255]]> : tensor<2x4xui8>
  return
}

func.func @join_bits() {
  %a = stablehlo.constant dense<[[1, 2], [3, 255]]> : tensor<2x2xui8>
  %r = stablehlo.bitcast_convert %a : (tensor<2x2xui8>) -> tensor<2xi16>
  check.expect_eq_const %r, dense<[513, -253]> : tensor<2xi16>
  return
}

func.func @broadcast_add() {
  %a = stablehlo.constant dense<[[0], [0]]> : tensor<2x1xi32>
  %b = stablehlo.constant dense<[2, 4, -4]> : tensor<3xi32>
  %r = chlo.broadcast_add %a, %b : (tensor<2x1xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %r, dense<[[2, 4, -4], [2, 4, -4]]> : tensor<2x3xi32>
  return
}

func.func @broadcast_compare() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[2, 6]> : tensor<2xi32>
  %r = chlo.broadcast_compare %a, %b {broadcast_dimensions = array<i64: 0>, comparison_direction = #chlo<comparison_direction GE>}
    : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2x3xi1>
  check.expect_eq_const %r, dense<[[false, true, true], [false, false, true]]> : tensor<2x3xi1>
  return
}

func.func @constant_like() {
  %a = stablehlo.constant dense<[-3, 3]> : tensor<2xi32>
  %r = "chlo.constant_like"(%a) <{value = #complex.number<:f32 1.0, 2.0> : complex<f32>}>
    : (tensor<2xi32>) -> tensor<2xcomplex<f32>>
  check.expect_eq_const %r, dense<[(1.0, 2.0), (1.0, 2.0)]> : tensor<2xcomplex<f32>>
  return
}

// Quantizing rounds to even and saturates.
func.func @quantized() {
  %a = stablehlo.constant dense<[0.75, 1.25, -100.0, 40.0]> : tensor<4xf32>
  %q = stablehlo.uniform_quantize %a : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.5:1>>
  %sum = stablehlo.add %q, %q : tensor<4x!quant.uniform<i8:f32, 0.5:1>>
  %r = stablehlo.uniform_dequantize %sum : (tensor<4x!quant.uniform<i8:f32, 0.5:1>>) -> tensor<4xf32>
  check.expect_eq_const %r, dense<[1.0, 3.0, -64.5, 63.0]> : tensor<4xf32>
  return
}

func.func @quantized_by_axis() {
  %a = stablehlo.constant dense<[[0.6, 3.2], [-5.0, 9.0]]> : tensor<2x2xf32>
  %q = stablehlo.uniform_quantize %a : (tensor<2x2xf32>) -> tensor<2x2x!quant.uniform<u8:f32:1, {0.5:4, 2.0}>>
  %r = stablehlo.uniform_dequantize %q : (tensor<2x2x!quant.uniform<u8:f32:1, {0.5:4, 2.0}>>) -> tensor<2x2xf32>
  check.expect_eq_const %r, dense<[[0.5, 4.0], [-2.0, 8.0]]> : tensor<2x2xf32>
  return
}
