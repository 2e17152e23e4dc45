//! Builds branches, and turns regions into blocks of the region around them.

use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::{BranchOp, SwitchOp};

/// Builds unstructured control flow.
pub trait CfBuilder {
    /// `cf.br`.
    fn jump(&mut self, dest: Block, arguments: &[Value]);
    /// `cf.switch`, with the bits, the block and the arguments of each case.
    fn switch(&mut self, flag: Value, default: Block, arguments: &[Value], cases: &[(u128, Block, Values)]);
    /// Moves what follows `op` to a new block, with an argument for each result of `op`.
    fn continuation(&mut self, op: Operation) -> (Block, Values);
    /// Moves the blocks of `region` before `end`, and makes those that yield or return jump to
    /// `next`. Returns where they start, which is `next` if there are none.
    fn splice(&mut self, region: Region, end: Block, next: Block) -> Block;
}

impl CfBuilder for Builder<'_, '_> {
    fn jump(&mut self, dest: Block, arguments: &[Value]) {
        BranchOp::build(self, arguments).to(&[dest]).finish();
    }

    fn switch(&mut self, flag: Value, default: Block, arguments: &[Value], cases: &[(u128, Block, Values)]) {
        let ty = || self.vector_type(&[cases.len() as i64], flag.ty(self));
        let values = (!cases.is_empty()).then(|| self.dense_attribute(ty(), cases.iter().map(|&(bits, ..)| bits)));
        let sizes: Vec<_> = cases.iter().map(|(.., passed)| passed.len() as i64).collect();
        let sizes = self.dense_array_attribute(Type::I32, &sizes);
        let passed: Values = cases.iter().flat_map(|(.., passed)| passed).copied().collect();
        let dests: Vec<_> = [default].into_iter().chain(cases.iter().map(|&(_, dest, _)| dest)).collect();
        let draft = SwitchOp::build(self, flag, arguments, &passed).to(&dests);
        draft.with_some("case_values", values).with("case_operand_segments", sizes).finish();
    }

    fn continuation(&mut self, op: Operation) -> (Block, Values) {
        let (point, location) = (InsertionPoint::after(self, op), self.location);
        let block = self.split_block(point);
        (block, op.result_types(self).into_iter().map(|ty| self.add_argument(block, ty, location)).collect())
    }

    fn splice(&mut self, region: Region, end: Block, next: Block) -> Block {
        let entry = region.entry(self).unwrap_or(next);
        let is_exit = |op: &Operation| op.has(self, Traits::FORWARDS) && op.successors(self).is_empty();
        for exit in region.blocks(self).filter_map(|block| block.terminator(self)).filter(is_exit).collect::<Vec<_>>() {
            let values = Values::from(exit.operands(self));
            Builder::rewriting(self, exit).jump(next, &values);
            self.erase(exit);
        }
        let parent = end.parent_region(self).expect("the block is in a region");
        self.move_blocks(region, parent, Some(end));
        entry
    }
}
