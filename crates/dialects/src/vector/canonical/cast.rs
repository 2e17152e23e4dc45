//! Shape casts and bit casts of constants, and of operations that also only change the shape.

use std::iter::repeat;

use terrace_ir::prelude::*;

use super::transpose::keeps_order;
use super::{constant, have_same_count, redirect, replace_by};
use crate::vector::shape::can_broadcast;
use crate::vector::*;

pub fn fold_shape_cast(ir: &mut Ir, op: ShapeCastOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    let broadcast = source.defined_by::<BroadcastOp>(ir).map(|broadcast| broadcast.source(ir));
    if let Some(same) = [source].into_iter().chain(broadcast).find(|value| value.ty(ir) == ty) {
        return Some(same.into());
    }
    let transposed = source.defined_by::<TransposeOp>(ir).filter(|&op| keeps_order(ir, op)).map(|op| op.vector(ir));
    match transposed.or_else(|| Some(source.defined_by::<ShapeCastOp>(ir)?.source(ir))) {
        Some(origin) => redirect(ir, op, origin),
        None => constant::uniform(ir, source, ty)
            .or_else(|| Some(source.constant(ir)?.as_dense(ir)?.reshape(ir, ty)?.into())),
    }
}

/// A broadcast and then a shape cast are one of the two, if that gives the same elements.
pub fn shape_cast_of_broadcast(b: &mut Builder, op: ShapeCastOp) -> Option<()> {
    let origin = op.source(b).defined_by::<BroadcastOp>(b)?.source(b);
    let (from, between, to) = (origin.ty(b), op.source(b).ty(b), op.result(b).ty(b));
    if have_same_count(b, from, to) {
        return replace_by(b, op, |b, ty| b.shape_cast(origin, &dimensions(b, ty)));
    }
    (can_broadcast(b, from, to) && runs(b, from, to) == runs(b, from, between)).then_some(())?;
    replace_by(b, op, |b, ty| b.broadcast(origin, ty))
}

/// Neighbouring dimensions of a broadcast that all repeat, or that all come from its source.
#[derive(PartialEq)]
struct Run {
    repeats: bool,
    size: i64,
    scalable: usize,
}

/// The runs of a broadcast from the last to the first, which decide the row-major order of its elements.
fn runs(ctx: &Context, from: Type, to: Type) -> Vec<Run> {
    let own = dimensions(ctx, from).into_iter().rev().chain(repeat(Dimension::UNIT));
    let mut runs = Vec::<Run>::new();
    for (dimension, own) in dimensions(ctx, to).into_iter().rev().zip(own).filter(|&(to, _)| to != Dimension::UNIT) {
        let mut run =
            Run { repeats: own == Dimension::UNIT, size: dimension.size, scalable: dimension.is_scalable.into() };
        if let Some(last) = runs.pop_if(|last| last.repeats == run.repeats) {
            run = Run { size: run.size * last.size, scalable: run.scalable + last.scalable, ..run };
        }
        runs.push(run);
    }
    runs
}

pub fn fold_bit_cast(ir: &mut Ir, op: BitCastOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    if let Some(first) = source.defined_by::<BitCastOp>(ir) {
        return redirect(ir, op, first.source(ir));
    }
    // Equal elements that are packed into wider ones stay equal.
    let (bits, from, to) = (source.constant(ir)?.splat_bits(ir)?, source.ty(ir).element(ir), ty.element(ir));
    let (narrow, wide) = (from.width(ir)?, to.width(ir)?);
    let is_packed = from.is_integer(ir) && to.is_integer(ir) || (from, to) == (Type::F16, Type::F32);
    (is_packed && narrow < wide && wide <= u128::BITS && wide.is_multiple_of(narrow)).then_some(())?;
    Some(ir.splat_attribute(ty, (0..wide / narrow).fold(0, |packed, _| packed << narrow | bits)).into())
}
