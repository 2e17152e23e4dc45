//! Products, quotients and remainders of integers.

use terrace_ir::sign_extend;

use super::*;

pub fn fold_product(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    [rhs, lhs].get(usize::try_from(splat(ir, rhs)?).ok()?).map(|&value| value.into())
}

/// A signed product with 1 has a high half that depends on the sign.
pub fn fold_extended_product(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    match splat(ir, rhs)? {
        0 => Some(Folded::values(&[rhs, rhs])),
        1 if op.is::<MulUIExtendedOp>(ir) => {
            Some(Folded::To(smallvec![lhs.into(), FoldResult::Constant(filled(ir, lhs, 0)?)]))
        }
        _ => None,
    }
}

pub fn fold_quotient(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    is_splat_of(ir, rhs, 1).then(|| lhs.into())
}

/// `(a * b) / b` is also `a`, if the product promises not to wrap in the division's `reading`.
pub fn fold_quotient_of_product(ir: &mut Ir, op: Operation, reading: Overflow) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    fold_quotient(ir, op).or_else(|| {
        let product = producer::<MulIOp>(ir, lhs).filter(|product| product.overflow_flags(ir).contains(reading))?;
        other(product.operand_array(ir), rhs).map(Folded::from)
    })
}

pub fn fold_remainder(ir: &mut Ir, op: Operation) -> Option<Folded> {
    fold_quotient(ir, op).and_then(|_| filled(ir, op.result(ir), 0)).map(Folded::from)
}

/// `(x * 2) * 3` becomes `x * 6`.
pub fn merge_factors(b: &mut Builder, op: MulIOp) -> Option<()> {
    let inner = producer::<MulIOp>(b, op.lhs(b))?;
    let (value, first, second) = (inner.lhs(b), splat(b, inner.rhs(b))?, splat(b, op.rhs(b))?);
    let (factor, signed) = (first.wrapping_mul(second), |bits| sign_extend(bits, width(b, value)));
    // If the unsigned factor wraps, only zero could be multiplied by it.
    let flags = kept_flags(
        shared_flags(b, *op, *inner),
        signed(first).checked_mul(signed(second)) == Some(signed(factor)),
        true,
    );
    let factor = b.splat(value.ty(b), factor);
    let merged = MulIOp::build(b, value, factor).with("overflowFlags", flags).folded();
    replace(b, op, merged)
}

/// An extended product whose high half is unused becomes a `muli`.
pub fn drop_unused_high_half(b: &mut Builder, op: Operation) -> Option<()> {
    let [lhs, rhs] = op.operand_array(b);
    let low = op.results(b).last()?.is_unused(b).then(|| b.muli(lhs, rhs))?;
    b.replace(op, &[low, low]);
    Some(())
}

/// The high half of `x * 1` copies the sign of `x`. In one bit, that constant would be -1.
pub fn extend_sign_for_one(b: &mut Builder, op: MulSIExtendedOp) -> Option<()> {
    let value = Some(op.lhs(b)).filter(|&value| is_splat_of(b, op.rhs(b), 1) && width(b, value) > 1)?;
    let zero = b.splat(value.ty(b), 0);
    let is_negative = b.cmpi(IntegerPredicate::Slt, value, zero);
    let high = b.resize(is_negative, value.ty(b), true);
    b.replace(op, &[value, high]);
    Some(())
}
