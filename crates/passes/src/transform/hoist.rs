//! `loop-invariant-code-motion`: moves out of a loop what is the same in every iteration. Only
//! what cannot fail is moved, since the loop may not run at all.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {         %0 = arith.mulf %a, %b : f32
//!   %0 = arith.mulf %a, %b : f32       =>   scf.for %i = %c0 to %n step %c1 {
//!   memref.store %0, %m[%i]                   memref.store %0, %m[%i]
//! }                                         }
//! ```

use terrace_ir::pass::prelude::*;

/// The pass.
pub static LOOP_INVARIANT_CODE_MOTION: Pass = Pass {
    name: "loop-invariant-code-motion",
    summary: "Moves out of each loop the pure operations that are the same in every iteration.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut loops = root.postorder(pass);
    // The bodies of `tensor.generate` and its kind repeat too, but patterns look for what is in them.
    loops.retain(|op| op.has(pass, Traits::LOOP | Traits::FORWARDS));
    for repeated in loops {
        for op in repeated.children(pass).collect::<Vec<_>>() {
            let is_outside =
                |value: &Value| !value.is_defined_inside(pass, repeated) || value.is_defined_inside(pass, op);
            let is_invariant = || op.preorder(pass).all(|inner| inner.operands(pass).iter().all(is_outside));
            if !op.has(pass, Traits::TERMINATOR) && op.is_pure(pass) && is_invariant() {
                pass.move_to(op, InsertionPoint::before(repeated));
            }
        }
    }
    Ok(())
}
