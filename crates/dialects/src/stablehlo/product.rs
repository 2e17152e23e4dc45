//! Sums of products.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::syntax::{DOT_DIMENSIONS, OPTIONS};
use super::types::*;
use super::{DotAlgorithm, DotDimensions, Precisions};

operations! {
    /// Multiplies two tensors and sums over pairs of their dimensions. The result has the batch
    /// dimensions, then the others of the left operand, then the others of the right.
    DotGeneralOp = "stablehlo.dot_general"(lhs: one(UNIFORM), rhs: one(ARRAY)) -> (result: one(ARRAY))
        attributes(
            dimension_numbers "dot_dimension_numbers": required(DotDimensions<'static>),
            precision "precision_config": optional(Precisions), algorithm: optional(DotAlgorithm),
        )
    {
        traits: PURE,
        format: " $lhs, $rhs, $dot_dimensions(dimension_numbers)$options(precision, algorithm)$attributes : $signature(operands, results)",
        directives: [DOT_DIMENSIONS, OPTIONS],
        example: "%0 = stablehlo.dot_general %a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1]\n  \
                  : (tensor<8x2x3xf32>, tensor<8x3x4xf32>) -> tensor<8x2x4xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::product::dot_general)],
    }

    /// Multiplies vectors or matrices.
    DotOp = "stablehlo.dot"(lhs: one(UNIFORM), rhs: one(ARRAY)) -> (result: one(ARRAY))
        attributes(precision "precision_config": optional(Precisions))
    {
        traits: PURE,
        format: " $lhs, $rhs$options(precision)$attributes : $signature(operands, results)",
        directives: [OPTIONS],
        example: "%0 = stablehlo.dot %a, %v : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::product::dot)],
    }

    /// Multiplies two tensors as a formula in Einstein's notation says.
    EinsumOp = "stablehlo.einsum"(lhs: one(UNIFORM), rhs: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(einsum_config: required(Text)) {
        traits: PURE,
        format: " $lhs, $rhs, config = $einsum_config$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.einsum %a, %b, config = \"ij,jk->ik\" : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>",
    }

    /// Sums and reorders one tensor as a formula in Einstein's notation says.
    UnaryEinsumOp = "stablehlo.unary_einsum"(operand: one(UNIFORM)) -> (result: one(UNIFORM)) attributes(einsum_config: required(Text)) {
        traits: PURE,
        format: " $operand, config = $einsum_config$attributes : $signature(operands, results)",
        example: "%0 = stablehlo.unary_einsum %a, config = \"ij->i\" : (tensor<2x3xf32>) -> tensor<2xf32>",
    }
}

impl DotOp {
    /// The dimensions of the `stablehlo.dot_general` that does the same.
    pub fn dimension_numbers(self, ir: &Ir) -> DotDimensions<'static> {
        let lhs_contracting = if self.lhs(ir).ty(ir).rank(ir) == 1 { &[0] } else { &[1] };
        DotDimensions { lhs_contracting, rhs_contracting: &[0], ..DotDimensions::default() }
    }
}

impl DotDimensions<'_> {
    /// The dimensions of the left operand, which has this rank, that are paired with none of the right.
    pub fn lhs_free(self, rank: usize) -> Vec<i64> {
        other_dimensions(rank, &[self.lhs_batching, self.lhs_contracting].concat())
    }

    /// The same for the right operand.
    pub fn rhs_free(self, rank: usize) -> Vec<i64> {
        other_dimensions(rank, &[self.rhs_batching, self.rhs_contracting].concat())
    }
}

/// The dimensions below `rank` that are not `listed`, in order.
pub fn other_dimensions(rank: usize, listed: &[i64]) -> Vec<i64> {
    let listed: HashSet<_> = listed.iter().collect();
    (0..rank as i64).filter(|dimension| !listed.contains(dimension)).collect()
}
