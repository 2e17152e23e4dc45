//! `convert-scf-to-cf`: turns loops and conditionals into branches between blocks.
//!
//! ```mlir
//! scf.for %i = %a to %b step %s {        cf.br ^test(%a)
//!   …                               =>   ^test(%i): cf.cond_br (%i < %b), ^body, ^end
//! }                                      ^body: …; cf.br ^test(%i + %s)
//!                                        ^end:
//! ```

use terrace_dialects::arith::{self, ArithBuilder, IntegerPredicate};
use terrace_dialects::cf::{BranchOp, CondBranchOp, SwitchOp};
use terrace_dialects::scf::{ConditionOp, ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp};
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

use crate::conversion::{Replacement, replace_all, replacements};

/// The pass.
pub static CONVERT_SCF_TO_CF: Pass = Pass {
    name: "convert-scf-to-cf",
    summary: "Turns structured control flow into branches between blocks.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        replace_all(pass, root, super::serialize::REPLACEMENTS).and_then(|()| replace_all(pass, root, REPLACEMENTS))
    },
};

const REPLACEMENTS: &[Replacement] = replacements! {
    ForOp => for_loop,
    WhileOp => while_loop,
    IfOp => |b, op| {
        let (condition, regions, has_results) = (op.condition(b), [op.then_region(b), op.else_region(b)], !op.results(b).is_empty());
        let (end, results) = continuation(b, *op);
        if has_results {
            // As upstream does, the results arrive in a block of their own.
            let point = InsertionPoint::at_start(b, end);
            let rest = b.split_block(point);
            jump(&mut b.at(InsertionPoint::at_end(end)), rest, &[]);
        }
        let targets = regions.map(|region| place(b, region, end));
        CondBranchOp::build(b, condition, &[], &[]).to(&targets).finish();
        Some(results)
    },
    ExecuteRegionOp => |b, op| {
        let (end, results) = continuation(b, *op);
        let entry = place(b, op.region(b), end);
        jump(b, entry, &[]);
        Some(results)
    },
    IndexSwitchOp => |b, op| {
        let ((end, results), cases) = (continuation(b, *op), op.cases(b));
        let mut targets: Vec<_> = [op.case_regions(b), &[op.default_region(b)]].concat().into_iter().map(|region| place(b, region, end)).collect();
        targets.rotate_right(1);
        // Upstream always cuts the selector to 32 bits, which confuses cases that differ above those.
        let flag = b.resize(op.selector(b), Type::I64, true);
        let values = (!cases.is_empty()).then(|| b.dense_attribute(b.vector_type(&[cases.len() as i64], Type::I64), cases.iter().map(|&case| case as u128)));
        let segments = b.dense_array_attribute(Type::I32, &vec![0; cases.len()]);
        SwitchOp::build(b, flag, &[], &[]).with_some("case_values", values).with("case_operand_segments", segments).to(&targets).finish();
        Some(results)
    },
};

fn jump(b: &mut Builder, target: Block, arguments: &[Value]) {
    BranchOp::build(b, arguments).to(&[target]).finish();
}

/// Moves what follows `op` to a new block.
fn rest_of_block(b: &mut Builder, op: Operation) -> Block {
    let point = InsertionPoint::after(b, op);
    b.split_block(point)
}

/// The same, where the new block takes the results of `op` as arguments.
fn continuation(b: &mut Builder, op: Operation) -> (Block, Values) {
    let (block, location) = (rest_of_block(b, op), b.location);
    (block, op.result_types(b).into_iter().map(|ty| b.add_argument(block, ty, location)).collect())
}

/// Moves a region's blocks before `end`.
fn move_before(b: &mut Builder, region: Region, end: Block) {
    let parent = end.parent_region(b).expect("the block was split from one in a region");
    b.move_blocks(region, parent, Some(end));
}

/// Makes each `scf.yield` of a region a jump to `target`.
fn yield_to(b: &mut Builder, region: Region, target: Block) {
    for end in region.blocks(b).filter_map(|block| block.terminator(b)?.cast::<YieldOp>(b)).collect::<Vec<_>>() {
        let values = Values::from(end.values(b));
        jump(&mut Builder::rewriting(b, end), target, &values);
        b.erase(end);
    }
}

/// Puts a region before `end` and makes it lead there. Returns where it starts.
fn place(b: &mut Builder, region: Region, end: Block) -> Block {
    let entry = region.entry(b).unwrap_or(end);
    yield_to(b, region, end);
    move_before(b, region, end);
    entry
}

fn for_loop(b: &mut Builder, op: ForOp) -> Option<Values> {
    let (test, counter, region, end) = (op.body(b), op.induction_variable(b), op.region(b), rest_of_block(b, *op));
    let (start, results) = (InsertionPoint::at_start(b, test), Values::from(op.carried(b)));
    let body = b.split_block(start);
    let last = region.last_block(b)?.terminator(b)?;
    let latch = &mut b.at(InsertionPoint::before(last));
    let next = [&[arith::AddIOp::build(latch, counter, op.step(latch)).value()], last.operands(latch)].concat();
    jump(latch, test, &next);
    b.erase(last);
    move_before(b, region, end);
    let initial = [&[op.lower_bound(b)], op.initial(b)].concat();
    jump(b, test, &initial);
    let (upper, predicate) =
        (op.upper_bound(b), if op.is_unsigned(b) { IntegerPredicate::Ult } else { IntegerPredicate::Slt });
    let b = &mut b.at(InsertionPoint::at_end(test));
    let goes_on = arith::CmpIOp::build(b, counter, upper).with("predicate", predicate).value();
    CondBranchOp::build(b, goes_on, &[], &[]).to(&[body, end]).finish();
    Some(results)
}

fn while_loop(b: &mut Builder, op: WhileOp) -> Option<Values> {
    let (before, after, initial, end) = (op.before(b), op.after(b), Values::from(op.initial(b)), rest_of_block(b, *op));
    let (first, second, test) =
        (before.entry(b)?, after.entry(b)?, before.last_block(b)?.terminator(b)?.cast::<ConditionOp>(b)?);
    let (condition, values) = (test.condition(b), Values::from(test.values(b)));
    // When the second region only passes its arguments on, the first loops to itself.
    let is_do_while =
        second.first(b).is_some_and(|only| only.is::<YieldOp>(b) && only.operands(b) == second.arguments(b));
    CondBranchOp::build(&mut Builder::rewriting(b, test), condition, &values, &[])
        .to(&[if is_do_while { first } else { second }, end])
        .finish();
    b.erase(test);
    move_before(b, before, end);
    if !is_do_while {
        yield_to(b, after, first);
        move_before(b, after, end);
    }
    jump(b, first, &initial);
    Some(values)
}
