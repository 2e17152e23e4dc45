//! Reading and updating many slices at once, at positions that another tensor holds.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::{dynamism::gather_of_known_sizes, slices::gather_at_known_start};
use super::types::*;
use super::{GatherDimensions, ScatterDimensions};

operations! {
    /// Collects slices of a tensor. Each start is moved if need be so that its slice fits.
    GatherOp = "stablehlo.gather"(operand: one(UNIFORM), start_indices: one(INTEGERS)) -> (result: one(UNIFORM))
        attributes(dimension_numbers: required(GatherDimensions<'static>), slice_sizes: required(I64Array), indices_are_sorted: assumed(Bool, "false"))
    {
        traits: PURE,
        example: "%rows = \"stablehlo.gather\"(%table, %which) <{slice_sizes = array<i64: 1, 8>, dimension_numbers =\n  \
                  #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>\n\
                  }> : (tensor<16x8xf32>, tensor<3x1xi32>) -> tensor<3x8xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::gather::gather)],
        canonicalize: [pattern!(gather_at_known_start)],
    }

    /// A gather whose slices have sizes that are computed.
    DynamicGatherOp = "stablehlo.dynamic_gather"(operand: one(UNIFORM), start_indices: one(INTEGERS), slice_sizes: one(SIZES))
        -> (result: one(UNIFORM))
        attributes(dimension_numbers: required(GatherDimensions<'static>), indices_are_sorted: assumed(Bool, "false"))
    {
        traits: NO_EFFECTS,
        example: "%rows = \"stablehlo.dynamic_gather\"(%table, %which, %sizes) <{dimension_numbers =\n  \
                  #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>\n\
                  }> : (tensor<16x?xf32>, tensor<3x1xi32>, tensor<2xi32>) -> tensor<3x?xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::gather::dynamic_gather)],
        canonicalize: [pattern!(gather_of_known_sizes)],
    }

    /// Gives copies of tensors with updates combined into them. An update that falls outside is dropped.
    ScatterOp = "stablehlo.scatter"(inputs: many(UNIFORM), scatter_indices: one(INDICES), updates: many(UNIFORM)) -> (results: many(UNIFORM))
        attributes(
            dimension_numbers "scatter_dimension_numbers": required(ScatterDimensions<'static>),
            indices_are_sorted: assumed(Bool, "false"), unique_indices: assumed(Bool, "false"),
        )
        regions(update_computation: one(One))
    {
        traits: RECURSIVE | EVEN_GROUPS,
        example: "%0 = \"stablehlo.scatter\"(%counts, %which, %ones) <{scatter_dimension_numbers =\n  \
                  #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>\n}> ({\n\
                  ^bb0(%old: tensor<i32>, %new: tensor<i32>):\n  %sum = stablehlo.add %old, %new : tensor<i32>\n  \
                  stablehlo.return %sum : tensor<i32>\n}) : (tensor<16xi32>, tensor<3x1xi32>, tensor<3xi32>) -> tensor<16xi32>",
        terminator: "stablehlo.return",
        verify_regions: rules::verify,
        interfaces: [rule!(rules::gather::scatter)],
    }

    /// Picks along the dimension `dim` by a tensor of indices, whose first `batch_dims` dimensions are the operand's.
    TorchIndexSelectOp = "stablehlo.torch_index_select"(operand: one(UNIFORM), index: one(UNIFORM)) -> (result: one(UNIFORM))
        attributes(dim: required(I64), batch_dims: required(I64))
    {
        traits: PURE,
        example: "%rows = \"stablehlo.torch_index_select\"(%table, %which) <{dim = 0, batch_dims = 0}>\n  \
                  : (tensor<16x8xf32>, tensor<3xi32>) -> tensor<3x8xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::gather::torch_index_select)],
    }
}

impl GatherDimensions<'_> {
    /// The dimension of the operand, which has this rank, that each of the `offset_dims` runs along.
    pub fn sliced_dimensions(self, rank: usize) -> Vec<i64> {
        super::other_dimensions(rank, &[self.collapsed_slice_dims, self.operand_batching_dims].concat())
    }
}

impl<'c> ScatterDimensions<'c> {
    /// The gather that reads the elements which this scatter updates.
    pub fn as_gather(self) -> GatherDimensions<'c> {
        GatherDimensions {
            offset_dims: self.update_window_dims,
            collapsed_slice_dims: self.inserted_window_dims,
            operand_batching_dims: self.input_batching_dims,
            start_indices_batching_dims: self.scatter_indices_batching_dims,
            start_index_map: self.scatter_dims_to_operand_dims,
            index_vector_dim: self.index_vector_dim,
        }
    }
}
