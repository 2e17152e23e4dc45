// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @no_reduction(%n: index) {
  // expected-error @+1 {{has 1 result, but 0 reductions}}
  %sum = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
  }
  return
}

// -----

func.func @not_shared(%row: tensor<4xf32>) {
  %0 = scf.forall (%i) in (1) shared_outs(%out = %row) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{must insert into one of the `shared_outs`}}
      tensor.parallel_insert_slice %out into %row[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @counter_outside(%n: index) {
  %early = arith.addi %i, %n : index
  // expected-error @+1 {{`%i` exists only inside this region}}
  scf.for %i = %n to %n step %n {
  }
  return
}
