// RUN: terrace opt %s --stablehlo-refine-arguments='types=tensor<5x2xf32>,tensor<i32>' --stablehlo-refine-shapes | FileCheck %s
// RUN: not terrace opt %s --stablehlo-refine-arguments='types=tensor<5x3xf32>,tensor<i32>' 2>&1 | FileCheck %s --check-prefix=WRONG

// CHECK: @main(%arg0: tensor<5x2xf32>, %arg1: tensor<i32>) -> tensor<2x5xf32>
// CHECK-NEXT: stablehlo.transpose %arg0
// WRONG: takes a `tensor<?x2xf32>`, which cannot be a `tensor<5x3xf32>`
func.func @main(%x: tensor<?x2xf32>, %n: tensor<i32>) -> tensor<2x?xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<?x2xf32>) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}
