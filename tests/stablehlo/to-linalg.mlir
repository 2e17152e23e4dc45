// RUN: terrace opt %s --stablehlo-legalize-to-linalg | FileCheck %s

// CHECK-DAG: #[[LHS:.*]] = affine_map<(d0, d1, d2) -> (d0, d1)>
// CHECK-DAG: #[[RHS:.*]] = affine_map<(d0, d1, d2) -> (d1, d2)>
// CHECK-DAG: affine_map<(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d2, d3)>

// CHECK-LABEL: func @signedness
// CHECK-SAME: tensor<4xi8> {terrace.unsigned}
// CHECK-SAME: -> (tensor<4xi8> {jax.result_info = "result", terrace.name = "result", terrace.unsigned})
// CHECK: arith.maxui
func.func @signedness(%a: tensor<4xui8>, %b: tensor<4xui8>) -> (tensor<4xui8> {jax.result_info = "result"}) {
  %0 = stablehlo.maximum %a, %b : tensor<4xui8>
  return %0 : tensor<4xui8>
}

// A broadcast is read where it comes from.
// CHECK-LABEL: func @bias
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<3xf32>)
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @bias(%x: tensor<2x3xf32>, %bias: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<3xf32>) -> tensor<1x3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0, 1] : (tensor<1x3xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.add %x, %1 : tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// The innermost loop runs along rows.
// CHECK-LABEL: func @product
// CHECK: indexing_maps = [#[[LHS]], #[[RHS]], {{.*}}], iterator_types = ["parallel", "reduction", "parallel"]
// CHECK: arith.mulf {{.*}} fastmath<reassoc,contract>
func.func @product(%a: tensor<20x30xf32>, %b: tensor<30x40xf32>) -> tensor<20x40xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<20x30xf32>, tensor<30x40xf32>) -> tensor<20x40xf32>
  return %0 : tensor<20x40xf32>
}

// CHECK-LABEL: func @small_product
// CHECK: arith.mulf %{{[a-z_0-9]+}}, %{{[a-z_0-9]+}} : f32
func.func @small_product(%a: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}

// CHECK-LABEL: func @convolution
// CHECK: tensor.insert_slice %arg0 into %{{.*}}[0, 1, 0] [1, 8, 3] [1, 1, 1]
// CHECK: iterator_types = ["parallel", "parallel", "reduction", "reduction", "parallel"]
func.func @convolution(%x: tensor<1x8x3xf32>, %k: tensor<3x3x5xf32>) -> tensor<1x4x5xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[1, 1]]}
    {batch_group_count = 1, feature_group_count = 1} : (tensor<1x8x3xf32>, tensor<3x3x5xf32>) -> tensor<1x4x5xf32>
  return %0 : tensor<1x4x5xf32>
}

// CHECK-LABEL: func @sum
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.addf %out, %in fastmath<reassoc>
// CHECK-NEXT: linalg.yield
func.func @sum(%x: tensor<?x3xf32>, %zero: tensor<f32>) -> tensor<?xf32> {
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<?x3xf32>, tensor<f32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// The counter is a scalar, and what the body leaves alone is not carried.
// CHECK-LABEL: func @counted
// CHECK: scf.for {{.*}} -> (tensor<3xf32>) : i32
func.func @counted(%x: tensor<3xf32>, %n: tensor<i32>) -> tensor<3xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%i = %zero, %y = %x, %step = %x) : tensor<i32>, tensor<3xf32>, tensor<3xf32> cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %product = stablehlo.multiply %y, %step : tensor<3xf32>
    stablehlo.return %next, %product, %step : tensor<i32>, tensor<3xf32>, tensor<3xf32>
  }
  return %0#1 : tensor<3xf32>
}
