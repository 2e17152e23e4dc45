// How a run of StableHLO stops: at a failed check, at sizes that turn out to differ, or at what needs more than one device.
// RUN: not terrace run %s --engine interp --entry unequal 2>&1 | FileCheck %s --check-prefix UNEQUAL
// RUN: terrace run %s --engine interp --entry almost --arg 2.00009
// RUN: not terrace run %s --engine interp --entry almost --arg 2.00011 2>&1 | FileCheck %s --check-prefix ALMOST
// RUN: terrace run %s --engine interp --entry close --arg 2.0000007
// RUN: not terrace run %s --engine interp --entry close --arg 2.000001 2>&1 | FileCheck %s --check-prefix CLOSE
// RUN: not terrace run %s --engine interp --entry close --arg nan 2>&1 | FileCheck %s --check-prefix NAN
// RUN: terrace run %s --engine interp --entry sizes --arg '[200, 2]' --arg '[3, 4]' | FileCheck %s --check-prefix SUM
// RUN: not terrace run %s --engine interp --entry sizes --arg '[1]' --arg '[3]' 2>&1 | FileCheck %s --check-prefix ASSERTED
// RUN: not terrace run %s --engine interp --entry sizes --arg '[1, 2]' --arg '[3]' 2>&1 | FileCheck %s --check-prefix DIFFER
// RUN: not terrace run %s --engine interp --entry unknown 2>&1 | FileCheck %s --check-prefix UNKNOWN
// RUN: not terrace run %s --engine interp --entry collective 2>&1 | FileCheck %s --check-prefix COLLECTIVE

func.func @unequal() {
  %0 = stablehlo.constant dense<[[1, 2], [255, 4]]> : tensor<2x2xui8>
  // UNEQUAL: :[[#@LINE+1]]:3: error: check failed: the element at [1, 0] is 255, but must be 3
  check.expect_eq_const %0, dense<[[1, 2], [3, 4]]> : tensor<2x2xui8>
  return
}

func.func @almost(%x: tensor<f32>) {
  // ALMOST: is 2.00011, but must be within 0.0001 of 2.0
  check.expect_almost_eq_const %x, dense<2.0> : tensor<f32>
  return
}

func.func @close(%x: tensor<f32>) {
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  // CLOSE: is 2.000001, but must be 0 to 3 units in the last place from 2.0
  // NAN: is NaN, but
  stablehlo.custom_call @check.expect_close(%x, %two) {has_side_effect = true} : (tensor<f32>, tensor<f32>) -> ()
  return
}

// SUM: result_0: 2xu8 = [203, 6]
// ASSERTED: error: the size is 1, not at least 2
// DIFFER: error: a size, stride or offset is {{[12]}}, but must be
func.func @sizes(%x: tensor<?xui8>, %y: tensor<?xui8>) -> tensor<?xui8> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xui8>) -> tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %fits = stablehlo.compare GE, %size, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%fits, %two, %size) {error_message = "the size is {1}, not at least {0}", has_side_effect = true}
    : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  %sum = stablehlo.add %x, %y : tensor<?xui8>
  return %sum : tensor<?xui8>
}

// UNKNOWN: error: the custom call `@lapack_sgetrf_ffi` cannot be run
func.func @unknown() -> tensor<f32> {
  %0 = stablehlo.custom_call @lapack_sgetrf_ffi() : () -> tensor<f32>
  return %0 : tensor<f32>
}

// COLLECTIVE: error: `stablehlo.collective_broadcast` cannot be run
func.func @collective(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.collective_broadcast"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
