//! Operations, blocks, regions and values, in flat arenas.
//!
//! Nothing here owns a heap allocation of its own, so cloning an [`Ir`] copies a few arrays, and a
//! handle means the same thing in the copy. Handles are never reused: an erased operation stays
//! as a tombstone, which is what lets one stage refer to the operations of the stage before.

mod block;
mod clone;
mod layout;
mod operation;
mod state;
mod value;
mod walk;

use std::ops::{Deref, Range};
use std::sync::Arc;

use cranelift_entity::{EntityList, ListPool, PrimaryMap};

pub use self::clone::Mapping;
pub use self::state::OperationState;
pub use self::value::{Results, Values};
use crate::declare::OperationInfo;
use crate::handle::handle;
use crate::rewrite::Listener;
use crate::{Attribute, Context, ExternalResource, Identifier, Location, SecondaryMap, Type};

handle! {
    /// An operation.
    Operation
}
handle! {
    /// A list of operations, with arguments.
    Block
}
handle! {
    /// A list of blocks inside an operation.
    Region
}
handle! {
    /// The result of an operation or the argument of a block.
    Value
}
handle! {
    /// One operand of one operation.
    Use
}

/// The storage for any number of operations. It dereferences to its [`Context`].
#[derive(Clone)]
pub struct Ir<'c> {
    /// The context. Borrowing through this field leaves the `Ir` free to change.
    pub ctx: &'c Context,
    /// The bytes behind `dense_resource` attributes, by key, with their alignment.
    pub resources: Vec<(Identifier, u32, Arc<[u8]>)>,
    /// What the text carried for other tools.
    pub external_resources: Vec<ExternalResource>,
    operations: PrimaryMap<Operation, OperationData<'c>>,
    blocks: PrimaryMap<Block, BlockData>,
    regions: PrimaryMap<Region, RegionData>,
    values: PrimaryMap<Value, ValueData>,
    /// Indexed by [`Use`], apart from `uses` so that an operation's operands are a plain slice.
    operands: Vec<Value>,
    uses: PrimaryMap<Use, UseData>,
    properties: Vec<Option<Attribute>>,
    /// The block and location of every block argument.
    arguments: Vec<(Block, Location)>,
    value_lists: ListPool<Value>,
    block_lists: ListPool<Block>,
    region_lists: ListPool<Region>,
    /// While a rewrite driver listens, the operations that a change may have affected.
    pub(crate) journal: Option<Vec<Operation>>,
    /// Which operations the greedy driver has queued. It is all false between runs, and is kept so
    /// that a run on one function costs nothing for the others.
    pub(crate) queued: SecondaryMap<Operation, bool>,
    /// What the pass that is running has made, if it shares constants.
    pub(crate) constants: Option<crate::rewrite::SharedConstants>,
    /// Who is told of each rewrite.
    pub listener: Option<Listener>,
    revision: u64,
}

#[derive(Clone)]
struct OperationData<'c> {
    info: &'c OperationInfo,
    location: Location,
    /// Increases along the block.
    order: u64,
    parent: Option<Block>,
    previous: Option<Operation>,
    next: Option<Operation>,
    origin: Option<Operation>,
    operands: Span,
    results: Span,
    /// The first of `info.property_count()` slots.
    properties: u32,
    /// A dictionary of the attributes that the declaration does not list.
    attributes: Option<Attribute>,
    regions: EntityList<Region>,
    successors: EntityList<Block>,
}

#[derive(Clone, Default)]
struct BlockData {
    parent: Option<Region>,
    previous: Option<Block>,
    next: Option<Block>,
    first: Option<Operation>,
    last: Option<Operation>,
    arguments: EntityList<Value>,
    /// How many successor slots name this block.
    edges: u32,
}

#[derive(Clone, Default)]
struct RegionData {
    parent: Option<Operation>,
    first: Option<Block>,
    last: Option<Block>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    first_use: Option<Use>,
    owner: Owner,
}

#[derive(Clone, Copy)]
enum Owner {
    Operation(Operation),
    /// An index into [`Ir::arguments`].
    Argument(u32),
    /// Stands for a value that is used before it is defined.
    Placeholder,
}

#[derive(Clone)]
struct UseData {
    owner: Operation,
    previous: Option<Use>,
    next: Option<Use>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

impl<'c> Ir<'c> {
    /// Storage with nothing in it.
    pub fn new(ctx: &'c Context) -> Self {
        Self {
            ctx,
            resources: Vec::new(),
            external_resources: Vec::new(),
            operations: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            values: PrimaryMap::new(),
            operands: Vec::new(),
            uses: PrimaryMap::new(),
            properties: Vec::new(),
            arguments: Vec::new(),
            value_lists: ListPool::new(),
            block_lists: ListPool::new(),
            region_lists: ListPool::new(),
            journal: None,
            queued: SecondaryMap::new(),
            constants: None,
            listener: None,
            revision: 0,
        }
    }

    /// How many operations were ever created here. Every handle's index is below this.
    pub fn operation_capacity(&self) -> usize {
        self.operations.len()
    }

    /// Every operation that was ever created here, erased or not, from the oldest.
    pub fn all_operations(&self) -> impl Iterator<Item = Operation> + use<> {
        self.operations.keys()
    }

    /// How many values were ever created here. Every handle's index is below this.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// A number that grows whenever an operation is added, moved, changed or erased.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub(crate) fn touch(&mut self, op: Operation) {
        self.revision += 1;
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }
}

impl Deref for Ir<'_> {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        self.ctx
    }
}

#[test]
fn the_arenas_stay_compact() {
    assert!(size_of::<OperationData>() <= 72);
    assert_eq!((size_of::<ValueData>(), size_of::<UseData>(), size_of::<Option<Value>>()), (16, 12, 4));
}
