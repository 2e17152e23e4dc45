//! Simplifying branches, loops, tuples, calls and the inputs of reductions and sorts.

use terrace_ir::prelude::*;

use super::{becomes, splat_bits};
use crate::stablehlo::*;

/// Replaces an operation by the contents of one of its regions.
fn inline(b: &mut Builder, op: Operation, region: Region) -> Option<()> {
    let block = region.entry(b).filter(|block| b.types_of(block.yielded(b)) == op.result_types(b))?;
    let values = b.inline_body(block, InsertionPoint::before(op), &[]);
    b.replace(op, &values);
    Some(())
}

pub fn inline_known_branch(b: &mut Builder, op: IfOp) -> Option<()> {
    let taken = if splat_bits(b, op.pred(b))? != 0 { op.true_branch(b) } else { op.false_branch(b) };
    inline(b, *op, taken)
}

pub fn inline_known_case(b: &mut Builder, op: CaseOp) -> Option<()> {
    let (&last, others) = op.branches(b).split_last()?;
    let index = if others.is_empty() { 0 } else { splat_bits(b, op.index(b))? };
    inline(b, *op, others.get(index as usize).copied().unwrap_or(last))
}

/// Rebuilds an operation with only the results that are `kept`, which its other parts must be ready for.
fn keep_results(b: &mut Builder, op: Operation, kept: &[bool]) {
    let mut state = op.state(b);
    state.operands = only(&state.operands, kept);
    state.result_types = b.types_of(&only(&op.results(b).to_values(), kept));
    let new = b.rebuild(op, state);
    for (old, new) in only(&op.results(b).to_values(), kept).into_iter().zip(new.results(b)) {
        b.replace_uses(old, new);
    }
    b.erase(op);
}

/// The values that are `kept`, of a list that may go through the positions several times.
fn only(values: &[Value], kept: &[bool]) -> Values {
    values.iter().zip(kept.iter().cycle()).filter(|&(_, &is_kept)| is_kept).map(|(&value, _)| value).collect()
}

fn keep_returned(b: &mut Builder, block: Block, kept: &[bool]) -> Option<()> {
    let (terminator, values) = (block.terminator(b)?, only(block.yielded(b), kept));
    b.set_operands(terminator, &values);
    Some(())
}

/// A value that every iteration passes on unchanged is used directly, and not carried.
pub fn stop_carrying_invariants(b: &mut Builder, op: WhileOp) -> Option<()> {
    let (cond, body, initial) = (op.cond(b).entry(b)?, op.body(b).entry(b)?, Values::from(op.initial(b)));
    let holders = |b: &Builder, at: usize| [cond.arguments(b)[at], body.arguments(b)[at], op.results(b).get(at)];
    let varies = |at: usize| {
        ![body.arguments(b)[at], initial[at]].contains(&body.yielded(b)[at])
            || holders(b, at).iter().any(|holder| holder.ty(b) != initial[at].ty(b))
    };
    let kept = Some((0..initial.len()).map(varies).collect::<Vec<_>>()).filter(|kept| kept.contains(&false))?;
    for at in (0..initial.len()).filter(|&at| !kept[at]) {
        holders(b, at).into_iter().for_each(|holder| b.replace_uses(holder, initial[at]));
    }
    keep_returned(b, body, &kept)?;
    [cond, body].into_iter().for_each(|block| b.retain_arguments(block, |at| kept[at]));
    keep_results(b, *op, &kept);
    Some(())
}

/// A loop whose condition is `false` gives its initial values.
pub fn skip_loop_that_never_runs(b: &mut Builder, op: WhileOp) -> Option<()> {
    let (cond, initial) = (op.cond(b).entry(b)?, Values::from(op.initial(b)));
    let is_skipped = splat_bits(b, cond.yielded(b)[0])? == 0 && cond.operations(b).all(|inner| inner.has_no_effects(b));
    (is_skipped && b.types_of(&initial) == op.result_types(b)).then(|| b.replace(op, &initial))
}

/// A reduction drops the inputs that none of its used results depends on.
pub fn reduce_only_what_is_used(b: &mut Builder, op: Operation) -> Option<()> {
    let (block, count) = (op.regions(b)[0].entry(b)?, op.results(b).len());
    let mut kept: Vec<_> = op.results(b).map(|result| !result.is_unused(b)).collect();
    (kept.contains(&true) && kept.contains(&false) && op.has_no_effects(b)).then_some(())?;
    let (mut pending, mut needed) = (only(block.yielded(b), &kept), HashSet::default());
    while let Some(value) = pending.pop() {
        match value.defining_op(b).filter(|_| value.parent_block(b) == Some(block)) {
            Some(inner) if needed.insert(inner) => {
                pending.extend(inner.preorder(b).flat_map(|user| user.operands(b).iter().copied()))
            }
            None if value.argument_of(b) == Some(block)
                && !std::mem::replace(&mut kept[value.position(b) % count], true) =>
            {
                pending.push(block.yielded(b)[value.position(b) % count]);
            }
            _ => {}
        }
    }
    kept.contains(&false).then(|| keep_returned(b, block, &kept))?;
    block.body(b).into_iter().rev().filter(|inner| !needed.contains(inner)).for_each(|inner| b.erase(inner));
    b.retain_arguments(block, |at| kept[at % count]);
    keep_results(b, op, &kept);
    Some(())
}

/// A sort drops the inputs that are neither compared nor wanted.
pub fn sort_only_what_is_used(b: &mut Builder, op: SortOp) -> Option<()> {
    let block = op.comparator(b).entry(b)?;
    let is_used =
        |(result, pair): (Value, &[Value])| [result, pair[0], pair[1]].iter().any(|value| !value.is_unused(b));
    let kept: Vec<_> = op.results(b).zip(block.arguments(b).chunks(2)).map(is_used).collect();
    (kept.contains(&true) && kept.contains(&false)).then(|| {
        b.retain_arguments(block, |at| kept[at / 2]);
        keep_results(b, *op, &kept);
    })
}

pub fn get_tuple_element(ir: &Ir, op: GetTupleElementOp) -> Option<Folded> {
    becomes(ir, *op, *op.operand(ir).defined_by::<TupleOp>(ir)?.members(ir).get(op.index(ir) as usize)?)
}

/// A tuple of all the members of another, in order.
pub fn tuple(ir: &Ir, op: TupleOp) -> Option<Folded> {
    let origin =
        |member: &Value| member.defined_by::<GetTupleElementOp>(ir).map(|taken| (taken.operand(ir), taken.index(ir)));
    let (whole, _) = origin(op.members(ir).first()?)?;
    op.members(ir)
        .iter()
        .zip(0..)
        .all(|(member, index)| origin(member) == Some((whole, index)))
        .then(|| becomes(ir, *op, whole))?
}

/// A shape assertion that is known to hold.
pub fn erase_proved_assertion(b: &mut Builder, op: CustomCallOp) -> Option<()> {
    let is_assertion = op.call_target_name(b) == "shape_assertion" && op.results(b).is_empty();
    (is_assertion && splat_bits(b, *op.inputs(b).first()?)? == 1).then(|| b.erase(op))
}

/// A call that has no side effect, and results that nothing uses.
pub fn erase_unused_call(b: &mut Builder, op: CustomCallOp) -> Option<()> {
    (!op.has_side_effect(b) && !op.results(b).is_empty() && op.is_unused(b)).then(|| b.erase(op))
}
