// RUN: terrace opt %s --split-input-file --verify-diagnostics

func.func @shapes(%x: tensor<4xf32>, %y: tensor<5xf32>) {
  // expected-error @+1 {{to have one shape}}
  %0 = stablehlo.add %x, %y : (tensor<4xf32>, tensor<5xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @elements(%x: tensor<4xf32>, %y: tensor<4xf16>) {
  // expected-error @+1 {{cannot mix elements of `f32` and `f16`}}
  %0 = stablehlo.add %x, %y : (tensor<4xf32>, tensor<4xf16>) -> tensor<4xf32>
  return
}

// -----

func.func @bound(%x: tensor<4xf32>, %y: tensor<?xf32, #stablehlo.bounds<3>>) {
  // expected-error @+1 {{to have one shape}}
  %0 = stablehlo.add %x, %y : (tensor<4xf32>, tensor<?xf32, #stablehlo.bounds<3>>) -> tensor<4xf32>
  return
}

// -----

func.func @kind(%x: tensor<4xi32>) {
  // expected-error @+1 {{needs its `operand` to be a ranked tensor of floats or complex numbers}}
  %0 = stablehlo.sine %x : tensor<4xi32>
  return
}

// -----

func.func @result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives `tensor<3x2xf32>`, not `tensor<2x3xf32>`}}
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @permutation(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has 1 twice in its `dims`}}
  %0 = stablehlo.transpose %x, dims = [1, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot broadcast a dimension of size 4 to 3}}
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @reshape(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot turn 4 elements into 6}}
  %0 = stablehlo.reshape %x : (tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @slice(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot take `2:5` of dimension 0}}
  %0 = stablehlo.slice %x [2:5] : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @pad(%x: tensor<4xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{would have a dimension of size -1}}
  %0 = stablehlo.pad %x, %y, low = [-3], high = [-2], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<0xf32>
  return
}

// -----

func.func @overflow(%x: tensor<4xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{would have a dimension of size 27670116110564327425}}
  %0 = stablehlo.pad %x, %y, low = [0], high = [0], interior = [9223372036854775807] : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @bits(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs its operand's last size to be 2}}
  %0 = stablehlo.bitcast_convert %x : (tensor<2x3xf32>) -> tensor<2xf64>
  return
}

// -----

func.func @contraction(%x: tensor<2x3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{needs its contracting dimensions to agree, but has [3] and [4]}}
  %0 = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @features(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) {
  // expected-error @+1 {{has 3 input features in a group, but a kernel that takes 2}}
  %0 = stablehlo.convolution(%x, %y) dim_numbers = [b, f]x[i, o]->[b, f], window = {}
    {batch_group_count = 1, feature_group_count = 1} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @roles(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) {
  // expected-error @+1 {{this needs `b`, `f` and the numbers from 0, each once}}
  %0 = stablehlo.convolution(%x, %y) dim_numbers = [b, 1, f]x[i, o]->[b, f], window = {} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @collapsed(%x: tensor<4xf32>, %y: tensor<i32>) {
  // expected-error @+1 {{needs slices of size at most 1}}
  %0 = "stablehlo.gather"(%x, %y) {slice_sizes = array<i64: 2>,
    dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0]>} : (tensor<4xf32>, tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @field(%x: tensor<4xf32>, %y: tensor<i32>) {
  // expected-error @+1 {{expected another field of `#stablehlo.gather`, found `offsets`}}
  %0 = "stablehlo.gather"(%x, %y) {dimension_numbers = #stablehlo.gather<offsets = [0]>} : (tensor<4xf32>, tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @updates(%x: tensor<4xf32>, %y: tensor<3x1xi32>, %z: tensor<4xf32>) {
  // expected-error @+1 {{needs the numbers of its updates and indices to agree}}
  %0 = "stablehlo.scatter"(%x, %y, %z) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
    index_vector_dim = 1>} : (tensor<4xf32>, tensor<3x1xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @stride(%x: tensor<4xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{needs positive strides and dilations}}
  %0 = "stablehlo.reduce_window"(%x, %y) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 0>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @combiner(%x: tensor<4xf32>, %y: tensor<f32>) {
  // expected-error @+1 {{expected a commutative operation of StableHLO}}
  %0 = stablehlo.reduce(%x init: %y) applies stablehlo.subtract across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @comparator(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs its comparator to return `tensor<i1>`, not `tensor<f32>`}}
  %0 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @spectrum(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives `tensor<3xcomplex<f32>>`}}
  %0 = stablehlo.fft %x, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<4xcomplex<f32>>
  return
}

// -----

func.func @square(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs square matrices}}
  %0 = stablehlo.cholesky %x : tensor<2x3xf32>
  return
}

// -----

func.func @sizes(%x: tensor<4xf32>, %y: tensor<1xi32>) {
  // expected-error @+1 {{needs 2 values in its `output_shape`, but has 1}}
  %0 = stablehlo.dynamic_reshape %x, %y : (tensor<4xf32>, tensor<1xi32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @groups(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs its groups to hold each number from 0 once}}
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0, replica_groups = dense<[[0, 2]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<8xf32>
  return
}

// -----

func.func @decomposition(%x: tensor<4xf32>) {
  // expected-error @+1 {{is spelled out by `@missing`, which is not a function}}
  %0 = stablehlo.composite "my.op" %x {decomposition = @missing} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @top(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot take 5 elements of 4}}
  %0:2 = chlo.top_k(%x, k = 5) : tensor<4xf32> -> (tensor<5xf32>, tensor<5xi32>)
  return
}

// -----

func.func @implicit(%x: tensor<2x3xf32>, %y: tensor<4xf32>) {
  // expected-error @+1 {{cannot broadcast the sizes 3 and 4 together}}
  %0 = chlo.broadcast_add %x, %y : (tensor<2x3xf32>, tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @misspelt(%x: tensor<4xf32>) {
  // expected-error @+1 {{unknown operation `stablehlo.exponental`}}
  %0 = stablehlo.exponental %x : tensor<4xf32>
  return
}
