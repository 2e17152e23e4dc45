// RUN: not terrace run %s --arg [1,2] --arg [1,2,3] 2>&1 | FileCheck %s

// CHECK: sizes-differ.mlir:5:8: error: the sizes 2 and 3 must be equal
func.func @main(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %0 = stablehlo.add %a, %b : tensor<?xi32>
  return %0 : tensor<?xi32>
}
