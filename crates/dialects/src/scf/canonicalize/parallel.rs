//! Canonical forms of `scf.parallel`.

use terrace_ir::prelude::*;

use super::only_operation;
use crate::scf::ParallelOp;
use crate::scf::loops::count_trips;
use crate::shaped::kept;

/// A counter that takes one value is that value, and one that takes none leaves nothing to run.
pub fn drop_short_dimensions(b: &mut Builder, op: ParallelOp) -> Option<()> {
    let (bounds, initial) = (op.bounds(b), Values::from(op.initial(b)));
    let trips: SmallVec<[_; 4]> = (0..op.steps(b).len()).map(|index| op.trip_count(b, index)).collect();
    let dropped: SmallVec<[_; 4]> = trips.iter().map(|&count| count == Some(1)).collect();
    if trips.contains(&Some(0)) {
        b.replace(op, &initial);
    } else if !dropped.contains(&false) {
        let results = op.inline_run(b, &bounds[0], &initial);
        b.replace(op, &results);
    } else {
        dropped.contains(&true).then_some(())?;
        drop_counters(b, op.body(b), &dropped, &mut |_, index| bounds[0][index]);
        op.set_bounds(b, &bounds.map(|list| kept(&list, &dropped)));
    }
    Some(())
}

/// A loop that holds only another, whose bounds are the same in each run, takes on its counters.
pub fn merge_nested_loops(b: &mut Builder, op: ParallelOp) -> Option<()> {
    let body = op.body(b);
    let inner = only_operation(b, body)?.cast::<ParallelOp>(b)?;
    let is_rectangular = inner.operands(b).iter().all(|bound| bound.argument_of(b) != Some(body));
    (is_rectangular && op.results(b).is_empty() && inner.results(b).is_empty()).then_some(())?;
    let (mut bounds, location) = (op.bounds(b), b.location);
    bounds.iter_mut().zip(inner.bounds(b)).for_each(|(list, more)| list.extend(more));
    let counters: Values = (0..inner.steps(b).len()).map(|_| b.add_argument(body, Type::INDEX, location)).collect();
    inner.inline_run(&mut b.at(InsertionPoint::before(inner)), &counters, &[]);
    b.erase(inner);
    op.set_bounds(b, &bounds);
    Some(())
}

/// How many values a counter takes, given its lower bound, upper bound and step. As with
/// `scf.for`, a step that is not positive means none.
pub fn trip_count(ir: &Ir, [lower, upper, step]: [FoldResult; 3]) -> Option<u64> {
    let read = |bound: FoldResult| bound.as_integer(ir).map(i128::from);
    count_trips(
        if lower == upper || read(step).is_some_and(|step| step <= 0) { 0 } else { read(upper)? - read(lower)? },
        read(step),
    )
}

/// Removes the `dropped` counters, each in favour of its `start`.
pub(super) fn drop_counters(
    b: &mut Builder,
    body: Block,
    dropped: &[bool],
    start: &mut dyn FnMut(&mut Builder, usize) -> Value,
) {
    for index in (0..dropped.len()).filter(|&index| dropped[index]) {
        let (counter, start) = (body.arguments(b)[index], start(b, index));
        b.replace_uses(counter, start);
    }
    b.retain_arguments(body, |position| dropped.get(position) != Some(&true));
}
