//! Loads and stores.

use terrace_dialects::memref::{AllocOp, AllocaOp, DeallocOp, LoadOp, StoreOp};
use terrace_dialects::scf::{ForOp, IfOp, WhileOp};
use terrace_dialects::vector;
use terrace_ir::prelude::*;

use super::{Aliases, Polynomial, Temporary};

/// Dependences are tested in pairs, so a loop with more accesses than this is left alone.
const MAX_ACCESSES: usize = 256;

/// A load or store of one element, unless it was found by [`Access::of_any_width`].
#[derive(Clone, Debug)]
pub struct Access {
    /// The operation.
    pub op: Operation,
    /// The memref.
    pub memref: Value,
    /// The indices.
    pub indices: Values,
    /// The value, if it is a store.
    pub stored: Option<Value>,
}

impl Access {
    /// The access that `op` is, if it is one.
    pub fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let load = op.cast::<LoadOp>(ir).map(|op| (op.memref(ir), op.indices(ir), None));
        let (memref, indices, stored) =
            load.or_else(|| op.cast::<StoreOp>(ir).map(|op| (op.memref(ir), op.indices(ir), Some(op.value(ir)))))?;
        Some(Self { op, memref, indices: indices.into(), stored })
    }

    /// The same, or an access of a vector of neighbours. It may run on into the next row
    /// while it has a check, which the tests of dependence take it not to do.
    pub fn of_any_width(ir: &Ir, op: Operation) -> Option<Self> {
        let load = op.cast::<vector::LoadOp>(ir).map(|op| (op.base(ir), op.indices(ir), None));
        let store = op.cast::<vector::StoreOp>(ir).map(|op| (op.base(ir), op.indices(ir), Some(op.value(ir))));
        let Some((memref, indices, stored)) = load.or(store) else { return Self::of(ir, op) };
        let access = Self { op, memref, indices: indices.into(), stored };
        let ty = access.value(ir).ty(ir);
        (ty.rank(ir) == 1 && !ty.is_scalable(ir) && !indices.is_empty()).then_some(access)
    }

    /// How many elements it reaches.
    pub fn width(&self, ir: &Ir) -> i64 {
        let ty = self.value(ir).ty(ir);
        if ty == self.memref.ty(ir).element(ir) { 1 } else { ty.shape(ir)[0] }
    }

    /// Whether both name the element with the same values.
    pub fn is_same_element(&self, ir: &Ir, other: &Self) -> bool {
        self.memref == other.memref && self.indices == other.indices && self.value(ir).ty(ir) == other.value(ir).ty(ir)
    }

    /// The value that is stored or loaded.
    pub fn value(&self, ir: &Ir) -> Value {
        self.stored.unwrap_or_else(|| self.op.result(ir))
    }

    /// Whether the order of the two may matter: one is a store, and they may be in one buffer.
    pub fn may_conflict(&self, ir: &Ir, aliases: &Aliases, other: &Self) -> bool {
        self.stored.or(other.stored).is_some() && aliases.may_alias(ir, self.memref, other.memref)
    }

    /// Makes it an access of another element.
    pub fn redirect(&self, ir: &mut Ir, memref: Value, indices: &[Value]) {
        ir.set_operand_group(self.op, "memref", &[memref]);
        ir.set_operand_group(self.op, "indices", indices);
    }

    /// Whether the two may reach one element when the values that they use are the same for both.
    /// This only compares the indices, and so is quick.
    pub fn may_overlap(&self, ir: &Ir, aliases: &Aliases, other: &Self) -> bool {
        let differs = |(&a, &b): (&Value, &Value)| {
            let (a, b) = (Polynomial::of(ir, a), Polynomial::of(ir, b));
            a.terms == b.terms && a.constant != b.constant
        };
        let is_apart = || match [self.width(ir), other.width(ir)] {
            [1, 1] => self.indices.iter().zip(&other.indices).any(differs),
            [ours, theirs] => self.distance_to(ir, other).is_some_and(|gap| gap >= ours || gap <= -theirs),
        };
        aliases.may_alias(ir, self.memref, other.memref)
            && !(self.memref == other.memref && Aliases::is_injective(ir, self.memref) && is_apart())
    }

    /// How many elements further on in the same memref another access starts, if that is a constant.
    fn distance_to(&self, ir: &Ir, other: &Self) -> Option<i64> {
        let (strides, _) = self.memref.ty(ir).strides_and_offset(ir)?;
        self.indices.iter().zip(&other.indices).zip(strides).try_fold(0_i64, |sum, ((&ours, &theirs), stride)| {
            let gap = Polynomial::of(ir, theirs).plus(&Polynomial::of(ir, ours), -1).as_constant()?;
            (gap == 0 || stride != DYNAMIC).then(|| sum.checked_add(gap.checked_mul(stride)?))?
        })
    }
}

/// Every access inside a loop, in order, provided that nothing else there has an effect.
///
/// # Errors
/// The first operation that has one, such as a check or a call; or the loop, if it has too many accesses.
pub fn accesses_within(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    collect(ir, repeated, Access::of, &mut |_| false)
}

/// The same with those of vectors.
///
/// # Errors
/// As [`accesses_within`].
pub fn accesses_of_any_width(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    collect(ir, repeated, Access::of_any_width, &mut |_| false)
}

/// The same as [`accesses_within`], but the loop may have temporary buffers of its own, whose accesses are left out.
///
/// # Errors
/// As [`accesses_within`].
pub fn shared_accesses(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    let mut private = HashSet::default();
    collect(ir, repeated, Access::of, &mut |op| match Temporary::of(ir, op) {
        Some(buffer) => private.insert(buffer.memref),
        None if op.is::<WhileOp>(ir) => true,
        None => {
            let freed = op.cast::<DeallocOp>(ir).map(|op| op.memref(ir));
            freed.or_else(|| Some(Access::of(ir, op)?.memref)).is_some_and(|memref| private.contains(&memref))
        }
    })
}

/// The same for accesses of any width.
///
/// # Errors
/// As [`accesses_within`].
pub fn shared_accesses_of_any_width(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    let private: HashSet<_> =
        repeated.preorder(ir).filter(|&op| is_only_indexed(ir, op)).map(|op| op.result(ir)).collect();
    collect(ir, repeated, Access::of_any_width, &mut |op| {
        op.is::<WhileOp>(ir) || op.operands(ir).iter().copied().chain(op.results(ir)).any(|own| private.contains(&own))
    })
}

/// Whether `op` allocates a buffer of the plain layout, which nothing but loads and stores use.
pub fn is_only_indexed(ir: &Ir, op: Operation) -> bool {
    let is_indexing = |user: Operation| {
        user.is::<DeallocOp>(ir) || Access::of_any_width(ir, user).is_some_and(|own| own.stored != Some(op.result(ir)))
    };
    (op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir))
        && op.result(ir).ty(ir).layout(ir).is_none()
        && op.result(ir).users(ir).all(is_indexing)
}

fn collect(
    ir: &Ir,
    repeated: ForOp,
    access: fn(&Ir, Operation) -> Option<Access>,
    is_excused: &mut dyn FnMut(Operation) -> bool,
) -> Result<Vec<Access>, Operation> {
    let mut accesses = Vec::new();
    for op in repeated.preorder(ir) {
        if op.is::<ForOp>(ir)
            || op.is::<IfOp>(ir)
            || op.regions(ir).is_empty() && op.has_no_effects(ir)
            || is_excused(op)
        {
            continue;
        }
        accesses.push(access(ir, op).ok_or(op)?);
        if accesses.len() > MAX_ACCESSES {
            return Err(*repeated);
        }
    }
    Ok(accesses)
}
