//! The folds and canonical forms of vector operations, grouped by the operation that they start from.
//!
//! A scalable dimension is never taken to have its written size, and what stands in a `vector.mask`
//! is either changed in place or replaced together with its mask.

pub(super) mod broadcast;
pub(super) mod cast;
pub(super) mod elements;
pub(super) mod extract;
pub(super) mod insert;
pub(super) mod mask;
pub(super) mod memory;
pub(super) mod reduce;
pub(super) mod shuffle;
pub(super) mod slice;
pub(super) mod transfer;
pub(super) mod transpose;

mod constant;
mod window;

use terrace_ir::prelude::*;

/// How many operations back a rewrite looks along a chain of insertions or writes, which keeps the cost linear.
const MAX_CHAIN: usize = 1024;

/// The most elements that a rewrite lists one by one, as a constant or as operands.
const MAX_LISTED: i64 = 4096;

/// Ends a pattern: replaces `op` by the one value that `build` makes from the type of its result.
fn replace_by(
    b: &mut Builder,
    op: impl Into<Operation>,
    build: impl FnOnce(&mut Builder, Type) -> Value,
) -> Option<()> {
    let op = op.into();
    let value = build(b, op.result(b).ty(b));
    b.replace(op, &[value]);
    Some(())
}

/// Ends a fold: gives `op` another first operand.
fn redirect(ir: &mut Ir, op: impl Into<Operation>, source: Value) -> Option<Folded> {
    ir.set_operand(op, 0, source);
    Some(Folded::InPlace)
}

/// The number of elements in a vector type, unless it is scalable or has too many to list.
fn listed_count(ctx: &Context, ty: Type) -> Option<usize> {
    ty.element_count(ctx).filter(|&count| count <= MAX_LISTED && !ty.is_scalable(ctx)).map(|count| count as usize)
}

/// Whether two vector types have as many elements as each other, whatever `vector.vscale` is.
fn have_same_count(ctx: &Context, first: Type, second: Type) -> bool {
    let count = |ty: Type| {
        let scalable = ty.scalable_dimensions(ctx).iter().filter(|&&is_scalable| is_scalable).count();
        Some((ty.element_count(ctx)?, scalable))
    };
    count(first).is_some() && count(first) == count(second)
}
