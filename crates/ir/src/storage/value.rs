//! Values and their use lists.

use std::iter::successors;
use std::ops::Range;

use super::{Block, Ir, Operation, Owner, Region, Span, Use, UseData, Value, ValueData};
use crate::declare::{Traits, View};
use crate::{Attribute, Location, SmallVec, Type};

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// Consecutive results of one operation. It borrows nothing.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Results(Range<usize>);

impl Results {
    #[inline]
    pub(super) fn new(range: Range<usize>) -> Self {
        Self(range)
    }

    /// The result at `position`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    pub fn get(&self, position: usize) -> Value {
        assert!(position < self.0.len(), "no such result");
        Value::at(self.0.start + position)
    }

    /// Whether there is no result.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The results as a list.
    pub fn to_values(&self) -> Values {
        self.clone().collect()
    }

    #[inline]
    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        Self(self.0.start + range.start..self.0.start + range.end)
    }
}

impl Iterator for Results {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value::at)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Results {}

impl Value {
    /// Its type.
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.values[self].ty
    }

    /// The operation that it is a result of.
    #[inline]
    pub fn defining_op(self, ir: &Ir) -> Option<Operation> {
        if let Owner::Operation(op) = ir.values[self].owner { Some(op) } else { None }
    }

    /// The operation that it is a result of, if that is a `T`.
    #[inline]
    pub fn defined_by<T: View>(self, ir: &Ir) -> Option<T> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block that it is an argument of.
    #[inline]
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        if let Owner::Argument(index) = ir.values[self].owner { Some(ir.arguments[index as usize].0) } else { None }
    }

    /// Its position among its operation's results or its block's arguments.
    pub fn position(self, ir: &Ir) -> usize {
        match self.defining_op(ir) {
            Some(op) => self.index() - ir.operations[op].results.start as usize,
            None => self
                .argument_of(ir)
                .and_then(|block| block.arguments(ir).iter().position(|&other| other == self))
                .unwrap_or(0),
        }
    }

    /// The block in which it is defined.
    #[inline]
    pub fn parent_block(self, ir: &Ir) -> Option<Block> {
        self.defining_op(ir).map_or_else(|| self.argument_of(ir), |op| op.parent_block(ir))
    }

    /// The region in which it is defined.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_block(ir)?.parent_region(ir)
    }

    /// Whether it is defined in one of `op`'s regions, at any depth.
    pub fn is_defined_inside(self, ir: &Ir, op: impl Into<Operation>) -> bool {
        self.parent_block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|parent| op.into().contains(ir, parent))
    }

    /// Where it came from.
    pub fn location(self, ir: &Ir) -> Location {
        match ir.values[self].owner {
            Owner::Operation(op) => op.location(ir),
            Owner::Argument(index) => ir.arguments[index as usize].1,
            Owner::Placeholder => Location::UNKNOWN,
        }
    }

    /// Its value, if a constant operation defines it.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attribute> {
        *self.defining_op(ir).filter(|op| op.has(ir, Traits::CONSTANT))?.properties(ir).first()?
    }

    /// Its value, if it is a constant integer or index.
    #[inline]
    pub fn constant_integer(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_integer(ir)
    }

    /// Its uses, newest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        successors(ir.values[self].first_use, |&operand| ir.uses[operand].next)
    }

    /// The owner of each use, so an operation may come more than once.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Operation> {
        self.uses(ir).map(|operand| operand.owner(ir))
    }

    /// Whether it has no use.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.values[self].first_use.is_none()
    }

    /// Whether it has exactly one use.
    #[inline]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.uses(ir).take(2).count() == 1
    }
}

impl Use {
    /// The operation that has this operand.
    #[inline]
    pub fn owner(self, ir: &Ir) -> Operation {
        ir.uses[self].owner
    }

    /// The value that is used.
    #[inline]
    pub fn value(self, ir: &Ir) -> Value {
        ir.operands[self.index()]
    }

    /// Which of its owner's operands this is.
    pub fn position(self, ir: &Ir) -> usize {
        self.index() - ir.operations[self.owner(ir)].operands.start as usize
    }
}

impl Ir<'_> {
    /// Changes a value's type.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    /// Makes an operand use `value`.
    #[inline]
    pub fn set_use(&mut self, operand: Use, value: Value) {
        self.unlink(operand);
        self.operands[operand.index()] = value;
        self.link(operand);
        self.touch(operand.owner(self));
    }

    /// Makes every use of `old` use `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        while let Some(operand) = self.values[old].first_use.filter(|_| old != new) {
            self.set_use(operand, new);
        }
    }

    /// Makes the uses of `old` that pass `test` use `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, test: impl Fn(&Ir, Use) -> bool) {
        let chosen: SmallVec<[Use; 8]> = old.uses(self).filter(|&operand| test(self, operand)).collect();
        chosen.into_iter().for_each(|operand| self.set_use(operand, new));
    }

    /// A value with no definition, for uses that come before theirs.
    pub(crate) fn placeholder(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, first_use: None, owner: Owner::Placeholder })
    }

    #[inline]
    pub(super) fn push_uses(&mut self, owner: Operation, values: &[Value]) -> Span {
        let start = self.operands.len() as u32;
        for &value in values {
            self.operands.push(value);
            let operand = self.uses.push(UseData { owner, previous: None, next: None });
            self.link(operand);
        }
        Span { start, len: values.len() as u32 }
    }

    pub(super) fn drop_operands(&mut self, op: Operation) {
        std::mem::take(&mut self.operations[op].operands).range().for_each(|index| self.unlink(Use::at(index)));
    }

    #[inline]
    fn link(&mut self, operand: Use) {
        let next = self.values[self.operands[operand.index()]].first_use.replace(operand);
        (self.uses[operand].previous, self.uses[operand].next) = (None, next);
        if let Some(next) = next {
            self.uses[next].previous = Some(operand);
        }
    }

    #[inline]
    fn unlink(&mut self, operand: Use) {
        let (value, UseData { previous, next, .. }) = (operand.value(self), self.uses[operand].clone());
        match previous {
            Some(previous) => self.uses[previous].next = next,
            None => self.values[value].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next].previous = previous;
        }
        // A value that is down to one use or none may let its definition be rewritten.
        if self.journal.is_some()
            && value.uses(self).nth(1).is_none()
            && let Some(op) = value.defining_op(self)
        {
            self.touch(op);
        }
    }
}
