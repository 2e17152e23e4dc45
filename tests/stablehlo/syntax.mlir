// RUN: terrace opt %s | terrace opt | FileCheck %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | FileCheck %s

// CHECK: sdy.mesh @mesh = <["x"=1]> {stablehlo.mesh = {axes = [{name = "x", size = 1 : i64}]}}
sdy.mesh @mesh = <["x"=1]> {stablehlo.mesh = {axes = [{name = "x", size = 1 : i64}]}}

// CHECK-LABEL: @sharded
// CHECK-SAME: {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}
// CHECK-NEXT: sdy.sharding_constraint %arg0 <@mesh, [{?}]> : tensor<4xf32>
func.func @sharded(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = sdy.sharding_constraint %x <@mesh, [{?}]> : tensor<4xf32> loc("jit(f)/sharding_constraint"("f.py":3:9 to :30))
  return
}

// The short form of a type is printed whenever it says everything.
// CHECK-LABEL: @types
// CHECK-NEXT: stablehlo.add %arg0, %arg0 : tensor<4xf32>
// CHECK-NEXT: stablehlo.add %arg0, %arg1 : (tensor<4xf32>, tensor<?xf32, #stablehlo.bounds<8>>) -> tensor<4xf32>
// CHECK-NEXT: stablehlo.complex %arg0, %arg0 : tensor<4xcomplex<f32>>
// CHECK-NEXT: stablehlo.select %arg2, %arg0, %arg0 : tensor<i1>, tensor<4xf32>
// CHECK-NEXT: stablehlo.tuple %arg0, %arg2 : tuple<tensor<4xf32>, tensor<i1>>
// CHECK-NEXT: stablehlo.constant() <{value = dense<3> : tensor<i8>}> : () -> tensor<!quant.uniform<i8:f32, 5.000000e-01>>
func.func @types(%x: tensor<4xf32>, %y: tensor<?xf32, #stablehlo.type_extensions<bounds = [8]>>, %p: tensor<i1>) {
  %0 = stablehlo.add %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.add %x, %y : (tensor<4xf32>, tensor<?xf32, #stablehlo.bounds<8>>) -> tensor<4xf32>
  %2 = stablehlo.complex %x, %x : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xcomplex<f32>>
  %3 = stablehlo.select %p, %x, %x : (tensor<i1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %4 = "stablehlo.tuple"(%x, %p) : (tensor<4xf32>, tensor<i1>) -> tuple<tensor<4xf32>, tensor<i1>>
  %5 = "stablehlo.constant"() {value = dense<3> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 0.5>>
  return
}

// CHECK-LABEL: @attributes
// CHECK-NEXT: dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = {{\[\[}}0, -1]], reverse = [true]}
// CHECK-NEXT: contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32,
// CHECK-NEXT: dimension_numbers = #stablehlo.gather<offset_dims = [0, 1, 2], start_index_map = [1]>
// CHECK-NEXT: stablehlo.tanh %arg0 {result_accuracy = #stablehlo.result_accuracy<rtol = 1.000000e-03, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>}
// CHECK-NEXT: stablehlo.slice %arg0 [0:1, 1:8:3, 0:2]
func.func @attributes(%x: tensor<1x8x2xf32>, %k: tensor<3x2x5xf32>, %i: tensor<1xi32>) {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {reverse = [1], pad = [[0, -1]], stride = [2]}
    {batch_group_count = 1, feature_group_count = 1} : (tensor<1x8x2xf32>, tensor<3x2x5xf32>) -> tensor<5x1x3xf32>
  %1 = stablehlo.dot_general %x, %k, contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32,
    rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3,
    allow_imprecise_accumulation = false> : (tensor<1x8x2xf32>, tensor<3x2x5xf32>) -> tensor<1x8x3x5xf32>
  %2 = "stablehlo.gather"(%x, %i) {slice_sizes = array<i64: 1, 3, 2>, dimension_numbers = #stablehlo.gather<index_vector_dim = 0,
    start_index_map = [1], collapsed_slice_dims = [], offset_dims = [0, 1, 2]>} : (tensor<1x8x2xf32>, tensor<1xi32>) -> tensor<1x3x2xf32>
  %3 = stablehlo.tanh %x {result_accuracy = #stablehlo.result_accuracy<atol = 0.0, rtol = 0.001, ulps = 0,
    mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<1x8x2xf32>
  %4 = stablehlo.slice %x [0:1:1, 1:8:3, 0:2] : (tensor<1x8x2xf32>) -> tensor<1x3x2xf32>
  return
}

// CHECK-LABEL: @regions
// CHECK-NEXT: stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.maximum across dimensions = [0]
// CHECK-NEXT: stablehlo.reduce(%arg0 init: %arg1) across dimensions = [0]
// CHECK-NEXT: reducer(%arg3: tensor<f32>, %arg4: tensor<f32>) {
// CHECK: stablehlo.while(%iterArg = %arg2, %iterArg_0 = %arg1) : tensor<i1>, tensor<f32>
// CHECK-NEXT: cond {
// CHECK-NEXT: stablehlo.return %iterArg : tensor<i1>
// CHECK-NEXT: } do {
func.func @regions(%x: tensor<4xf32>, %init: tensor<f32>, %p: tensor<i1>) {
  %0 = stablehlo.reduce(%x init: %init) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %c = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }
  %1 = stablehlo.reduce(%x init: %init) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %c = stablehlo.maximum %b, %a : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }
  %2:2 = "stablehlo.while"(%p, %init) ({
  ^bb0(%more: tensor<i1>, %a: tensor<f32>):
    stablehlo.return %more : tensor<i1>
  }, {
  ^bb0(%again: tensor<i1>, %b: tensor<f32>):
    stablehlo.return %again, %b : tensor<i1>, tensor<f32>
  }) : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>)
  return
}
