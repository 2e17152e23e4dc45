//! Canonical forms of `scf.forall`.

use terrace_ir::prelude::*;

use super::forwarding::redirect;
use super::parallel::{drop_counters, trip_count};
use super::set_results;
use crate::arith::ArithBuilder;
use crate::scf::ForallOp;
use crate::shaped::{kept, set_result_type};
use crate::tensor::{DimOp, before_cast};

/// A result has the sizes of its output, which are known before the loop.
pub fn measure_outputs(b: &mut Builder, op: ForallOp) -> Option<()> {
    let queries = |(result, &output): (Value, &Value)| {
        result.users(b).filter(|user| user.is::<DimOp>(b)).map(move |query| (query, output))
    };
    let queries: Vec<_> = op.results(b).zip(op.outputs(b)).flat_map(queries).collect();
    queries.into_iter().map(|(query, output)| b.set_operand_group(query, "source", &[output])).last()
}

/// An output that is a cast tensor is shared with the more exact type.
pub fn share_uncast_tensors(b: &mut Builder, op: ForallOp) -> Option<()> {
    let mut outputs = Values::from(op.outputs(b));
    let (index, source) =
        outputs.iter().enumerate().find_map(|(index, &output)| Some((index, before_cast(b, output)?)))?;
    let (shared, result, ty) = (op.shared(b)[index], op.results(b).get(index), source.ty(b));
    let updates: Vec<_> = op.updates(b).into_iter().filter(|update| update.dest(b) == shared).collect();
    outputs[index] = source;
    b.set_operand_group(op, "outputs", &outputs);
    [shared, result].into_iter().for_each(|tensor| set_result_type(b, tensor, ty));
    updates.into_iter().for_each(|update| b.set_operand_group(update, "dest", &[shared]));
    Some(())
}

pub fn absorb_constant_bounds(b: &mut Builder, op: ForallOp) -> Option<()> {
    let absorb = |&entry: &FoldResult| {
        entry.as_integer(b).filter(|&number| number != DYNAMIC).map_or(entry, |number| FoldResult::index(b, number))
    };
    let old = op.bounds(b);
    let new = old.each_ref().map(|list| list.iter().map(absorb).collect());
    (new != old).then(|| op.set_bounds(b, &new))
}

/// An output that no run writes to, or whose result has no use, need not be shared.
pub fn drop_idle_outputs(b: &mut Builder, op: ForallOp) -> Option<()> {
    let (outputs, shared, updates) = (Values::from(op.outputs(b)), Values::from(op.shared(b)), op.updates(b));
    let mut written: HashSet<_> = updates.iter().map(|update| update.dest(b)).collect();
    let is_idle = |(result, shared): (Value, &Value)| result.is_unused(b) || !written.remove(shared);
    let dropped: Vec<_> = op.results(b).zip(&shared).map(is_idle).collect();
    dropped.contains(&true).then_some(())?;
    for update in updates {
        if written.contains(&update.dest(b)) {
            b.erase(update);
        }
    }
    for (index, result) in op.results(b).enumerate().filter(|&(index, _)| dropped[index]) {
        b.replace_uses(shared[index], outputs[index]);
        b.replace_uses(result, outputs[index]);
    }
    let (body, rank, results) = (op.body(b), op.rank(b), op.results(b).to_values());
    b.retain_arguments(body, |position| position < rank || !dropped[position - rank]);
    b.set_operand_group(op, "outputs", &kept(&outputs, &dropped));
    set_results(b, *op, &kept(&results, &dropped));
    Some(())
}

/// As for `scf.parallel`, unless each counter is tied to hardware.
pub fn drop_short_dimensions(b: &mut Builder, op: ForallOp) -> Option<()> {
    op.mapping(b).is_none_or(|mapping| mapping.is_empty()).then_some(())?;
    let (bounds, outputs, trips) = (op.bounds(b), Values::from(op.outputs(b)), trip_counts(b, op));
    let dropped: SmallVec<[_; 4]> = trips.iter().map(|&count| count == Some(1)).collect();
    if trips.contains(&Some(0)) {
        b.replace(op, &outputs);
    } else if !dropped.contains(&false) {
        let counters: Values = bounds[0].iter().map(|&start| b.index_of(start)).collect();
        let results = op.inline_run(b, &counters, &outputs);
        b.replace(op, &results);
    } else {
        dropped.contains(&true).then_some(())?;
        drop_counters(b, op.body(b), &dropped, &mut |b, index| b.index_of(bounds[0][index]));
        op.set_bounds(b, &bounds.map(|list| kept(&list, &dropped)));
    }
    Some(())
}

/// A counter that must stay, but takes only one value, is not looked at.
pub fn fix_single_counters(b: &mut Builder, op: ForallOp) -> Option<()> {
    let counters =
        Values::from(op.induction_variables(b)).into_iter().zip(op.mixed_lower_bounds(b)).zip(trip_counts(b, op));
    let fix = |((counter, start), trips): ((Value, _), _)| {
        let start = (trips == Some(1) && !counter.is_unused(b)).then(|| b.index_of(start))?;
        redirect(b, counter, start)
    };
    counters.filter_map(fix).last()
}

fn trip_counts(ir: &Ir, op: ForallOp) -> SmallVec<[Option<u64>; 4]> {
    let bounds = op.bounds(ir);
    (0..op.rank(ir)).map(|index| trip_count(ir, bounds.each_ref().map(|list| list[index]))).collect()
}
