//! Blocks and regions.

use std::iter::successors;

use super::{Block, BlockData, Ir, Operation, Owner, Region, RegionData, Value, ValueData, Values};
use crate::declare::Traits;
use crate::{InsertionPoint, Location, Type, Types};

impl Block {
    /// The region that holds it.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        ir.blocks[self].parent
    }

    /// The operation that holds it.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Operation> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// The block after it in its region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self].next
    }

    /// Whether it is the first of its region.
    #[inline]
    pub fn is_entry(self, ir: &Ir) -> bool {
        ir.blocks[self].previous.is_none()
    }

    /// Its arguments.
    #[inline]
    pub fn arguments<'a>(self, ir: &'a Ir) -> &'a [Value] {
        ir.blocks[self].arguments.as_slice(&ir.value_lists)
    }

    /// The type of each argument.
    pub fn argument_types(self, ir: &Ir) -> Types {
        ir.types_of(self.arguments(ir))
    }

    /// Its first operation.
    #[inline]
    pub fn first(self, ir: &Ir) -> Option<Operation> {
        ir.blocks[self].first
    }

    /// Its last operation.
    #[inline]
    pub fn last(self, ir: &Ir) -> Option<Operation> {
        ir.blocks[self].last
    }

    /// Its last operation, if that is a known terminator.
    #[inline]
    pub fn terminator(self, ir: &Ir) -> Option<Operation> {
        self.last(ir).filter(|op| op.has(ir, Traits::TERMINATOR))
    }

    /// The operands of its terminator.
    pub fn yielded<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.terminator(ir).map_or(&[], |op| op.operands(ir))
    }

    /// Its operations, in order.
    #[inline]
    pub fn operations(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        successors(self.first(ir), |op| op.next(ir))
    }

    /// Its operations apart from the terminator, as a list that borrows nothing.
    pub fn body(self, ir: &Ir) -> Vec<Operation> {
        let terminator = self.terminator(ir);
        self.operations(ir).filter(|&op| Some(op) != terminator).collect()
    }

    /// The blocks that its last operation may branch to.
    #[inline]
    pub fn successors<'a>(self, ir: &'a Ir) -> &'a [Block] {
        self.last(ir).map_or(&[], |op| op.successors(ir))
    }

    /// How many branch edges lead here.
    #[inline]
    pub fn predecessor_count(self, ir: &Ir) -> usize {
        ir.blocks[self].edges as usize
    }
}

impl Region {
    /// The operation that holds it.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Operation> {
        ir.regions[self].parent
    }

    /// Its first block.
    #[inline]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].first
    }

    /// Its last block.
    #[inline]
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].last
    }

    /// Its block, if it has exactly one.
    #[inline]
    pub fn only_block(self, ir: &Ir) -> Option<Block> {
        self.entry(ir).filter(|_| self.entry(ir) == self.last_block(ir))
    }

    /// Its blocks, in order.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> {
        successors(self.entry(ir), |block| block.next(ir))
    }

    /// The arguments of its first block.
    pub fn arguments<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.entry(ir).map_or(&[], |entry| entry.arguments(ir))
    }

    /// The operations of all its blocks.
    pub fn operations(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        self.blocks(ir).flat_map(|block| block.operations(ir))
    }
}

impl Ir<'_> {
    /// A region that belongs to no operation yet.
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// A block that belongs to no region yet.
    pub fn create_block(&mut self, argument_types: &[Type], location: Location) -> Block {
        let block = self.blocks.push(BlockData::default());
        for &ty in argument_types {
            self.add_argument(block, ty, location);
        }
        block
    }

    /// A new block at the end of `region`.
    pub fn append_block(&mut self, region: Region, argument_types: &[Type], location: Location) -> Block {
        let block = self.create_block(argument_types, location);
        self.move_block(block, region, None);
        block
    }

    /// Puts `block` in `region`, before another block or else at the end.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.detach_block(block);
        let previous = before.map_or(self.regions[region].last, |next| self.blocks[next].previous);
        let data = &mut self.blocks[block];
        (data.parent, data.previous, data.next) = (Some(region), previous, before);
        *previous.map_or(&mut self.regions[region].first, |previous| &mut self.blocks[previous].next) = Some(block);
        *before.map_or(&mut self.regions[region].last, |next| &mut self.blocks[next].previous) = Some(block);
    }

    /// Moves every block of `from` to `to`, before one of its blocks or else to the end.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        while let Some(block) = from.entry(self) {
            self.move_block(block, to, before);
        }
    }

    /// Erases a block and its operations. Whatever refers to them must be erased too.
    pub fn erase_block(&mut self, block: Block) {
        self.detach_block(block);
        while let Some(op) = block.last(self) {
            self.erase(op);
        }
    }

    /// Moves the operations from `point` on to a new block, which follows the old one.
    pub fn split_block(&mut self, point: InsertionPoint) -> Block {
        let (old, new) = (point.block(self), self.create_block(&[], Location::UNKNOWN));
        self.move_block(new, old.parent_region(self).expect("the block is in a region"), old.next(self));
        let mut rest = point.before;
        while let Some(op) = rest {
            rest = op.next(self);
            self.move_to(op, InsertionPoint::at_end(new));
        }
        new
    }

    /// Moves a block's operations to `point`, with `arguments` for its arguments, and erases it.
    pub fn inline_block(&mut self, block: Block, point: InsertionPoint, arguments: &[Value]) {
        for (old, &new) in Values::from(block.arguments(self)).into_iter().zip(arguments) {
            self.replace_uses(old, new);
        }
        while let Some(op) = block.first(self) {
            self.move_to(op, point);
        }
        self.detach_block(block);
    }

    /// Like [`Ir::inline_block`], but erases the terminator and returns its operands.
    pub fn inline_body(&mut self, block: Block, point: InsertionPoint, arguments: &[Value]) -> Values {
        let terminator = block.last(self).expect("the block has a terminator");
        self.inline_block(block, point, arguments);
        let yielded = terminator.operands(self).into();
        self.erase(terminator);
        yielded
    }

    /// Adds an argument after the others.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let value =
            self.values.push(ValueData { ty, first_use: None, owner: Owner::Argument(self.arguments.len() as u32) });
        self.arguments.push((block, location));
        self.blocks[block].arguments.push(value, &mut self.value_lists);
        value
    }

    /// Keeps only the arguments whose position passes `keep`. The others must have no use.
    pub fn retain_arguments(&mut self, block: Block, keep: impl Fn(usize) -> bool) {
        let kept: Values = block
            .arguments(self)
            .iter()
            .enumerate()
            .filter(|&(index, _)| keep(index))
            .map(|(_, &value)| value)
            .collect();
        self.blocks[block].arguments = cranelift_entity::EntityList::from_slice(&kept, &mut self.value_lists);
    }

    /// Sets the location of a block argument.
    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        if let Owner::Argument(index) = self.values[argument].owner {
            self.arguments[index as usize].1 = location;
        }
    }

    fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let Some(region) = data.parent.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        *previous.map_or(&mut self.regions[region].first, |previous| &mut self.blocks[previous].next) = next;
        *next.map_or(&mut self.regions[region].last, |next| &mut self.blocks[next].previous) = previous;
    }
}
