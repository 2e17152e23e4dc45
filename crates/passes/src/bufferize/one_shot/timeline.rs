//! Numbers the operations of a function in the order in which they run, so that "this write falls
//! between that definition and that read" is a comparison of integers.

use std::ops::Range;

use terrace_dialects::func::FuncOp;
use terrace_dialects::{scf, vector};
use terrace_ir::prelude::*;

use crate::bufferize::passing::{is_conditional, ordered_blocks};

/// A moment. 0 is before the function is called.
pub type Time = u32;

/// When each operation and block starts and ends. An operation writes when it starts, and reads and
/// gives its results when it ends.
#[derive(Default)]
pub struct Timeline {
    /// The operations in the order in which they start.
    pub preorder: Vec<Operation>,
    /// The same, in the order in which they end.
    pub postorder: Vec<Operation>,
    operations: HashMap<Operation, Range<Time>>,
    blocks: HashMap<Block, BlockTimes>,
    now: Time,
}

struct BlockTimes {
    start: Time,
    /// The latest point, no later than this block, to which control may go back.
    header: Time,
    /// All that may run between one visit of this block and the next.
    cycle: Range<Time>,
}

impl Timeline {
    /// Numbers all that is inside `unit`, apart from nested functions.
    pub fn new(ir: &Ir, unit: Operation) -> Self {
        let mut timeline = Self::default();
        timeline.number(ir, unit);
        timeline.preorder.remove(0);
        timeline.postorder.pop();
        timeline
    }

    /// When an operation starts and ends.
    pub fn span(&self, op: Operation) -> Range<Time> {
        self.operations.get(&op).cloned().unwrap_or_default()
    }

    /// When a value comes to be.
    pub fn birth(&self, ir: &Ir, value: Value) -> Time {
        match value.defining_op(ir) {
            Some(op) => self.span(op).end,
            None => value.argument_of(ir).and_then(|block| self.blocks.get(&block)).map_or(0, |times| times.start),
        }
    }

    /// The outermost loop in which `op` may run again and again on something made at `birth`.
    pub fn repetition(&self, ir: &Ir, op: Operation, birth: Time) -> Option<Range<Time>> {
        let around = [op].into_iter().chain(op.ancestors(ir)).map_while(|op| self.blocks.get(&op.parent_block(ir)?));
        let later = around.take_while(|times| times.start > birth);
        later.filter(|times| times.header > birth).last().map(|times| times.cycle.clone())
    }

    /// When the innermost `scf.forall` or `scf.parallel` around `op` starts.
    pub fn fork(&self, ir: &Ir, op: Operation) -> Option<Time> {
        let parallel = op.ancestors(ir).find(|op| op.is::<scf::ForallOp>(ir) || op.is::<scf::ParallelOp>(ir));
        parallel.map(|op| self.span(op).start)
    }

    /// Whether two operations are in different branches of one conditional.
    pub fn are_exclusive(&self, ir: &Ir, a: Operation, b: Operation) -> bool {
        let branch = |mut op: Operation, other: Operation| loop {
            let parent = op.parent_op(ir)?;
            if self.span(parent).contains(&self.span(other).start) {
                return Some((parent, op.parent_region(ir)));
            }
            op = parent;
        };
        branch(a, b).zip(branch(b, a)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1 && runs_once(ir, a.0))
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    fn number(&mut self, ir: &Ir, op: Operation) {
        let (start, is_unit) = (self.tick(), self.preorder.is_empty());
        self.preorder.push(op);
        for &region in op.regions(ir) {
            let blocks = ordered_blocks(ir, region);
            let mut ends = Vec::new();
            for &block in &blocks {
                let start = self.tick();
                self.blocks.insert(block, BlockTimes { start, header: 0, cycle: 0..0 });
                block.operations(ir).filter(|op| !op.is::<FuncOp>(ir)).for_each(|child| self.number(ir, child));
                ends.push(self.now);
            }
            self.mark_cycles(ir, &blocks, &ends);
        }
        let end = self.tick();
        if !is_unit && !op.regions(ir).is_empty() && !runs_once(ir, op) {
            for block in op.regions(ir).iter().flat_map(|region| region.blocks(ir)) {
                self.blocks
                    .entry(block)
                    .and_modify(|times| (times.header, times.cycle) = (times.header.max(start), start..end));
            }
        }
        self.operations.insert(op, start..end);
        self.postorder.push(op);
    }

    /// Finds the loops that branches make. Those that overlap count as one.
    fn mark_cycles(&mut self, ir: &Ir, blocks: &[Block], ends: &[Time]) {
        let mut back_edges = HashMap::default();
        for (block, &end) in blocks.iter().zip(ends) {
            back_edges.extend(
                block.successors(ir).iter().filter(|next| self.blocks[next].start <= end).map(|&next| (next, end)),
            );
        }
        let (mut members, mut header, mut cycle) = (Vec::new(), 0, 0..0);
        for (block, &end) in blocks.iter().zip(ends) {
            if let Some(&latch) = back_edges.get(block) {
                header = self.blocks[block].start;
                cycle = if members.is_empty() { header..latch } else { cycle.start..cycle.end.max(latch) };
            }
            members.extend((end <= cycle.end).then_some((*block, header)));
            if end == cycle.end {
                for (member, header) in members.drain(..) {
                    self.blocks.entry(member).and_modify(|times| (times.header, times.cycle) = (header, cycle.clone()));
                }
            }
        }
    }
}

/// Whether `op` is known to enter at most one of its regions, once.
fn runs_once(ir: &Ir, op: Operation) -> bool {
    op.is::<vector::MaskOp>(ir) || op.is::<scf::InParallelOp>(ir) || is_conditional(ir, op)
}
