//! Operations that repeat or reorder the elements of vectors.

use terrace_ir::declare::prelude::*;

use super::POISON_POSITION;
use super::shape::{ARRAY, Dimension, FIXED_VECTOR, dimensions, verify_same_element, verify_type};
use crate::ub;

operations! {
    /// Repeats a scalar or a vector, along new leading dimensions and along those of size 1.
    BroadcastOp = "vector.broadcast"(source: one(ANY)) -> (vector: one(VECTOR)) {
        traits: PURE,
        format: " $source$attributes : $type(source) to $type(vector)",
        example: "%0 = vector.broadcast %x : f32 to vector<4xf32>",
        verify: verify_broadcast,
        fold: fold_broadcast,
    }

    /// Picks from two vectors along their first dimension, counting through the first and then the second.
    ShuffleOp = "vector.shuffle"(v1: one(FIXED_VECTOR), v2: one(FIXED_VECTOR)) -> (vector: one(ARRAY))
        attributes(mask: required(I64Array))
    {
        traits: PURE,
        format: " $v1, $v2 $mask$attributes : $type(v1), $type(v2)",
        example: "%0 = vector.shuffle %a, %b [0, 4, 1, 5] : vector<4xf32>, vector<4xf32>",
        infer: infer_shuffle,
        verify: verify_shuffle,
    }
}

fn verify_broadcast(ir: &Ir, op: BroadcastOp) -> Result {
    verify_same_element(ir, *op, op.source(ir), op.vector(ir))?;
    let source = op.source(ir).ty(ir);
    ensure!(
        ir,
        op,
        source.is_vector(ir) || !source.is_shaped(ir),
        "takes a scalar or a vector, not `{}`",
        source.display(ir)
    );
    let (from, to) = (dimensions(ir, source), dimensions(ir, op.vector(ir).ty(ir)));
    ensure!(ir, op, from.len() <= to.len(), "cannot lower the rank from {} to {}", from.len(), to.len());
    for (from, to) in from.iter().rev().zip(to.iter().rev()) {
        let fits = from == to || *from == Dimension::fixed(1);
        ensure!(ir, op, fits, "cannot stretch a dimension of {from} to {to}: only one of size 1 stretches");
    }
    Ok(())
}

fn fold_broadcast(ir: &mut Ir, op: BroadcastOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.vector(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let constant = source.constant(ir)?;
    Some(if ub::is_poison(ir, constant) { constant } else { ir.splat_attribute(ty, constant.splat_bits(ir)?) }.into())
}

/// The type of `count` picks from a vector, which is one pick itself if it has no dimension.
fn shuffled_type(ctx: &Context, source: Type, count: usize) -> Type {
    let trailing = source.shape(ctx).get(1..).unwrap_or_default();
    ctx.vector_type(&[&[count as i64], trailing].concat(), source.element(ctx))
}

fn infer_shuffle(ir: &Ir, state: &OperationState) -> Option<Types> {
    let (source, mask) = (state.operands.first()?.ty(ir), I64Array::get(ir, state.get(ir, "mask")?)?);
    source.is_vector(ir).then(|| smallvec![shuffled_type(ir, source, mask.len())])
}

fn verify_shuffle(ir: &Ir, op: ShuffleOp) -> Result {
    verify_same_element(ir, *op, op.v1(ir), op.v2(ir))?;
    let (first, second, mask) = (op.v1(ir).ty(ir), op.v2(ir).ty(ir), op.mask(ir));
    let agree = first.shape(ir).get(1..) == second.shape(ir).get(1..);
    ensure!(ir, op, agree, "needs its vectors to have one shape, apart from the size of the first dimension");
    ensure!(ir, op, !mask.is_empty(), "needs at least one position in its mask");
    let length = |ty: Type| ty.shape(ir).first().copied().unwrap_or(1);
    let choices = length(first).saturating_add(length(second));
    for position in mask {
        ensure!(
            ir,
            op,
            (POISON_POSITION..choices).contains(position),
            "picks position {position}, but has only {choices} to pick from"
        );
    }
    verify_type(ir, *op, "result", op.vector(ir), shuffled_type(ir, first, mask.len()))
}
