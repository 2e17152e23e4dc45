//! Canonical forms of structured control flow: here those of `scf.execute_region`, and the edits
//! that the other files share.

pub mod conditional;
pub mod counted;
pub mod forall;
pub mod forwarding;
pub mod parallel;
pub mod repeated;

use terrace_ir::prelude::*;

use super::{ExecuteRegionOp, YieldOp};
use crate::cf::CfBuilder;
use crate::func::FuncOp;

pub fn inline_single_block(b: &mut Builder, op: ExecuteRegionOp) -> Option<()> {
    op.region(b).only_block(b)?.terminator(b)?.cast::<YieldOp>(b).filter(|_| !op.no_inline(b))?;
    replace_by_region(b, *op, op.region(b), &[]);
    Some(())
}

/// Where several blocks may stand, no `scf.execute_region` is needed to hold them.
pub fn inline_blocks(b: &mut Builder, op: ExecuteRegionOp) -> Option<()> {
    let is_due = |op: &ExecuteRegionOp| !op.no_inline(b) && op.region(b).only_block(b).is_none();
    op.parent_op(b).filter(|parent| is_due(&op) && (parent.is::<FuncOp>(b) || parent.is::<ExecuteRegionOp>(b)))?;
    // Those that follow go first, so that splitting the block moves each operation only once.
    let due: Vec<_> =
        std::iter::successors(Some(*op), |op| op.next(b)).filter_map(|op| op.cast(b)).filter(is_due).collect();
    for op in due.into_iter().rev() {
        let results = op.inline_blocks(&mut Builder::rewriting(b, op));
        b.replace(op, &results);
    }
    Some(())
}

impl ExecuteRegionOp {
    /// Makes its blocks a part of the region around it. Returns what it is to be replaced by.
    pub fn inline_blocks(self, b: &mut Builder) -> Values {
        let (region, (end, results)) = (self.region(b), b.continuation(*self));
        let entry = b.splice(region, end, end);
        b.jump(entry, &[]);
        results
    }
}

/// Replaces `op` by one run of `region`, which may be empty.
fn replace_by_region(b: &mut Builder, op: Operation, region: Region, arguments: &[Value]) {
    let yielded =
        region.entry(b).map(|block| b.inline_body(block, InsertionPoint::before(op), arguments)).unwrap_or_default();
    b.replace(op, &yielded);
}

/// Whether a block holds nothing but its terminator.
fn is_idle(ir: &Ir, block: Block) -> bool {
    block.first(ir) == block.last(ir)
}

/// The operation of a block that has one besides its terminator.
fn only_operation(ir: &Ir, block: Block) -> Option<Operation> {
    block.first(ir).filter(|first| first.next(ir) == block.last(ir))
}

fn set_yielded(ir: &mut Ir, block: Block, values: &[Value]) {
    ir.set_operands(block.last(ir).expect("the block has a terminator"), values);
}

/// Rebuilds `op` with a result for each of `results`, which lists its used ones in any order.
fn set_results(b: &mut Builder, op: Operation, results: &[Value]) -> Operation {
    let new = b.rebuild(op, OperationState { result_types: b.types_of(results), ..op.state(b) });
    for (&old, new) in results.iter().zip(new.results(b)) {
        if old.defining_op(b) == Some(op) {
            b.replace_uses(old, new);
        }
    }
    b.erase(op);
    new
}
