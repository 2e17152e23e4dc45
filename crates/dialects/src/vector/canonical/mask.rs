//! Masks whose bounds are known, parts and rearrangements of masks, and masks that hide nothing.

use terrace_ir::prelude::*;

use super::replace_by;
use super::window::{Position, Window};
use crate::arith::{ArithBuilder, SelectOp};
use crate::vector::element::vscale_multiple;
use crate::vector::*;

/// The value that every element of a mask is known to have.
pub(super) fn known_value(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(op) = mask.defined_by::<CreateMaskOp>(ir) {
        let is_empty = |bound: &Value| bound.constant_integer(ir).is_some_and(|bound| bound <= 0);
        return op.bounds(ir).iter().any(is_empty).then_some(false);
    }
    let Some(op) = mask.defined_by::<ConstantMaskOp>(ir) else { return Some(mask.constant(ir)?.splat_bits(ir)? != 0) };
    let bounds = op.mask_dim_sizes(ir);
    let is_full = bounds.iter().zip(mask.ty(ir).shape(ir)).all(|(bound, size)| bound == size);
    if bounds.contains(&0) { Some(false) } else { is_full.then_some(true) }
}

pub fn fold_constant_mask(ir: &mut Ir, op: ConstantMaskOp) -> Option<Folded> {
    let mask = op.result(ir);
    Some(ir.splat_attribute(mask.ty(ir), known_value(ir, mask)?.into()).into())
}

/// A `vector.constant_mask`, from bounds that may be out of range.
fn constant_mask(b: &mut Builder, mut bounds: Position, ty: Type) -> Value {
    let is_empty = bounds.iter().any(|&bound| bound <= 0);
    for (bound, &size) in bounds.iter_mut().zip(ty.shape(b).iter().chain(&[1])) {
        *bound = if is_empty { 0 } else { size.min(*bound) };
    }
    ConstantMaskOp::build(b).with("mask_dim_sizes", &bounds[..]).returning(&[ty]).value()
}

/// A mask whose bounds are all known is a constant mask.
pub fn create_mask_of_constants(b: &mut Builder, op: CreateMaskOp) -> Option<()> {
    let own = dimensions(b, op.result(b).ty(b)).into_iter().chain([Dimension::UNIT]);
    let known = |(bound, dimension): (&Value, Dimension)| match bound.constant_integer(b) {
        Some(bound) => (!dimension.is_scalable || bound < 0).then_some(bound),
        None => vscale_multiple(b, *bound).filter(|&multiple| multiple >= dimension.size),
    };
    let bounds = op.bounds(b).iter().zip(own).map(known).collect::<Option<_>>()?;
    replace_by(b, op, |b, ty| constant_mask(b, bounds, ty))
}

/// A part of a mask is empty if it lies beyond a bound, and has the remaining bounds if it lies within them.
pub fn extract_of_mask(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let (mask, position) = (op.source(b), op.static_position(b));
    let bounds = mask.defined_by::<CreateMaskOp>(b)?.bounds(b);
    (op.result(b).ty(b).is_vector(b) && position.len() < mask.ty(b).rank(b)).then_some(())?;
    let is_within = |((&entry, bound), dimension): ((&i64, &Value), Dimension)| match bound.constant_integer(b)? {
        bound if entry == DYNAMIC => (bound >= dimension.size && !dimension.is_scalable).then_some(true),
        bound => Some(entry < bound),
    };
    let answers: Vec<_> = position.iter().zip(bounds).zip(dimensions(b, mask.ty(b))).map(is_within).collect();
    if known_value(b, mask) == Some(false) || answers.contains(&Some(false)) {
        return replace_by(b, op, |b, ty| b.splat(ty, 0));
    }
    let remaining = (!answers.contains(&None)).then(|| Values::from(&bounds[position.len()..]))?;
    replace_by(b, op, |b, ty| b.create_mask(&remaining, ty))
}

/// A block of a mask is a mask whose bounds are nearer by the block's offsets.
pub fn slice_of_mask(b: &mut Builder, op: ExtractStridedSliceOp) -> Option<()> {
    let (mask, offsets) = (op.source(b), Window::read_by(b, op).offsets);
    if let Some(constant) = mask.defined_by::<ConstantMaskOp>(b) {
        let bounds = constant.mask_dim_sizes(b).iter().zip(offsets).map(|(bound, offset)| bound - offset).collect();
        return replace_by(b, op, |b, ty| constant_mask(b, bounds, ty));
    }
    let mut bounds = Values::from(mask.defined_by::<CreateMaskOp>(b)?.bounds(b));
    for (bound, offset) in bounds.iter_mut().zip(offsets).filter(|&(_, offset)| offset > 0) {
        // A bound near the smallest integer would otherwise wrap round to one that sets everything.
        let offset = b.index(offset);
        let raised = b.maxsi(*bound, offset);
        *bound = b.subi(raised, offset);
    }
    replace_by(b, op, |b, ty| b.create_mask(&bounds, ty))
}

/// Dropping the trailing dimensions of size 1 from a mask drops their bounds, if those hide nothing.
pub fn shape_cast_of_mask(b: &mut Builder, op: ShapeCastOp) -> Option<()> {
    let mask = op.source(b);
    let own = dimensions(b, mask.ty(b));
    let rank = own.iter().rposition(|&dimension| dimension != Dimension::UNIT).map_or(1, |last| last + 1);
    (rank < own.len() && own[..rank] == dimensions(b, op.result(b).ty(b))[..]).then_some(())?;
    // A constant mask with a bound of 0 has no other, so its remaining bounds say the same.
    let dropped = mask.defined_by::<CreateMaskOp>(b).map_or(&[][..], |op| &op.bounds(b)[rank..]);
    dropped.iter().all(|bound| bound.constant_integer(b) == Some(1)).then_some(())?;
    with_picked_bounds(b, *op, mask, &Position::from_iter(0..rank as i64))
}

/// Replaces `op` by a mask that has the bounds of these dimensions of `mask`.
pub(super) fn with_picked_bounds(b: &mut Builder, op: Operation, mask: Value, picks: &[i64]) -> Option<()> {
    let picks = (!picks.is_empty()).then(|| picks.iter().map(|&dimension| dimension as usize))?;
    if let Some(constant) = mask.defined_by::<ConstantMaskOp>(b) {
        let bounds = picks.map(|dimension| constant.mask_dim_sizes(b)[dimension]).collect();
        return replace_by(b, op, |b, ty| constant_mask(b, bounds, ty));
    }
    let own = mask.defined_by::<CreateMaskOp>(b)?.bounds(b);
    let bounds: Values = picks.map(|dimension| own[dimension]).collect();
    replace_by(b, op, |b, ty| b.create_mask(&bounds, ty))
}

/// An operation under a mask that hides nothing needs no mask.
pub fn remove_full_mask(b: &mut Builder, op: MaskOp) -> Option<()> {
    (op.masked_op(b).is_some() && known_value(b, op.mask(b))?).then(|| op.dissolve(b))
}

/// What a `vector.mask` with no operation in it yields, if that has the types of its results.
fn passed_on<'a>(ir: &'a Ir, op: MaskOp) -> Option<&'a [Value]> {
    let yielded = op.mask_region(ir).entry(ir)?.yielded(ir);
    (op.masked_op(ir).is_none() && !yielded.is_empty() && ir.types_of(yielded) == op.result_types(ir))
        .then_some(yielded)
}

pub fn fold_mask(ir: &mut Ir, op: MaskOp) -> Option<Folded> {
    passed_on(ir, op).filter(|_| op.passthru(ir).is_none()).map(Folded::values)
}

/// A mask around nothing only chooses between what it yields and what it passes through.
pub fn empty_mask_to_select(b: &mut Builder, op: MaskOp) -> Option<()> {
    let (mask, passthru, &[value]) = (op.mask(b), op.passthru(b)?, passed_on(b, op)?) else { return None };
    (value.ty(b) == passthru.ty(b) && value.ty(b).with_element(b, Type::I1) == mask.ty(b)).then_some(())?;
    replace_by(b, op, |b, _| SelectOp::build(b, mask, value, passthru).value())
}
