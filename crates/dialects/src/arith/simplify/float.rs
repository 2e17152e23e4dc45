//! Float arithmetic. Each identity holds for NaN, infinities and both zeros, unless a flag excuses it.

use super::*;

/// The number that every element of a float constant is, if an `f64` holds it.
pub(super) fn float_splat(ir: &Ir, value: Value) -> Option<f64> {
    let (kind, bits) = (value.ty(ir).element(ir).float_kind(ir)?, splat(ir, value)?);
    Some(kind.decode(bits)).filter(|&number| number.is_nan() || kind.encode(number) == bits)
}

/// Folds to the left operand if the right one is exactly `neutral`.
pub fn fold_neutral(ir: &mut Ir, op: Operation, neutral: f64) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let value = float_splat(ir, rhs)?;
    (value.to_bits() == neutral.to_bits() || value.is_nan() && neutral.is_nan()).then(|| lhs.into())
}

pub fn fold_float_product(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [_, rhs] = op.operand_array(ir);
    let excuses = FastMath(FastMath::NO_NANS.0 | FastMath::NO_SIGNED_ZEROS.0);
    let vanishes = float_splat(ir, rhs)? == 0.0 && FastMath::of(ir, op).contains(excuses);
    if vanishes { Some(rhs.into()) } else { fold_neutral(ir, op, 1.0) }
}

pub fn fold_float_extreme(ir: &mut Ir, op: Operation, neutral: f64) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    (lhs == rhs).then(|| lhs.into()).or_else(|| fold_neutral(ir, op, neutral))
}

pub fn fold_negation(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [operand] = op.operand_array(ir);
    input_of::<NegFOp>(ir, operand).map(Folded::from)
}

/// `-a * -b` becomes `a * b`, and likewise for `/`.
pub fn cancel_negations(b: &mut Builder, op: Operation) -> Option<()> {
    let [lhs, rhs] = op.operand_array(b).map(|operand| input_of::<NegFOp>(b, operand));
    b.set_operands(op, &[lhs?, rhs?]);
    Some(())
}
