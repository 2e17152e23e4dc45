//! `linalg-fuse-elementwise-ops`: computes an element where it is used, so that no tensor has to hold it.
//!
//! ```mlir
//! %0 = linalg.generic ins(%a, %b) { arith.addf }        %0 = linalg.generic ins(%a, %b, %c) {
//! %1 = linalg.generic ins(%0, %c) { arith.mulf }   =>     arith.addf, arith.mulf
//!                                                       }
//! ```

mod constants;
mod operands;
mod producer;
mod reshapes;
mod swaps;

use terrace_dialects::linalg::GenericOp;
use terrace_dialects::linalg::canonicalize::sizes;
use terrace_dialects::{affine, tensor};
use terrace_ir::pass::prelude::*;

use super::rewriting::{on_structured, with_all, with_canonical};

/// The pass.
pub static LINALG_FUSE_ELEMENTWISE_OPS: Pass = Pass {
    name: "linalg-fuse-elementwise-ops",
    summary: "Fuses each parallel `linalg.generic` on tensors into its only user, along with constants, fills and reshapes.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let on_generic = [
        pattern!(producer::fuse_producer),
        pattern!(constants::use_filled_value),
        pattern!(constants::inline_constant_input),
        pattern!(operands::overwrite_empty),
        pattern!(operands::drop_needless_inputs),
        pattern!(operands::drop_needless_outputs),
    ];
    let mut patterns = with_all(PatternSet::default(), GenericOp::DECLARATION, &on_generic)
        .with(tensor::ExpandShapeOp::DECLARATION, pattern!(reshapes::expand_producer))
        .with(tensor::ExpandShapeOp::DECLARATION, pattern!(swaps::expand_before_pad))
        .with(tensor::ExpandShapeOp::DECLARATION, pattern!(swaps::expand_before_collapse))
        .with(tensor::PadOp::DECLARATION, pattern!(swaps::pad_before_collapse))
        .with(tensor::CastOp::DECLARATION, pattern!(sizes::move_cast_into_linalg));
    for pattern in [
        pattern!(reshapes::expand_consumer),
        pattern!(sizes::infer_static_sizes),
        pattern!(constants::transpose_constant),
    ] {
        patterns = on_structured(patterns, pattern);
    }
    let tidied = [
        affine::ApplyOp::DECLARATION,
        GenericOp::DECLARATION,
        tensor::ExpandShapeOp::DECLARATION,
        tensor::CollapseShapeOp::DECLARATION,
    ];
    pass.apply_greedily(root, &with_canonical(patterns, &tidied), GreedyOptions::default());
    Ok(())
}

/// The operation that gives `value`, if nothing else uses any of its results.
fn sole_producer(ir: &Ir, value: Value) -> Option<Operation> {
    value.defining_op(ir).filter(|op| op.results(ir).flat_map(|result| result.uses(ir)).nth(1).is_none())
}
