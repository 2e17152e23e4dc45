//! The decimal digits of a float: as few as tell it from its neighbours, or a given number of them.
//!
//! The float is scaled by ten at a time as the sum of two `f64`, which is far more exact than the 18 digits that are kept.

use terrace_dialects::arith;
use terrace_dialects::math::{FloorOp, Log10Op, RoundEvenOp};
use terrace_ir::prelude::*;

use crate::term::Term;

/// As many digits as an `i64` always holds. Any later ones are printed as zeros.
pub const MAX_DIGITS: i64 = 18;

/// The number `digits / 10^places`.
#[derive(Clone, Copy)]
pub struct Decimal<'a> {
    pub digits: Term<'a>,
    pub places: Term<'a>,
}

impl<'a> Decimal<'a> {
    /// The magnitude of a finite `f64`, rounded to `most` digits after the point, or in scientific notation after
    /// the first digit. If a format is given, it stops, from `fewest` on, as soon as the digits single out a float of that format.
    pub fn of(x: Term<'a>, [fewest, most]: [Term<'a>; 2], is_scientific: Term<'a>, format: Option<FloatKind>) -> Self {
        let (x, zero) = (x.abs(), x.constant(0.0));
        let exponent =
            x.unless(x.equals(0.0), 1.0).map::<Log10Op>().map::<FloorOp>().convert::<arith::FPToSIOp>(Type::I64);
        let shift = exponent.unless(!is_scientific, 0);
        let most = (most - shift).min(-exponent + (MAX_DIGITS - 1));
        let least = most.min((-exponent).max(fewest - shift));
        let scaled = least.to(Type::INDEX).times(&[x, zero], |_, pair| times_ten(pair[0], pair[1]).into());
        let scaled = (-least).to(Type::INDEX).times(&scaled, |_, pair| tenth(pair[0], pair[1]).into());

        // Half the way to the next float, as a fraction of this one. Below a power of two the floats are twice as close.
        let significand = (x.bits() & ((1 << 52) - 1) | 1_f64.to_bits() as i64).convert::<arith::BitcastOp>(Type::F64);
        let tolerance = format.map_or(0.0, |format| 0.5_f64.powi(format.precision() as i32))
            / significand.unless(significand.equals(1.0), 2.0);
        let [high, low, places] = Term::iterate(
            [scaled[0], scaled[1], least],
            |[high, low, places]| places.below(most) & nearest(high, low).1.above(high * tolerance),
            |[high, low, places]| {
                let [high, low] = times_ten(high, low);
                [high, low, places + 1]
            },
        );
        let [digits, places] = Term::iterate(
            [nearest(high, low).0, places],
            |[digits, _]| digits.differs(0) & (digits % 10).equals(0),
            |[digits, places]| [digits / 10, places - 1],
        );
        Self { digits, places: places.unless(digits.equals(0), 0) }
    }

    /// An unsigned integer.
    pub fn whole(digits: Term<'a>) -> Self {
        Self { digits, places: digits.long(0) }
    }

    /// The power of ten of its first digit.
    pub fn exponent(self) -> Term<'a> {
        Term::iterate(
            [self.digits / 10, -self.places],
            |[rest, _]| rest.differs(0),
            |[rest, power]| [rest / 10, power + 1],
        )[1]
    }

    /// Prints this many digits, of which the first is for this power of ten.
    pub fn write(self, first: Term<'a>, count: Term<'a>) {
        count.to(Type::INDEX).times(&[], |step, _| {
            let position = first + self.places - step.to(Type::I64);
            let shifted = position.to(Type::INDEX).times(&[self.digits], |_, rest| vec![rest[0] / 10])[0];
            let digit = (shifted % 10).unless(position.below(0), 0);
            digit.with_builder(|b| crate::lower::runtime::number(b, digit.value));
            Vec::new()
        });
    }
}

/// `10x` is `8x + 2x`, whose rounding error is found exactly.
fn times_ten<'a>(high: Term<'a>, low: Term<'a>) -> [Term<'a>; 2] {
    let product = high * 10.0;
    [product, high * 8.0 - product + high * 2.0 + low * 10.0]
}

fn tenth<'a>(high: Term<'a>, low: Term<'a>) -> [Term<'a>; 2] {
    let quotient = high / 10.0;
    [quotient, (high - quotient * 8.0 - quotient * 2.0 + low) / 10.0]
}

/// The integer nearest to a sum, and how far from it that is. A tie goes to the even one.
fn nearest<'a>(high: Term<'a>, low: Term<'a>) -> (Term<'a>, Term<'a>) {
    let whole = high.map::<RoundEvenOp>();
    let (fraction, integer) = (high - whole, |float: Term<'a>| float.convert::<arith::FPToSIOp>(Type::I64));
    // The low part may be too small to move the sum, and yet break a tie.
    let is_past_half = fraction.abs().equals(0.5) & (fraction * low).above(0.0);
    let step = (fraction + low).map::<RoundEvenOp>().unless(is_past_half, fraction * 2.0);
    (integer(whole) + integer(step), (fraction - step + low).abs())
}
