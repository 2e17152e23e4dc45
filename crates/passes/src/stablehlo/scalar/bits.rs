//! Operations on the bits of integers and floats.

use terrace_dialects::arith::{self, IntegerPredicate};
use terrace_dialects::math;
use terrace_ir::prelude::*;

use crate::term::Term;

pub fn and<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    x & y
}

pub fn or<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    x | y
}

pub fn xor<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    x ^ y
}

pub fn not(x: Term) -> Term {
    !x
}

pub fn popcnt(x: Term) -> Term {
    x.map::<math::CtPopOp>()
}

pub fn count_leading_zeros(x: Term) -> Term {
    x.map::<math::CountLeadingZerosOp>()
}

/// A shift by the width or more moves every bit out, and so does one by a negative amount.
pub fn shift_left<'a>(x: Term<'a>, amount: Term<'a>) -> Term<'a> {
    (x << within_width(amount)).unless(is_too_far(amount), 0)
}

pub fn shift_right_logical<'a>(x: Term<'a>, amount: Term<'a>) -> Term<'a> {
    (x >> within_width(amount)).unless(is_too_far(amount), 0)
}

pub fn shift_right_arithmetic<'a>(x: Term<'a>, amount: Term<'a>) -> Term<'a> {
    x.combine::<arith::ShRSIOp>(within_width(amount))
}

fn within_width(amount: Term) -> Term {
    amount.combine::<arith::MinUIOp>(i64::from(amount.width()) - 1)
}

fn is_too_far(amount: Term) -> Term {
    amount.compare(IntegerPredicate::Ugt, i64::from(amount.width()) - 1)
}

/// Rounds a float to a format with so many bits of exponent and mantissa, and no subnormal numbers.
pub fn reduce_precision(x: Term, exponent: u32, mantissa: u32) -> Term {
    let format = x.with_builder(|b| x.value.ty(b).float_kind(b)).unwrap_or(FloatKind::F64);
    let (own_mantissa, mut bits) = (format.precision() - 1, x.bits());
    if mantissa < own_mantissa {
        let lost = i64::from(own_mantissa - mantissa);
        let below_half = (1 << (lost - 1)) - 1;
        let rounded = (bits + (bits >> lost & 1) + below_half) & -1 << lost;
        // In a format that has no infinity, rounding up may carry into the sign.
        bits = rounded.unless((rounded ^ bits).below(0), (x.widened() * f64::INFINITY).to(x.element()).bits());
    }
    // A format with no mantissa has no NaN.
    let (rounded, nan) = (bits.reinterpreted(x.element()), if mantissa == 0 { x.constant(f64::INFINITY) } else { x });
    if exponent >= format.width() - format.precision() {
        return rounded.unless(x.is_nan(), nan);
    }
    let (wide, bias) = (rounded.widened(), (1 << exponent.saturating_sub(1)) - 1);
    let (overflows, underflows) = (wide.abs().at_least(2_f64.powi(bias + 1)), wide.abs().below(2_f64.powi(1 - bias)));
    let limited = wide.unless(overflows, f64::INFINITY).unless(underflows, 0.0).combine::<math::CopySignOp>(wide);
    limited.to(x.element()).unless(x.is_nan(), nan)
}

/// The float that follows `x` on the way to `y`. Neighbouring floats of one sign have neighbouring bits.
pub fn next_after<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let (bits, sign) = (x.bits(), x.bits().with_bits(1 << (x.width() - 1)));
    let goes_outward = x.below(y) ^ x.widened().below(0.0);
    let next = goes_outward.select(bits + 1, bits - 1).unless(x.widened().equals(0.0), y.bits() & sign | 1);
    next.reinterpreted(x.element()).unless(x.equals(y), y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}
