//! Comparisons.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::*;
use crate::arith::IntegerPredicate::*;

pub fn fold_comparison(ir: &mut Ir, op: CmpIOp) -> Option<Folded> {
    let (lhs, rhs, predicate) = (op.lhs(ir), op.rhs(ir), op.predicate(ir));
    if lhs == rhs {
        return filled(ir, op.result(ir), predicate.holds(Equal).into()).map(Folded::from);
    }
    if lhs.constant(ir).is_some() && rhs.constant(ir).is_none() {
        ir.set_operands(op, &[rhs, lhs]);
        ir.set_attribute(op, "predicate", predicate.swapped());
        return Some(Folded::InPlace);
    }
    let tested = match (predicate, splat(ir, rhs)?) {
        (Ne, 0) => extended(ir, lhs).map_or(lhs, |(original, _)| original),
        (Eq, 1) => lhs,
        _ => return None,
    };
    (tested.ty(ir) == op.result(ir).ty(ir)).then(|| tested.into())
}

/// Anything is unordered with a NaN.
pub fn fold_float_comparison(ir: &mut Ir, op: CmpFOp) -> Option<Folded> {
    either_way(ir, *op, |operand, _| float_splat(ir, operand).filter(|number| number.is_nan()))?;
    filled(ir, op.result(ir), op.predicate(ir).holds(None).into()).map(Folded::from)
}

/// `ext(a) == ext(b)` becomes `a == b`, and likewise for `!=`.
pub fn compare_before_widening(b: &mut Builder, op: CmpIOp) -> Option<()> {
    let (narrow, _) = both_extended(b, *op).filter(|_| matches!(op.predicate(b), Eq | Ne))?;
    b.set_operands(op, &narrow);
    Some(())
}

/// `sitofp(x) < 4.5` becomes `x <= 4`, and so on, where rounding `x` cannot change the answer.
pub fn compare_as_integers(b: &mut Builder, op: CmpFOp) -> Option<()> {
    let (bound, kind) = (float_splat(b, op.rhs(b)).filter(|bound| !bound.is_nan())?, format(b, op.rhs(b))?);
    let signed = input_of::<SIToFPOp>(b, op.lhs(b));
    let integer =
        signed.or_else(|| input_of::<UIToFPOp>(b, op.lhs(b))).filter(|&value| (1..=128).contains(&width(b, value)))?;
    let (limit, exact) =
        (2_f64.powi(width(b, integer) as i32 - i32::from(signed.is_some())), 2_f64.powi(kind.precision() as i32));
    // The conversion keeps order, so only integers that it rounds to the bound itself could mislead.
    let largest = kind.decode(kind.encode(limit));
    (largest >= limit
        && (limit <= exact || bound.abs() < exact || bound.abs() > largest)
        && kind != FloatKind::F8E8M0FNU)
        .then_some(())?;
    // What an integer equal to the whole part does tells which side of a fraction is meant.
    let (whole, holds) = (bound.trunc(), |ordering: Ordering| op.predicate(b).holds(Some(ordering)));
    let lowest = if signed.is_some() { -limit } else { 0.0 };
    let answers = match whole.partial_cmp(&bound)? {
        _ if bound < lowest => [holds(Greater); 3],
        _ if bound >= limit || whole < bound && whole + 1.0 == limit => [holds(Less); 3],
        at_whole => [Less, at_whole, Greater].map(holds),
    };
    let predicates = if signed.is_some() { [Eq, Ne, Slt, Sle, Sgt, Sge] } else { [Eq, Ne, Ult, Ule, Ugt, Uge] };
    let result = match predicates
        .into_iter()
        .find(|predicate| [Less, Equal, Greater].map(|ordering| predicate.holds(ordering)) == answers)
    {
        Some(predicate) => {
            let whole = b.splat(integer.ty(b), if whole < 0.0 { whole as i128 as u128 } else { whole as u128 });
            b.cmpi(predicate, integer, whole)
        }
        None => b.splat(op.result(b).ty(b), answers[0].into()),
    };
    replace(b, op, result)
}
