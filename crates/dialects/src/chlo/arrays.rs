//! Constants, and operations on whole dimensions.

use terrace_ir::declare::prelude::*;

use super::{Precision, RaggedDotDimensions};
use crate::stablehlo::declared_name;
use crate::stablehlo::types::*;

operations! {
    /// Gives a tensor that is known when compiling.
    ConstantOp = "chlo.constant"() -> (result: one(STATIC_ARRAY)) attributes(value: required(Elements)) {
        traits: PURE | CONSTANT,
        types: [Same(&["value", "result"])],
        format: "$attributes $value",
        example: "%0 = chlo.constant dense<[1, 2]> : tensor<2xi32>",
    }

    /// Gives a tensor with the shape of its operand, and one number in every element.
    ConstantLikeOp = "chlo.constant_like"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(value: required(TypedValue)) {
        traits: PURE,
        example: "%0 = \"chlo.constant_like\"(%x) <{value = 0.5 : f32}> : (tensor<?xf32>) -> tensor<?xf32>",
    }

    /// Gives the `k` greatest elements along the last dimension, in descending order, and their indices.
    TopKOp = "chlo.top_k"(operand: one(UNIFORM)) -> (values: one(UNIFORM), indices: one(INTEGERS)) attributes(k: required(I64)) {
        traits: PURE,
        format: "($operand, k = $k)$attributes : $type(operand) -> ($type(values), $type(indices))",
        example: "%values, %indices = chlo.top_k(%x, k = 2) : tensor<4x8xf32> -> (tensor<4x2xf32>, tensor<4x2xi32>)",
        result_name: declared_name,
    }

    /// A product in which one dimension of the left operand is split into groups of given sizes, each multiplied on its own.
    RaggedDotOp = "chlo.ragged_dot"(lhs: one(UNIFORM), rhs: one(UNIFORM), group_sizes: one(INTEGERS)) -> (result: one(UNIFORM))
        attributes(
            dimension_numbers "ragged_dot_dimension_numbers": required(RaggedDotDimensions<'static>),
            precision "precision_config": optional(ArrayOf<Precision>),
        )
    {
        traits: PURE,
        example: "%0 = \"chlo.ragged_dot\"(%tokens, %experts, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<\n  \
                  lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>\n\
                  }> : (tensor<8x4xf32>, tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<8x2xf32>",
    }

    /// Runs its body on each slice of its inputs along a dimension, carrying values along. The body
    /// takes the slices and then the carried values, and returns slices of the outputs and then the next ones.
    ScanOp = "chlo.scan"(inputs: many(UNIFORM), inits: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(dimension: required(I64), scan_dim_size: optional(I64), is_reverse: assumed(Bool, "false"), is_associative: optional(Bool))
        regions(body: one(One))
    {
        traits: RECURSIVE,
        example: "%0:2 = \"chlo.scan\"(%x, %zero) <{dimension = 0, operandSegmentSizes = array<i32: 1, 1>}> ({\n\
                  ^bb0(%next: tensor<f32>, %so_far: tensor<f32>):\n  %sum = stablehlo.add %next, %so_far : tensor<f32>\n  \
                  stablehlo.return %sum, %sum : tensor<f32>, tensor<f32>\n}) : (tensor<8xf32>, tensor<f32>) -> (tensor<8xf32>, tensor<f32>)",
    }
}
