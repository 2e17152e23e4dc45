// RUN: not terrace opt %s --split-input-file --stablehlo-flatten-tuples --stablehlo-legalize-to-linalg 2>&1 | FileCheck %s

// CHECK: refusals.mlir:5:8: error: `stablehlo.collective_permute` cannot be run on one device
func.func @collective(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.collective_permute"(%x) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK: error: `stablehlo.outfeed` cannot be run: there is no host
func.func @transfer(%x: tensor<2xf32>, %token: !stablehlo.token) {
  %0 = "stablehlo.outfeed"(%x, %token) : (tensor<2xf32>, !stablehlo.token) -> !stablehlo.token
  return
}

// -----

// CHECK: error: `stablehlo.custom_call` cannot be run: the custom call `@elsewhere` is unknown
func.func @call(%x: tensor<2xf32>) {
  stablehlo.custom_call @elsewhere(%x) : (tensor<2xf32>) -> ()
  return
}

// -----

// CHECK: run `chlo-legalize-to-stablehlo` first
func.func @too_early(%x: tensor<2xf32>) {
  %0 = chlo.broadcast_add %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
