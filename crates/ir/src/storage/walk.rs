//! Visiting the operations inside another.

use super::{Ir, Operation};
use crate::declare::View;

impl Operation {
    /// This operation and all inside it, each before its contents.
    pub fn preorder(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        std::iter::successors(Some(self), move |&op| op.first_inside(ir).or_else(|| op.next_outside(ir, self)))
    }

    /// This operation and all inside it, each after its contents, as a list that borrows nothing.
    pub fn postorder(self, ir: &Ir) -> Vec<Operation> {
        fn visit(ir: &Ir, op: Operation, order: &mut Vec<Operation>) {
            op.children(ir).for_each(|child| visit(ir, child, order));
            order.push(op);
        }
        let mut order = Vec::new();
        visit(ir, self, &mut order);
        order
    }

    /// Every `T` at or inside this operation, each before its contents.
    pub fn find_all<T: View>(self, ir: &Ir) -> Vec<T> {
        self.preorder(ir).filter_map(|op| op.cast(ir)).collect()
    }

    /// The operations directly inside this one.
    #[inline]
    pub fn children(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        self.regions(ir).iter().flat_map(|region| region.operations(ir))
    }

    #[inline]
    fn first_inside(self, ir: &Ir) -> Option<Operation> {
        self.regions(ir).iter().find_map(|region| region.blocks(ir).find_map(|block| block.first(ir)))
    }

    /// The first operation after this one and its contents that is still inside `root`.
    #[inline]
    fn next_outside(mut self, ir: &Ir, root: Operation) -> Option<Operation> {
        while self != root {
            if let Some(next) = self.next(ir) {
                return Some(next);
            }
            let (block, region) = (self.parent_block(ir)?, self.parent_region(ir)?);
            self = region.parent_op(ir)?;
            let later_blocks = std::iter::successors(block.next(ir), |block| block.next(ir));
            let later_regions = self.regions(ir).iter().skip_while(|&&other| other != region).skip(1);
            let mut later = later_blocks.chain(later_regions.flat_map(|region| region.blocks(ir)));
            if let Some(next) = later.find_map(|block| block.first(ir)) {
                return Some(next);
            }
        }
        None
    }
}
