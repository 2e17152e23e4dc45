//! `jam-loops`: runs four iterations of an outer loop together, with their inner loops made one. Sums that must
//! keep their order then overlap in time, and a row that each iteration updates is loaded and stored a quarter as often.
//!
//! ```mlir
//! for i:                           for i step 4:
//!   for j: y[j] += a[i, j]    =>     for j: y[j] += a[i, j]; y[j] += a[i + 1, j]; y[j] += a[i + 2, j]; …
//! ```
//!
//! If the last inner loop grows with the outer counter, each iteration finishes its own. If an iteration needs what the
//! one before computes a little further on, as in a Gauss-Seidel sweep, it follows that far behind: the loops are skewed.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;
use terrace_polyhedra::Linear;

use crate::analysis::{
    Access, Aliases, Polynomial, Variation, accesses_within, is_counted, is_independent, is_plain, reorderable_kind,
    typical_trips, weight,
};
use crate::optimize::loops::{enter_loop, loops_inside_out, offset, take_groups};

/// The pass.
pub static JAM_LOOPS: Pass = Pass {
    name: "jam-loops",
    summary: "Unrolls an outer loop and fuses the copies of its inner loops, skewing them if it must.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass: &mut PassContext, module| {
        let aliases = Aliases::around(pass, module);
        for outer in loops_inside_out(pass, module) {
            if let Some(jam) = Jam::of(pass, &aliases, outer) {
                take_groups(pass, outer, COPIES, &[], &mut |b, counter, _| jam.build(b, counter));
            }
        }
        Ok(())
    },
};

const COPIES: usize = 4;
const MAX_SKEW: i64 = 2;
/// A heavier body keeps the machine busy by itself, and shorter loops gain too little.
const MAX_WEIGHT: u64 = 48;
const MIN_TRIPS: u64 = 16;

struct Jam {
    outer: ForOp,
    inner: Vec<ForOp>,
    /// Whether the last of those ends one later in each iteration.
    is_triangular: bool,
    /// How many inner iterations each copy runs behind the one before.
    skew: i64,
}

impl Jam {
    fn of(ir: &Ir, aliases: &Aliases, outer: ForOp) -> Option<Self> {
        let nested = outer.children(ir).filter(|op| !op.regions(ir).is_empty());
        let is_simple = |&own: &ForOp| is_counted(ir, own) && own.children(ir).all(|op| op.regions(ir).is_empty());
        let inner: Vec<_> = nested.map(|op| op.cast(ir).filter(is_simple)).collect::<Option<_>>()?;
        let last = *inner.last().filter(|_| is_plain(ir, outer))?;
        let is_long = inner.iter().chain([&outer]).all(|&own| typical_trips(ir, own) >= MIN_TRIPS);
        (is_long && outer.preorder(ir).map(|op| weight(ir, op)).sum::<u64>() <= MAX_WEIGHT).then_some(())?;

        let (accesses, variation) = (accesses_within(ir, outer).ok()?, Variation::of(ir, &[outer]));
        let ahead =
            Polynomial::of(ir, last.upper_bound(ir)).plus(&Polynomial::of(ir, outer.induction_variable(ir)), -1);
        let is_triangular = ahead.as_constant().is_some_and(|ahead| ahead.unsigned_abs() <= 1);
        let bounds: Values = inner.iter().flat_map(|own| [own.lower_bound(ir), own.upper_bound(ir)]).collect();
        let fixed = &bounds[..bounds.len() - usize::from(is_triangular)];
        // What is loaded might change from one copy to the next.
        fixed.iter().all(|bound| !bound.is_defined_inside(ir, outer)).then_some(())?;

        let waits = inner.iter().any(|&own| waits_for_itself(ir, aliases, own, &accesses));
        let is_shared = |access: &Access| {
            access.stored.is_some() && access.op.parent_op(ir) != Some(*outer) && !variation.changes(&access.indices, 0)
        };
        // Independent iterations are better off in the lanes of a vector.
        let pays = accesses.iter().any(is_shared)
            || waits && (is_triangular || !is_independent(ir, aliases, &accesses, outer, outer));
        pays.then_some(())?;
        let may_skew = waits && !is_triangular && inner.len() == 1 && is_plain(ir, last);
        let skews = 0..=if may_skew { MAX_SKEW } else { 0 };
        let mut jams = skews.map(|skew| Self { outer, inner: inner.clone(), is_triangular, skew });
        jams.find(|jam| {
            accesses.iter().all(|first| accesses.iter().all(|second| jam.keeps_order(ir, aliases, first, second)))
        })
    }

    /// Whether `second`, in a later copy, still comes after `first` wherever they reach one element.
    fn keeps_order(&self, ir: &Ir, aliases: &Aliases, first: &Access, second: &Access) -> bool {
        let inner = |access: &Access| self.inner.iter().copied().find(|own| own.contains(ir, access.op));
        // Even numbers are for what is between the inner loops.
        let segment = |access: &Access| {
            let own = inner(access).map_or(access.op, Operation::from);
            2 * self.inner.iter().filter(|other| other.is_before(ir, own)).count()
                + usize::from(inner(access).is_some())
        };
        let (ours, theirs, counter) = (segment(first), segment(second), self.outer.induction_variable(ir));
        if !first.may_conflict(ir, aliases, second) || ours < theirs || ours == theirs && inner(first).is_none() {
            return true;
        }
        // `second` has moved ahead if its inner counter is below this.
        let limit = match inner(second) {
            Some(own) if ours == theirs => Some([own.induction_variable(ir); 2]),
            Some(own) if self.is_triangular && Some(&own) == self.inner.last() => {
                Some([own.upper_bound(ir), own.induction_variable(ir)])
            }
            _ => None,
        };
        let watched = limit.unwrap_or([counter; 2]).map(|own| [counter, own]);
        let relation = |first: &[Linear], second: &[Linear]| {
            let distance = &second[0] - &first[0];
            let skew = if ours == theirs { self.skew } else { 0 };
            let lead = limit.map(|_| &first[1] - &second[1] - distance.clone() * skew - 1);
            [&distance - 1, -distance + (COPIES as i64 - 1)].into_iter().chain(lead).collect()
        };
        !first.may_meet(ir, second, self.outer, [&watched[0], &watched[1]], &relation)
    }

    fn build(&self, b: &mut Builder, counter: Value) -> Values {
        let mut copies = vec![Mapping::default(); COPIES];
        for (mapping, ahead) in copies.iter_mut().zip(0..) {
            mapping.insert(self.outer.induction_variable(b), offset(b, counter, ahead));
        }
        let (body, mut unfinished) = (self.outer.body(b).body(b), None);
        for run in body.split_inclusive(|op| self.inner.iter().any(|own| **own == *op)) {
            let inner = run.last().and_then(|op| op.cast::<ForOp>(b));
            for (position, mapping) in copies.iter_mut().enumerate() {
                unfinished.iter().for_each(|&(own, done)| finish(b, own, done, mapping, position));
                run[..run.len() - usize::from(inner.is_some())].iter().for_each(|&op| _ = b.copy(op, mapping));
            }
            unfinished = inner.and_then(|inner| {
                let b = &mut b.standing_for(inner);
                if self.skew > 0 { self.skewed(b, inner, &mut copies) } else { self.fused(b, inner, &mut copies) }
            });
        }
        for (position, mapping) in copies.iter_mut().enumerate() {
            unfinished.iter().for_each(|&(own, done)| finish(b, own, done, mapping, position));
        }
        Values::new()
    }

    /// Returns the loop and how far it has got, if the copies have more to do.
    fn fused(&self, b: &mut Builder, inner: ForOp, copies: &mut [Mapping]) -> Option<(ForOp, Value)> {
        let [lower, upper, step] =
            [inner.lower_bound(b), inner.upper_bound(b), inner.step(b)].map(|own| copies[0].value(own));
        let (initial, count): (Values, _) =
            (copies.iter().flat_map(|own| own.values(inner.initial(b))).collect(), inner.initial(b).len());
        let new = b.for_loop(lower, upper, step, &initial, |b, counter, carried| {
            let copy = |(position, mapping): (usize, &mut Mapping)| {
                b.copy_body(inner.body(b), &[&[counter], &carried[position * count..][..count]].concat(), mapping)
            };
            copies.iter_mut().enumerate().flat_map(copy).collect()
        });
        let (old, results) = (inner.results(b).to_values(), new.results(b).to_values());
        copies
            .iter_mut()
            .enumerate()
            .for_each(|(position, own)| own.extend(&old, &results[position * count..][..count]));
        (self.is_triangular && Some(&inner) == self.inner.last()).then(|| (inner, b.maxsi(lower, upper)))
    }

    fn skewed(&self, b: &mut Builder, inner: ForOp, copies: &mut [Mapping]) -> Option<(ForOp, Value)> {
        let (lower, upper, zero) = (inner.lower_bound(b), inner.upper_bound(b), b.index(0));
        let end = b.maxsi(upper, lower);
        let length = b.subi(end, lower);
        let steps = offset(b, length, self.skew * (COPIES as i64 - 1));
        let time = enter_loop(b, zero, steps).induction_variable(b);
        for (mapping, position) in copies.iter_mut().zip(0..) {
            let done = offset(b, time, -self.skew * position);
            let (is_due, counter) = (b.cmpi(IntegerPredicate::Ult, done, length), b.addi(done, lower));
            b.if_then(is_due, |b| _ = b.copy_body(inner.body(b), &[counter], mapping));
        }
        None
    }
}

/// Does the iterations of one copy from `done` on. The first copy has none.
fn finish(b: &mut Builder, inner: ForOp, done: Value, mapping: &mut Mapping, position: usize) {
    if position > 0 {
        let so_far = mapping.values(&inner.results(b).to_values());
        let rest = b.copy(*inner, mapping);
        let operands = [&[done], &rest.operands(b)[1..3], &so_far[..]].concat();
        b.set_operands(rest, &operands);
    }
}

/// Whether each iteration needs a float from the one before, in a way that rules out vectors.
fn waits_for_itself(ir: &Ir, aliases: &Aliases, inner: ForOp, accesses: &[Access]) -> bool {
    let is_slow = |value: Value| {
        value.ty(ir).is_float(ir) && value.defining_op(ir).is_none_or(|op| reorderable_kind(ir, op).is_none())
    };
    let own = || accesses.iter().filter(|access| inner.contains(ir, access.op));
    let feeds_next = |store: &Access| {
        store.stored.is_some_and(is_slow)
            && own().any(|load| load.stored.is_none() && store.may_depend(ir, aliases, load, inner, Some(1..=1)))
    };
    inner.body(ir).yielded(ir).iter().any(|&value| is_slow(value)) || own().any(feeds_next)
}
