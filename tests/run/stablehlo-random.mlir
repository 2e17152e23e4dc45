// Random numbers. The bits are those of XLA on a CPU.

func.func @three_fry_splits_an_even_dimension() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x2x2xui8>)
  check.expect_eq_const %r#0, dense<[1099511627783, 4]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[[[40, 16], [15, 115]], [[11, 9], [161, 31]], [[239, 242], [109, 74]]]> : tensor<3x2x2xui8>
  return
}

func.func @three_fry_splits_the_longest() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<1x3x3xui16>)
  check.expect_eq_const %r#0, dense<[1099511627783, 4]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[[[24872, 61968, 48907], [2063, 63347, 53153], [28937, 48111, 17650]]]> : tensor<1x3x3xui16>
  return
}

func.func @three_fry_wide() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
  check.expect_eq_const %r#0, dense<[1099511627783, 1]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[13328693432945041704, 10850850952673751568, 12242137979145797387]> : tensor<3xui64>
  return
}

func.func @three_fry_single() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = THREE_FRY
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<ui32>)
  check.expect_eq_const %r#0, dense<[1099511627783, 18446744073709551615]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<247816488> : tensor<ui32>
  return
}

func.func @philox() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614, 9]> : tensor<3xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = PHILOX
    : (tensor<3xui64>) -> (tensor<3xui64>, tensor<5xui32>)
  check.expect_eq_const %r#0, dense<[1099511627783, 0, 10]> : tensor<3xui64>
  check.expect_eq_const %r#1, dense<[1388110020, 3700898673, 3125494926, 689176916, 2629153639]> : tensor<5xui32>
  return
}

func.func @philox_wide() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614, 9]> : tensor<3xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = PHILOX
    : (tensor<3xui64>) -> (tensor<3xui64>, tensor<3xui64>)
  check.expect_eq_const %r#0, dense<[1099511627783, 0, 10]> : tensor<3xui64>
  check.expect_eq_const %r#1, dense<[15895238767732908228, 2959992318503634062, 4504829957741327207]> : tensor<3xui64>
  return
}

func.func @default() {
  %a = stablehlo.constant dense<[1099511627783, 18446744073709551614]> : tensor<2xui64>
  %r:2 = stablehlo.rng_bit_generator %a, algorithm = DEFAULT
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2x3xui16>)
  check.expect_eq_const %r#0, dense<[1099511627783, 0]> : tensor<2xui64>
  check.expect_eq_const %r#1, dense<[[53945, 23634, 50840], [35438, 36182, 39753]]> : tensor<2x3xui16>
  return
}

func.func @uniform_has_its_mean() {
  %a = stablehlo.constant dense<2.0> : tensor<f32>
  %b = stablehlo.constant dense<4.0> : tensor<f32>
  %shape = stablehlo.constant dense<1000> : tensor<1xi64>
  %x = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<1000xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1000xf32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %sum, dense<3000.0> : tensor<f32> {tolerance = 150.0}
  return
}

func.func @normal_has_its_mean() {
  %a = stablehlo.constant dense<5.0> : tensor<f32>
  %b = stablehlo.constant dense<1.0> : tensor<f32>
  %shape = stablehlo.constant dense<1000> : tensor<1xi64>
  %x = stablehlo.rng %a, %b, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<1000xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1000xf32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %sum, dense<5000.0> : tensor<f32> {tolerance = 150.0}
  return
}
