//! Operations that repeat, reorder and join elements.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::layout::*;
use super::syntax::{LEADING, ONE_TYPE};
use super::types::*;

operations! {
    /// Repeats a tensor along new dimensions, and along its own of size 1.
    BroadcastInDimOp = "stablehlo.broadcast_in_dim"(operand: one(ARRAY)) -> (result: one(ARRAY))
        attributes(broadcast_dimensions: required(I64Array))
    {
        traits: PURE,
        format: " $operand, dims = $broadcast_dimensions$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.broadcast_in_dim %row, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::broadcast_in_dim)],
        fold: broadcast_in_dim,
        canonicalize: [pattern!(broadcast_once)],
    }

    /// Repeats a tensor along new leading dimensions.
    BroadcastOp = "stablehlo.broadcast"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(broadcast_sizes: required(I64Array)) {
        traits: PURE,
        format: " $operand, sizes = $broadcast_sizes$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.broadcast %row, sizes = [2] : (tensor<3xf32>) -> tensor<2x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::broadcast)],
        canonicalize: [pattern!(broadcast_by_dimensions)],
    }

    /// Gives the same elements, in row-major order, another shape.
    ReshapeOp = "stablehlo.reshape"(operand: one(ARRAY)) -> (result: one(ARRAY)) {
        traits: PURE,
        format: " $operand$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.reshape %x : (tensor<2x3xf32>) -> tensor<6xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::reshape)],
        fold: reshape,
        canonicalize: [pattern!(reshape_once), pattern!(rearrange_broadcast_scalar)],
    }

    /// Reorders dimensions: the result's dimension `i` is the operand's `permutation[i]`.
    TransposeOp = "stablehlo.transpose"(operand: one(ARRAY)) -> (result: one(ARRAY)) attributes(permutation: required(I64Array)) {
        traits: PURE,
        format: " $operand, dims = $permutation$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::transpose)],
        fold: transpose,
        canonicalize: [pattern!(transpose_once), pattern!(rearrange_broadcast_scalar)],
    }

    /// Reverses the order of the elements along some dimensions.
    ReverseOp = "stablehlo.reverse"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(dimensions: required(I64Array)) {
        traits: PURE,
        format: " $operand, dims = $dimensions$attributes : $one_type()",
        directives: [ONE_TYPE],
        example: "%0 = stablehlo.reverse %x, dims = [1] : tensor<2x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::reverse)],
        fold: reverse,
        canonicalize: [pattern!(rearrange_broadcast_scalar)],
    }

    /// Joins tensors along a dimension.
    ConcatenateOp = "stablehlo.concatenate"(inputs: many(UNIFORM)) -> (result: one(UNIFORM)) attributes(dimension: required(I64)) {
        traits: PURE,
        format: " $leading(inputs)dim = $dimension$attributes : $signature(operands, results)",
        directives: [LEADING],
        example: "%0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::concatenate)],
        fold: concatenate,
        canonicalize: [pattern!(concatenate_once)],
    }

    /// Puts a value around and between the elements. Negative padding at an edge removes elements.
    PadOp = "stablehlo.pad"(operand: one(UNIFORM), padding_value: one(SCALAR)) -> (result: one(UNIFORM))
        attributes(edge_padding_low: required(I64Array), edge_padding_high: required(I64Array), interior_padding: required(I64Array))
    {
        traits: PURE,
        format: " $operand, $padding_value, low = $edge_padding_low, high = $edge_padding_high, interior = $interior_padding\
                 $attributes : $signature(operands, results)",
        example: "%0 = stablehlo.pad %x, %zero, low = [1], high = [2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::pad)],
        fold: pad,
        canonicalize: [pattern!(pad_nothing)],
    }
}
