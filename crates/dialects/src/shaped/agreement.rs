//! Checks that the types on the two sides of a cast, a copy or a view agree.

use terrace_ir::Error;
use terrace_ir::prelude::*;

/// Checks that two types hold the same kind of element.
pub(crate) fn verify_same_element(ir: &Ir, op: Operation, a: Type, b: Type) -> Result {
    let is_same = a.element(ir) == b.element(ir);
    ensure!(ir, op, is_same, "needs `{}` and `{}` to have one element type", a.display(ir), b.display(ir));
    Ok(())
}

/// Checks that two types hold the same kind of element, and could have one shape at run time.
pub(crate) fn verify_compatible(ir: &Ir, op: Operation, a: Type, b: Type) -> Result {
    verify_same_element(ir, op, a, b)?;
    verify_compatible_shape(ir, op, a, b)
}

/// Checks that two types could have one shape at run time.
pub(crate) fn verify_compatible_shape(ir: &Ir, op: Operation, a: Type, b: Type) -> Result {
    let agree = a.has_compatible_shape(ir, b);
    ensure!(
        ir,
        op,
        agree,
        "needs the shapes of `{}` and `{}` to agree wherever both are known",
        a.display(ir),
        b.display(ir)
    );
    Ok(())
}

/// The error that the operation's result should have been `expected`.
pub(crate) fn wrong_result(ir: &Ir, op: Operation, expected: Type) -> Error {
    op.error(ir, format_args!("gives `{}`, not `{}`", expected.display(ir), op.result(ir).ty(ir).display(ir)))
}
