// RUN: terrace run %s --entry outer_value --arg '[1, 2]' --pipeline 'one-shot-bufferize{bufferize-function-boundaries}' \
// RUN:   | FileCheck %s --check-prefix OUTER
// RUN: terrace run %s --entry almost_a_sum --arg '[1, 2]' --pipeline linalg-specialize-generic-ops | FileCheck %s --check-prefix SUM

// Every iteration reads the argument afresh, so none may write over it.
// OUTER: result_0: i32 = 6
func.func @outer_value(%x: tensor<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %zero) -> i32 {
    %old = tensor.extract %x[%c0] : tensor<2xi32>
    %new = arith.addi %old, %old : i32
    %changed = tensor.insert %new into %x[%c0] : tensor<2xi32>
    %read = tensor.extract %changed[%c0] : tensor<2xi32>
    %next = arith.addi %sum, %read : i32
    scf.yield %next : i32
  }
  return %total : i32
}

// The body starts as that of `linalg.add` does, and goes on.
// SUM: result_0: 2xi32 = [2, 8]
#same = affine_map<(i) -> (i)>
func.func @almost_a_sum(%x: tensor<2xi32>) -> tensor<2xi32> {
  %empty = tensor.empty() : tensor<2xi32>
  %0 = linalg.generic {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
      ins(%x, %x : tensor<2xi32>, tensor<2xi32>) outs(%empty : tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %sum = arith.addi %a, %b : i32
    %product = arith.muli %sum, %a : i32
    linalg.yield %product : i32
  } -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
