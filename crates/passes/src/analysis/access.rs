//! Loads and stores.

use terrace_dialects::memref::{DeallocOp, LoadOp, StoreOp};
use terrace_dialects::scf::{ForOp, IfOp, WhileOp};
use terrace_ir::prelude::*;

use super::{Aliases, Polynomial, Temporary};

/// Dependences are tested in pairs, so a loop with more accesses than this is left alone.
const MAX_ACCESSES: usize = 256;

/// A load or store of one element.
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

    /// Whether both name the element with the same values.
    pub fn is_same_element(&self, other: &Self) -> bool {
        self.memref == other.memref && self.indices == other.indices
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
        aliases.may_alias(ir, self.memref, other.memref)
            && !(self.memref == other.memref
                && Aliases::is_injective(ir, self.memref)
                && self.indices.iter().zip(&other.indices).any(differs))
    }
}

/// Every access inside a loop, in order, provided that nothing else there has an effect.
///
/// # Errors
/// The first operation that has one, such as a check or a call; or the loop, if it has too many accesses.
pub fn accesses_within(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    collect(ir, repeated, &mut |_| false)
}

/// The same, but the loop may have temporary buffers of its own, whose accesses are left out.
///
/// # Errors
/// As [`accesses_within`].
pub fn shared_accesses(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    let mut private = HashSet::default();
    collect(ir, repeated, &mut |op| match Temporary::of(ir, op) {
        Some(buffer) => private.insert(buffer.memref),
        None if op.is::<WhileOp>(ir) => true,
        None => {
            let freed = op.cast::<DeallocOp>(ir).map(|op| op.memref(ir));
            freed.or_else(|| Some(Access::of(ir, op)?.memref)).is_some_and(|memref| private.contains(&memref))
        }
    })
}

fn collect(ir: &Ir, repeated: ForOp, is_excused: &mut dyn FnMut(Operation) -> bool) -> Result<Vec<Access>, Operation> {
    let mut accesses = Vec::new();
    for op in repeated.preorder(ir) {
        if op.is::<ForOp>(ir)
            || op.is::<IfOp>(ir)
            || op.regions(ir).is_empty() && op.has_no_effects(ir)
            || is_excused(op)
        {
            continue;
        }
        accesses.push(Access::of(ir, op).ok_or(op)?);
        if accesses.len() > MAX_ACCESSES {
            return Err(*repeated);
        }
    }
    Ok(accesses)
}
