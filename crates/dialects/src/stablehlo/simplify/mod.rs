//! Folds and canonical patterns. None changes a result, even in its last bit or the sign of a zero.
//!
//! Arithmetic on floats is left to be folded after lowering. That on small tensors of integers is
//! folded here, because programs with dynamic shapes compute their sizes with it.

pub(super) mod algebra;
pub(super) mod control;
pub mod dynamism;
pub(super) mod integers;
pub(super) mod layout;
pub(super) mod slices;

use terrace_ir::prelude::*;

use super::{BroadcastInDimOp, DynamicBroadcastInDimOp};

/// Folds an operation to `value`, if that has exactly the type of its result.
fn becomes(ir: &Ir, op: Operation, value: Value) -> Option<Folded> {
    (value.ty(ir) == op.result(ir).ty(ir)).then(|| value.into())
}

/// Folds an operation to its first operand, if `is_idle` and they have one type.
fn unchanged_if(ir: &Ir, op: Operation, is_idle: bool) -> Option<Folded> {
    becomes(ir, op, op.operands(ir).first().copied().filter(|_| is_idle)?)
}

/// Replaces an operation by a newly made one, which takes over its type.
pub fn succeed(b: &mut Builder, op: Operation, successor: Value) -> Option<()> {
    let ty = op.result(b).ty(b);
    b.set_type(successor, ty);
    b.replace(op, &[successor]);
    Some(())
}

/// What `value` is a broadcast of.
fn broadcast_source(ir: &Ir, value: Value) -> Option<Value> {
    let known = value.defined_by::<BroadcastInDimOp>(ir).map(|broadcast| broadcast.operand(ir));
    known.or_else(|| Some(value.defined_by::<DynamicBroadcastInDimOp>(ir)?.operand(ir)))
}

/// The bits of every element of a constant of integers or floats, or of a broadcast of one, if they are all the same.
pub fn splat_bits(ir: &Ir, value: Value) -> Option<u128> {
    let source = broadcast_source(ir, value).unwrap_or(value);
    source.constant(ir).filter(|constant| constant.ty(ir) == Some(source.ty(ir)))?.splat_bits(ir)
}
