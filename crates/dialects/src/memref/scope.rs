//! The canonical forms of `memref.alloca_scope`. Neither lets a buffer outlive any other work.

use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::{AllocaOp, AllocaScopeOp};

/// A scope is needless if it allocates nothing, or ends when the one around it does.
pub(super) fn inline_scope(b: &mut Builder, op: AllocaScopeOp) -> Option<()> {
    let ends_with_outer = op.parent_op(b)?.has(b, Traits::ALLOCATION_SCOPE) && is_last(b, *op);
    (ends_with_outer || !op.children(b).any(|child| may_allocate(b, child))).then_some(())?;
    let (body, point) = (op.body(b), b.point);
    let results = b.inline_body(body, point, &[]);
    b.replace(op, &results);
    Some(())
}

/// If only other kinds of region lie between it and the next scope out, its buffers are allocated there.
pub(super) fn hoist_allocations(b: &mut Builder, op: AllocaScopeOp) -> Option<()> {
    let between: Vec<_> = op.ancestors(b).take_while(|outer| !outer.has(b, Traits::ALLOCATION_SCOPE)).collect();
    let outermost = *between.last().filter(|outermost| outermost.parent_op(b).is_some())?;
    let is_open = |&outer: &Operation| is_last(b, outer) && !outer.has(b, Traits::ISOLATED);
    (is_last(b, *op) && between.iter().all(is_open)).then_some(())?;
    let can_move = |inner: &Operation| {
        inner.is::<AllocaOp>(b) && inner.operands(b).iter().all(|size| !size.is_defined_inside(b, outermost))
    };
    let allocations: Vec<_> = op.children(b).filter(can_move).collect();
    allocations.iter().for_each(|&allocation| b.move_to(allocation, InsertionPoint::before(outermost)));
    allocations.first().map(drop)
}

/// Whether it may allocate in the scope that it stands in.
fn may_allocate(ir: &Ir, op: Operation) -> bool {
    op.is::<AllocaOp>(ir)
        || op.effects(ir).is_none()
        || !op.has(ir, Traits::ALLOCATION_SCOPE) && op.children(ir).any(|child| may_allocate(ir, child))
}

/// Whether only a terminator follows it in its region.
fn is_last(ir: &Ir, op: Operation) -> bool {
    let only_block = op.parent_region(ir).and_then(|region| region.only_block(ir));
    only_block.is_some_and(|block| op.next(ir).is_some() && op.next(ir) == block.last(ir))
}
