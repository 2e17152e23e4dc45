//! Working out the size of a result from the operands, so that nothing is computed only to be measured.

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::linalg::LinalgOp;
use terrace_dialects::shaped::{Mixed, ShapeBuilder, kept};
use terrace_dialects::tensor::{CollapseShapeOp, DimOp, EmptyOp, ExpandShapeOp, ExtractSliceOp, PadOp};
use terrace_ir::prelude::*;

/// Asks the operands for a size of a result.
pub fn resolve_size(b: &mut Builder, op: DimOp) -> Option<()> {
    let size = result_size(b, op.source(b), op.dimension(b)?)?;
    let size = b.index_of(size);
    b.replace(op, &[size]);
    Some(())
}

/// A slice or a reshape of an empty tensor is an empty tensor.
pub fn resize_empty(b: &mut Builder, op: Operation) -> Option<()> {
    op.operands(b).first()?.defined_by::<EmptyOp>(b)?;
    let (result, ty, mut sizes) = (op.result(b), op.result(b).ty(b), Values::new());
    for (dimension, _) in ty.shape(b.ir.ctx).iter().enumerate().filter(|&(_, &size)| size == DYNAMIC) {
        let size = result_size(b, result, dimension)?;
        sizes.push(b.index_of(size));
    }
    let empty = EmptyOp::build(b, &sizes).returning(&[ty]).value();
    b.replace(op, &[empty]);
    Some(())
}

fn result_size(b: &mut Builder, result: Value, dimension: usize) -> Option<FoldResult> {
    let op = result.defining_op(b)?;
    if let Some(op) = LinalgOp::of(b, op) {
        let subscript = op.indexing_maps(b)[op.inputs(b).len() + result.position(b)].results[dimension].as_dim()?;
        let (operand, dimension) = op.loop_dimensions(b)[subscript];
        Some(b.size(operand, dimension))
    } else if let Some(op) = op.cast::<CollapseShapeOp>(b) {
        let source = op.source(b);
        let sizes: Mixed = op.groups(b)[dimension].iter().map(|&part| b.size(source, part)).collect();
        Some(b.evaluate((0..sizes.len()).map(AffineExpr::symbol).reduce(|product, size| product * size)?, &sizes))
    } else if let Some(op) = op.cast::<ExpandShapeOp>(b) {
        Some(op.mixed_output_shape(b)[dimension])
    } else if let Some(op) = op.cast::<ExtractSliceOp>(b) {
        Some(kept(&op.mixed_sizes(b), &op.dropped_dimensions(b))[dimension])
    } else {
        Some(op.cast::<PadOp>(b)?.padded_size(b, dimension))
    }
}
