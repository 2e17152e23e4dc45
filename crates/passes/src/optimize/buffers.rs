//! The edits to buffers that several passes make.

use terrace_dialects::machine::{CheckAccessOp, CheckOp, ProductOp};
use terrace_dialects::memref::{AllocOp, DeallocOp};
use terrace_dialects::shaped::split_mixed;
use terrace_ir::declare::Effect;
use terrace_ir::prelude::*;

use crate::analysis::Aliases;

/// Allocates a row-major buffer here, and frees it at `end`. If that is here too, what is built next comes between.
pub fn scratch(b: &mut Builder, sizes: &[FoldResult], element: Type, end: InsertionPoint) -> Value {
    let (dynamic, shape) = split_mixed(b, sizes);
    let ty = b.memref_type_with(&shape, element, None, None);
    let buffer = AllocOp::build(b, &dynamic, &[]).returning(&[ty]).value();
    let release = DeallocOp::build(&mut b.at(end), buffer).finish();
    if b.point == end {
        b.point = InsertionPoint::before(release);
    }
    buffer
}

/// Whether `op`, with all that is in it, is sure not to change or free what any of the memrefs hold.
pub fn preserves(ir: &Ir, aliases: &Aliases, op: Operation, memrefs: &[Value]) -> bool {
    op.all_effects(ir, &|op, effect, target| {
        matches!(effect, Effect::Read | Effect::Allocate)
            || is_check(ir, op)
            || op.is::<ProductOp>(ir)
            || target.is_some_and(|target| !memrefs.iter().any(|&memref| aliases.may_alias(ir, target, memref)))
    })
}

/// Whether all that an operation does is perhaps to stop the run.
pub fn is_check(ir: &Ir, op: Operation) -> bool {
    op.is::<CheckOp>(ir) || op.is::<CheckAccessOp>(ir)
}
