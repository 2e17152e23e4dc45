// RUN: terrace opt %s | FileCheck %s

// CHECK-LABEL: func.func @total
func.func @total(%from: index, %to: index, %step: index) -> index {
  // CHECK: scf.parallel (%[[I:.*]]) = (%arg0) to (%arg1) step (%arg2) init (%arg0) -> index {
  %total = scf.parallel (%i) = (%from) to (%to) step (%step) init (%from) -> (index) {
    // CHECK-NEXT: scf.reduce(%[[I]] : index) {
    scf.reduce(%i : index) {
    ^combine(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      // CHECK: scf.reduce.return %{{.*}} : index
      scf.reduce.return %sum : index
    }
  }
  return %total : index
}

// CHECK-LABEL: func.func @repeat_row
func.func @repeat_row(%row: tensor<4xf32>, %empty: tensor<?x4xf32>, %n: index) -> tensor<?x4xf32> {
  // CHECK: scf.forall (%{{.*}}) in (%arg2) shared_outs(%{{.*}} = %arg1) -> (tensor<?x4xf32>) {
  %rows = scf.forall (%i) = (0) to (%n) step (1) shared_outs(%out = %empty) -> tensor<?x4xf32> {
    // CHECK-NEXT: scf.forall.in_parallel {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<?x4xf32>
    }
  }
  return %rows : tensor<?x4xf32>
}
