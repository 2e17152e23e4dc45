//! `affine-loop-invariant-code-motion`: moves out of an affine loop what is the same in every
//! iteration, even loads, stores and whole inner loops. What could fail or have an effect is
//! moved only if the loop is sure to run.
//!
//! ```mlir
//! affine.for %i = 0 to 8 {             %0 = affine.load %a[0]
//!   %0 = affine.load %a[0]        =>   affine.for %i = 0 to 8 {
//!   affine.store %0, %b[%i]              affine.store %0, %b[%i]
//! }                                    }
//! ```

use terrace_dialects::affine::{ForOp, IfOp, ParallelOp};
use terrace_ir::pass::prelude::*;

use super::polyhedral::{Access, Memory, Verdict, dependence, is_sure_to_run};
use crate::transform::may_overreach;

/// The pass.
pub static LOOP_INVARIANT_CODE_MOTION: Pass = Pass {
    name: "affine-loop-invariant-code-motion",
    summary: "Moves out of each affine loop the computations, loads and stores that are the same in every iteration.",
    options: &[],
    scope: Scope::On("func.func"),
    run,
};

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let memory = Memory::around(pass, function);
    for op in function.postorder(pass) {
        let Some(repeated) = op.cast::<ForOp>(pass) else { continue };
        let (accesses, runs) = (Access::within(pass, repeated), is_sure_to_run(pass, repeated));
        for op in repeated.body(pass).body(pass) {
            if !is_candidate(pass, op, repeated) {
                continue;
            }
            match check_motion(pass, &memory, op, &accesses, runs) {
                Ok(()) => pass.move_to(op, InsertionPoint::before(repeated)),
                Err(reason) => pass.remark(op, format_args!("this stays in its loop, because {reason}")),
            }
        }
    }
    Ok(())
}

/// Whether `op` uses nothing that `repeated` defines, and has no effects but affine accesses.
fn is_candidate(ir: &Ir, op: Operation, repeated: ForOp) -> bool {
    op.preorder(ir).all(|inner| {
        let is_affine = inner.is::<ForOp>(ir) || inner.is::<ParallelOp>(ir) || inner.is::<IfOp>(ir);
        let is_invariant = |value: &Value| !value.is_defined_inside(ir, repeated) || value.is_defined_inside(ir, op);
        inner.operands(ir).iter().all(is_invariant)
            && (is_affine || inner.has_no_effects(ir) || Access::affine(ir, inner).is_some())
    })
}

/// Checks that running `op` once, before a loop that makes `accesses`, has the same effect.
fn check_motion(ir: &Ir, memory: &Memory, op: Operation, accesses: &[Access], loop_runs: bool) -> Verdict {
    for own in Access::within(ir, op) {
        if let Some(other) = accesses.iter().find(|other| other.op != own.op && memory.may_conflict(ir, other, &own)) {
            return Err(dependence(ir, other, &own, "may be broken"));
        }
    }
    (loop_runs || op.is_pure(ir) && !may_overreach(ir, op))
        .then_some(())
        .ok_or_else(|| "the loop may not run at all".into())
}
