//! Transpositions that leave the elements in their order, or that their operand's maker can absorb.

use terrace_ir::prelude::*;

use super::mask::with_picked_bounds;
use super::window::{delinearize, linearize};
use super::{constant, have_same_count, replace_by};
use crate::vector::shape::can_broadcast;
use crate::vector::*;

pub fn fold(ir: &mut Ir, op: TransposeOp) -> Option<Folded> {
    let (source, ty) = (op.vector(ir), op.result(ir).ty(ir));
    constant::uniform(ir, source, ty).or_else(|| (source.ty(ir) == ty && keeps_order(ir, op)).then(|| source.into()))
}

/// Whether it only moves dimensions of size 1, and so is a shape cast.
pub(super) fn keeps_order(ir: &Ir, op: TransposeOp) -> bool {
    let (source, result) = (op.vector(ir).ty(ir), op.result(ir).ty(ir));
    let own = dimensions(ir, source);
    have_same_count(ir, source, result)
        && op.permutation(ir).iter().filter(|&&dimension| own[dimension as usize] != Dimension::UNIT).is_sorted()
}

/// A transposed mask is a mask with its bounds in another order.
pub fn transpose_of_mask(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let mask = op.vector(b);
    with_picked_bounds(b, *op, mask, op.permutation(b.ir))
}

/// A transposition that keeps the order of the elements joins the shape cast before it.
pub fn transpose_of_shape_cast(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let origin = op.vector(b).defined_by::<ShapeCastOp>(b).filter(|_| keeps_order(b, op))?.source(b);
    replace_by(b, op, |b, ty| b.shape_cast(origin, &dimensions(b, ty)))
}

/// Two transpositions in a row are one.
pub fn transpose_of_transpose(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let first = op.vector(b).defined_by::<TransposeOp>(b)?;
    let both: Vec<_> = op.permutation(b).iter().map(|&dimension| first.permutation(b)[dimension as usize]).collect();
    let origin = first.vector(b);
    replace_by(b, op, |b, ty| TransposeOp::build(b, origin).with("permutation", &both[..]).returning(&[ty]).value())
}

/// A transposed list of elements is a list in another order.
pub fn transpose_of_elements(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let (from, to) = (op.vector(b).ty(b), op.result(b).ty(b));
    let elements = op.vector(b).defined_by::<FromElementsOp>(b).filter(|_| !to.is_scalable(b))?.elements(b);
    let mut moved = Values::from(elements);
    for (place, &element) in (0..).zip(elements) {
        let position = delinearize(place, from.shape(b));
        let transposed = op.permutation(b).iter().map(|&dimension| position[dimension as usize]);
        moved[linearize(transposed, to.shape(b)) as usize] = element;
    }
    replace_by(b, op, |b, ty| b.assemble(&moved, ty))
}

/// Reordering only neighbouring dimensions along which a broadcast repeats gives another broadcast.
pub fn transpose_of_broadcast(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let (origin, permutation) = (op.vector(b).defined_by::<BroadcastOp>(b)?.source(b), op.permutation(b));
    let is_fence = |place: usize| {
        permutation[place] == place as i64 && permutation[..place].iter().all(|&from| from < place as i64)
    };
    let mut own = dimensions(b, origin.ty(b)).into_iter().rev().zip((0..permutation.len()).rev());
    let is_kept = own.all(|(dimension, place)| dimension == Dimension::UNIT || is_fence(place));
    (is_kept && can_broadcast(b, origin.ty(b), op.result(b).ty(b))).then_some(())?;
    replace_by(b, op, |b, ty| b.broadcast(origin, ty))
}
