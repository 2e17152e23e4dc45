// Sizes at which the lowering takes another path, or needs several passes.

func.func @running_totals() {
  %x = stablehlo.iota dim = 0 : tensor<40xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %forward = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 40>, padding = dense<[[39, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<40xi32>, tensor<i32>) -> tensor<40xi32>
  %backward = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 40>, padding = dense<[[0, 39]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<40xi32>, tensor<i32>) -> tensor<40xi32>
  %both = stablehlo.add %forward, %backward : tensor<40xi32>
  %total = stablehlo.subtract %both, %x : tensor<40xi32>
  check.expect_eq_const %total, dense<780> : tensor<40xi32>
  %some = stablehlo.slice %forward [0:40:13] : (tensor<40xi32>) -> tensor<4xi32>
  check.expect_eq_const %some, dense<[0, 91, 351, 780]> : tensor<4xi32>
  return
}

func.func @stable_sort() {
  %positions = stablehlo.iota dim = 0 : tensor<111xi32>
  %three = stablehlo.constant dense<3> : tensor<111xi32>
  %keys = stablehlo.remainder %positions, %three : tensor<111xi32>
  %sorted:2 = "stablehlo.sort"(%keys, %positions) <{is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %i: tensor<i32>, %j: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<111xi32>, tensor<111xi32>) -> (tensor<111xi32>, tensor<111xi32>)
  %rows = stablehlo.reshape %positions : (tensor<111xi32>) -> tensor<37x3xi32>
  %columns = stablehlo.transpose %rows, dims = [1, 0] : (tensor<37x3xi32>) -> tensor<3x37xi32>
  %expected = stablehlo.reshape %columns : (tensor<3x37xi32>) -> tensor<111xi32>
  check.expect_eq %sorted#1, %expected : tensor<111xi32>
  return
}

// The transform of a cosine has one peak, whose height is half the length.
func.func @prime_transform() {
  %steps = stablehlo.iota dim = 0 : tensor<101xf64>
  %turn = stablehlo.constant dense<0.18662926654988869> : tensor<101xf64>
  %angles = stablehlo.multiply %steps, %turn : tensor<101xf64>
  %wave = stablehlo.cosine %angles : tensor<101xf64>
  %spectrum = stablehlo.fft %wave, type = RFFT, length = [101] : (tensor<101xf64>) -> tensor<51xcomplex<f64>>
  %first = stablehlo.slice %spectrum [2:5] : (tensor<51xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %first, dense<[(0.0, 0.0), (50.5, 0.0), (0.0, 0.0)]> : tensor<3xcomplex<f64>>
  %again = stablehlo.fft %spectrum, type = IRFFT, length = [101] : (tensor<51xcomplex<f64>>) -> tensor<101xf64>
  check.expect_almost_eq %again, %wave : tensor<101xf64>
  return
}
