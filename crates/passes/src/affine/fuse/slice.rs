//! Slices: the iterations of the source that go into one iteration of a loop of the target.

use terrace_dialects::affine::{AppliedMap, ForOp, IfOp};
use terrace_ir::pass::prelude::*;
use terrace_polyhedra::Linear;

use crate::affine::polyhedral::{
    Access, Extent, Instance, Space, Verdict, constant_difference, distinct_pairs, loops_around,
};

/// A part of the source, to be run in each iteration of `host`.
#[derive(Clone)]
pub struct Slice {
    pub source: ForOp,
    pub target: ForOp,
    /// The loop of the target whose body it joins.
    pub host: ForOp,
    /// The loops of the source that get new bounds, each after those around it.
    pub ranges: Vec<Range>,
    /// The dimensions of those bounds: counters of the target, and values from outside both nests.
    pub operands: Values,
    /// A loop of the source, and one in the host with the same bounds, that are to become one.
    pub merged: Option<(ForOp, ForOp)>,
}

/// The new bounds of a loop.
#[derive(Clone)]
pub struct Range {
    pub repeated: ForOp,
    pub lower: AffineExpr,
    pub upper: AffineExpr,
}

impl Slice {
    /// The smallest box of iterations of `source` that holds all that reach, by one of `ours`, an
    /// element that one iteration of the first `depth` loops of `target` reaches by one of `theirs`.
    pub fn new(
        ir: &Ir,
        [source, target]: [ForOp; 2],
        ours: &[&Access],
        theirs: &[&Access],
        depth: usize,
    ) -> Verdict<Self> {
        if [source, target].iter().any(|nest| nest.preorder(ir).any(|op| op.is::<IfOp>(ir))) {
            return Err("one of them holds an `affine.if`".into());
        }
        let ([sliced, _], [hosting, _]) = (Instance::pair(source), Instance::pair(target));
        let (mut operands, mut host, mut pairs) = (Values::new(), None, 0);
        let mut extents: Vec<(ForOp, Vec<Extent>)> = Vec::new();
        for (a, b, _) in distinct_pairs(ir, [ours, theirs], &|a, b| a.memref == b.memref) {
            let mut space = Space::new(ir).with(|space| space.meet((a, sliced), (b, hosting)));
            if space.is_empty() {
                continue;
            }
            let outer = loops_within(ir, target, b.op);
            let own = outer.get(depth - 1).filter(|&&own| *host.get_or_insert(own) == own);
            own.ok_or("no loop of the other holds all that depends on it")?;
            let given: Values = outer[..depth].iter().map(|repeated| repeated.induction_variable(ir)).collect();
            let loops = loops_within(ir, source, a.op);
            let counters: Vec<_> = loops.iter().map(|&repeated| space.counter(repeated, sliced)).collect();
            for (repeated, extent) in loops.into_iter().zip(space.extents(&counters, &given, hosting, &mut operands)) {
                match extents.iter_mut().find(|(known, _)| *known == repeated) {
                    Some((_, all)) => all.push(extent),
                    None => extents.push((repeated, vec![extent])),
                }
            }
            pairs += 1;
        }
        let host = host.ok_or("they reach no element in common")?;
        let everywhere = extents.iter().filter(|(_, all)| all.len() == pairs);
        let ranges = everywhere.filter_map(|(repeated, all)| {
            Some(Range { repeated: *repeated, lower: hull(all, false)?, upper: hull(all, true)? })
        });
        let mut slice = Self { source, target, host, ranges: ranges.collect(), operands, merged: None };
        slice.keep_whole_from(|repeated| repeated.attribute(ir, "slice_fusion_barrier").is_some());
        Ok(slice)
    }

    /// Gives back their own bounds to the first loop that passes `test` and those after it.
    pub fn keep_whole_from(&mut self, test: impl Fn(ForOp) -> bool) {
        self.ranges.truncate(self.ranges.iter().take_while(|range| !test(range.repeated)).count());
    }

    /// The bounds of one of the ranges, as maps.
    pub fn bounds(&self, range: &Range) -> [AppliedMap; 2] {
        [&range.lower, &range.upper]
            .map(|bound| AppliedMap::new(&AffineMap::new(self.operands.len(), 0, [bound.clone()]), &self.operands))
    }

    /// The values of those bounds in an instance of the target.
    pub fn limits(&self, space: &mut Space, range: &Range, hosting: Instance) -> [Linear; 2] {
        self.bounds(range).map(|bound| space.apply(&bound.map, &bound.operands, hosting).remove(0))
    }

    /// An operation that runs once in each iteration of the host, with nothing of the target before it.
    pub fn anchor(&self, ir: &Ir) -> Operation {
        self.host.body(ir).first(ir).expect("a body has a terminator")
    }

    /// Requires that `op`, in the instance `sliced`, is in the slice of the iteration `hosting`.
    pub fn include(&self, ir: &Ir, space: &mut Space, op: Operation, [sliced, hosting]: [Instance; 2]) {
        space.enter(self.anchor(ir), hosting);
        for range in self.ranges.iter().filter(|range| *range.repeated != op && range.repeated.contains(ir, op)) {
            let ([lower, upper], counter) = (self.limits(space, range, hosting), space.counter(range.repeated, sliced));
            space.polyhedron.add_inequality(&counter - lower);
            space.polyhedron.add_inequality(upper - counter - 1);
        }
    }
}

impl Range {
    /// How many iterations it has, if that is a constant.
    pub fn trip_count(&self, ir: &Ir) -> Option<i64> {
        Some(
            (constant_difference(&self.upper, &self.lower)?.max(0) - 1).checked_div_euclid(self.repeated.step(ir))? + 1,
        )
    }
}

/// The loops around `op`, from `root` inward.
pub fn loops_within(ir: &Ir, root: ForOp, op: Operation) -> Vec<ForOp> {
    loops_around(ir, op).into_iter().skip_while(|&repeated| repeated != root).collect()
}

/// One lower or upper bound for all of `extents`: the outermost of theirs, or else a constant.
fn hull(extents: &[Extent], is_upper: bool) -> Option<AffineExpr> {
    let constant = |extent: &Extent| extent.constants[usize::from(is_upper)].map(AffineExpr::from);
    let only = |extent: &Extent| match if is_upper { &extent.upper[..] } else { &extent.lower } {
        [only] => Some(only.clone()),
        _ => constant(extent),
    };
    let outermost = |bound: &dyn Fn(&Extent) -> Option<AffineExpr>| {
        let outer =
            |a: AffineExpr, b: AffineExpr| Some(if (constant_difference(&a, &b)? > 0) == is_upper { a } else { b });
        extents.iter().map(bound).reduce(|a, b| outer(a?, b?))?
    };
    outermost(&only).or_else(|| outermost(&constant))
}
