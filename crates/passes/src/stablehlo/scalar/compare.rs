//! Comparisons of every kind of element.

use terrace_dialects::arith::{self, FloatPredicate, IntegerPredicate};
use terrace_dialects::stablehlo::ComparisonDirection as Direction;
use terrace_ir::FloatKind;

use super::Kind;
use crate::term::Term;

/// Each direction, with its predicates for floats, signed integers and unsigned ones.
pub const PREDICATES: [(Direction, FloatPredicate, IntegerPredicate, IntegerPredicate); 6] = {
    use {FloatPredicate as Float, IntegerPredicate as Integer};
    [
        (Direction::Eq, Float::Oeq, Integer::Eq, Integer::Eq),
        (Direction::Ne, Float::Une, Integer::Ne, Integer::Ne),
        (Direction::Lt, Float::Olt, Integer::Slt, Integer::Ult),
        (Direction::Le, Float::Ole, Integer::Sle, Integer::Ule),
        (Direction::Gt, Float::Ogt, Integer::Sgt, Integer::Ugt),
        (Direction::Ge, Float::Oge, Integer::Sge, Integer::Uge),
    ]
};

/// Complex numbers are ordered by their real parts, and then by their imaginary ones.
pub fn compare<'a>(direction: Direction, x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (_, float, signed, unsigned) =
        PREDICATES.into_iter().find(|row| row.0 == direction).expect("every direction is listed");
    match x.kind() {
        Kind::Float => x.compare(float, y),
        Kind::Signed => x.compare(signed, y),
        Kind::Complex => {
            let [(a, b), (c, d)] = [x, y].map(Term::parts);
            a.equals(c).select(b.compare(float, d), a.compare(float, c))
        }
        _ => x.compare(unsigned, y),
    }
}

pub fn is_less<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    compare(Direction::Lt, x, y)
}

/// A signed integer that sorts as a float does in IEEE 754's total order: -NaN, -∞, …, -0, +0, …, +∞, +NaN.
pub fn total_order_key(x: Term) -> Term {
    let bits = x.bits();
    if !has_sign(x) {
        return bits ^ bits.with_bits(1 << (x.width() - 1));
    }
    bits ^ bits.combine::<arith::ShRSIOp>(i64::from(x.width()) - 1) >> 1
}

/// Whether the format of a float has negative numbers.
pub fn has_sign(x: Term) -> bool {
    x.with_builder(|b| x.value.ty(b).element(b).float_kind(b)) != Some(FloatKind::F8E8M0FNU)
}

pub fn select<'a>(pred: Term<'a>, on_true: Term<'a>, on_false: Term<'a>) -> Term<'a> {
    pred.select(on_true, on_false)
}

pub fn is_inf(x: Term) -> Term {
    is_pos_inf(x.widened().abs())
}

pub fn is_pos_inf(x: Term) -> Term {
    x.widened().equals(f64::INFINITY)
}

pub fn is_neg_inf(x: Term) -> Term {
    x.widened().equals(f64::NEG_INFINITY)
}
