//! `linalg.softmax`, which takes several loop nests and so is not structured.

use terrace_ir::declare::prelude::*;

use super::verify::{verify_dimensions, verify_results};
use crate::shaped::verify_compatible;
use crate::{memref, tensor};

operations! {
    /// Turns the elements along one dimension into weights that add up to 1, in proportion to their exponentials.
    SoftmaxOp = "linalg.softmax"(input: one(SHAPED), output: one(SHAPED)) -> (result: many(RANKED_TENSOR))
        attributes(dimension: required(I64))
    {
        effects: [(Read, "input"), (Read, "output"), (Write, "output")],
        format: "$attributes dimension($dimension) ins($input : $type(input)) outs($output : $type(output)){ -> $type(result)}",
        example: "%0 = linalg.softmax dimension(1) ins(%scores : tensor<4x8xf32>) outs(%b : tensor<4x8xf32>) -> tensor<4x8xf32>",
        verify: verify,
        fold: |ir: &mut Ir, op: SoftmaxOp| are_sources_compatible(ir, op).then(|| memref::fold_casts(ir, *op))?,
        canonicalize: [pattern!(absorb_casts)],
    }
}

fn verify(ir: &Ir, op: SoftmaxOp) -> Result {
    let (input, output) = (op.input(ir).ty(ir), op.output(ir).ty(ir));
    verify_compatible(ir, *op, input, output)?;
    verify_dimensions(ir, *op, "dimension", &[op.dimension(ir)], input.rank(ir))?;
    verify_results(ir, *op, &[op.output(ir)])
}

fn absorb_casts(b: &mut Builder, op: SoftmaxOp) -> Option<()> {
    are_sources_compatible(b, op).then(|| tensor::absorb_casts(b, *op))?
}

/// Whether the operands would still agree without the casts that give them.
fn are_sources_compatible(ir: &Ir, op: SoftmaxOp) -> bool {
    let [input, output] = op.operand_array(ir).map(|operand| {
        let buffer = operand.defined_by::<memref::CastOp>(ir).map(|cast| cast.source(ir));
        buffer.or_else(|| tensor::before_cast(ir, operand)).unwrap_or(operand).ty(ir)
    });
    input.has_compatible_shape(ir, output)
}
