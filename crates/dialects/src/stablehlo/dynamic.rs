//! Operations that take or give sizes as values.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::{
    dynamism::*,
    integers::get_dimension_size,
    layout::{broadcast_once, reshape_once},
};
use super::types::*;

operations! {
    /// Gives the size of a dimension.
    GetDimensionSizeOp = "stablehlo.get_dimension_size"(operand: one(ARRAY)) -> (result: one(POSITION)) attributes(dimension: required(I64)) {
        traits: PURE,
        format: " $operand, dim = $dimension$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::get_dimension_size)],
        fold: get_dimension_size,
    }

    /// Says how much of a bounded dimension is in use.
    SetDimensionSizeOp = "stablehlo.set_dimension_size"(operand: one(ARRAY), size: one(POSITION)) -> (result: one(ARRAY))
        attributes(dimension: required(I64))
    {
        traits: NO_EFFECTS,
        format: " $operand, $size, dim = $dimension$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<8xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<8>>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::set_dimension_size)],
        fold: set_dimension_size,
    }

    /// An iota whose shape is computed.
    DynamicIotaOp = "stablehlo.dynamic_iota"(output_shape: one(SIZES)) -> (result: one(UNIFORM)) attributes(iota_dimension: required(I64)) {
        traits: NO_EFFECTS,
        format: " $output_shape, dim = $iota_dimension$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::dynamic_iota)],
        canonicalize: [pattern!(iota_of_known_shape)],
    }

    /// A broadcast to a shape that is computed.
    DynamicBroadcastInDimOp = "stablehlo.dynamic_broadcast_in_dim"(operand: one(ARRAY), output_dimensions: one(SIZES)) -> (result: one(ARRAY))
        attributes(
            broadcast_dimensions: required(I64Array), known_expanding_dimensions: optional(I64Array),
            known_nonexpanding_dimensions: optional(I64Array),
        )
    {
        traits: NO_EFFECTS,
        format: " $operand, $output_dimensions, dims = $broadcast_dimensions$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.dynamic_broadcast_in_dim %row, %shape, dims = [1] : (tensor<3xf32>, tensor<2xi32>) -> tensor<?x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::dynamic_broadcast_in_dim)],
        canonicalize: [pattern!(broadcast_to_known_shape), pattern!(broadcast_once)],
    }

    /// A reshape to a shape that is computed.
    DynamicReshapeOp = "stablehlo.dynamic_reshape"(operand: one(ARRAY), output_shape: one(SIZES)) -> (result: one(ARRAY)) {
        traits: NO_EFFECTS,
        format: " $operand, $output_shape$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.dynamic_reshape %x, %shape : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x3xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::dynamic_reshape)],
        canonicalize: [pattern!(reshape_to_known_shape), pattern!(reshape_once)],
    }

    /// A pad by amounts that are computed.
    DynamicPadOp = "stablehlo.dynamic_pad"(
        operand: one(UNIFORM), padding_value: one(SCALAR), edge_padding_low: one(SIZES), edge_padding_high: one(SIZES), interior_padding: one(SIZES),
    ) -> (result: one(UNIFORM)) {
        traits: NO_EFFECTS,
        types: [Same(&["edge_padding_low", "edge_padding_high", "interior_padding"])],
        format: " $operand, $padding_value, $edge_padding_low, $edge_padding_high, $interior_padding$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.dynamic_pad %x, %zero, %low, %high, %interior\n  \
                  : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::dynamic_pad)],
        canonicalize: [pattern!(pad_by_known_amounts)],
    }

    /// A slice whose starts, limits and strides are all computed.
    RealDynamicSliceOp = "stablehlo.real_dynamic_slice"(
        operand: one(UNIFORM), start_indices: one(SIZES), limit_indices: one(SIZES), strides: one(SIZES),
    ) -> (result: one(UNIFORM)) {
        traits: NO_EFFECTS,
        types: [Same(&["start_indices", "limit_indices", "strides"])],
        format: " $operand, $start_indices, $limit_indices, $strides$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.real_dynamic_slice %x, %start, %limit, %strides\n  \
                  : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::dynamic::real_dynamic_slice)],
        canonicalize: [pattern!(slice_by_known_ranges), pattern!(slice_of_known_sizes)],
    }
}
