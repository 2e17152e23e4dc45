// RUN: terrace opt %s --stablehlo-aggressive-simplification | FileCheck %s

// CHECK-LABEL: @extremum
// CHECK-NEXT: stablehlo.minimum %arg1, %arg0
// CHECK-NEXT: stablehlo.compare
// CHECK-NEXT: stablehlo.select
func.func @extremum(%i: tensor<4xi32>, %j: tensor<4xi32>, %x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xi32>, tensor<4xf32>) {
  %p = stablehlo.compare GT, %i, %j : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  %0 = stablehlo.select %p, %j, %i : tensor<4xi1>, tensor<4xi32>
  %q = stablehlo.compare GT, %x, %y : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %1 = stablehlo.select %q, %x, %y : tensor<4xi1>, tensor<4xf32>
  return %0, %1 : tensor<4xi32>, tensor<4xf32>
}

// CHECK-LABEL: @layout
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [2, 0, 1]
// CHECK-NEXT: stablehlo.reshape %arg0
// CHECK-NEXT: stablehlo.iota dim = 0 : tensor<3xi32>
// CHECK-NEXT: stablehlo.broadcast_in_dim %{{.*}}, dims = [1]
func.func @layout(%x: tensor<2x1x3xf32>) -> (tensor<3x2x1xf32>, tensor<1x2x3xf32>, tensor<2x3xi32>) {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 2, 0] : (tensor<2x1x3xf32>) -> tensor<3x2x1xf32>
  %1 = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x1x3xf32>) -> tensor<1x2x3xf32>
  %2 = stablehlo.iota dim = 1 : tensor<2x3xi32>
  return %0, %1, %2 : tensor<3x2x1xf32>, tensor<1x2x3xf32>, tensor<2x3xi32>
}

// CHECK-LABEL: @empty
// CHECK-NEXT: %[[NOTHING:.*]] = stablehlo.constant dense<> : tensor<2x0xf32>
// CHECK-NEXT: %[[INITIAL:.*]] = stablehlo.broadcast_in_dim %arg1
// CHECK-NEXT: return %[[NOTHING]], %[[INITIAL]]
func.func @empty(%x: tensor<2x0xf32>, %init: tensor<f32>) -> (tensor<2x0xf32>, tensor<2xf32>) {
  %0 = stablehlo.sine %x : tensor<2x0xf32>
  %1 = stablehlo.reduce(%0 init: %init) applies stablehlo.add across dimensions = [1] : (tensor<2x0xf32>, tensor<f32>) -> tensor<2xf32>
  return %0, %1 : tensor<2x0xf32>, tensor<2xf32>
}
