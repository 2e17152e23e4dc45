//! Canonical forms of branches.

use terrace_ir::prelude::*;
use terrace_ir::truncate;

use super::{BranchOp, CfBuilder, CondBranchOp, SwitchOp};
use crate::arith::ArithBuilder;
use crate::ub::UnreachableOp;

pub(super) fn merge_into_only_predecessor(b: &mut Builder, op: BranchOp) -> Option<()> {
    let (block, dest, arguments) = (op.parent_block(b)?, op.dest(b), Values::from(op.arguments(b)));
    let is_cyclic = dest == block || arguments.iter().any(|argument| argument.parent_block(b) == Some(dest));
    (dest.predecessor_count(b) == 1 && !is_cyclic).then(|| {
        b.erase(op);
        b.inline_block(dest, InsertionPoint::at_end(block), &arguments);
    })
}

/// A branch to a block that only jumps on goes straight to where that leads.
pub(super) fn skip_empty_successors(b: &mut Builder, op: Operation) -> Option<()> {
    let count = op.successors(b).len();
    let skip = |index| {
        let (dest, passed) = (op.successors(b)[index], Values::from(op.successor_operands(b, index)));
        final_target(b, dest, &passed).map(|target| retarget(b, op, index, target))
    };
    (0..count).filter_map(skip).last()
}

/// The same for all the cases of a switch at once, since changing one would move the operands of the rest.
pub(super) fn skip_empty_cases(b: &mut Builder, op: SwitchOp) -> Option<()> {
    let (flag, mut targets) = (op.flag(b), op.case_targets(b));
    targets.push((0, op.default_dest(b), op.default_arguments(b).into()));
    let skip = |(_, dest, passed): &mut (_, Block, Values)| {
        final_target(b, *dest, passed).map(|target| (*dest, *passed) = target)
    };
    targets.iter_mut().filter_map(skip).last()?;
    let (_, default, arguments) = targets.pop()?;
    b.switch(flag, default, &arguments, &targets);
    b.erase(op);
    Some(())
}

pub(super) fn take_known_branch(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let holds = op.condition(b).constant(b)?.as_bool(b)?;
    jump_to_successor(b, *op, usize::from(!holds));
    Some(())
}

pub(super) fn merge_equal_successors(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let (dest, condition) = (op.true_dest(b), op.condition(b));
    let (yes, no) = (Values::from(op.true_arguments(b)), Values::from(op.false_arguments(b)));
    (dest == op.false_dest(b) && (yes == no || dest.predecessor_count(b) == 2)).then(|| {
        let arguments: Values = yes.iter().zip(no).map(|(&yes, no)| b.select(condition, yes, no)).collect();
        b.jump(dest, &arguments);
        b.erase(op);
    })
}

/// In a block that only this branch leads to, the condition is known.
pub(super) fn propagate_condition(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let (condition, home) = (Some(op.condition(b)).filter(|condition| !condition.has_one_use(b))?, op.parent_block(b)?);
    let branches = [(op.true_dest(b), true), (op.false_dest(b), false)];
    let assume = |(dest, holds): (Block, bool)| {
        (dest.predecessor_count(b) == 1 && dest != home).then_some(())?;
        let users = dest.operations(b).filter(|user| user.operands(b).contains(&condition)).collect();
        assume_in(b, users, condition, holds)
    };
    branches.into_iter().filter_map(assume).last()
}

/// Makes each of `users` use a constant in place of `condition`. Fails if there are none.
pub(crate) fn assume_in(b: &mut Builder, users: Vec<Operation>, condition: Value, holds: bool) -> Option<()> {
    let constant = users.first().map(|_| b.splat(Type::I1, holds.into()))?;
    for user in users {
        for position in 0..user.operands(b).len() {
            if user.operands(b)[position] == condition {
                b.set_operand(user, position, constant);
            }
        }
    }
    Some(())
}

pub(super) fn avoid_unreachable(b: &mut Builder, op: CondBranchOp) -> Option<()> {
    let is_dead_end = |dest: &Block| dest.first(b).is_some_and(|only| only.is::<UnreachableOp>(b));
    op.successors(b).iter().position(is_dead_end).map(|index| jump_to_successor(b, *op, 1 - index))
}

pub(super) fn take_known_case(b: &mut Builder, op: SwitchOp) -> Option<()> {
    let flag = || Some(truncate(op.flag(b).constant(b)?.splat_bits(b)?, op.flag(b).ty(b).width(b)?));
    let index = if op.case_dests(b).is_empty() { 0 } else { op.successor_for(b, flag()?) };
    jump_to_successor(b, *op, index);
    Some(())
}

/// Drops the cases that do what the default does.
pub(super) fn drop_default_cases(b: &mut Builder, op: SwitchOp) -> Option<()> {
    let (default, arguments) = (op.default_dest(b), Values::from(op.default_arguments(b)));
    op.case_dests(b).contains(&default).then_some(())?;
    drop_cases(b, op, &|(_, dest, passed)| *dest == default && *passed == arguments)
}

/// A switch on the same flag, in a block that only one case leads to, need not look at it again.
/// After the default, it need not look for the cases of this one.
pub(super) fn propagate_case(b: &mut Builder, op: SwitchOp) -> Option<()> {
    let flag = Some(op.flag(b)).filter(|flag| !flag.has_one_use(b))?;
    let cases = op.cases(b);
    let simplify = |index: usize| {
        let dest = Some(op.successors(b)[index]).filter(|dest| dest.predecessor_count(b) == 1)?;
        let next = dest.last(b)?.cast::<SwitchOp>(b).filter(|&next| next != op && next.flag(b) == flag)?;
        let b = &mut Builder::rewriting(b, next);
        let Some(case) = index.checked_sub(1) else {
            let excluded: HashSet<_> = cases.iter().collect();
            return drop_cases(b, next, &|(bits, ..)| excluded.contains(bits));
        };
        jump_to_successor(b, *next, next.successor_for(b, cases[case]));
        Some(())
    };
    (0..=cases.len()).filter_map(simplify).last()
}

/// Replaces a branch by a jump to its successor `index`.
fn jump_to_successor(b: &mut Builder, op: Operation, index: usize) {
    let (dest, arguments) = (op.successors(b)[index], Values::from(op.successor_operands(b, index)));
    b.jump(dest, &arguments);
    b.erase(op);
}

fn drop_cases(b: &mut Builder, op: SwitchOp, is_needless: &dyn Fn(&(u128, Block, Values)) -> bool) -> Option<()> {
    let (mut cases, mut seen) = (op.case_targets(b), HashSet::default());
    cases.iter().any(is_needless).then(|| {
        // Of two cases with one value the first counts, so the second must not outlast it.
        cases.retain(|case| seen.insert(case.0) && !is_needless(case));
        let (flag, default, arguments) = (op.flag(b), op.default_dest(b), Values::from(op.default_arguments(b)));
        b.switch(flag, default, &arguments, &cases);
        b.erase(op);
    })
}

/// Where a branch to `dest` ends up, if that block only jumps on. The whole chain of jumps is
/// shortened, so that no other branch walks it again.
fn final_target(ir: &mut Ir, dest: Block, passed: &[Value]) -> Option<(Block, Values)> {
    let only_jump = |block: Block| {
        let jump = block.first(ir)?.cast::<BranchOp>(ir)?;
        block.arguments(ir).iter().all(|argument| argument.users(ir).all(|user| user == *jump)).then_some(jump)
    };
    let (first, mut chain, mut seen) = (only_jump(dest)?, Vec::new(), HashSet::default());
    for jump in std::iter::successors(Some(first), |jump| only_jump(jump.dest(ir))) {
        // Blocks that only jump to each other in a ring must be left as they are.
        seen.insert(jump).then(|| chain.push(jump))?;
    }
    for link in chain.windows(2).rev() {
        retarget(ir, *link[0], 0, target_given(ir, link[1], link[0].arguments(ir)));
    }
    Some(target_given(ir, first, passed))
}

/// Where `jump` leads, and with what, when its block is given `passed`.
fn target_given(ir: &Ir, jump: BranchOp, passed: &[Value]) -> (Block, Values) {
    let mut mapping = Mapping::default();
    mapping.extend(jump.parent_block(ir).map_or(&[], |block| block.arguments(ir)), passed);
    (jump.dest(ir), mapping.values(jump.arguments(ir)))
}

fn retarget(ir: &mut Ir, branch: Operation, index: usize, (dest, passed): (Block, Values)) {
    ir.set_successor(branch, index, dest);
    ir.set_successor_operands(branch, index, &passed);
}
