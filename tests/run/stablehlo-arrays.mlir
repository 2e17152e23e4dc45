// The rarer StableHLO and CHLO operations on whole tensors.

func.func @einsum() {
  %a = stablehlo.constant dense<[[[4, -4, 2], [-2, 0, 4]], [[-2, 2, -3], [-2, 4, -1]]]> : tensor<2x2x3xi32>
  %b = stablehlo.constant dense<[[0, -2, -3], [-1, 1, 0]]> : tensor<2x3xi32>
  %r = stablehlo.einsum %a, %b, config = "bij,bj->ib" : (tensor<2x2x3xi32>, tensor<2x3xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[2, 4], [-12, 6]]> : tensor<2x2xi32>
  return
}

func.func @unary_einsum() {
  %a = stablehlo.constant dense<[[[2, -1], [1, 2], [4, -1]], [[-4, 2], [0, 3], [0, -1]]]> : tensor<2x3x2xi32>
  %r = stablehlo.unary_einsum %a, config = "abc->ca" : (tensor<2x3x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[7, -4], [0, 4]]> : tensor<2x2xi32>
  return
}

func.func @dot_widens() {
  %a = stablehlo.constant dense<[[100, 100], [-100, 3]]> : tensor<2x2xi8>
  %b = stablehlo.constant dense<[100, 2]> : tensor<2xi8>
  %r = stablehlo.dot %a, %b : (tensor<2x2xi8>, tensor<2xi8>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[10200, -9994]> : tensor<2xi32>
  return
}

// The last row is in no group.
func.func @ragged_rows() {
  %a = stablehlo.constant dense<[[-4, 0], [1, 2], [3, -3], [1, 3]]> : tensor<4x2xi32>
  %b = stablehlo.constant dense<[[[-2, -1], [3, 1]], [[0, 2], [0, 4]]]> : tensor<2x2x2xi32>
  %c = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "chlo.ragged_dot"(%a, %b, %c) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1],
    rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<4x2xi32>, tensor<2x2x2xi32>, tensor<2xi32>) -> tensor<4x2xi32>
  check.expect_eq_const %r, dense<[[8, 4], [0, 10], [0, -6], [0, 0]]> : tensor<4x2xi32>
  return
}

func.func @ragged_sums() {
  %a = stablehlo.constant dense<[[2, -4, -3], [0, 3, -4]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[2, 2], [3, 3], [-3, 0]]> : tensor<3x2xi32>
  %c = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "chlo.ragged_dot"(%a, %b, %c) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1],
    rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>}>
    : (tensor<2x3xi32>, tensor<3x2xi32>, tensor<2xi32>) -> tensor<2x2x2xi32>
  check.expect_eq_const %r, dense<[[[4, 4], [0, 0]], [[-3, -12], [21, 9]]]> : tensor<2x2x2xi32>
  return
}

func.func @torch_index_select() {
  %a = stablehlo.constant dense<[[[3, -1], [-3, 0], [-4, -3]], [[3, 2], [3, 3], [3, -2]]]> : tensor<2x3x2xi32>
  %b = stablehlo.constant dense<[[2, 0], [1, 1]]> : tensor<2x2xi32>
  %r = "stablehlo.torch_index_select"(%a, %b) <{dim = 1, batch_dims = 1}>
    : (tensor<2x3x2xi32>, tensor<2x2xi32>) -> tensor<2x2x2xi32>
  check.expect_eq_const %r, dense<[[[-4, -3], [3, -1]], [[3, 3], [3, 3]]]> : tensor<2x2x2xi32>
  return
}

// Of equal elements, the first comes first.
func.func @top_k() {
  %a = stablehlo.constant dense<[[1.0, 3.0, 3.0, 2.0], [-0.0, 0.0, -1.0, 5.0]]> : tensor<2x4xf32>
  %r:2 = chlo.top_k(%a, k = 2) : tensor<2x4xf32> -> (tensor<2x2xf32>, tensor<2x2xi32>)
  check.expect_eq_const %r#0, dense<[[3.0, 3.0], [5.0, 0.0]]> : tensor<2x2xf32>
  check.expect_eq_const %r#1, dense<[[1, 2], [3, 1]]> : tensor<2x2xi32>
  return
}

func.func @map() {
  %a = stablehlo.constant dense<[0, 1, -2]> : tensor<3xi32>
  %b = stablehlo.constant dense<[4, -4, 3]> : tensor<3xi32>
  %r = "stablehlo.map"(%a, %b) <{dimensions = array<i64: 0>}> ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %less = stablehlo.compare LT, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[true, false, true]> : tensor<3xi1>
  return
}

func.func @reduce_promotes() {
  %a = stablehlo.constant dense<[100, 100, 100]> : tensor<3xi8>
  %b = stablehlo.constant dense<0> : tensor<i8>
  %r = "stablehlo.reduce"(%a, %b) <{dimensions = array<i64: 0>}> ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %sum = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<3xi8>, tensor<i8>) -> tensor<i32>
  check.expect_eq_const %r, dense<300> : tensor<i32>
  return
}

func.func @scatter_drops_single_elements() {
  %a = stablehlo.constant dense<[0, 0, 0]> : tensor<3xi32>
  %b = stablehlo.constant dense<[2]> : tensor<1xi32>
  %c = stablehlo.constant dense<[5, 6]> : tensor<2xi32>
  %r = "stablehlo.scatter"(%a, %b, %c) <{scatter_dimension_numbers =
    #stablehlo.scatter<update_window_dims = [0], scatter_dims_to_operand_dims = [0]>}> ({
  ^bb0(%old: tensor<i32>, %new: tensor<i32>):
    stablehlo.return %new : tensor<i32>
  }) : (tensor<3xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[0, 0, 5]> : tensor<3xi32>
  return
}

func.func @scan() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %r:2 = "chlo.scan"(%a, %b) <{dimension = 1, is_reverse = true, operandSegmentSizes = array<i32: 1, 1>,
    resultSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%x: tensor<2xi32>, %total: tensor<2xi32>):
    %sum = stablehlo.add %x, %total : tensor<2xi32>
    stablehlo.return %total, %sum : tensor<2xi32>, tensor<2xi32>
  }) : (tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  check.expect_eq_const %r#0, dense<[[15, 13, 10], [31, 26, 20]]> : tensor<2x3xi32>
  check.expect_eq_const %r#1, dense<[16, 35]> : tensor<2xi32>
  return
}

func.func @broadcast() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = stablehlo.broadcast %a, sizes = [2] : (tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[1, 2], [1, 2]]> : tensor<2x2xi32>
  return
}

func.func @real_dynamic_slice() {
  %a = stablehlo.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %b = stablehlo.constant dense<[1]> : tensor<1xi32>
  %c = stablehlo.constant dense<[6]> : tensor<1xi32>
  %d = stablehlo.constant dense<[2]> : tensor<1xi32>
  %r = stablehlo.real_dynamic_slice %a, %b, %c, %d
    : (tensor<6xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[2, 4, 6]> : tensor<3xi32>
  return
}

func.func @bounded_size() {
  %a = stablehlo.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %b = stablehlo.constant dense<3> : tensor<i32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %x = stablehlo.set_dimension_size %a, %b, dim = 0 : (tensor<4xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<4>>
  %r = stablehlo.reduce(%x init: %c) applies stablehlo.add across dimensions = [0]
    : (tensor<?xi32, #stablehlo.bounds<4>>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<6> : tensor<i32>
  return
}

func.func private @double(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = stablehlo.add %x, %x : tensor<2xi32>
  return %0 : tensor<2xi32>
}

func.func @composite() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = stablehlo.composite "my.double" %a {decomposition = @double} : (tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[2, 4]> : tensor<2xi32>
  return
}

func.func @tuples_and_tokens() {
  %a = stablehlo.constant dense<5> : tensor<i32>
  %start = stablehlo.create_token : !stablehlo.token
  %token = stablehlo.after_all %start, %start : !stablehlo.token
  %pair = stablehlo.tuple %a, %token : tuple<tensor<i32>, !stablehlo.token>
  %r = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<i32>, !stablehlo.token>) -> tensor<i32>
  check.expect_eq_const %r, dense<5> : tensor<i32>
  return
}

func.func @one_replica() {
  %r = stablehlo.replica_id : tensor<ui32>
  check.expect_eq_const %r, dense<0> : tensor<ui32>
  return
}
