//! The dimensions of size 1 in paddings and slices.

use terrace_dialects::shaped::{Mixed, ShapeBuilder, are_all, kept};
use terrace_dialects::tensor::{ExtractSliceOp, PadOp, ParallelInsertSliceOp, with_shape};
use terrace_ir::prelude::*;

use super::squeeze::{Strategy, unsqueeze};
use crate::linalg::pad::pad_like;

/// Pads without the dimensions of size 1 to which nothing is added.
pub fn drop_unit_padding(b: &mut Builder, op: PadOp, strategy: Strategy) -> Option<()> {
    op.constant_padding(b)?;
    let (source, result) = (op.source(b), op.result(b));
    let ([low, high], ty) = (op.known_amounts(b), result.ty(b));
    let is_unit = |dimension: usize| {
        let sizes = [source, result].map(|tensor| tensor.ty(b).shape(b)[dimension]);
        sizes == [1, 1] && are_all(b, &[low[dimension], high[dimension]], 0)
    };
    let dropped: Vec<_> = (0..low.len()).map(is_unit).collect();
    if !dropped.contains(&true) || ![source, result].into_iter().all(|tensor| Strategy::applies_to(b, tensor)) {
        return None;
    }
    let squeezed = strategy.squeeze(b, source, &dropped);
    let padded =
        pad_like(b, op, squeezed, &[low, high].map(|amounts| kept(&amounts, &dropped)), &kept(ty.shape(b), &dropped));
    let mut model = result;
    if strategy == Strategy::Slices {
        let mut sizes = b.sizes(padded).into_iter();
        let sizes: Mixed = dropped
            .iter()
            .map(|&is_unit| if is_unit { Some(FoldResult::index(b, 1)) } else { sizes.next() })
            .collect::<Option<_>>()?;
        model = b.empty(&sizes, ty.element(b));
    }
    let restored = strategy.restore(b, padded, model, &dropped);
    b.replace(op, &[restored]);
    Some(())
}

/// Takes a slice that has no dimension of size 1, and reshapes it.
pub fn extract_without_unit_dims(b: &mut Builder, op: ExtractSliceOp) -> Option<()> {
    let ty = op.result(b).ty(b);
    let (smaller, groups) = without_unit_dims(b, ty)?;
    let slice = b.slice_as(op.source(b), &op.mixed_slice(b), smaller);
    let restored = unsqueeze(b, slice, &groups, ty);
    b.replace(op, &[restored]);
    Some(())
}

/// Likewise for both kinds of insertion.
pub fn insert_without_unit_dims(b: &mut Builder, op: Operation) -> Option<()> {
    let source = *op.operands(b).first()?;
    let (smaller, groups) = without_unit_dims(b, source.ty(b))?;
    let before = if op.is::<ParallelInsertSliceOp>(b) { op.parent_op(b)? } else { op };
    let squeezed = b.at(InsertionPoint::before(before)).collapse_as(source, &groups, smaller);
    b.set_operand_group(op, "source", &[squeezed]);
    Some(())
}

/// A type without its dimensions of size 1, if it has any. Each joins the next other dimension, or else the last.
fn without_unit_dims(ctx: &Context, ty: Type) -> Option<(Type, Vec<Vec<usize>>)> {
    let shape = Some(ty.shape(ctx)).filter(|shape| shape.contains(&1))?;
    let mut ends = vec![0];
    ends.extend((1..=shape.len()).filter(|&end| shape[end - 1] != 1));
    ends.iter_mut().skip(1).next_back().into_iter().for_each(|last| *last = shape.len());
    let sizes: Vec<_> = shape.iter().copied().filter(|&size| size != 1).collect();
    Some((with_shape(ctx, ty, &sizes), ends.windows(2).map(|bounds| (bounds[0]..bounds[1]).collect()).collect()))
}
