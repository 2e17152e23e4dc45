//! Making operations at an insertion point.
//!
//! The builder is also the rewriter. It stamps every new operation with the location and the
//! origin of the one being rewritten, so no pass has to think about provenance.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::declare::{Arity, View};
use crate::{
    Attribute, Block, IntoAttribute, Ir, Location, Mapping, Operation, OperationState, Region, Type, Value, Values,
};

/// A place between operations.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct InsertionPoint {
    /// The operation that follows, if this is not the end of a block.
    pub(crate) before: Option<Operation>,
    end_of: Option<Block>,
}

impl InsertionPoint {
    /// Just before `op`, wherever that is moved.
    pub fn before(op: impl Into<Operation>) -> Self {
        Self { before: Some(op.into()), end_of: None }
    }

    /// Just after `op`.
    pub fn after(ir: &Ir, op: impl Into<Operation>) -> Self {
        let op = op.into();
        Self { before: op.next(ir), end_of: op.parent_block(ir) }
    }

    /// Just after the definition of `value`.
    pub fn after_value(ir: &Ir, value: Value) -> Self {
        match value.argument_of(ir) {
            Some(block) => Self::at_start(ir, block),
            None => Self::after(ir, value.defining_op(ir).expect("a value is an argument or a result")),
        }
    }

    /// Before the first operation of `block`.
    pub fn at_start(ir: &Ir, block: Block) -> Self {
        Self { before: block.first(ir), end_of: Some(block) }
    }

    /// After the last operation of `block`.
    pub fn at_end(block: Block) -> Self {
        Self { before: None, end_of: Some(block) }
    }

    /// Before the terminator of `block`, or at its end if it has none.
    pub fn before_terminator(ir: &Ir, block: Block) -> Self {
        Self { before: block.terminator(ir), end_of: Some(block) }
    }

    /// The block that this point is in.
    ///
    /// # Panics
    /// If it is before an operation that has been erased.
    #[inline]
    pub fn block(self, ir: &Ir) -> Block {
        self.before.map_or(self.end_of, |op| op.parent_block(ir)).expect("the insertion point is in a block")
    }
}

/// Inserts new operations at a point. It dereferences to its [`Ir`], for reading and for changes.
pub struct Builder<'a, 'c> {
    /// The storage.
    pub ir: &'a mut Ir<'c>,
    /// Where the next operation goes.
    pub point: InsertionPoint,
    /// The location that new operations get.
    pub location: Location,
    origin: Option<Operation>,
}

impl<'a, 'c> Builder<'a, 'c> {
    /// A builder of fresh IR.
    pub fn new(ir: &'a mut Ir<'c>, point: InsertionPoint, location: Location) -> Self {
        Self { ir, point, location, origin: None }
    }

    /// A builder that rewrites `op`: it inserts before it, and what it makes descends from it.
    #[inline]
    pub fn rewriting(ir: &'a mut Ir<'c>, op: impl Into<Operation>) -> Self {
        let op = op.into();
        Self { point: InsertionPoint::before(op), location: op.location(ir), origin: Some(op), ir }
    }

    /// A builder like this one at another point. This one keeps its place.
    pub fn at(&mut self, point: InsertionPoint) -> Builder<'_, 'c> {
        Builder { ir: self.ir, point, location: self.location, origin: self.origin }
    }

    /// A builder at this point whose operations descend from `op`.
    pub fn standing_for(&mut self, op: impl Into<Operation>) -> Builder<'_, 'c> {
        Builder { point: self.point, ..Builder::rewriting(self.ir, op) }
    }

    /// Creates an operation here.
    pub fn insert(&mut self, state: &OperationState<'c>) -> Operation {
        let op = self.ir.create(state);
        self.ir.set_origin(op, self.origin);
        self.ir.move_to(op, self.point);
        op
    }

    /// Starts an operation. Each view's `build` calls this and adds the operands.
    #[inline]
    pub fn draft<T: View>(&mut self) -> Draft<'_, 'c, T> {
        let state = OperationState::new(self.ir.ctx.operation(T::DECLARATION), self.location);
        Draft { builder: self.at(self.point), state, view: PhantomData }
    }

    /// Inserts a copy of `op`, with its operands looked up in `mapping`.
    pub fn copy(&mut self, op: Operation, mapping: &mut Mapping) -> Operation {
        let copy = self.ir.clone_operation(op, mapping);
        self.ir.move_to(copy, self.point);
        copy
    }

    /// Inserts a copy of a block's operations but its terminator, and returns what the copy yields.
    pub fn copy_body(&mut self, block: Block, arguments: &[Value], mapping: &mut Mapping) -> Values {
        mapping.extend(block.arguments(self), arguments);
        for op in block.body(self) {
            self.copy(op, mapping);
        }
        mapping.values(block.yielded(self))
    }

    /// A region of one block, filled by `body`, which is given the block's arguments.
    pub fn region(&mut self, argument_types: &[Type], body: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> Region {
        let region = self.ir.create_region();
        let block = self.ir.append_block(region, argument_types, self.location);
        let arguments = Values::from(block.arguments(self));
        body(&mut self.at(InsertionPoint::at_end(block)), &arguments);
        region
    }

    /// A region that has taken over the blocks of `old`.
    pub fn take_region(&mut self, old: Region) -> Region {
        let region = self.ir.create_region();
        self.ir.move_blocks(old, region, None);
        region
    }

    /// Inserts an operation of these parts that takes over the regions of `old`, which is left to be erased.
    pub fn rebuild(&mut self, old: Operation, mut state: OperationState<'c>) -> Operation {
        state.regions = old.regions(self).to_vec().into_iter().map(|region| self.take_region(region)).collect();
        self.insert(&state)
    }

    /// A constant of `value`, made the way that the dialect of `user` prefers.
    pub fn materialize(&mut self, user: Operation, value: Attribute, ty: Type) -> Option<Value> {
        self.ir.ctx.dialect_of(user.name(self))?.materialize?(self, value, ty)
    }
}

impl<'c> Deref for Builder<'_, 'c> {
    type Target = Ir<'c>;

    #[inline]
    fn deref(&self) -> &Ir<'c> {
        self.ir
    }
}

impl<'c> DerefMut for Builder<'_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir<'c> {
        self.ir
    }
}

/// An operation of kind `T` that has its operands and waits for the rest.
#[must_use = "nothing is inserted until `finish` or `value` is called"]
pub struct Draft<'a, 'c, T> {
    builder: Builder<'a, 'c>,
    /// The parts so far.
    pub state: OperationState<'c>,
    view: PhantomData<T>,
}

impl<'c, T: View> Draft<'_, 'c, T> {
    /// Sets an attribute.
    pub fn with(mut self, name: &str, value: impl IntoAttribute) -> Self {
        self.state.set(self.builder.ir.ctx, name, value);
        self
    }

    /// Sets an attribute if there is a value for it.
    pub fn with_some(self, name: &str, value: Option<impl IntoAttribute>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Gives the result types, where the declaration cannot infer them.
    pub fn returning(mut self, types: &[Type]) -> Self {
        self.state.result_types = types.into();
        self
    }

    /// Adds successors.
    pub fn to(mut self, successors: &[Block]) -> Self {
        self.state.successors.extend_from_slice(successors);
        self
    }

    /// Adds the next region: one block, filled by `body`.
    pub fn region(mut self, argument_types: &[Type], body: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> Self {
        self.state.regions.push(self.builder.region(argument_types, body));
        self
    }

    /// Adds the next region, which has been built already and belongs to no operation.
    pub fn holding(mut self, region: Region) -> Self {
        self.state.regions.push(region);
        self
    }

    /// Adds the next region, with the blocks of `old`.
    pub fn region_from(mut self, old: Region) -> Self {
        self.state.regions.push(self.builder.take_region(old));
        self
    }

    /// Inserts the operation. Regions that were not added are empty.
    ///
    /// # Panics
    /// If its result types were not given and cannot be inferred.
    #[inline]
    pub fn finish(mut self) -> T {
        T::wrap(complete(&mut self.builder, &mut self.state))
    }

    /// Inserts the operation and returns its one result.
    #[inline]
    pub fn value(mut self) -> Value {
        complete(&mut self.builder, &mut self.state).result(&self.builder)
    }

    /// Like [`Draft::value`], but if the operation folds, only what it folds to is left.
    pub fn folded(mut self) -> Value {
        let value = complete(&mut self.builder, &mut self.state).result(&self.builder);
        self.builder.folded(value)
    }
}

fn complete<'c>(b: &mut Builder<'_, 'c>, state: &mut OperationState<'c>) -> Operation {
    let declaration = state.info.declaration;
    while declaration.regions.get(state.regions.len()).is_some_and(|field| field.arity == Arity::One) {
        state.regions.push(b.create_region());
    }
    if state.result_types.is_empty() && !declaration.results.is_empty() {
        match state.infer_result_types(b) {
            Some(types) => state.result_types = types,
            None => assert!(
                declaration.results.iter().all(|field| field.arity != Arity::One),
                "the result types of `{}` must be given",
                declaration.name
            ),
        }
    }
    b.insert(state)
}
