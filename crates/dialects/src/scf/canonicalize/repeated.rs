//! Canonical forms of `scf.while`.

use terrace_ir::prelude::*;

use super::{is_idle, set_results};
use crate::arith::{ArithBuilder, CmpIOp};
use crate::scf::{IfOp, WhileOp};

/// The body only runs if the condition holds, so where it is passed the condition, that is true.
pub fn assume_condition(b: &mut Builder, op: WhileOp) -> Option<()> {
    let condition = op.test(b).condition(b);
    let copies: Values = copies_of(b, op, condition).filter(|argument| !argument.is_unused(b)).collect();
    let truth = copies.first().map(|_| b.splat(Type::I1, 1))?;
    copies.into_iter().for_each(|argument| b.replace_uses(argument, truth));
    Some(())
}

/// Likewise, the body need not repeat the comparison that let it run, nor the opposite one.
pub fn assume_comparison(b: &mut Builder, op: WhileOp) -> Option<()> {
    let test = op.test(b).condition(b).defined_by::<CmpIOp>(b)?;
    let (lhs, rhs, predicate) = (test.lhs(b), test.rhs(b), test.predicate(b));
    let pairs = copies_of(b, op, lhs)
        .map(|copy| (copy, [copy, rhs]))
        .chain(copies_of(b, op, rhs).map(|copy| (copy, [lhs, copy])));
    let mut repeats = Vec::new();
    for (copy, operands) in pairs {
        let comparisons = copy.users(b).filter_map(|user| user.cast::<CmpIOp>(b));
        repeats.extend(comparisons.filter(|other| {
            other.operands(b) == operands && [predicate, predicate.inverted()].contains(&other.predicate(b))
        }));
    }
    let decide = |other: CmpIOp| {
        let holds = other.predicate(b) == predicate;
        let outcome = b.splat(Type::I1, holds.into());
        b.replace(other, &[outcome]);
    };
    repeats.into_iter().map(decide).last()
}

/// When the first region only passes on all its arguments, it passes them in order.
pub fn align_forwarded_values(b: &mut Builder, op: WhileOp) -> Option<()> {
    let (test, arguments, body) = (op.test(b), Values::from(op.before(b).arguments(b)), op.after_block(b));
    (test.values(b).len() == arguments.len() && *test.values(b) != arguments[..]).then_some(())?;
    let places: HashMap<_, _> = test.values(b).iter().copied().zip(0..).collect();
    let order: Vec<usize> = arguments.iter().map(|argument| places.get(argument).copied()).collect::<Option<_>>()?;
    for &place in &order {
        let old = body.arguments(b)[place];
        let (ty, location) = (old.ty(b), old.location(b));
        let new = b.add_argument(body, ty, location);
        b.replace_uses(old, new);
    }
    b.retain_arguments(body, |position| position >= order.len());
    b.set_operand_group(test, "values", &arguments);
    let results: Values = order.iter().map(|&place| op.results(b).get(place)).collect();
    set_results(b, *op, &results);
    Some(())
}

/// What the first region does last, and only if the loop goes on, belongs in the body.
pub fn move_branch_into_body(b: &mut Builder, op: WhileOp) -> Option<()> {
    let (test, before, body) = (op.test(b), op.before_block(b), op.after_block(b));
    let branch = test.previous(b)?.cast::<IfOp>(b).filter(|branch| branch.condition(b) == test.condition(b))?;
    let (then, otherwise) = (branch.then_block(b), branch.else_block(b));
    otherwise.is_none_or(|block| is_idle(b, block)).then_some(())?;
    let (mut forwarded, mut taken) = (Values::from(test.values(b)), Vec::new());
    for (position, value) in forwarded.iter_mut().enumerate() {
        if value.defining_op(b) == Some(*branch) {
            taken.push((body.arguments(b)[position], value.position(b)));
            *value = otherwise?.yielded(b)[value.position(b)];
        }
    }
    // What the branch uses of the first region is passed to the body too.
    let (mut results, mut mapping) = (op.results(b).to_values(), Mapping::default());
    for user in then.operations(b).flat_map(|child| child.postorder(b)).collect::<Vec<_>>() {
        for (position, value) in Values::from(user.operands(b)).into_iter().enumerate() {
            if value.parent_block(b) != Some(before) {
                continue;
            }
            if mapping.get(value).is_none() {
                let (ty, location) = (value.ty(b), value.location(b));
                mapping.insert(value, b.add_argument(body, ty, location));
                forwarded.push(value);
                results.push(value);
            }
            b.set_operand(user, position, mapping.value(value));
        }
    }
    let start = InsertionPoint::at_start(b, body);
    let yielded = b.inline_body(then, start, &[]);
    taken.into_iter().for_each(|(argument, index)| b.replace_uses(argument, yielded[index]));
    b.set_operand_group(test, "values", &forwarded);
    b.erase(branch);
    set_results(b, *op, &results);
    Some(())
}

/// The arguments of the body that are passed `value`.
fn copies_of(ir: &Ir, op: WhileOp, value: Value) -> impl Iterator<Item = Value> {
    let passed = op.test(ir).values(ir).iter().zip(op.after(ir).arguments(ir));
    passed.filter(move |&(&passed, _)| passed == value).map(|(_, &argument)| argument)
}
