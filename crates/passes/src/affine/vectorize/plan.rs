//! Which loops of a nest become dimensions of vectors, and whether all that is in it can follow.

use terrace_dialects::affine::{ApplyOp, ForOp, YieldOp, is_induction_variable};
use terrace_ir::pass::prelude::*;
use terrace_polyhedra::Linear;

use crate::affine::parallelize::{Reduction, check_parallel};
use crate::affine::polyhedral::{Access, Instance, Memory, Space, Verdict, loops_around, trip_counts};

/// The options of the pass.
pub struct Planner {
    pub memory: Memory,
    pub shape: Vec<i64>,
    /// The dimension of the memrefs, counted from the last, that each loop must index.
    pub dimensions: Vec<i64>,
    pub may_reduce: bool,
}

/// A nest that can be vectorised.
pub struct Plan<'a> {
    pub root: ForOp,
    pub shape: &'a [i64],
    pub axes: Vec<Axis>,
}

/// A loop whose iterations become the lanes along one dimension of the vectors.
pub struct Axis {
    pub repeated: ForOp,
    /// That dimension.
    pub dimension: usize,
    pub reductions: Vec<Reduction>,
    /// Whether the last vector may have lanes beyond the loop's end.
    pub is_ragged: bool,
    /// The accesses that move with the loop.
    pub moving: HashMap<Operation, Motion>,
}

/// How an access moves from one lane to the next.
#[derive(Clone, Copy)]
pub struct Motion {
    /// The subscript that grows by one.
    pub subscript: usize,
    /// Whether lanes beyond the loop's end may still be inside the buffer.
    pub overruns: bool,
}

impl Planner {
    /// The plan that makes `root` the first dimension.
    pub fn plan(&self, ir: &Ir, root: ForOp) -> Verdict<Plan<'_>> {
        let plan = Plan { root, shape: &self.shape, axes: self.axes(ir, root, 0)? };
        root.preorder(ir).try_for_each(|op| plan.check(ir, op))?;
        Ok(plan)
    }

    /// `repeated` as `dimension`, and the loops inside it that can be the following ones.
    fn axes(&self, ir: &Ir, repeated: ForOp, dimension: usize) -> Verdict<Vec<Axis>> {
        let mut axes = vec![self.axis(ir, repeated, dimension)?];
        if dimension + 1 == self.shape.len() {
            return Ok(axes);
        }
        for inner in
            repeated.postorder(ir).into_iter().filter(|&op| op != *repeated).filter_map(|op| op.cast::<ForOp>(ir))
        {
            if !axes.iter().any(|axis| inner.contains(ir, *axis.repeated)) {
                axes.extend(self.axes(ir, inner, dimension + 1).unwrap_or_default());
            }
        }
        (axes.len() > 1).then_some(axes).ok_or_else(|| "no loop inside it can be the next dimension".into())
    }

    fn axis(&self, ir: &Ir, repeated: ForOp, dimension: usize) -> Verdict<Axis> {
        let reductions = check_parallel(ir, &self.memory, repeated, self.may_reduce)?;
        if repeated.step(ir) != 1 {
            return Err("its step is not 1".into());
        }
        let (lanes, wanted) = (self.shape[dimension], self.dimensions.get(dimension).copied().unwrap_or(-1));
        let is_ragged = !trip_counts(ir, repeated)
            .is_some_and(|counts| counts.map.results.iter().all(|count| count.is_multiple_of(lanes)));
        let mut moving = HashMap::default();
        let mut from_last = usize::try_from(wanted).ok();
        for access in Access::within(ir, repeated) {
            let Some(motion) = motion(ir, &access, repeated, lanes)? else { continue };
            let own = access.memref.map_or(0, |memref| memref.ty(ir).rank(ir)) - 1 - motion.subscript;
            if *from_last.get_or_insert(own) != own {
                return Err(format!("an `{}` moves along another dimension than the one chosen", access.op.name(ir)));
            }
            moving.insert(access.op, Motion { overruns: is_ragged && motion.overruns, ..motion });
        }
        Ok(Axis { repeated, dimension, reductions, is_ragged, moving })
    }
}

impl Plan<'_> {
    /// The axes around `op`.
    pub fn axes_around(&self, ir: &Ir, op: Operation) -> impl Iterator<Item = &Axis> {
        self.axes.iter().filter(move |axis| *axis.repeated != op && axis.repeated.contains(ir, op))
    }

    /// Checks that `op` has a form that does the work of all the lanes.
    fn check(&self, ir: &Ir, op: Operation) -> Verdict {
        let fail = |fault| Err(format!("an `{}` in it {fault}", op.name(ir)));
        let (data, subscripts) = split_operands(ir, op);
        let is_scalar = |value: Value| value.ty(ir).width(ir).is_some() && !value.ty(ir).is_shaped(ir);
        let is_structure = op.is::<ForOp>(ir) || op.is::<YieldOp>(ir) || op.is::<ApplyOp>(ir);
        let access = Access::affine(ir, op);
        if !(is_structure || access.is_some() || op.has(ir, Traits::ELEMENTWISE) || op.has(ir, Traits::CONSTANT))
            || !data.iter().copied().chain(op.results(ir)).all(is_scalar)
        {
            return fail("has no vector form");
        }
        if data.iter().any(|&value| self.differs_by_lane(ir, value) || self.is_inner_apply(ir, value)) {
            return fail("computes with a loop counter");
        }
        let is_data = |&value: &Value| {
            value.is_defined_inside(ir, self.root)
                && value.constant(ir).is_none()
                && !self.is_inner_apply(ir, value)
                && !is_induction_variable(ir, value)
        };
        if subscripts.iter().any(is_data)
            || op.is::<ForOp>(ir) && subscripts.iter().any(|&value| self.differs_by_lane(ir, value))
        {
            return fail("has an index that differs from lane to lane");
        }
        let axes: Vec<_> = self.axes_around(ir, op).collect();
        if axes.iter().any(|axis| axis.is_ragged) && op.has(ir, Traits::ELEMENTWISE) && !op.is_speculatable(ir) {
            return fail("could fail in the lanes beyond the loop's end");
        }
        let moved: HashSet<_> = axes.iter().filter_map(|axis| Some(axis.moving.get(&op)?.subscript)).collect();
        let is_shared = moved.len() < axes.iter().filter(|axis| axis.moving.contains_key(&op)).count();
        match access {
            Some(access) if is_shared || access.is_write && moved.len() < self.shape.len() => {
                fail("does not reach a block of elements")
            }
            _ => Ok(()),
        }
    }

    /// Whether `value` is the counter of an axis, or an affine function of one.
    fn differs_by_lane(&self, ir: &Ir, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], HashSet::default());
        while let Some(value) = pending.pop() {
            if self.axes.iter().any(|axis| axis.repeated.induction_variable(ir) == value) {
                return true;
            }
            pending.extend(
                value.defined_by::<ApplyOp>(ir).filter(|_| seen.insert(value)).map_or(&[][..], |op| op.inputs(ir)),
            );
        }
        false
    }

    fn is_inner_apply(&self, ir: &Ir, value: Value) -> bool {
        value.defined_by::<ApplyOp>(ir).is_some() && value.is_defined_inside(ir, self.root)
    }
}

/// The operands of `op` that become vectors, and those that stay as the inputs of its maps.
pub fn split_operands<'a>(ir: &'a Ir, op: Operation) -> (&'a [Value], &'a [Value]) {
    let operands = op.operands(ir);
    match (op.cast::<ForOp>(ir), Access::affine(ir, op)) {
        (Some(repeated), _) => (repeated.initial(ir), &operands[..operands.len() - repeated.initial(ir).len()]),
        (_, Some(access)) => (&operands[..access.is_write.into()], &operands[usize::from(access.is_write) + 1..]),
        _ if op.is::<ApplyOp>(ir) => (&[], operands),
        _ => (operands, &[]),
    }
}

/// How `access` moves among the `lanes` iterations of `repeated` that share a vector, if it does.
fn motion(ir: &Ir, access: &Access, repeated: ForOp, lanes: i64) -> Verdict<Option<Motion>> {
    let scattered = || format!("an `{}` in it does not reach neighbouring elements", access.op.name(ir));
    let ([first, other], mut space) = (Instance::pair(repeated), Space::new(ir));
    let [ours, theirs] = [first, other].map(|instance| space.element(access, instance).unwrap_or_default());
    for inner in
        loops_around(ir, access.op).into_iter().filter(|inner| *inner != repeated && repeated.contains(ir, **inner))
    {
        let [ours, theirs] = [first, other].map(|instance| [space.counter(inner, instance)]);
        space.equate(&ours, &theirs);
    }
    let counter = space.counter(repeated, first);
    let lane = space.counter(repeated, other) - &counter;
    let shifts: Vec<_> = theirs.iter().zip(&ours).map(|(theirs, ours)| theirs - ours).collect();
    let mut varying = shifts.iter().enumerate().filter(|&(_, shift)| space.allows_nonzero(shift.clone()));
    let (subscript, shift) = match (varying.next(), varying.next()) {
        (None, _) => return Ok(None),
        (Some(only), None) => only,
        _ => return Err(scattered()),
    };
    let starts = space.apply(repeated.lower_bound_map(ir), repeated.lower_bound_operands(ir), first);
    let vector_start = space.count(&starts, &[], lanes);
    let lane_number = space.count(&[0.into()], &[lanes.into()], 1);
    space.equate(&[counter.clone(), lane.clone()], &[vector_start, lane_number]);
    if space.allows_nonzero(shift - lane) {
        return Err(scattered());
    }
    let size = access.memref.and_then(|memref| space.size(memref, subscript, first));
    let ends = space.apply(repeated.upper_bound_map(ir), repeated.upper_bound_operands(ir), first);
    let stops_short =
        |end: &Linear| size.as_ref().is_none_or(|size| space.allows(size - (&ours[subscript] + end - &counter) - 1));
    Ok(Some(Motion { subscript, overruns: ends.iter().any(stops_short) }))
}
