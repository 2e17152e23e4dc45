//! Whether running a slice in each iteration of its host computes what the two nests did.
//!
//! Slices may overlap, leave iterations out and take them in another order, and the source may
//! also stay. So each dependence has to keep its order, or be played through again within one slice.

use terrace_ir::prelude::*;

use super::slice::{Slice, loops_within};
use crate::affine::polyhedral::{
    Access, Instance, Memory, Space, Verdict, dependence, distinct_pairs, is_overwritten_before,
};

/// What becomes of the iterations of the source.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// Each is in some slice, and the source is erased.
    Moved,
    /// Those that are in no slice are not needed, and the source is erased.
    Pruned,
    /// The source stays, and runs before all the slices.
    Kept,
}

impl Slice {
    /// Checks that the slices have only iterations that the source has.
    pub fn check_range(&self, ir: &Ir) -> Verdict {
        let instances @ [sliced, hosting] = self.instances();
        let is_inside = self.ranges.iter().all(|range| {
            let mut space = Space::new(ir);
            space.enter(*range.repeated, sliced);
            self.include(ir, &mut space, *range.repeated, instances);
            let [lower, upper] = self.limits(&mut space, range, hosting);
            let new = space.count(&[lower], &[upper], range.repeated.step(ir));
            space.is_covered_by([space.with(|case| {
                let old = case.counter(range.repeated, sliced);
                case.equate(&[old], &[new]);
            })])
        });
        is_inside.then_some(()).ok_or_else(|| "the other would need iterations that it does not have".into())
    }

    /// Whether every iteration of the source is in some slice.
    pub fn is_complete(&self, ir: &Ir) -> bool {
        let instances @ [sliced, _] = self.instances();
        let loops = self.ranges.iter().map(|range| range.repeated).chain([self.source]);
        loops.filter_map(|repeated| repeated.body(ir).last(ir)).all(|op| {
            let space = Space::new(ir).with(|space| space.enter(op, sliced));
            space.is_covered_by([space.with(|case| self.include(ir, case, op, instances))])
        })
    }

    /// Checks the dependences among the `accesses` of the source.
    pub fn check_source(&self, ir: &Ir, memory: &Memory, accesses: &[Access], fate: Fate) -> Verdict {
        let [first, second] = Instance::pair(self.source);
        let shared: Vec<_> = accesses.iter().filter(|access| !self.is_local(ir, access)).collect();
        let is_rewritten = |load: &Access| {
            self.source.parent_block(ir).is_some_and(|block| is_overwritten_before(ir, load, accesses, block))
        };
        // The reads that take a value from an earlier slice, and those that a later write comes back to.
        let (mut borrowing, mut overtaken) = (Vec::new(), Vec::new());
        for (a, b, _) in distinct_pairs(ir, [&shared; 2], &|a, b| memory.may_conflict(ir, a, b)) {
            let (ends, runs) = ([(a.op, first), (b.op, second)], self.dependent_runs(ir, a, b));
            let is_reversed = || runs.iter().any(|runs| fate == Fate::Kept || self.may_reverse(ir, runs, ends));
            let is_kept = match (a.is_write, b.is_write) {
                (true, false) if self.is_accompanied(ir, &runs, ends[1], ends[0]) => true,
                (true, false) => {
                    borrowing.push(b);
                    fate == Fate::Moved && !is_reversed()
                }
                // Only a store is sure to leave the same behind if it is run again.
                (true, true) if a.subscripts.is_none() || b.subscripts.is_none() => !is_reversed(),
                (true, true) => !is_reversed() || self.is_accompanied(ir, &runs, ends[0], ends[1]),
                (false, _) => {
                    overtaken.extend(is_reversed().then_some((a, b)));
                    true
                }
            };
            is_kept.then_some(()).ok_or_else(|| dependence(ir, a, b, "would be broken by slicing"))?;
        }
        let borrows = |load: &Access| borrowing.iter().any(|other| other.op == load.op || other.is_twin(ir, load));
        let broken = overtaken.into_iter().find(|(load, _)| borrows(load) || !is_rewritten(load));
        broken.map_or(Ok(()), |(a, b)| Err(dependence(ir, a, b, "would be broken by running it later or again")))
    }

    /// Checks that no access of the source runs after one of the target that depends on it. A load
    /// need not be asked about: its slice was made to hold every store to its element.
    pub fn check_target(&self, ir: &Ir, memory: &Memory, ours: &[Access], theirs: &[Access]) -> Verdict {
        let (instances @ [sliced, hosting], [_, using]) = (self.instances(), Instance::pair(self.target));
        let is_served = |a: &Access, b: &Access| {
            !b.is_write && a.memref.is_some_and(|memref| a.is_affine_on(memref) && b.is_affine_on(memref))
        };
        let [ours, theirs]: [Vec<_>; 2] = [ours, theirs].map(|accesses| accesses.iter().collect());
        for (a, b, _) in distinct_pairs(ir, [&ours, &theirs], &|a, b| memory.may_conflict(ir, a, b) && !is_served(a, b))
        {
            let mut space = Space::new(ir);
            space.meet((a, sliced), (b, using));
            self.include(ir, &mut space, a.op, instances);
            if space.allows_order((b.op, using), (self.anchor(ir), hosting)) {
                return Err(dependence(ir, a, b, "would be reversed"));
            }
        }
        Ok(())
    }

    fn instances(&self) -> [Instance; 2] {
        [self.source, self.target].map(|nest| Instance::pair(nest)[0])
    }

    /// Whether `access` is to a buffer whose whole life is within one slice.
    fn is_local(&self, ir: &Ir, access: &Access) -> bool {
        access.allocation(ir).is_some_and(|allocation| {
            let mut cuts = self.ranges.iter().map(|range| range.repeated).chain([self.source]);
            cuts.all(|cut| cut.contains(ir, allocation) || !cut.contains(ir, access.op))
        })
    }

    /// The pairs of runs in which `a` reaches an element before `b` does.
    fn dependent_runs<'a, 'c>(&self, ir: &'a Ir<'c>, a: &Access, b: &Access) -> Vec<Space<'a, 'c>> {
        let instances @ [first, second] = Instance::pair(self.source);
        let mut meeting = Space::new(ir).with(|space| space.meet((a, first), (b, second)));
        let mut runs = meeting.orders((a.op, first), (b.op, second));
        // Any other operation than an affine access also depends on itself within one run.
        if a.op == b.op && a.subscripts.is_none() {
            for repeated in loops_within(ir, self.source, a.op) {
                let [ours, theirs] = instances.map(|instance| [meeting.counter(repeated, instance)]);
                meeting.equate(&ours, &theirs);
            }
            runs.push(meeting);
        }
        runs.retain(|space| !space.is_empty());
        runs
    }

    /// Whether the second of a pair of `runs` may be in an earlier slice than the first.
    fn may_reverse(&self, ir: &Ir, runs: &Space, [(a, first), (b, second)]: [(Operation, Instance); 2]) -> bool {
        let ([early, late], anchor) = (Instance::pair(self.target), self.anchor(ir));
        let mut space = runs.clone();
        self.include(ir, &mut space, a, [first, late]);
        self.include(ir, &mut space, b, [second, early]);
        space.allows_order((anchor, early), (anchor, late))
    }

    /// Whether each slice that has `one` of a pair of `runs` has the `other` too.
    fn is_accompanied(
        &self,
        ir: &Ir,
        runs: &[Space],
        one: (Operation, Instance),
        other: (Operation, Instance),
    ) -> bool {
        let [_, hosting] = self.instances();
        runs.iter().all(|runs| {
            let space = runs.with(|space| self.include(ir, space, one.0, [one.1, hosting]));
            space.is_covered_by([space.with(|case| self.include(ir, case, other.0, [other.1, hosting]))])
        })
    }
}
