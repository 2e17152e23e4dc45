//! Loops and conditionals: composing into their bounds, and removing those whose outcome is known.

use terrace_ir::prelude::*;

use super::maps::settle;
use crate::affine::{AppliedMap, ApplyOp, ForOp, IfOp, ParallelOp};

pub fn fold_for(ir: &mut Ir, op: ForOp) -> Option<Folded> {
    compose_loop_bounds(ir, op).or_else(|| known_results(ir, op).map(|values| Folded::values(&values)))
}

pub fn fold_parallel(ir: &mut Ir, op: ParallelOp) -> Option<Folded> {
    let bounds = [
        ("lowerBoundsMap", op.lower_bounds_map(ir), 0),
        ("upperBoundsMap", op.upper_bounds_map(ir), op.lower_bounds_operands(ir).len()),
    ];
    let (name, range, new) = bounds.into_iter().find_map(|(name, map, start)| {
        let range = start..start + map.inputs();
        let new = settle(AppliedMap::new(map, &op.map_operands(ir)[range.clone()]), |map| map.composed(ir, *op))?;
        Some((name, range, new))
    })?;
    ir.set_attribute(op, name, new.map);
    ir.splice_operands(op, 0, range, &new.operands);
    Some(Folded::InPlace)
}

pub fn fold_if(ir: &mut Ir, op: IfOp) -> Option<Folded> {
    let set = op.condition(ir);
    let simplify =
        |map: &AppliedMap| match map.operands.iter().any(|operand| operand.defined_by::<ApplyOp>(ir).is_some()) {
            true => map.composed(ir, *op),
            false => map.canonical(ir, *op),
        };
    let new = settle(AppliedMap::new(&set.expressions(), op.inputs(ir)), simplify)?;
    ir.set_attribute(op, "condition", set.with_expressions(new.map));
    ir.set_operands(op, &new.operands);
    Some(Folded::InPlace)
}

pub fn drop_empty_else(b: &mut Builder, op: IfOp) -> Option<()> {
    let block = op.else_region(b).entry(b)?;
    (op.results(b).is_empty() && block.first(b) == block.last(b)).then(|| b.erase_block(block))
}

/// The sets `0 == 0` and `1 == 0` say which region runs.
pub fn inline_known_branch(b: &mut Builder, op: IfOp) -> Option<()> {
    let set = op.condition(b);
    let region = match &set.constraints[..] {
        _ if set.is_canonical_empty() => op.else_region(b),
        [only] if only.is_equality && only.expr.as_constant() == Some(0) => op.then_region(b),
        _ => return None,
    };
    let values = region.entry(b).map(|block| b.inline_body(block, InsertionPoint::before(op), &[]));
    b.replace(op, &values.unwrap_or_default());
    Some(())
}

fn compose_loop_bounds(ir: &mut Ir, op: ForOp) -> Option<Folded> {
    let bounds = [
        ("lowerBoundMap", "lower_bound_operands", op.lower_bound_map(ir), op.lower_bound_operands(ir), true),
        ("upperBoundMap", "upper_bound_operands", op.upper_bound_map(ir), op.upper_bound_operands(ir), false),
    ];
    let (name, group, new) = bounds.into_iter().find_map(|(name, group, map, operands, is_lower)| {
        let simplify = |map: &AppliedMap| map.composed(ir, *op).narrowed(ir).pruned(ir, is_lower);
        Some((name, group, settle(AppliedMap::new(map, operands), simplify)?))
    })?;
    ir.set_attribute(op, name, new.map);
    ir.set_operand_group(op, group, &new.operands);
    Some(Folded::InPlace)
}

/// What a loop gives if it never runs, or if it only yields and its trip count settles what.
fn known_results(ir: &Ir, op: ForOp) -> Option<Values> {
    let (body, trips, initial) = (op.body(ir), op.trip_count(ir), op.initial(ir));
    let result = |(position, &yielded): (usize, &Value)| match op.carried(ir).iter().position(|&own| own == yielded) {
        _ if trips == Some(0) => Some(initial[position]),
        _ if body.first(ir) != body.last(ir) || yielded == op.induction_variable(ir) => None,
        Some(source) => (source == position || trips == Some(1)).then(|| initial[source]),
        None => trips.map(|_| yielded),
    };
    body.yielded(ir).iter().enumerate().map(result).collect::<Option<_>>().filter(|_| !initial.is_empty())
}
