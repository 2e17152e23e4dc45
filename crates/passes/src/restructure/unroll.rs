//! `affine-loop-unroll`: repeats the body of each innermost loop.
//!
//! ```mlir
//!                                    affine.for %i = 0 to 4 step 2 {
//! affine.for %i = 0 to 5 {             "use"(%i)
//!   "use"(%i)                  =>      %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
//! }                                    "use"(%next)
//!                                    }
//!                                    "use"(%c4)
//! ```

use terrace_dialects::affine::ForOp;
use terrace_ir::pass::prelude::*;

use super::trips::{advance, check_groups, promote_single_iteration, split_off_remainder};
use crate::affine::polyhedral::{Verdict, constant_trip_count};

/// The pass.
pub static UNROLL: Pass = Pass {
    name: "affine-loop-unroll",
    summary: "Repeats the body of each innermost affine loop, so that the loop runs less often or goes away.",
    options: &[
        PassOption::new(
            "unroll-factor",
            OptionKind::AtLeast(FULLY),
            "4",
            "How many copies to make, or -1 for one of each iteration.",
        ),
        PassOption::flag("unroll-up-to-factor", "Fully unroll a loop that runs fewer times than the factor."),
        PassOption::new(
            "unroll-num-reps",
            OptionKind::AtLeast(0),
            "1",
            "How many times to unroll the loops that are then innermost.",
        ),
        PassOption::new(
            "unroll-full-threshold",
            OptionKind::AtLeast(-1),
            "-1",
            "With a factor of -1, unroll just the loops that run at most this often, innermost or not.",
        ),
        PassOption::flag("cleanup-unroll", "Fully unroll a loop that would leave iterations over."),
    ],
    scope: Scope::Local,
    run,
};

const FULLY: i64 = -1;

/// Repetitions stop here, since one that only finds empty loops would go on for ever.
const MAX_REPETITIONS: i64 = terrace_ir::MAX_NESTING as i64;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let (factor, threshold) = (pass.integer("unroll-factor"), pass.integer("unroll-full-threshold"));
    if factor == 0 {
        return Err(Diagnostic::error("`unroll-factor` must be positive, or -1"));
    }
    let loops = |ir: &Ir| root.postorder(ir).into_iter().filter_map(|op| op.cast::<ForOp>(ir)).collect::<Vec<_>>();
    if factor == FULLY && threshold >= 0 {
        let mut short = loops(pass);
        short.retain(|&repeated| constant_trip_count(pass, repeated).is_some_and(|count| count <= threshold));
        unroll_all(pass, short, factor);
        return Ok(());
    }
    for _ in 0..pass.integer("unroll-num-reps").min(MAX_REPETITIONS) {
        let mut innermost = loops(pass);
        innermost.retain(|repeated| repeated.preorder(pass).skip(1).all(|op| !op.is::<ForOp>(pass)));
        if !unroll_all(pass, innermost, factor) {
            break;
        }
    }
    Ok(())
}

/// Says whether any loop could be unrolled.
fn unroll_all(pass: &mut PassContext, loops: Vec<ForOp>, factor: i64) -> bool {
    let (is_up_to, avoids_remainder) = (pass.flag("unroll-up-to-factor"), pass.flag("cleanup-unroll"));
    let mut is_changed = false;
    for repeated in loops {
        let count = constant_trip_count(pass, repeated);
        let is_full = match factor {
            FULLY => true,
            _ if is_up_to => count.is_some_and(|count| count < factor),
            _ => avoids_remainder && factor > 1 && check_groups(pass, repeated, factor) != Ok(false),
        };
        let factor = if is_full { count.ok_or("its trip count is not a constant".into()) } else { Ok(factor) };
        match factor.and_then(|factor| unroll(pass, repeated, factor)) {
            Ok(()) => is_changed = true,
            Err(reason) => pass.remark(repeated, format_args!("not unrolled, because {reason}")),
        }
    }
    is_changed
}

/// Makes each iteration do the work of `factor`.
pub(super) fn unroll(ir: &mut Ir, repeated: ForOp, factor: i64) -> Verdict {
    let body = repeated.body(ir);
    let operations = body.body(ir);
    if factor > 1 {
        if operations.is_empty() {
            return Ok(());
        }
        if check_groups(ir, repeated, factor)? {
            split_off_remainder(ir, repeated, factor);
        }
        let (step, counter, carried) =
            (repeated.step(ir), repeated.induction_variable(ir), Values::from(repeated.carried(ir)));
        let end = body.terminator(ir).expect("a loop has a terminator");
        let mut yielded = Values::from(end.operands(ir));
        let mut b = Builder::rewriting(ir, repeated);
        b.point = InsertionPoint::before(end);
        for copy in 1..factor {
            let mut mapping = Mapping::default();
            mapping.extend(&carried, &yielded);
            advance(&mut b, counter, copy * step, &mut mapping);
            operations.iter().for_each(|&op| _ = b.copy(op, &mut mapping));
            yielded = mapping.values(end.operands(&b));
        }
        ir.set_operands(end, &yielded);
        ir.set_attribute(repeated, "step", ir.integer_attribute(Type::INDEX, step * factor));
    }
    promote_single_iteration(ir, repeated);
    Ok(())
}
