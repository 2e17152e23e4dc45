//! `loop-invariant-code-motion`: moves out of a loop what is the same in every iteration. Only
//! what cannot fail is moved, since the loop may not run at all. MLIR calls views and slices pure,
//! but one that is out of bounds stops a run, so those only leave a loop that is sure to run.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {         %0 = arith.mulf %a, %b : f32
//!   %0 = arith.mulf %a, %b : f32       =>   scf.for %i = %c0 to %n step %c1 {
//!   memref.store %0, %m[%i]                   memref.store %0, %m[%i]
//! }                                         }
//! ```

use terrace_dialects::{affine, linalg, memref, scf, tensor, vector};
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
        let runs = trip_count(pass, repeated).is_some_and(|count| count > 0);
        for op in repeated.children(pass).collect::<Vec<_>>() {
            let is_outside =
                |value: &Value| !value.is_defined_inside(pass, repeated) || value.is_defined_inside(pass, op);
            let is_invariant = || op.preorder(pass).all(|inner| inner.operands(pass).iter().all(is_outside));
            if !op.has(pass, Traits::TERMINATOR)
                && op.is_pure(pass)
                && is_invariant()
                && (runs || !may_overreach(pass, op))
            {
                pass.move_to(op, InsertionPoint::before(repeated));
            }
        }
    }
    Ok(())
}

fn trip_count(ir: &Ir, repeated: Operation) -> Option<u64> {
    match repeated.cast::<scf::ForOp>(ir) {
        Some(repeated) => repeated.trip_count(ir),
        None => repeated.cast::<affine::ForOp>(ir)?.trip_count(ir),
    }
}

/// Whether `op`, or something in it, counts on positions or sizes that the verifier could not check.
pub(crate) fn may_overreach(ir: &Ir, op: Operation) -> bool {
    let is_array = |ty: &Type| ty.is_memref(ir) || ty.is_tensor(ir);
    let is_open = |ty: &Type| {
        let is_loose = |(strides, offset): (SmallVec<_>, i64)| offset == DYNAMIC || strides.contains(&DYNAMIC);
        *ty == Type::INDEX
            || is_array(ty) && (!ty.has_static_shape(ir) || ty.strides_and_offset(ir).is_some_and(is_loose))
    };
    op.preorder(ir).filter(|&op| !keeps_in_bounds(ir, op)).any(|op| {
        let operands = op.operand_types(ir);
        op.is::<memref::ReinterpretCastOp>(ir)
            || operands.iter().any(is_open) && operands.iter().chain(&op.result_types(ir)).any(is_array)
    })
}

/// Whether it reaches no element, or else clips what it reaches in every dimension.
fn keeps_in_bounds(ir: &Ir, op: Operation) -> bool {
    let read = op.cast::<vector::TransferReadOp>(ir).map(|op| op.transfer(ir));
    let transfer = read.or_else(|| Some(op.cast::<vector::TransferWriteOp>(ir)?.transfer(ir)));
    op.has(ir, Traits::FORWARDS)
        || op.results(ir).all(|result| result.ty(ir) == Type::INDEX) && !op.is::<tensor::ExtractOp>(ir)
        || op.cast::<linalg::PackOp>(ir).is_some_and(|op| op.padding_value(ir).is_some())
        || transfer
            .is_some_and(|own| own.in_bounds.iter().filter(|&&is_promised| !is_promised).count() == own.indices.len())
}
