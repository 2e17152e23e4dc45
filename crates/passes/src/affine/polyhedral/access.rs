//! What operations read and write, and which of those accesses may touch one buffer.

use std::cell::RefCell;

use terrace_dialects::affine::{AppliedMap, ApplyOp, LoadOp, PrefetchOp, StoreOp, VectorLoadOp, VectorStoreOp};
use terrace_dialects::func::ReturnOp;
use terrace_dialects::memref::{AllocOp, AllocaOp, DimOp, ViewLike};
use terrace_ir::declare::Effect;
use terrace_ir::pass::prelude::*;

use crate::analysis::Aliases;

/// A read or a write.
#[derive(Clone)]
pub struct Access {
    /// The operation that makes it.
    pub op: Operation,
    /// The buffer, or `None` for the outside world and every buffer that it can reach.
    pub memref: Option<Value>,
    /// The first element, if this is an affine load or store. Any other access may be to any element.
    pub subscripts: Option<AppliedMap>,
    /// Whether it changes or frees what is there.
    pub is_write: bool,
}

impl Access {
    /// The access that `op` is, if it is an affine load or store.
    pub fn affine(ir: &Ir, op: Operation) -> Option<Self> {
        let is_write = op.is::<StoreOp>(ir) || op.is::<VectorStoreOp>(ir);
        if !is_write && !op.is::<LoadOp>(ir) && !op.is::<VectorLoadOp>(ir) {
            return None;
        }
        let (memref, subscripts) =
            (op.operands(ir)[usize::from(is_write)], written_subscripts(ir, op).composed(ir, op));
        Some(Self { op, memref: Some(memref), subscripts: Some(subscripts), is_write })
    }

    /// Every access at or inside `root`, in the order of the text. An operation that might do
    /// anything reads and writes its memrefs and the world.
    pub fn within(ir: &Ir, root: impl Into<Operation>) -> Vec<Self> {
        let mut accesses = Vec::new();
        for op in root.into().preorder(ir).filter(|op| !op.is::<PrefetchOp>(ir)) {
            let anywhere = |place: Option<Value>, is_write| Self {
                op,
                memref: place.filter(|value| value.ty(ir).is_memref(ir)),
                subscripts: None,
                is_write,
            };
            if let Some(access) = Self::affine(ir, op) {
                accesses.push(access);
            } else if let Some(effects) = op.effects(ir) {
                let touching = effects.into_iter().filter(|&(effect, _)| effect != Effect::Allocate);
                accesses.extend(touching.map(|(effect, place)| anywhere(place, effect != Effect::Read)));
            } else if !op.has(ir, Traits::ISOLATED) {
                let memrefs = op.operands(ir).iter().filter(|value| value.ty(ir).is_memref(ir));
                let places = memrefs.copied().map(Some).chain([None]);
                accesses.extend(places.flat_map(|place| [anywhere(place, false), anywhere(place, true)]));
            }
        }
        accesses
    }

    /// Like [`Access::within`], for passes that reorder iterations. An unregistered operation has no
    /// meaning to keep, so like upstream they take it to touch only its operands.
    pub fn ordered_within(ir: &Ir, root: impl Into<Operation>) -> Vec<Self> {
        let mut accesses = Self::within(ir, root);
        accesses.retain(|access| access.memref.is_some() || access.op.info(ir).is_registered());
        accesses
    }

    /// What an affine access loads or stores.
    pub fn value(&self, ir: &Ir) -> Value {
        if self.is_write { self.op.operands(ir)[0] } else { self.op.result(ir) }
    }

    /// A value for each subscript of an affine access.
    pub fn build_indices(&self, b: &mut Builder) -> Values {
        let AppliedMap { map, operands } = written_subscripts(b, self.op);
        if map == AffineMap::identity(map.dims) {
            return operands;
        }
        (0..map.results.len()).map(|at| ApplyOp::build(b, &operands).with("map", map.sub_map([at])).value()).collect()
    }

    /// How many elements an affine access spans in each of the last dimensions.
    pub fn lanes<'a>(&self, ir: &'a Ir) -> &'a [i64] {
        let is_vector = self.op.is::<VectorLoadOp>(ir) || self.op.is::<VectorStoreOp>(ir);
        if is_vector { self.value(ir).ty(ir).shape(ir) } else { &[] }
    }

    /// Whether this is an affine access to `memref`.
    pub fn is_affine_on(&self, memref: Value) -> bool {
        self.memref == Some(memref) && self.subscripts.is_some()
    }

    /// Whether both are affine, and do the same to the same elements in one block.
    pub fn is_twin(&self, ir: &Ir, other: &Self) -> bool {
        (self.memref, self.is_write, self.op.parent_block(ir))
            == (other.memref, other.is_write, other.op.parent_block(ir))
            && self.subscripts.is_some()
            && self.subscripts == other.subscripts
            && self.value(ir).ty(ir) == other.value(ir).ty(ir)
    }

    /// The allocation that it reaches, if that is known.
    pub fn allocation(&self, ir: &Ir) -> Option<Operation> {
        allocation_of(ir, self.memref?)
    }

    /// Its elements in a form that is equal for affine accesses with equal subscripts and types.
    pub fn place(&self, ir: &Ir) -> Option<(Value, Type, Values, AffineMap)> {
        let AppliedMap { map, operands } = self.subscripts.as_ref()?;
        let mut sorted = operands.clone();
        sorted.sort_unstable();
        let position = |operand| AffineExpr::symbol(sorted.partition_point(|other| other < operand));
        let map = map.substitute(&operands.iter().map(position).collect::<Vec<_>>(), 0, sorted.len());
        Some((self.memref?, self.value(ir).ty(ir), sorted, map.simplified()))
    }
}

/// Alias analysis that also knows which buffers the rest of the program cannot reach.
pub struct Memory {
    aliases: Aliases,
    confined: RefCell<HashMap<Value, bool>>,
}

impl Memory {
    /// The analysis for all that is at, inside or around `op`.
    pub fn around(pass: &PassContext, op: Operation) -> Self {
        Self { aliases: Aliases::around(pass, op), confined: RefCell::default() }
    }

    /// Whether the order of two accesses may matter, judging by their buffers alone.
    pub fn may_conflict(&self, ir: &Ir, a: &Access, b: &Access) -> bool {
        (a.is_write || b.is_write) && self.may_alias(ir, a.memref, b.memref)
    }

    /// Whether two places, as in [`Access::memref`], may share elements.
    pub fn may_alias(&self, ir: &Ir, a: Option<Value>, b: Option<Value>) -> bool {
        match [a, b].map(|place| Some(Aliases::underlying(ir, place?))) {
            [a, b] if a == b => true,
            [Some(a), Some(b)] => {
                let is_apart = |own, other| self.is_confined(ir, own) || is_allocated_after(ir, own, other);
                self.aliases.may_alias(ir, a, b) && !is_apart(a, b) && !is_apart(b, a)
            }
            [a, b] => !a.or(b).is_some_and(|memref| self.is_confined(ir, memref)),
        }
    }

    /// Whether nothing but `memref` and its views ever names its buffer.
    fn is_confined(&self, ir: &Ir, memref: Value) -> bool {
        let search = || self.aliases.starts_unique(ir, memref) && !is_passed_on(ir, memref);
        *self.confined.borrow_mut().entry(memref).or_insert_with(search)
    }
}

/// The allocation that `memref` is, or is a view of.
pub fn allocation_of(ir: &Ir, memref: Value) -> Option<Operation> {
    Aliases::underlying(ir, memref).defining_op(ir).filter(|op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir))
}

fn written_subscripts(ir: &Ir, op: Operation) -> AppliedMap {
    let map = op.attribute(ir, "map").and_then(|map| map.as_affine_map(ir)).expect("an affine access has a map");
    AppliedMap::new(map, &op.operands(ir)[op.operands(ir).len() - map.inputs()..])
}

/// Whether `memref` is allocated when `other` already has its buffer.
fn is_allocated_after(ir: &Ir, memref: Value, other: Value) -> bool {
    allocation_of(ir, memref).is_some_and(|allocation| {
        let mut around = [allocation].into_iter().chain(allocation.ancestors(ir));
        let beside = around.find(|op| op.parent_block(ir) == other.parent_block(ir));
        beside.is_some_and(|op| other.defining_op(ir).is_none_or(|definition| definition.is_before(ir, op)))
    })
}

/// Whether `memref` or a view of it is given to something that could keep it.
fn is_passed_on(ir: &Ir, memref: Value) -> bool {
    let mut names = vec![memref];
    while let Some(name) = names.pop() {
        for user in name.users(ir) {
            let is_access = user.effects(ir).is_some_and(|all| all.iter().any(|&(_, place)| place == Some(name)));
            if user.interface::<ViewLike>(ir).is_some() && user.operands(ir)[0] == name {
                names.extend(user.results(ir).filter(|result| result.ty(ir).is_memref(ir)));
            } else if !(is_access || user.is::<DimOp>(ir) || user.is::<PrefetchOp>(ir) || user.is::<ReturnOp>(ir)) {
                return true;
            }
        }
    }
    false
}
