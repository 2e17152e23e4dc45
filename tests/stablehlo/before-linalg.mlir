// RUN: terrace opt %s --chlo-legalize-to-stablehlo --stablehlo-legalize-composite-to-call --stablehlo-flatten-tuples --stablehlo-legalize-quantized-op-to-qdq | FileCheck %s

// CHECK-LABEL: func @function
// CHECK: %[[ONE:.*]] = stablehlo.constant dense<1.000000e+00> : tensor<4xf32>
// CHECK: stablehlo.atan2 %arg0, %[[ONE]]
func.func @function(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = chlo.atan %x : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @broadcast
// CHECK: %[[ROWS:.*]] = stablehlo.broadcast_in_dim %arg1, dims = [1]
// CHECK: stablehlo.add %arg0, %[[ROWS]]
func.func @broadcast(%x: tensor<2x3xi32>, %y: tensor<3xi32>) -> tensor<2x3xi32> {
  %0 = chlo.broadcast_add %x, %y : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CHECK-LABEL: func @composite
// CHECK: call @function(%arg0)
func.func @composite(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.composite "own.angle" %x {decomposition = @function} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @tuples(%arg0: tensor<f32>, %arg1: tensor<i32>) -> (tensor<i32> {jax.result_info = "count"})
// CHECK-NEXT: return %arg1
func.func @tuples(%token: !stablehlo.token, %pair: tuple<tensor<f32>, tuple<tensor<i32>>>) -> (!stablehlo.token, tensor<i32> {jax.result_info = "count"}) {
  %0 = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<f32>, tuple<tensor<i32>>>) -> tuple<tensor<i32>>
  %1 = stablehlo.get_tuple_element %0[0] : (tuple<tensor<i32>>) -> tensor<i32>
  %2 = stablehlo.after_all %token : !stablehlo.token
  return %2, %1 : !stablehlo.token, tensor<i32>
}

// Moving elements needs no floats.
// CHECK-LABEL: func @quantized
// CHECK-NEXT: stablehlo.reverse
// CHECK-NEXT: stablehlo.uniform_dequantize
// CHECK-NEXT: stablehlo.abs {{.*}} : tensor<4xf32>
// CHECK-NEXT: stablehlo.uniform_quantize
func.func @quantized(%q: tensor<4x!quant.uniform<i8:f32, 0.5>>) -> tensor<4x!quant.uniform<i8:f32, 0.5>> {
  %0 = stablehlo.reverse %q, dims = [0] : tensor<4x!quant.uniform<i8:f32, 0.5>>
  %1 = stablehlo.abs %0 : tensor<4x!quant.uniform<i8:f32, 0.5>>
  return %1 : tensor<4x!quant.uniform<i8:f32, 0.5>>
}
