//! The code with which a block gives up its buffers.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::bufferization::{CloneOp, DeallocOp};
use terrace_dialects::memref;
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::{MixedSlice, ShapeBuilder};
use terrace_ir::prelude::*;

use crate::bufferize::sharing::{Origin, Sharing};

/// Whether a buffer is a block's to free.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owned {
    No,
    Yes,
    If(Value),
}

/// A buffer that a block may own.
#[derive(Clone, Copy)]
pub struct Held {
    pub base: Value,
    pub owned: Owned,
}

impl Owned {
    /// The same as an `i1`.
    pub fn value(self, b: &mut Builder) -> Value {
        match self {
            Self::If(flag) => flag,
            _ => b.integer(Type::I1, i64::from(self == Self::Yes)),
        }
    }

    fn and(self, b: &mut Builder, condition: Value) -> Self {
        match self {
            Self::No => Self::No,
            Self::Yes => Self::If(condition),
            Self::If(flag) => Self::If(b.andi(flag, condition)),
        }
    }

    fn or(self, b: &mut Builder, other: Self) -> Self {
        match (self, other) {
            (Self::If(ours), Self::If(theirs)) => Self::If(b.ori(ours, theirs)),
            (Self::No, _) | (_, Self::Yes) => other,
            _ => self,
        }
    }
}

/// Frees a buffer if it is owned.
pub fn free(b: &mut Builder, buffer: Held) {
    let dealloc = |b: &mut Builder| {
        let whole = allocation(b, buffer.base);
        memref::DeallocOp::build(b, whole).finish();
    };
    match buffer.owned {
        Owned::No => {}
        Owned::Yes => dealloc(b),
        Owned::If(flag) => _ = b.if_then(flag, dealloc),
    }
}

/// Hands each buffer to the first of `kept` that is in it, or frees it if none is. Returns which of `kept` own theirs.
pub fn settle(b: &mut Builder, sharing: &Sharing, held: &[Held], kept: &[Value]) -> Vec<Owned> {
    let region = b.point.block(b).parent_region(b);
    let (mut first_with, mut uncertain) = (HashMap::default(), HashMap::<Value, Vec<usize>>::default());
    for (position, &memref) in kept.iter().enumerate() {
        let base = sharing.base(memref);
        let is_uncertain = matches!(sharing.origin(base), Origin::Merged | Origin::Chosen | Origin::Returned(..));
        if *first_with.entry(base).or_insert(position) == position && is_uncertain && base.parent_region(b) == region {
            uncertain.entry(sharing.families.leader(base)).or_default().push(position);
        }
    }
    let mut flags = vec![Owned::No; kept.len()];
    for &Held { base, mut owned } in held {
        if let Some(&position) = first_with.get(&base) {
            flags[position] = flags[position].or(b, owned);
            continue;
        }
        for &position in uncertain.get(&sharing.families.leader(base)).into_iter().flatten() {
            let [ours, theirs] = [base, kept[position]].map(|memref| address(b, memref));
            let [same, other] = [IntegerPredicate::Eq, IntegerPredicate::Ne].map(|test| b.cmpi(test, ours, theirs));
            let taken = owned.and(b, same);
            (flags[position], owned) = (flags[position].or(b, taken), owned.and(b, other));
        }
        free(b, Held { base, owned });
    }
    flags
}

/// Leaves all that to a `bufferization.dealloc`.
pub fn defer(b: &mut Builder, held: &[Held], kept: &[Value]) -> Vec<Owned> {
    if held.is_empty() {
        return vec![Owned::No; kept.len()];
    }
    let (memrefs, conditions): (Values, Values) =
        held.iter().map(|buffer| (allocation(b, buffer.base), buffer.owned.value(b))).unzip();
    DeallocOp::build(b, &memrefs, &conditions, kept).finish().results(b).map(Owned::If).collect()
}

/// Makes a function return a clone of each memref that it does not own, and gives what it returns then.
pub fn own_results(b: &mut Builder, sharing: &Sharing, held: &[Held], end: Operation) -> Values {
    let mut unclaimed: HashMap<_, _> = held.iter().map(|buffer| (buffer.base, buffer.owned)).collect();
    let mut returned = Values::new();
    for (position, memref) in Values::from(end.operands(b)).into_iter().enumerate() {
        let clone = |b: &mut Builder| smallvec![CloneOp::build(b, memref).value()];
        let values: Values = match unclaimed.remove(&sharing.base(memref)).unwrap_or(Owned::No) {
            _ if !memref.ty(b).is_memref(b) => continue,
            Owned::Yes => smallvec![memref],
            Owned::No => clone(b),
            Owned::If(flag) => b.if_else(flag, |_| smallvec![memref], clone).results(b).collect(),
        };
        b.set_operand(end, position, values[0]);
        returned.extend(values);
    }
    returned
}

/// Whether `memref` is in another buffer than each of `rivals`.
pub fn is_none_of(b: &mut Builder, memref: Value, rivals: &[Value]) -> Owned {
    let ours = address(b, memref);
    rivals.iter().fold(Owned::Yes, |owned, &rival| {
        let theirs = address(b, rival);
        let differs = b.cmpi(IntegerPredicate::Ne, ours, theirs);
        owned.and(b, differs)
    })
}

/// A number that is the same for all views of one buffer.
pub fn address(b: &mut Builder, memref: Value) -> Value {
    memref::ExtractAlignedPointerAsIndexOp::build(b, memref).value()
}

/// The start of the buffer that a memref may be only a part of.
fn allocation(b: &mut Builder, memref: Value) -> Value {
    let ty = memref.ty(b);
    if ty.is_unranked(b) {
        let (start, scalar) = (
            MixedSlice { offsets: smallvec![FoldResult::index(b, 0)], ..MixedSlice::default() },
            memref::row_major(b, ty, &[]),
        );
        return b.reinterpret(memref, &start, scalar);
    }
    match memref.defined_by::<memref::AllocOp>(b).is_some() || ty.strides_and_offset(b).is_none() {
        true => memref,
        false => memref::ExtractStridedMetadataOp::build(b, memref).finish().base_buffer(b),
    }
}
