// Special functions, factors, transforms and batch normalisation. The answers are XLA's, and LAPACK's for Cholesky.

func.func @digamma() {
  %a = stablehlo.constant dense<[-2.5, 0.25, 1.0, 30.0]> : tensor<4xf64>
  %r = chlo.digamma %a : tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[1.103157, -4.227454, -0.577216, 3.384438]> : tensor<4xf64>
  return
}

func.func @erf_inv() {
  %a = stablehlo.constant dense<[-0.999, 0.0, 0.3, 1.0]> : tensor<4xf64>
  %r = chlo.erf_inv %a : tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[-2.326754, 0.0, 0.272463, 0x7FF0000000000000]> : tensor<4xf64>
  return
}

func.func @bessel_i1e() {
  %a = stablehlo.constant dense<[-30.0, -1.0, 0.5, 9.0]> : tensor<4xf64>
  %r = chlo.bessel_i1e %a : tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[-0.071916, -0.20791, 0.156421, 0.127225]> : tensor<4xf64>
  return
}

func.func @lgamma() {
  %a = stablehlo.constant dense<[-1.5, 0.5, 2.0, 9.0]> : tensor<4xf64>
  %r = chlo.lgamma %a : tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[0.860047, 0.572365, 0.0, 10.6046]> : tensor<4xf64>
  return
}

func.func @zeta() {
  %a = stablehlo.constant dense<[2.0, 3.5, 4.0, 1.0]> : tensor<4xf64>
  %b = stablehlo.constant dense<[1.0, 0.5, -1.5, 2.0]> : tensor<4xf64>
  %r = chlo.zeta %a, %b : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[1.644934, 11.62081, 32.43238, 0x7FF0000000000000]> : tensor<4xf64>
  return
}

func.func @polygamma() {
  %a = stablehlo.constant dense<[0.0, 1.0, 2.0, 3.0]> : tensor<4xf64>
  %b = stablehlo.constant dense<[2.0, 1.0, 0.5, 4.0]> : tensor<4xf64>
  %r = chlo.polygamma %a, %b : tensor<4xf64>, tensor<4xf64> -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[0.422784, 1.644934, -16.8288, 0.044865]> : tensor<4xf64>
  return
}

func.func @complex_asin() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.asin %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.501609, 0.281396), (-0.964658, -1.968638)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_acos() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.acos %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(1.069188, -0.281396), (2.535455, 1.968638)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_atan() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.atan %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.484254, 0.200587), (-1.338973, -0.146947)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_asinh() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.asinh %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.492676, 0.224328), (-1.983387, -0.570653)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_acosh() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.acosh %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.281396, 1.069188), (1.968638, -2.535455)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_atanh() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.atanh %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.50037, 0.314398), (-0.229073, -1.409921)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_sinh() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.sinh %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(0.504896, 0.278979), (4.168907, -9.154499)]> : tensor<2xcomplex<f32>>
  return
}

func.func @complex_cosh() {
  %a = stablehlo.constant dense<[(0.5, 0.25), (-3.0, -2.0)]> : tensor<2xcomplex<f32>>
  %r = chlo.cosh %a : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[(1.092571, 0.128921), (-4.189626, 9.109228)]> : tensor<2xcomplex<f32>>
  return
}

// The other triangle is not read.
func.func @cholesky_lower() {
  %a = stablehlo.constant dense<[[4.0, 99.0, 99.0], [2.0, 10.0, 99.0], [-2.0, 5.0, 9.0]]> : tensor<3x3xf32>
  %r = stablehlo.cholesky %a, lower = true : tensor<3x3xf32>
  check.expect_almost_eq_const %r, dense<[[2.0, 0.0, 0.0], [1.0, 3.0, 0.0], [-1.0, 2.0, 2.0]]> : tensor<3x3xf32>
  return
}

func.func @cholesky_upper() {
  %a = stablehlo.constant dense<[[[(4.0, 0.0), (2.0, 2.0)], [(2.0, -2.0), (11.0, 0.0)]], [[(1.0, 0.0), (-0.0, -1.0)], [(0.0, 1.0), (5.0, 0.0)]]]> : tensor<2x2x2xcomplex<f32>>
  %r = stablehlo.cholesky %a : tensor<2x2x2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<
    [[[(2.0, 0.0), (1.0, 1.0)], [(0.0, 0.0), (3.0, 0.0)]], [[(1.0, 0.0), (0.0, -1.0)], [(0.0, 0.0), (2.0, 0.0)]]]
  > : tensor<2x2x2xcomplex<f32>>
  return
}

func.func @solve_adjoint_from_right() {
  %a = stablehlo.constant dense<[[(9.0, -1.0), (-2.0, -2.0)], [(-2.0, 3.0), (8.0, -2.0)]]> : tensor<2x2xcomplex<f32>>
  %b = stablehlo.constant dense<[[(-1.0, 0.0), (1.0, -4.0)]]> : tensor<1x2xcomplex<f32>>
  %r = "stablehlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, unit_diagonal = false,
    transpose_a = #stablehlo<transpose ADJOINT>}>
    : (tensor<2x2xcomplex<f32>>, tensor<1x2xcomplex<f32>>) -> tensor<1x2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(-0.109756, 0.012195), (-0.039096, -0.528336)]]> : tensor<1x2xcomplex<f32>>
  return
}

func.func @rfft() {
  %a = stablehlo.constant dense<[[-4.0, 3.0, 2.0, 3.0, 0.0, 3.0], [-2.0, 0.0, 3.0, -3.0, -2.0, -3.0]]> : tensor<2x6xf32>
  %r = stablehlo.fft %a, type = RFFT, length = [2, 6] : (tensor<2x6xf32>) -> tensor<2x4xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<
    [[(0.0, 0.0), (-6.0, -8.660254), (-9.0, 3.464101), (-6.0, 0.0)], [(14.0, 0.0), (-4.0, 5.196152), (-1.0, 0.0),
     (-16.0, 0.0)]]
  > : tensor<2x4xcomplex<f32>>
  return
}

func.func @irfft_of_odd_length() {
  %a = stablehlo.constant dense<[(0.0, -1.0), (4.0, -1.0), (-3.0, 4.0)]> : tensor<3xcomplex<f32>>
  %r = stablehlo.fft %a, type = IRFFT, length = [5] : (tensor<3xcomplex<f32>>) -> tensor<5xf32>
  check.expect_almost_eq_const %r, dense<[0.4, 0.905214, 0.091557, -3.422052, 2.025282]> : tensor<5xf32>
  return
}

func.func @fft_of_prime_length() {
  %x = stablehlo.iota dim = 0 : tensor<67xcomplex<f64>>
  %y = stablehlo.fft %x, type = IFFT, length = [67] : (tensor<67xcomplex<f64>>) -> tensor<67xcomplex<f64>>
  %r = stablehlo.slice %y [0:67:20] : (tensor<67xcomplex<f64>>) -> tensor<4xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(33.0, 0.0), (-0.5, -0.366866), (-0.5, 0.157291), (-0.5, 1.468239)]> : tensor<4xcomplex<f64>>
  return
}

func.func @batch_norm_inference() {
  %a = stablehlo.constant dense<[[-3.0, 0.0], [-2.0, -4.0], [2.0, -4.0]]> : tensor<3x2xf32>
  %b = stablehlo.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %c = stablehlo.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %d = stablehlo.constant dense<[0.5, 1.0]> : tensor<2xf32>
  %e = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %r = "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  check.expect_almost_eq_const %r, dense<[[-3.427189, 0.534522], [-2.162278, 2.672612], [2.897366, 2.672612]]> : tensor<3x2xf32>
  return
}

func.func @batch_norm_training() {
  %a = stablehlo.constant dense<[[-3.0, 0.0], [-2.0, -4.0], [2.0, -4.0]]> : tensor<3x2xf32>
  %b = stablehlo.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %c = stablehlo.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %r:3 = "stablehlo.batch_norm_training"(%a, %b, %c) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %r#0, dense<[[-0.759765, -1.32417], [0.120117, 0.662085], [3.639648, 0.662085]]> : tensor<3x2xf32>
  check.expect_almost_eq_const %r#1, dense<[-1.0, -2.666667]> : tensor<2xf32>
  check.expect_almost_eq_const %r#2, dense<[4.666666, 3.555555]> : tensor<2xf32>
  return
}

func.func @batch_norm_grad() {
  %a = stablehlo.constant dense<[[-3.0, 0.0], [-2.0, -4.0], [2.0, -4.0]]> : tensor<3x2xf32>
  %b = stablehlo.constant dense<[2.0, -1.0]> : tensor<2xf32>
  %c = stablehlo.constant dense<[0.5, 1.0]> : tensor<2xf32>
  %d = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %e = stablehlo.constant dense<[[-2.0, 0.0], [0.0, -3.0], [4.0, 2.0]]> : tensor<3x2xf32>
  %r:3 = "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %r#0, dense<[[4.300698, -0.432709], [4.638007, 0.152721], [0.927601, -2.519892]]> : tensor<3x2xf32>
  check.expect_almost_eq_const %r#1, dense<[8.221922, 2.672612]> : tensor<2xf32>
  check.expect_almost_eq_const %r#2, dense<[2.0, -1.0]> : tensor<2xf32>
  return
}
