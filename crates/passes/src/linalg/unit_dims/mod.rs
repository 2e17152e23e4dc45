//! `linalg-fold-unit-extent-dims`: removes the loops that run once and the dimensions of size 1.
//!
//! ```mlir
//!                                               %0 = tensor.collapse_shape %a [[0, 1]] : … into tensor<8xf32>
//! %0 = linalg.generic                      =>   %1 = tensor.collapse_shape %b [[0, 1]] : … into tensor<8xf32>
//!        ins(%a : tensor<1x8xf32>)              %2 = linalg.generic ins(%0) outs(%1)
//!        outs(%b : tensor<1x8xf32>)             %3 = tensor.expand_shape %2 [[0, 1]] : … into tensor<1x8xf32>
//! ```

mod generic;
mod squeeze;
mod tensors;

use terrace_dialects::linalg::canonicalize::fill;
use terrace_dialects::linalg::{CopyOp, GenericOp, PackOp, TransposeOp};
use terrace_dialects::tensor::{
    CollapseShapeOp, ConcatOp, DimOp, EmptyOp, ExpandShapeOp, ExtractOp, ExtractSliceOp, InsertSliceOp, PadOp,
    ParallelInsertSliceOp,
};
use terrace_ir::pass::prelude::*;

use self::squeeze::Strategy;
use super::rewriting::{apply, with_canonical};
use super::shapes;

/// The pass.
pub static LINALG_FOLD_UNIT_EXTENT_DIMS: Pass = Pass {
    name: "linalg-fold-unit-extent-dims",
    summary: "Removes the loops that run once from `linalg.generic`, and the dimensions of size 1 from its operands, \
              from `tensor.pad` and from slices.",
    options: &[PassOption::flag("use-rank-reducing-slices", "Change ranks with slices, and not with reshapes.")],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let uses_slices = pass.flag("use-rank-reducing-slices");
    let strategy = if uses_slices { Strategy::Slices } else { Strategy::Reshapes };
    for op in root.postorder(pass).into_iter().filter(|&op| op != root) {
        let b = &mut Builder::rewriting(pass, op);
        if let Some(op) = op.cast(b) {
            generic::drop_unit_loops(b, op, strategy);
        } else if let Some(op) = op.cast(b) {
            tensors::drop_unit_padding(b, op, strategy);
        }
    }
    let mut patterns = PatternSet::default();
    if !uses_slices {
        patterns = with_canonical(patterns, &[CollapseShapeOp::DECLARATION, ExpandShapeOp::DECLARATION])
            .with(ExtractSliceOp::DECLARATION, pattern!(tensors::extract_without_unit_dims))
            .with(InsertSliceOp::DECLARATION, pattern!(tensors::insert_without_unit_dims))
            .with(ParallelInsertSliceOp::DECLARATION, pattern!(tensors::insert_without_unit_dims));
    }
    let tidying = [
        (GenericOp::DECLARATION, pattern!(generic::read_outputs_as_inputs)),
        (CollapseShapeOp::DECLARATION, pattern!(fill::fill_after_reshape)),
        (ExpandShapeOp::DECLARATION, pattern!(fill::fill_after_reshape)),
        (ConcatOp::DECLARATION, pattern!(fill::fill_after_concat)),
        (PadOp::DECLARATION, pattern!(fill::fill_after_pad)),
        (PackOp::DECLARATION, pattern!(fill::fill_after_pack)),
        (CopyOp::DECLARATION, pattern!(fill::fill_after_copy)),
        (CopyOp::DECLARATION, pattern!(fill::skip_fill_before_copy)),
        (TransposeOp::DECLARATION, pattern!(fill::fill_after_copy)),
        (ExtractOp::DECLARATION, pattern!(fill::extract_filled_value)),
        (InsertSliceOp::DECLARATION, pattern!(fill::insert_unpadded_into_fill)),
        (CollapseShapeOp::DECLARATION, pattern!(shapes::resize_empty)),
        (ExpandShapeOp::DECLARATION, pattern!(shapes::resize_empty)),
        (ExtractSliceOp::DECLARATION, pattern!(shapes::resize_empty)),
        (DimOp::DECLARATION, pattern!(shapes::resolve_size)),
    ];
    let patterns = tidying.into_iter().fold(patterns, |patterns, (kind, pattern)| patterns.with(kind, pattern));
    apply(pass, root, &with_canonical(patterns, &[EmptyOp::DECLARATION, DimOp::DECLARATION]));
    Ok(())
}
