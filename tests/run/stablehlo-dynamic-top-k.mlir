// RUN: terrace run %s --arg [[3,9,1,9],[4,0,7,5]] --arg 2 | FileCheck %s

// CHECK: [9, 9],
// CHECK-NEXT: [7, 5]
// CHECK: [1, 3],
// CHECK-NEXT: [2, 3]
func.func @main(%x: tensor<?x?xi32>, %k: tensor<i32>) -> (tensor<?x?xi32>, tensor<?x?xi32>) {
  %best:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k)
    : (tensor<?x?xi32>, tensor<i32>) -> (tensor<?x?xi32>, tensor<?x?xi32>)
  return %best#0, %best#1 : tensor<?x?xi32>, tensor<?x?xi32>
}
