//! What pictures need to know about loops, conditionals and branches.

use terrace_dialects::linalg::LinalgOp;
use terrace_dialects::{affine, cf, scf};
use terrace_ir::prelude::*;
use terrace_ir::sign_extend;

/// The counters of a loop that has a fixed number of trips when it starts.
pub fn counters<'a>(ir: &'a Ir, op: Operation) -> Option<&'a [Value]> {
    if op.is::<scf::ParallelOp>(ir) || op.is::<affine::ParallelOp>(ir) {
        return Some(op.regions(ir)[0].arguments(ir));
    }
    let is_counted = op.is::<scf::ForOp>(ir) || op.is::<affine::ForOp>(ir) || op.is::<scf::ForallOp>(ir);
    let arguments = is_counted.then(|| op.regions(ir)[0].arguments(ir))?;
    Some(&arguments[..arguments.len() - op.results(ir).len()])
}

/// How many dimensions `op` adds to an iteration space: 0 unless it is a loop.
pub fn dimensions(ir: &Ir, op: Operation) -> usize {
    match (counters(ir, op), LinalgOp::of(ir, op)) {
        (Some(counters), _) => counters.len(),
        (_, Some(op)) => op.loop_count(ir),
        _ => op.is::<scf::WhileOp>(ir).into(),
    }
}

pub fn is_loop(ir: &Ir, op: Operation) -> bool {
    dimensions(ir, op) > 0
}

/// Whether each iteration hands values to the next.
pub fn carries_values(ir: &Ir, op: Operation) -> bool {
    (op.is::<scf::ForOp>(ir) || op.is::<affine::ForOp>(ir) || op.is::<scf::WhileOp>(ir)) && !op.results(ir).is_empty()
}

/// When `op` takes the successor or the region at `position`, if it has a choice.
pub fn choice(ir: &Ir, op: Operation, position: usize) -> String {
    let case = |value: &dyn Fn(usize) -> i128| {
        position.checked_sub(1).map_or("default".into(), |case| format!("case {}", value(case)))
    };
    if let Some(op) = op.cast::<cf::SwitchOp>(ir) {
        return case(&|case| sign_extend(op.cases(ir)[case], op.flag(ir).ty(ir).width(ir).unwrap_or(128).min(128)));
    }
    if let Some(op) = op.cast::<scf::IndexSwitchOp>(ir) {
        return case(&|case| op.cases(ir)[case].into());
    }
    let is_test = op.is::<cf::CondBranchOp>(ir)
        || op.is::<scf::IfOp>(ir)
        || op.is::<affine::IfOp>(ir)
        || op.is::<scf::ConditionOp>(ir);
    if is_test { (position == 0).to_string() } else { String::new() }
}

/// What to call one of the regions of `op`.
pub fn region_name(ir: &Ir, op: Operation, region: Region) -> &'static str {
    let is_first = op.regions(ir)[0] == region;
    let (first, others) = match () {
        _ if op.is::<scf::IfOp>(ir) || op.is::<affine::IfOp>(ir) => ("then", "else"),
        _ if op.is::<scf::WhileOp>(ir) => ("before", "do"),
        _ if op.is::<scf::IndexSwitchOp>(ir) => ("default", "case"),
        _ => ("body", "region"),
    };
    if is_first { first } else { others }
}
