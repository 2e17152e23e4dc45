//! Making a complex number from its parts, or from their bits.

use terrace_ir::declare::prelude::*;

use super::simplify::{fold_creation, merge_bitcasts};
use super::{COMPLEX_FLOAT, meaning, part_of};
use crate::scalar::Scalar;

operations! {
    /// Makes a complex number from a real and an imaginary part.
    CreateOp = "complex.create"(real: one(FLOAT), imaginary: one(FLOAT)) -> (complex: one(COMPLEX_FLOAT)) {
        traits: PURE,
        types: [
            Same(&["real", "imaginary"]),
            Derived("real", "complex", part_of),
            Derived("complex", "real", |ctx, part| Some(ctx.ty(TypeKind::Complex(part)))),
        ],
        format: " $real, $imaginary$attributes : $type(complex)",
        example: "%0 = complex.create %x, %y : complex<f32>",
        interfaces: [&Scalar(|x| meaning::join(x.width(), x.bits[0], x.bits[1]))],
        fold: fold_creation,
    }

    /// Reads the bits of a complex number as one integer or float, or the reverse.
    BitcastOp = "complex.bitcast"(operand: one(ANY)) -> (result: one(ANY)) {
        traits: PURE,
        format: " $operand$attributes : $type(operand) to $type(result)",
        example: "%0 = complex.bitcast %z : complex<f32> to i64",
        verify: verify_bitcast,
        interfaces: [&Scalar(|x| Ok(x.bits[0]))],
        fold: |ir: &mut Ir, op: BitcastOp| (op.operand(ir).ty(ir) == op.result(ir).ty(ir)).then(|| op.operand(ir).into()),
        canonicalize: [pattern!(merge_bitcasts)],
    }
}

fn verify_bitcast(ir: &Ir, op: BitcastOp) -> Result {
    let (from, to) = (op.operand(ir).ty(ir), op.result(ir).ty(ir));
    let (part, whole) = match (from.complex_part(ir), to.complex_part(ir)) {
        _ if from == to => return Ok(()),
        (Some(part), None) => (part, to),
        (None, Some(part)) => (part, from),
        _ => return Err(op.error(ir, "needs exactly one of its two types to be complex")),
    };
    let width = 2 * part.width(ir).unwrap_or(0);
    ensure!(
        ir,
        op,
        whole != Type::INDEX && whole.width(ir) == Some(width),
        "needs an integer or a float of {width} bits, not `{}`",
        whole.display(ir)
    );
    Ok(())
}
