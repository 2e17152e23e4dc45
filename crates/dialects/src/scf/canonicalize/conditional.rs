//! Canonical forms of `scf.if` and `scf.index_switch`.

use terrace_ir::prelude::*;

use super::{is_idle, only_operation, replace_by_region, set_results, set_yielded};
use crate::arith::{ArithBuilder, XOrIOp};
use crate::cf::assume_in;
use crate::scf::{IfOp, IndexSwitchOp};

/// `if not c` with two branches is `if c` with them exchanged.
pub fn swap_negated_branches(ir: &mut Ir, op: IfOp) -> Option<Folded> {
    let (condition, otherwise, then) = (negated(ir, op.condition(ir))?, op.else_block(ir)?, op.then_block(ir));
    ir.set_operand_group(op, "condition", &[condition]);
    ir.move_block(otherwise, op.then_region(ir), None);
    ir.move_block(then, op.else_region(ir), None);
    Some(Folded::InPlace)
}

pub fn inline_known_branch(b: &mut Builder, op: IfOp) -> Option<()> {
    let region = if op.condition(b).constant(b)?.as_bool(b)? { op.then_region(b) } else { op.else_region(b) };
    replace_by_region(b, *op, region, &[]);
    Some(())
}

pub fn inline_known_case(b: &mut Builder, op: IndexSwitchOp) -> Option<()> {
    replace_by_region(b, *op, op.region_for(b, op.selector(b).constant_integer(b)?), &[]);
    Some(())
}

/// Two conditionals in a row, on one condition or on it and its negation, become one.
pub fn merge_with_previous(b: &mut Builder, op: IfOp) -> Option<()> {
    let first = op.previous(b)?.cast::<IfOp>(b)?;
    let mut branches = [op.then_region(b), op.else_region(b)];
    if !agrees(b, first, op)? {
        branches.reverse();
    }
    for (region, branch) in [first.then_region(b), first.else_region(b)].into_iter().zip(branches) {
        let (Some(block), Some(next)) = (region.entry(b), branch.entry(b)) else {
            b.move_blocks(branch, region, None);
            continue;
        };
        let (mut yielded, end) = (Values::from(block.yielded(b)), InsertionPoint::before_terminator(b, block));
        let more = next.last(b)?;
        b.inline_block(next, end, &[]);
        for (result, &value) in first.results(b).zip(&yielded) {
            let is_inside = |ir: &Ir, user: Operation| {
                [user].into_iter().chain(user.ancestors(ir)).any(|inner| inner.parent_block(ir) == Some(block))
            };
            b.replace_uses_if(result, value, |ir, operand| is_inside(ir, operand.owner(ir)));
        }
        yielded.extend_from_slice(more.operands(b));
        b.erase(more);
        set_yielded(b, block, &yielded);
    }
    let (results, count): (Values, _) = (first.results(b).chain(op.results(b)).collect(), first.results(b).len());
    let merged = set_results(b, *first, &results);
    let results = merged.results(b).to_values();
    b.replace(op, &results[count..]);
    Some(())
}

/// A conditional that holds only another becomes one, on both conditions.
pub fn merge_nested(b: &mut Builder, op: IfOp) -> Option<()> {
    let (then, otherwise) = (op.then_block(b), op.else_block(b));
    let inner = only_operation(b, then)?.cast::<IfOp>(b)?;
    // A constant might be poison, which does no harm only as long as the outer condition hides it.
    let is_plain = [otherwise, inner.else_block(b)].into_iter().flatten().all(|block| is_idle(b, block));
    (is_plain && inner.condition(b).constant(b).is_none()).then_some(())?;
    let yielded = |block: Option<Block>| block.map_or_else(Values::new, |block| block.yielded(b).into());
    let (choices, inner_defaults) =
        (yielded(Some(then)).into_iter().zip(yielded(otherwise)), yielded(inner.else_block(b)));
    let choices: Vec<_> = choices.map(|(yes, no)| (yes, no, yes.defining_op(b) == Some(*inner))).collect();
    choices.iter().all(|&(yes, no, is_inner)| !is_inner || inner_defaults[yes.position(b)] == no).then_some(())?;
    let (outer_condition, inner_condition) = (op.condition(b), inner.condition(b));
    let both = b.andi(outer_condition, inner_condition);
    for (result, (yes, no, _)) in op.results(b).zip(choices).filter(|&(_, (.., is_inner))| !is_inner) {
        let selected = b.select(outer_condition, yes, no);
        b.replace_uses(result, selected);
    }
    b.set_operand_group(op, "condition", &[both]);
    replace_by_region(b, *inner, inner.then_region(b), &[]);
    Some(())
}

/// Inside either branch, the condition is known.
pub fn propagate_condition(b: &mut Builder, op: IfOp) -> Option<()> {
    let condition = Some(op.condition(b)).filter(|value| !value.has_one_use(b) && value.constant(b).is_none())?;
    // One that is about to be merged is searched afterwards, and so only once.
    op.next(b).and_then(|next| agrees(b, op, next.cast(b)?)).is_none().then_some(())?;
    let branches = [(op.else_region(b), false), (op.then_region(b), true)];
    let assume = |(region, holds): (Region, bool)| {
        let inside = region.operations(b).flat_map(|child| child.preorder(b));
        let users = inside.filter(|user| user.operands(b).contains(&condition)).collect();
        assume_in(b, users, condition, holds)
    };
    branches.into_iter().filter_map(assume).last()
}

/// A result whose two values are both defined outside is a selection between them.
pub fn select_outside_values(b: &mut Builder, op: IfOp) -> Option<()> {
    let (condition, then, otherwise) = (op.condition(b), op.then_block(b), op.else_block(b)?);
    let choices = op.results(b).zip(then.yielded(b).iter().copied().zip(otherwise.yielded(b).iter().copied()));
    let is_outside = |&(result, (yes, no)): &(Value, (Value, Value))| {
        !result.is_unused(b) && yes.parent_block(b) != Some(then) && no.parent_block(b) != Some(otherwise)
    };
    let choices: SmallVec<[_; 4]> = choices.filter(is_outside).collect();
    for &(result, (yes, no)) in &choices {
        let selected = b.select(condition, yes, no);
        b.replace_uses(result, selected);
    }
    (!choices.is_empty()).then_some(())
}

pub fn drop_empty_else(b: &mut Builder, op: IfOp) -> Option<()> {
    let block = op.else_block(b)?;
    (op.results(b).is_empty() && is_idle(b, block)).then(|| b.erase_block(block))
}

/// Whether two conditions are the same or opposite, if either is known.
fn agrees(ir: &Ir, first: IfOp, second: IfOp) -> Option<bool> {
    let (a, b) = (first.condition(ir), second.condition(ir));
    (a == b || negated(ir, a) == Some(b) || negated(ir, b) == Some(a)).then_some(a == b)
}

/// The condition that `value` is the negation of.
fn negated(ir: &Ir, value: Value) -> Option<Value> {
    let negation = value.defined_by::<XOrIOp>(ir)?;
    negation.rhs(ir).constant(ir)?.as_bool(ir)?.then(|| negation.lhs(ir))
}
