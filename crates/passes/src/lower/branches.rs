//! `convert-scf-to-cf`: turns loops and conditionals into branches between blocks.
//!
//! ```mlir
//! scf.for %i = %a to %b step %s {        cf.br ^test(%a)
//!   …                               =>   ^test(%i): cf.cond_br (%i < %b), ^body, ^end
//! }                                      ^body: …; cf.br ^test(%i + %s)
//!                                        ^end:
//! ```

use terrace_dialects::arith::{AddIOp, ArithBuilder, CmpIOp};
use terrace_dialects::cf::{CfBuilder, CondBranchOp};
use terrace_dialects::scf::{ConditionOp, ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp, YieldOp};
use terrace_ir::pass::prelude::*;

use crate::conversion::{Replacement, replace_all, replacements};

/// The pass.
pub static CONVERT_SCF_TO_CF: Pass = Pass {
    name: "convert-scf-to-cf",
    summary: "Turns structured control flow into branches between blocks.",
    options: &[PassOption::new(
        "allow-pattern-rollback",
        OptionKind::Flag,
        "true",
        "Makes no difference: nothing is ever rolled back.",
    )],
    scope: Scope::Local,
    run: |pass, root| {
        replace_all(pass, root, super::serialize::REPLACEMENTS).and_then(|()| replace_all(pass, root, REPLACEMENTS))
    },
};

const REPLACEMENTS: &[Replacement] = replacements! {
    ForOp => for_loop,
    WhileOp => while_loop,
    IfOp => conditional,
    IndexSwitchOp => switch,
    ExecuteRegionOp => |b, op| Some(op.inline_blocks(b)),
};

fn conditional(b: &mut Builder, op: IfOp) -> Option<Values> {
    let (condition, regions, (end, results)) =
        (op.condition(b), [op.then_region(b), op.else_region(b)], b.continuation(*op));
    if !results.is_empty() {
        // As upstream does, the results arrive in a block of their own.
        let point = InsertionPoint::at_start(b, end);
        let rest = b.split_block(point);
        b.at(InsertionPoint::at_end(end)).jump(rest, &[]);
    }
    let targets = regions.map(|region| b.splice(region, end, end));
    CondBranchOp::build(b, condition, &[], &[]).to(&targets).finish();
    Some(results)
}

fn switch(b: &mut Builder, op: IndexSwitchOp) -> Option<Values> {
    let (selector, default, (end, results)) = (op.selector(b), op.default_region(b), b.continuation(*op));
    let cases = op.cases(b).iter().zip(op.case_regions(b).to_vec());
    let cases: Vec<_> =
        cases.map(|(&case, region)| (case as u128, b.splice(region, end, end), Values::new())).collect();
    // Upstream always cuts the selector to 32 bits, which confuses cases that differ above those.
    let (default, flag) = (b.splice(default, end, end), b.resize(selector, Type::I64, true));
    b.switch(flag, default, &[], &cases);
    Some(results)
}

fn for_loop(b: &mut Builder, op: ForOp) -> Option<Values> {
    let (test, counter, region, end) = (op.body(b), op.induction_variable(b), op.region(b), rest_of_block(b, *op));
    let (start, results) = (InsertionPoint::at_start(b, test), Values::from(op.carried(b)));
    let body = b.split_block(start);
    let (latch, step) = (region.last_block(b)?, op.step(b));
    let last = latch.terminator(b)?;
    let next =
        [&[AddIOp::build(&mut b.at(InsertionPoint::before(last)), counter, step).value()], last.operands(b)].concat();
    b.set_operands(last, &next);
    b.splice(region, end, test);
    annotate_latch(b, *op, latch);
    let initial = [&[op.lower_bound(b)], op.initial(b)].concat();
    b.jump(test, &initial);
    let (upper, predicate) = (op.upper_bound(b), op.predicate(b));
    let b = &mut b.at(InsertionPoint::at_end(test));
    let goes_on = CmpIOp::build(b, counter, upper).with("predicate", predicate).value();
    CondBranchOp::build(b, goes_on, &[], &[]).to(&[body, end]).finish();
    Some(results)
}

fn while_loop(b: &mut Builder, op: WhileOp) -> Option<Values> {
    let (before, after, initial, end) = (op.before(b), op.after(b), Values::from(op.initial(b)), rest_of_block(b, *op));
    let (first, second, deciding, last) =
        (op.before_block(b), op.after_block(b), before.last_block(b)?, after.last_block(b)?);
    let test = deciding.terminator(b)?.cast::<ConditionOp>(b)?;
    let (condition, values) = (test.condition(b), Values::from(test.values(b)));
    // When the second region only passes its arguments on, the first loops to itself.
    let is_do_while =
        second.first(b).is_some_and(|only| only.is::<YieldOp>(b) && only.operands(b) == second.arguments(b));
    CondBranchOp::build(&mut Builder::rewriting(b, test), condition, &values, &[])
        .to(&[if is_do_while { first } else { second }, end])
        .finish();
    b.erase(test);
    b.splice(before, end, end);
    if !is_do_while {
        b.splice(after, end, first);
    }
    annotate_latch(b, *op, if is_do_while { deciding } else { last });
    b.jump(first, &initial);
    Some(values)
}

/// Moves what follows `op` to a new block.
fn rest_of_block(b: &mut Builder, op: Operation) -> Block {
    let point = InsertionPoint::after(b, op);
    b.split_block(point)
}

/// LLVM looks for a loop's annotations on the branch that leads back.
fn annotate_latch(ir: &mut Ir, repeated: Operation, latch: Block) {
    const NAME: &str = "llvm.loop_annotation";
    if let (Some(annotation), Some(branch)) = (repeated.attribute(ir, NAME), latch.last(ir)) {
        ir.set_attribute(branch, NAME, annotation);
    }
}
