//! Loads and stores, and the dependences between them.

use std::ops::RangeInclusive;

use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::scf::{ForOp, IfOp};
use terrace_ir::prelude::*;
use terrace_polyhedra::Budget;

use super::{Aliases, Domain, Polynomial};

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

    /// Whether this access in one iteration of `repeated` and `later` in another may reach one
    /// element, with at least one of them writing it. `distance` limits how much greater the
    /// counter is in the second iteration.
    pub fn may_depend(
        &self,
        ir: &Ir,
        aliases: &Aliases,
        later: &Self,
        repeated: ForOp,
        distance: Option<RangeInclusive<i64>>,
    ) -> bool {
        if self.stored.or(later.stored).is_none() || !aliases.may_alias(ir, self.memref, later.memref) {
            return false;
        }
        if self.memref != later.memref
            || self.memref.is_defined_inside(ir, repeated)
            || !Aliases::is_injective(ir, self.memref)
        {
            return true;
        }
        let mut indices = self.indices.iter().zip(&later.indices);
        if distance.as_ref().is_some_and(|distance| indices.any(|(&a, &b)| stay_apart(ir, repeated, [a, b], distance)))
        {
            return false;
        }
        let mut domain = Domain::new(ir);
        let mut instance = |access: &Self, is_second: bool| {
            if is_second {
                domain.start_second_instance(*repeated);
            }
            domain.enter(access.op);
            (
                domain.form(repeated.induction_variable(ir)),
                access.indices.iter().map(|&index| domain.form(index)).collect::<Vec<_>>(),
            )
        };
        let ((first, ours), (second, theirs)) = (instance(self, false), instance(later, true));
        let mut meeting = domain.polyhedron;
        ours.into_iter().zip(theirs).for_each(|(ours, theirs)| meeting.add_equality(ours - theirs));
        if let Some(distance) = distance {
            meeting.add_inequality(&second - &first - *distance.start());
            meeting.add_inequality(first - second + *distance.end());
        }
        meeting.is_empty(&mut Budget::default()) != Ok(true)
    }
}

/// Every access inside a loop, in order, provided that nothing else there has an effect.
///
/// # Errors
/// The first operation that has one, such as a check or a call; or the loop, if it has too many accesses.
pub fn accesses_within(ir: &Ir, repeated: ForOp) -> Result<Vec<Access>, Operation> {
    let mut accesses = Vec::new();
    for op in repeated.preorder(ir) {
        match Access::of(ir, op) {
            Some(_) if accesses.len() == MAX_ACCESSES => return Err(*repeated),
            Some(access) => accesses.push(access),
            None if op.is::<ForOp>(ir) || op.is::<IfOp>(ir) || op.regions(ir).is_empty() && op.has_no_effects(ir) => {}
            None => return Err(op),
        }
    }
    Ok(accesses)
}

/// Whether two indices move in step with a loop's counter, and differ at every one of some distances. That holds even
/// if they wrap around, so it needs no bounds.
fn stay_apart(ir: &Ir, repeated: ForOp, indices: [Value; 2], distance: &RangeInclusive<i64>) -> bool {
    let counter = repeated.induction_variable(ir);
    let [(ours, slope), (theirs, other)] = indices.map(|index| Polynomial::of(ir, index).split(counter));
    let is_fixed = ours.factors().all(|factor| !factor.is_defined_inside(ir, repeated));
    let gap = ours.plus(&theirs, -1);
    let is_in_step = counter.ty(ir) == Type::INDEX && slope == other && slope.terms.is_empty() && gap.terms.is_empty();
    is_fixed
        && is_in_step
        && matches!(slope.constant, 1 | -1)
        && !distance.contains(&gap.constant.wrapping_mul(slope.constant))
}
