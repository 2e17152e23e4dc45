// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @inner_sizes_differ(%a: memref<4x8xf32>, %b: memref<7x2xf32>, %c: memref<4x2xf32>) {
  // expected-error @+1 {{has size 7 in dimension 0 of its operand 1, but an earlier size makes `d2` run 8 times}}
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<7x2xf32>) outs(%c : memref<4x2xf32>)
  return
}

// -----

func.func @window_leaves_the_signal(%signal: memref<8xf32>, %filter: memref<3xf32>) {
  // expected-error @+1 {{the subscript `d0 + d1` goes up to 9}}
  linalg.conv_1d ins(%signal, %filter : memref<8xf32>, memref<3xf32>) outs(%signal : memref<8xf32>)
  return
}

// -----

func.func @exponential_of_integers(%a: memref<8xi32>) {
  // expected-error @+1 {{cannot apply `exp` to `i32`}}
  linalg.exp ins(%a : memref<8xi32>) outs(%a : memref<8xi32>)
  return
}

// -----

func.func @result_left_out(%value: f32, %a: tensor<8xf32>) {
  // expected-error @+1 {{its result types must be `(tensor<8xf32>)`}}
  linalg.fill ins(%value : f32) outs(%a : tensor<8xf32>)
  return
}

// -----

func.func @loop_without_a_size(%a: memref<8xf32>) {
  // expected-error @+1 {{cannot tell how long the loop `d1` is}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} outs(%a : memref<8xf32>) {
  ^bb0(%old: f32):
    linalg.yield %old : f32
  }
  return
}

// -----

func.func @partial_tile(%a: tensor<5xf32>, %b: tensor<2x4xf32>) {
  // expected-error @+1 {{needs a `padding_value`}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<5xf32> -> tensor<2x4xf32>
  return
}
