//! Broadcasts of constants, of shape casts and of other broadcasts.

use terrace_ir::prelude::*;

use super::{constant, redirect, replace_by};
use crate::vector::shape::can_broadcast;
use crate::vector::*;

pub fn fold(ir: &mut Ir, op: BroadcastOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.vector(ir).ty(ir));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let Some(cast) = source.defined_by::<ShapeCastOp>(ir) else { return constant::uniform(ir, source, ty) };
    // A cast that only adds or drops leading 1s makes no difference to a broadcast.
    let origin = cast.source(ir);
    let (from, to) = (dimensions(ir, origin.ty(ir)), dimensions(ir, source.ty(ir)));
    ((from.ends_with(&to) || to.ends_with(&from)) && can_broadcast(ir, origin.ty(ir), ty)).then_some(())?;
    redirect(ir, op, origin)
}

/// Two broadcasts in a row are one.
pub fn broadcast_of_broadcast(b: &mut Builder, op: BroadcastOp) -> Option<()> {
    let origin = op.source(b).defined_by::<BroadcastOp>(b)?.source(b);
    replace_by(b, op, |b, ty| b.broadcast(origin, ty))
}

/// What `value` is a broadcast of. A shape cast that only adds leading 1s counts as one.
pub(super) fn broadcast_source(ir: &Ir, value: Value) -> Option<Value> {
    if let Some(broadcast) = value.defined_by::<BroadcastOp>(ir) {
        return Some(broadcast.source(ir));
    }
    let origin = value.defined_by::<ShapeCastOp>(ir)?.source(ir);
    dimensions(ir, value.ty(ir)).ends_with(&dimensions(ir, origin.ty(ir))).then_some(origin)
}

/// The scalar that `value` is a broadcast of.
pub(super) fn splat_source(ir: &Ir, value: Value) -> Option<Value> {
    Some(value.defined_by::<BroadcastOp>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector(ir))
}

/// The scalar that both vectors are broadcasts of.
pub(super) fn common_splat(ir: &Ir, first: Value, second: Value) -> Option<Value> {
    splat_source(ir, first).filter(|&scalar| splat_source(ir, second) == Some(scalar))
}
