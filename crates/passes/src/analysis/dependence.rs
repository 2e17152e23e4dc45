//! Whether accesses in different iterations of a loop may reach one element.

use std::ops::RangeInclusive;

use terrace_dialects::scf::ForOp;
use terrace_ir::prelude::*;
use terrace_polyhedra::{Budget, Linear};

use super::{Access, Aliases, Polynomial, Stated};

/// Is given some values as they are at an earlier access and at a later one, and gives forms that must not be negative.
pub type Relation<'a> = &'a dyn Fn(&[Linear], &[Linear]) -> Vec<Linear>;

impl Access {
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
        let counter = [repeated.induction_variable(ir)];
        let limits = |first: &[Linear], second: &[Linear]| {
            let gap = &second[0] - &first[0];
            distance.iter().flat_map(|distance| [&gap - *distance.start(), -gap.clone() + *distance.end()]).collect()
        };
        let is_apart = |distance: &RangeInclusive<i64>| {
            self.lags(ir, later, repeated, counter[0]).any(|lag| !distance.contains(&lag))
        };
        self.may_conflict(ir, aliases, later)
            && !distance.as_ref().is_some_and(is_apart)
            && self.may_meet(ir, later, repeated, [&counter; 2], &limits)
    }

    /// Whether this access and `later`, which may be in one buffer, may reach one element in two iterations of `scope`
    /// in which the `watched` values are in some relation.
    pub fn may_meet(&self, ir: &Ir, later: &Self, scope: ForOp, watched: [&[Value]; 2], relation: Relation) -> bool {
        if !self.is_comparable(ir, later, scope) {
            return true;
        }
        let mut domain = Stated::on_entry(ir, *scope).domain(ir, *scope);
        let mut instance = |access: &Self, is_second: bool| {
            if is_second {
                domain.start_second_instance(*scope);
            }
            domain.enter(access.op);
            [watched[usize::from(is_second)], &access.indices]
                .map(|values| values.iter().map(|&value| domain.form(value)).collect::<Vec<_>>())
        };
        let ([first, mut ours], [second, mut theirs]) = (instance(self, false), instance(later, true));
        let (mut meeting, widths) = (domain.polyhedron, [self.width(ir), later.width(ir)]);
        if widths != [1, 1]
            && let Some((ours, theirs)) = ours.pop().zip(theirs.pop())
        {
            meeting.add_inequality(&ours - &theirs + (widths[0] - 1));
            meeting.add_inequality(theirs - ours + (widths[1] - 1));
        }
        ours.into_iter().zip(theirs).for_each(|(ours, theirs)| meeting.add_equality(ours - theirs));
        relation(&first, &second).into_iter().for_each(|form| meeting.add_inequality(form));
        meeting.is_empty(&mut Budget::default()) != Ok(true)
    }

    /// Whether their indices alone say if they reach one element.
    fn is_comparable(&self, ir: &Ir, other: &Self, scope: ForOp) -> bool {
        self.memref == other.memref
            && !self.memref.is_defined_inside(ir, scope)
            && Aliases::is_injective(ir, self.memref)
    }

    /// For each dimension in which both move in step with a counter, how much greater that must be for `later` to reach
    /// the same element. That holds even if the indices wrap around, so it needs no bounds.
    fn lags(&self, ir: &Ir, later: &Self, scope: ForOp, counter: Value) -> impl Iterator<Item = i64> {
        let is_usable = self.is_comparable(ir, later, scope) && counter.ty(ir) == Type::INDEX;
        let exact =
            if is_usable { self.indices.len() - usize::from(self.width(ir).max(later.width(ir)) > 1) } else { 0 };
        self.indices.iter().zip(&later.indices).take(exact).filter_map(move |(&ours, &theirs)| {
            if [ours, theirs] == [counter; 2] {
                return Some(0);
            }
            let [(ours, slope), (theirs, other)] = [ours, theirs].map(|index| Polynomial::of(ir, index).split(counter));
            let is_fixed = ours.factors().all(|factor| !factor.is_defined_inside(ir, scope));
            let (slope, gap) = (slope.as_constant().filter(|_| slope == other)?, ours.plus(&theirs, -1).as_constant()?);
            (is_fixed && matches!(slope, 1 | -1)).then(|| gap.wrapping_mul(slope))
        })
    }
}

/// Whether, of the accesses in `scope`, no two with different counters of `repeated` conflict. That is `scope`
/// itself, whose iterations may then run in any order, or a loop around all of them, which may then move outside `scope`.
pub fn is_independent(ir: &Ir, aliases: &Aliases, accesses: &[Access], scope: ForOp, repeated: ForOp) -> bool {
    let counter = [repeated.induction_variable(ir)];
    let is_later = |first: &[Linear], second: &[Linear]| vec![&second[0] - &first[0] - 1];
    let is_harmless = |first: &Access, second: &Access| {
        !first.may_conflict(ir, aliases, second)
            || first.lags(ir, second, scope, counter[0]).any(|lag| lag <= 0)
            || !first.may_meet(ir, second, scope, [&counter; 2], &is_later)
    };
    accesses.iter().all(|first| accesses.iter().all(|second| is_harmless(first, second)))
}
