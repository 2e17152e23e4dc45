//! `mark-independent-loops`: finds the outermost large loops with independent iterations in nests that were scheduled
//! by hand, with steps or vectors. The other passes leave such nests as they are, but threads can share them.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c8 {                 scf.for %i = %c0 to %n step %c8 {
//!   vector.store %v, %a[%i] : vector<8xf32>    =>     vector.store %v, %a[%i] : vector<8xf32>
//! }                                                 } {terrace.independent}
//! ```
//!
//! A loop that the source calls parallel is no exception: a race would make its result depend on the threads.

use terrace_dialects::scf::ForOp;
use terrace_ir::pass::prelude::*;

use crate::analysis::{Aliases, is_independent, is_plain, most_work, shared_accesses_of_any_width};
use crate::optimize::loops::{INDEPENDENT, has_vectors, outer_loops};
use crate::optimize::share::MIN_WORK;

/// The pass.
pub static MARK_INDEPENDENT_LOOPS: Pass = Pass {
    name: "mark-independent-loops",
    summary: "Marks the large loops with steps or vectors whose iterations do not depend on each other.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| {
        let aliases = Aliases::around(pass, module);
        mark_within(pass, &aliases, module);
        Ok(())
    },
};

fn mark_within(ir: &mut Ir, aliases: &Aliases, parent: Operation) {
    for repeated in outer_loops(ir, parent) {
        if repeated.attribute(ir, INDEPENDENT).is_some() || most_work(ir, repeated) < MIN_WORK {
            continue;
        }
        match is_scheduled_and_independent(ir, aliases, repeated) {
            true => ir.set_attribute(repeated, INDEPENDENT, Attribute::UNIT),
            false => mark_within(ir, aliases, *repeated),
        }
    }
}

fn is_scheduled_and_independent(ir: &Ir, aliases: &Aliases, repeated: ForOp) -> bool {
    let step = repeated.step(ir);
    let counts_up = step.ty(ir) == Type::INDEX && step.constant_integer(ir) > Some(0) && !repeated.is_unsigned(ir);
    counts_up
        && repeated.initial(ir).is_empty()
        && repeated.trip_count(ir).is_none_or(|count| count > 1)
        && shared_accesses_of_any_width(ir, repeated).is_ok_and(|accesses| {
            (has_vectors(ir, repeated) || !is_plain(ir, repeated))
                && is_independent(ir, aliases, &accesses, repeated, repeated)
        })
}
