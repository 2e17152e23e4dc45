//! Where operations stand: their order in a block, and inserting, moving and erasing them.

use std::iter::successors;

use super::{Block, Ir, Operation, Region, Value};
use crate::InsertionPoint;
use crate::declare::View;

/// The gap between the order labels of operations appended one after another.
const STRIDE: u64 = 1 << 32;

impl Operation {
    /// The block that holds it; none for a root or an erased operation.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        ir.operations[self].parent
    }

    /// The region that holds it.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// The operation that holds it.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Operation> {
        self.parent_block(ir)?.parent_op(ir)
    }

    /// The operations around it, from the inside out.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        successors(self.parent_op(ir), |op| op.parent_op(ir))
    }

    /// The nearest `T` around it.
    pub fn enclosing<T: View>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this operation or inside it.
    pub fn contains(self, ir: &Ir, other: Operation) -> bool {
        self == other || other.ancestors(ir).any(|op| op == self)
    }

    /// The operation after it in its block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Operation> {
        ir.operations[self].next
    }

    /// The operation before it in its block.
    #[inline]
    pub fn previous(self, ir: &Ir) -> Option<Operation> {
        ir.operations[self].previous
    }

    /// Whether it comes before `other`, which is in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Operation) -> bool {
        ir.operations[self].order < ir.operations[other].order
    }
}

impl Ir<'_> {
    /// Puts `op` at `point`, taking it out of the block that it was in, if any.
    pub fn move_to(&mut self, op: impl Into<Operation>, point: InsertionPoint) {
        let op = op.into();
        if point.before == Some(op) {
            return;
        }
        self.detach(op);
        let next = point.before;
        let block = point.block(self);
        let previous = next.map_or(self.blocks[block].last, |next| next.previous(self));
        let data = &mut self.operations[op];
        (data.parent, data.previous, data.next) = (Some(block), previous, next);
        *previous.map_or(&mut self.blocks[block].first, |previous| &mut self.operations[previous].next) = Some(op);
        *next.map_or(&mut self.blocks[block].last, |next| &mut self.operations[next].previous) = Some(op);
        self.assign_order(op);
        self.touch(op);
    }

    /// Takes `op` out of its block, leaving it whole.
    pub fn detach(&mut self, op: Operation) {
        self.revision += 1;
        let data = &mut self.operations[op];
        let Some(block) = data.parent.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        *previous.map_or(&mut self.blocks[block].first, |previous| &mut self.operations[previous].next) = next;
        *next.map_or(&mut self.blocks[block].last, |next| &mut self.operations[next].previous) = previous;
    }

    /// Erases `op` and all that it holds. Whatever uses its results must be erased too.
    pub fn erase(&mut self, op: impl Into<Operation>) {
        let op = op.into();
        self.detach(op);
        self.drop_operands(op);
        for &successor in self.operations[op].successors.take().as_slice(&self.block_lists) {
            self.blocks[successor].edges -= 1;
        }
        for index in 0..op.regions(self).len() {
            while let Some(block) = op.regions(self)[index].last_block(self) {
                self.erase_block(block);
            }
        }
    }

    /// Makes the uses of each result of `op` use the matching value, and erases `op`.
    pub fn replace(&mut self, op: impl Into<Operation>, values: &[Value]) {
        let op = op.into();
        assert_eq!(op.results(self).len(), values.len(), "`{}` needs a value for each result", op.name(self));
        op.results(self).zip(values).for_each(|(old, &new)| self.replace_uses(old, new));
        self.erase(op);
    }

    /// Labels a newly placed operation. When there is no room, the shortest following run whose
    /// labels span more than the square of its length is spread out, which takes amortised
    /// logarithmic time (Dietz and Sleator, "Two algorithms for maintaining order in a list").
    fn assign_order(&mut self, op: Operation) {
        let low = op.previous(self).map_or(0, |previous| self.operations[previous].order);
        let (mut count, mut end) = (1, op.next(self));
        let step = loop {
            let Some(bound) = end else { break STRIDE };
            let span = self.operations[bound].order - low;
            if span > count * count {
                break span / (count + 1);
            }
            (count, end) = (count + 1, bound.next(self));
        };
        let mut current = op;
        for position in 1..=count {
            self.operations[current].order = low + position * step;
            current = current.next(self).unwrap_or(current);
        }
    }
}
