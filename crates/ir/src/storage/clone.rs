//! Copying operations, within one [`Ir`] or from another.

use super::{Block, Ir, Operation, Region, Use, Value, Values};
use crate::{HashMap, InsertionPoint};

/// What a copy uses in place of the original's values and blocks.
#[derive(Clone, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Mapping {
    /// Maps `old` to `new`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Maps each of `old` to the matching one of `new`.
    pub fn extend(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// What `value` is mapped to, if anything.
    pub fn get(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// What `value` is mapped to, or else itself.
    pub fn value(&self, value: Value) -> Value {
        self.get(value).unwrap_or(value)
    }

    /// [`Mapping::value`] for each of several.
    pub fn values(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.value(value)).collect()
    }
}

impl<'c> Ir<'c> {
    /// A copy of `op` that is in no block. `mapping` gains the results and all that is inside.
    pub fn clone_operation(&mut self, op: Operation, mapping: &mut Mapping) -> Operation {
        let mut copier = Copier { target: self, source: None, mapping, early_uses: Vec::new() };
        let copy = copier.operation(op);
        copier.finish();
        copy
    }

    /// Appends a copy of each block of `from` to `to`.
    pub fn clone_blocks(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        let mut copier = Copier { target: self, source: None, mapping, early_uses: Vec::new() };
        copier.blocks(from, to);
        copier.finish();
    }

    /// A copy of an operation of another `Ir`, which must use no value from outside itself.
    pub fn import(&mut self, source: &Ir<'c>, op: Operation) -> Operation {
        let mapping = &mut Mapping::default();
        let mut copier = Copier { target: self, source: Some(source), mapping, early_uses: Vec::new() };
        let copy = copier.operation(op);
        copier.finish();
        copy
    }
}

struct Copier<'a, 'c> {
    target: &'a mut Ir<'c>,
    /// Where the originals are, if not in `target`.
    source: Option<&'a Ir<'c>>,
    mapping: &'a mut Mapping,
    /// Operands whose value had not been copied when they were, with that value.
    early_uses: Vec<(Use, Value)>,
}

impl<'c> Copier<'_, 'c> {
    fn source(&self) -> &Ir<'c> {
        self.source.unwrap_or(self.target)
    }

    fn operation(&mut self, op: Operation) -> Operation {
        let mut state = op.state(self.source());
        let mut early = Vec::new();
        for (position, operand) in state.operands.iter_mut().enumerate() {
            *operand = self.mapping.get(*operand).unwrap_or_else(|| {
                early.push((position, *operand));
                self.source.map_or(*operand, |source| self.target.placeholder(operand.ty(source)))
            });
        }
        state.successors.iter_mut().for_each(|block| *block = *self.mapping.blocks.get(block).unwrap_or(block));
        for index in 0..op.regions(self.source()).len() {
            let region = self.target.create_region();
            self.blocks(op.regions(self.source())[index], region);
            state.regions.push(region);
        }
        let copy = self.target.create(&state);
        self.target.set_origin(copy, self.source.is_none().then_some(op));
        self.early_uses
            .extend(early.into_iter().map(|(position, value)| (copy.operand_use(self.target, position), value)));
        self.mapping.values.extend(op.results(self.source()).zip(copy.results(self.target)));
        copy
    }

    fn blocks(&mut self, from: Region, to: Region) {
        let originals: crate::SmallVec<[Block; 4]> = from.blocks(self.source()).collect();
        for &block in &originals {
            let copy = self.target.append_block(to, &[], crate::Location::UNKNOWN);
            for argument in Values::from(block.arguments(self.source())) {
                let (ty, location) = (argument.ty(self.source()), argument.location(self.source()));
                self.mapping.insert(argument, self.target.add_argument(copy, ty, location));
            }
            self.mapping.blocks.insert(block, copy);
        }
        for block in originals {
            let (end, mut next) = (InsertionPoint::at_end(self.mapping.blocks[&block]), block.first(self.source()));
            while let Some(op) = next {
                let copy = self.operation(op);
                self.target.move_to(copy, end);
                next = op.next(self.source());
            }
        }
    }

    fn finish(self) {
        for (operand, original) in self.early_uses {
            if let Some(copy) = self.mapping.get(original) {
                self.target.set_use(operand, copy);
            }
        }
    }
}
