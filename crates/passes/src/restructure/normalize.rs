//! `affine-loop-normalize`: makes every affine loop count from 0 in steps of 1.
//!
//! ```mlir
//! affine.for %i = 2 to 11 step 3 {        affine.for %k = 0 to 3 {
//!   "use"(%i)                       =>      %i = affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%k)
//! }                                         "use"(%i)
//!                                         }
//! ```

use terrace_dialects::affine::{AppliedMap, ForOp, ParallelOp};
use terrace_ir::pass::prelude::*;

use super::trips::{apply, promote_single_iteration};
use crate::affine::polyhedral::{bounds_of, set_bounds, trip_counts};

/// The pass.
pub static NORMALIZE: Pass = Pass {
    name: "affine-loop-normalize",
    summary: "Makes each affine loop count from 0 in steps of 1.",
    options: &[PassOption::flag("promote-single-iter", "Replace a loop that runs once by its body.")],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let promotes = pass.flag("promote-single-iter");
    for op in root.postorder(pass) {
        let outcome = match (op.cast::<ForOp>(pass), op.cast::<ParallelOp>(pass)) {
            (Some(repeated), _) if promotes && promote_single_iteration(pass, repeated).is_some() => continue,
            (Some(repeated), _) => normalize_for(pass, repeated),
            (_, Some(parallel)) => normalize_parallel(pass, parallel),
            _ => continue,
        };
        if outcome.is_none() {
            pass.remark(op, "not normalized, because a bound is one of several or a step is not positive");
        }
    }
    Ok(())
}

fn normalize_for(ir: &mut Ir, repeated: ForOp) -> Option<()> {
    let ([lower, _], step, counter) = (bounds_of(ir, repeated), repeated.step(ir), repeated.induction_variable(ir));
    if lower.map.as_constant() != Some(0) || step != 1 {
        let counts = trip_counts(ir, repeated)?;
        restore(ir, *repeated, counter, old_counter(lower, counter, step).composed(ir, *repeated));
        set_bounds(ir, repeated, [AppliedMap::new(&AffineMap::constant(0), &[]), counts]);
        ir.set_attribute(repeated, "step", ir.integer_attribute(Type::INDEX, 1));
    }
    Some(())
}

fn normalize_parallel(ir: &mut Ir, parallel: ParallelOp) -> Option<()> {
    let lower = AppliedMap::new(parallel.lower_bounds_map(ir), parallel.lower_bounds_operands(ir));
    let upper = AppliedMap::new(parallel.upper_bounds_map(ir), parallel.upper_bounds_operands(ir));
    let (steps, counters) = (parallel.steps(ir), Values::from(parallel.induction_variables(ir)));
    let zeros = AffineMap::new(0, 0, steps.iter().map(|_| 0.into()));
    if lower.map.results == zeros.results && steps.iter().all(|&step| step == 1) {
        return Some(());
    }
    let is_plain =
        lower.map.results.len() + upper.map.results.len() == 2 * steps.len() && steps.iter().all(|&step| step > 0);
    let mut counts = is_plain.then_some(upper)?;
    let starts = counts.import(&lower);
    counts.map.results.iter_mut().zip(starts).for_each(|(end, start)| *end = &*end - start);
    counts = counts.composed(ir, *parallel);
    counts.map.results.iter_mut().zip(&steps).for_each(|(span, &step)| *span = span.ceil_div(step));
    for (level, (&counter, &step)) in counters.iter().zip(&steps).enumerate().rev() {
        restore(
            ir,
            *parallel,
            counter,
            old_counter(AppliedMap::new(&lower.map.sub_map([level]), &lower.operands), counter, step),
        );
    }
    ir.set_attribute(parallel, "steps", ir.array_attribute(steps.iter().map(|_| 1_i64.into_attribute(ir))));
    ir.set_attribute(parallel, "lowerBoundsMap", zeros);
    ir.set_attribute(parallel, "upperBoundsMap", counts.map);
    ir.set_operands(parallel, &counts.operands);
    Some(())
}

/// What a counter that went up from `start` in steps of `step` is, in terms of the normalized one.
fn old_counter(mut start: AppliedMap, counter: Value, step: i64) -> AppliedMap {
    let trips = start.import(&AppliedMap::new(&AffineMap::identity(1), &[counter])).remove(0);
    start.map.results[0] = &start.map.results[0] + trips * step;
    start
}

/// Computes `old` at the start of the body, and gives it to the users of `counter`.
fn restore(ir: &mut Ir, repeated: Operation, counter: Value, old: AppliedMap) {
    let start = InsertionPoint::after_value(ir, counter);
    let old = apply(&mut Builder::rewriting(ir, repeated).at(start), old);
    ir.replace_uses_if(counter, old, |ir, operand| Some(operand.owner(ir)) != old.defining_op(ir));
}
