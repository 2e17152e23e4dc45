//! Powers and roots.

use terrace_dialects::arith::SIToFPOp;

use super::exponential::Exponential;
use super::float::{in_double, power_of_two};
use super::logarithm::precise_log;
use super::pair::Pair;
use super::polynomials::CBRT;
use super::term::Term;

/// `xʸ`, with C's rules for the special cases.
pub fn powf<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let is_fraction = |value: Term<'a>| value.trunc().differs(value);
    let is_odd = is_fraction(y * 0.5) & !is_fraction(y);
    let is_complex = x.below(0.0) & x.is_finite() & is_fraction(y);
    signed_power(x, y, is_odd).unless(is_complex | y.is_nan(), f64::NAN).unless(x.equals(1.0), 1.0)
}

/// The sign comes from the integer, because a large odd one is even as a float.
pub fn fpowi<'a>(x: Term<'a>, n: Term<'a>) -> Term<'a> {
    signed_power(x, n.convert::<SIToFPOp>(x.element()), (n & 1).differs(0))
}

/// Squares and multiplies. A negative power of anything but 1 and -1 rounds to zero.
pub fn ipowi<'a>(base: Term<'a>, exponent: Term<'a>) -> Term<'a> {
    let [power, ..] = Term::iterate(
        [base.constant(1), base, exponent],
        |[.., rest]| rest.differs(0),
        |[power, square, rest]| [power.unless((rest & 1).differs(0), power * square), square * square, rest >> 1],
    );
    power.unless(exponent.below(0) & base.differs(1) & base.differs(-1), 0)
}

/// Improves a guess by Newton's method, each step of which doubles the digits that are right.
pub fn cbrt(x: Term) -> Term {
    let (m, n) = x.abs().decomposed();
    let third = (n * (1.0 / 3.0)).round_even();
    let left = n - 3.0 * third;
    // This parabola goes through the cube roots of ½, 1 and 2.
    let mut root = (m - 1.0).polynomial(&CBRT) * (1.0 + left * (0.233_110_26 + left * 0.026_810_79));
    let cube = m.scaled(left);
    for _ in 0..if x.is_single { 1 } else { 2 } {
        let square = Pair::product(root, root);
        root = root - (square * root - cube).high / (3.0 * square.high);
    }
    root.scaled(third).times_sign_of(x).unless(x.is_special(), x)
}

/// `|x|ʸ`, with the sign of `x` where `is_odd` holds.
fn signed_power<'a>(x: Term<'a>, y: Term<'a>, is_odd: Term<'a>) -> Term<'a> {
    // Beyond this, the power of any number but 1 is out of range.
    const HUGE: f64 = power_of_two(70);
    let base = x.abs();
    let usual = in_double(&[base, y.raised(-HUGE).capped(HUGE)], &|operands| {
        let power = Exponential::of(precise_log(operands[0]) * operands[1]);
        power.factor().high.scaled(power.n).into()
    });
    let magnitude = usual[0].unless(base.is_special(), base.unless(y.below(0.0), 1.0 / base));
    magnitude.unless(is_odd, magnitude.times_sign_of(x)).unless(y.equals(0.0), 1.0)
}
