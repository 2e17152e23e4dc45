//! Reading and replacing one box of a tensor.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::{layout::rearrange_broadcast_scalar, slices::*};
use super::syntax::{LEADING, RANGES};
use super::types::*;

operations! {
    /// Gives the elements from a start up to a limit, in steps, in each dimension.
    SliceOp = "stablehlo.slice"(operand: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(start_indices: required(I64Array), limit_indices: required(I64Array), strides: required(I64Array))
    {
        traits: PURE,
        format: " $operand $ranges(start_indices, limit_indices, strides)$attributes : $signature(operands, results)",
        directives: [RANGES],
        example: "%0 = stablehlo.slice %x [1:3, 0:8:2] : (tensor<4x8xf32>) -> tensor<2x4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::slice)],
        fold: slice,
        canonicalize: [pattern!(slice_once), pattern!(slice_of_one_input), pattern!(rearrange_broadcast_scalar)],
    }

    /// Gives a box of known sizes at a start that is computed, and moved if need be so that the box fits.
    DynamicSliceOp = "stablehlo.dynamic_slice"(operand: one(UNIFORM), start_indices: many(POSITION)) -> (result: one(UNIFORM))
        attributes(slice_sizes: required(I64Array))
    {
        traits: PURE,
        format: " $operand, $leading(start_indices)sizes = $slice_sizes$attributes : $signature(operands, results)",
        directives: [LEADING],
        example: "%0 = stablehlo.dynamic_slice %x, %i, sizes = [2] : (tensor<8xf32>, tensor<i32>) -> tensor<2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::dynamic_slice)],
        canonicalize: [pattern!(slice_at_known_start), pattern!(rearrange_broadcast_scalar)],
    }

    /// Gives a copy of a tensor with a box replaced, at a start that is moved if need be so that the box fits.
    DynamicUpdateSliceOp = "stablehlo.dynamic_update_slice"(operand: one(UNIFORM), update: one(UNIFORM), start_indices: many(POSITION))
        -> (result: one(UNIFORM))
    {
        traits: PURE,
        format: " $operand, $update{, $start_indices}$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.dynamic_update_slice %x, %new, %i : (tensor<8xf32>, tensor<2xf32>, tensor<i32>) -> tensor<8xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::layout::dynamic_update_slice)],
        fold: dynamic_update_slice,
    }
}

impl SliceOp {
    /// The start, the limit and the stride in each dimension.
    pub fn ranges<'c>(self, ir: &Ir<'c>) -> impl Iterator<Item = [i64; 3]> + use<'c> {
        let ends = self.start_indices(ir).iter().zip(self.limit_indices(ir));
        ends.zip(self.strides(ir)).map(|((&start, &limit), &stride)| [start, limit, stride])
    }
}
