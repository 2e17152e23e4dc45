//! The dimensions of size 1 in paddings and slices.

use terrace_dialects::shaped::{Mixed, ShapeBuilder, are_all, kept, split_mixed};
use terrace_dialects::tensor::{ExtractSliceOp, PadOp, ParallelInsertSliceOp, YieldOp, with_shape};
use terrace_ir::prelude::*;

use super::squeeze::{Strategy, unsqueeze};

/// Pads without the dimensions of size 1 to which nothing is added.
pub fn drop_unit_padding(b: &mut Builder, op: PadOp, strategy: Strategy) -> Option<()> {
    let (source, result, padding) = (op.source(b), op.result(b), op.constant_padding(b)?);
    let ([low, high], ty) = (op.known_amounts(b), result.ty(b));
    let is_unit = |dimension: usize| {
        let sizes = [source, result].map(|tensor| tensor.ty(b).shape(b)[dimension]);
        sizes == [1, 1] && are_all(b, &[low[dimension], high[dimension]], 0)
    };
    let dropped: Vec<_> = (0..low.len()).map(is_unit).collect();
    if !dropped.contains(&true) || ![source, result].into_iter().all(|tensor| Strategy::applies_to(b, tensor)) {
        return None;
    }
    if let Some(constant) = padding.defining_op(b).filter(|_| padding.is_defined_inside(b, op)) {
        b.ir.move_to(constant, b.point);
    }
    let [(low, static_low), (high, static_high)] = [low, high].map(|amounts| split_mixed(b, &kept(&amounts, &dropped)));
    let (squeezed, nofold) = (strategy.squeeze(b, source, &dropped), op.nofold(b).then_some(Attribute::UNIT));
    let smaller = with_shape(b, ty, &kept(ty.shape(b), &dropped));
    let draft = PadOp::build(b, squeezed, &low, &high).returning(&[smaller]).with_some("nofold", nofold);
    let draft = draft.with("static_low", &static_low[..]).with("static_high", &static_high[..]);
    let padded =
        draft.region(&vec![Type::INDEX; static_low.len()], |b, _| _ = YieldOp::build(b, padding).finish()).value();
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
