// The calls that JAX makes on a CPU.

func.func @cholesky() {
  %a = stablehlo.constant dense<[[[4.0, 2.0], [2.0, 10.0]], [[1.0, 2.0], [2.0, 1.0]]]> : tensor<2x2x2xf32>
  %0:2 = stablehlo.custom_call @lapack_spotrf_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}}
    : (tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2xi32>)
  %first = stablehlo.slice %0#0 [0:1, 0:2, 0:2] : (tensor<2x2x2xf32>) -> tensor<1x2x2xf32>
  check.expect_eq_const %first, dense<[[[2.0, 0.0], [1.0, 3.0]]]> : tensor<1x2x2xf32>
  check.expect_eq_const %0#1, dense<[0, 2]> : tensor<2xi32>
  return
}

func.func @elimination() {
  %a = stablehlo.constant dense<[[1.0, 3.0], [2.0, 2.0], [-4.0, 4.0]]> : tensor<3x2xf64>
  %0:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%a) : (tensor<3x2xf64>) -> (tensor<3x2xf64>, tensor<2xi32>, tensor<i32>)
  check.expect_eq_const %0#0, dense<[[-4.0, 4.0], [-0.5, 4.0], [-0.25, 1.0]]> : tensor<3x2xf64>
  check.expect_eq_const %0#1, dense<[3, 2]> : tensor<2xi32>
  check.expect_eq_const %0#2, dense<0> : tensor<i32>
  return
}

func.func @substitution() {
  %a = stablehlo.constant dense<[[2.0, 1.0], [9.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[5.0], [12.0]]> : tensor<2x1xf32>
  %x = stablehlo.custom_call @lapack_strsm_ffi(%a, %b)
    {mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}}
    : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  check.expect_eq_const %x, dense<[[1.0], [3.0]]> : tensor<2x1xf32>
  return
}

func.func private @add(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %a, %b : tensor<i32>
  return %0 : tensor<i32>
}

func.func @computed_window() {
  %x = stablehlo.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %size = stablehlo.add %one, %one : tensor<1xi32>
  %padding = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %size, %one, %one, %one, %padding) {called_computations = [@add]}
    : (tensor<4xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<4xi32>
  check.expect_eq_const %0, dense<[1, 3, 5, 7]> : tensor<4xi32>
  return
}
