//! Canonical forms of structured control flow.

use terrace_ir::prelude::*;

use super::{ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp};
use crate::arith::ArithBuilder;

/// Replaces `op` by one run of `region`, which may be empty.
fn replace_by_region(b: &mut Builder, op: Operation, region: Region, arguments: &[Value]) {
    let yielded =
        region.entry(b).map(|block| b.inline_body(block, InsertionPoint::before(op), arguments)).unwrap_or_default();
    b.replace(op, &yielded);
}

pub(super) fn inline_known_branch(b: &mut Builder, op: IfOp) -> Option<()> {
    let region = if op.condition(b).constant(b)?.as_bool(b)? { op.then_region(b) } else { op.else_region(b) };
    replace_by_region(b, *op, region, &[]);
    Some(())
}

pub(super) fn inline_known_case(b: &mut Builder, op: IndexSwitchOp) -> Option<()> {
    replace_by_region(b, *op, op.region_for(b, op.selector(b).constant_integer(b)?), &[]);
    Some(())
}

pub(super) fn inline_single_block(b: &mut Builder, op: ExecuteRegionOp) -> Option<()> {
    op.region(b).only_block(b)?.terminator(b)?.cast::<super::YieldOp>(b).filter(|_| !op.no_inline(b))?;
    replace_by_region(b, *op, op.region(b), &[]);
    Some(())
}

/// A result whose two values are both defined outside is a selection between them.
pub(super) fn select_outside_values(b: &mut Builder, op: IfOp) -> Option<()> {
    let (then, otherwise) = (op.then_region(b).entry(b)?, op.else_region(b).entry(b)?);
    let choices = op.results(b).zip(then.yielded(b).iter().copied().zip(otherwise.yielded(b).iter().copied()));
    let is_outside = |&(result, (yes, no)): &(Value, (Value, Value))| {
        !result.is_unused(b) && yes.parent_block(b) != Some(then) && no.parent_block(b) != Some(otherwise)
    };
    let choices: SmallVec<[_; 4]> = choices.filter(is_outside).collect();
    for &(result, (yes, no)) in &choices {
        let selected = b.select(op.condition(b), yes, no);
        b.replace_uses(result, selected);
    }
    (!choices.is_empty()).then_some(())
}

pub(super) fn drop_empty_else(b: &mut Builder, op: IfOp) -> Option<()> {
    let block = op.else_region(b).entry(b)?;
    (op.results(b).is_empty() && block.first(b) == block.last(b)).then(|| b.erase_block(block))
}

pub(super) fn drop_unused_results(b: &mut Builder, op: Operation) -> Option<()> {
    let keep: SmallVec<[bool; 8]> = op.results(b).map(|result| !result.is_unused(b)).collect();
    keep.contains(&false).then(|| _ = retain_results(b, op, &keep))
}

/// A loop that never runs is its initial values, and one that runs once is its body.
pub(super) fn inline_short_loop(b: &mut Builder, op: ForOp) -> Option<()> {
    let initial = Values::from(op.initial(b));
    match op.trip_count(b)? {
        0 => b.replace(op, &initial),
        1 => replace_by_region(b, *op, op.region(b), &[&[op.lower_bound(b)], &initial[..]].concat()),
        _ => return None,
    }
    Some(())
}

/// Stops carrying the values that never change, and those that nothing looks at.
pub(super) fn drop_needless_carried_values(b: &mut Builder, op: ForOp) -> Option<()> {
    let (body, initial, carried) = (op.body(b), Values::from(op.initial(b)), Values::from(op.carried(b)));
    let is_needed = |(index, result): (usize, Value)| {
        let next = body.yielded(b)[index];
        next != carried[index] && next != initial[index] && !(result.is_unused(b) && carried[index].is_unused(b))
    };
    let keep: SmallVec<[bool; 8]> = op.results(b).enumerate().map(is_needed).collect();
    keep.contains(&false).then(|| {
        for (index, result) in op.results(b).enumerate().filter(|&(index, _)| !keep[index]) {
            b.replace_uses(carried[index], initial[index]);
            b.replace_uses(result, initial[index]);
        }
        b.retain_arguments(body, |position| position == 0 || keep[position - 1]);
        let initial = kept(op.initial(b), &keep);
        b.set_operand_group(op, "initial", &initial);
        retain_results(b, *op, &keep);
    })
}

fn kept(values: &[Value], keep: &[bool]) -> Values {
    values.iter().zip(keep).filter(|&(_, &keep)| keep).map(|(&value, _)| value).collect()
}

/// Rebuilds `op` with only some of its results, and of the values that its regions yield.
fn retain_results(b: &mut Builder, op: Operation, keep: &[bool]) -> Operation {
    let results = kept(&op.results(b).to_values(), keep);
    let mut state = OperationState { result_types: b.types_of(&results), ..op.state(b) };
    for region in op.regions(b).to_vec() {
        if let Some(end) = region.entry(b).and_then(|block| block.terminator(b)) {
            let yielded = kept(end.operands(b), keep);
            b.set_operands(end, &yielded);
        }
        state.regions.push(b.take_region(region));
    }
    let new = b.insert(&state);
    results.into_iter().zip(new.results(b)).for_each(|(old, new)| b.replace_uses(old, new));
    b.erase(op);
    new
}
