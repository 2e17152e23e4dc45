// RUN: terrace run %s --engine interp --pipeline 'one-shot-bufferize{bufferize-function-boundaries},free-buffers' | FileCheck %s

!pair = tensor<2xi32>

func.func private @clear(%t: !pair) -> !pair {
  %zero = arith.constant 0 : i32
  %cleared = linalg.fill ins(%zero : i32) outs(%t : !pair) -> !pair
  return %cleared : !pair
}

func.func private @apply(%f: (!pair) -> !pair, %t: !pair) -> !pair {
  %u = func.call_indirect %f(%t) : (!pair) -> !pair
  return %u : !pair
}

// CHECK: result_0: 2xi32 = [5, 5]
// CHECK: result_1: 2xi32 = [0, 0]
func.func @main() -> (!pair, !pair) {
  %five = arith.constant 5 : i32
  %nothing = ub.poison : !pair
  %t = linalg.fill ins(%five : i32) outs(%nothing : !pair) -> !pair
  %f = func.constant @clear : (!pair) -> !pair
  %u = call @apply(%f, %t) : ((!pair) -> !pair, !pair) -> !pair
  return %t, %u : !pair, !pair
}
