//! Magnitudes and square roots.

use terrace_dialects::arith::FloatPredicate::{One, Uno};
use terrace_dialects::arith::{FastMath, MaximumFOp, MinimumFOp};
use terrace_dialects::math::{CopySignOp, CosOp, PowFOp, RsqrtOp, SinOp};

use super::{Parts, angle, constants, create};
use crate::term::Term;

const INFINITY: f64 = f64::INFINITY;

pub(super) fn abs([z]: [Term; 1]) -> Term {
    magnitude(z.parts(), &|larger, smaller, square| (larger * square.sqrt(), smaller))
}

pub(super) fn sign([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    let zero = a.constant(0.0);
    let (is_zero, size) = (z.strictly(|| a.equals(zero) & b.equals(zero)), abs([z]));
    is_zero.select(z, create(a / size, b / size))
}

/// Finds the larger part of the root first, which involves no cancellation.
pub(super) fn sqrt([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    z.strictly(|| {
        // Scaling keeps the sum finite, and a subnormal from being halved.
        let scale = a.constant(2.0).unless((a.abs() + b.abs()).above(1.0), 0.125);
        let sum = abs([create(a * scale, b * scale)]) + a.abs() * scale;
        let larger =
            (sum.sqrt() * a.constant(0.5).unless(scale.below(1.0), 2.0)).unless(b.abs().equals(INFINITY), INFINITY);
        let smaller = (b.abs() / larger * 0.5).unless(larger.equals(0.0) | b.abs().equals(INFINITY), larger);
        let is_left = a.below(0.0);
        create(is_left.select(smaller, larger), is_left.select(larger, smaller).combine::<CopySignOp>(b))
    })
}

/// Halves the angle.
pub(super) fn polar_sqrt([z]: [Term; 1]) -> Term {
    let ([zero, half], (a, b)) = (constants(z, [0.0, 0.5]), z.parts());
    let size = magnitude((a, b), &|larger, smaller, square| {
        let quarter = square.constant(0.25);
        (larger.sqrt() * square.combine::<PowFOp>(quarter), smaller)
    });
    let turn = angle((a, b)) * half;
    let (cos, sin) = (turn.map::<CosOp>(), turn.map::<SinOp>());
    let (is_real, mut real) = (sin.equals(zero), size * cos);
    let mut imaginary = is_real.select(zero, size * sin);
    if may_be_special(z) {
        let ([infinity, minus_infinity, nan], height) = (constants(z, [INFINITY, -INFINITY, f64::NAN]), b.abs());
        let (is_tall, is_short) = (height.equals(infinity), height.compare(One, infinity));
        let (is_far_right, is_far_left) = (a.equals(infinity), a.equals(minus_infinity));
        real = real.unless(is_far_left & is_short, zero).unless(is_tall | is_far_right, infinity);
        let pole = infinity.combine::<CopySignOp>(b);
        imaginary = imaginary.unless(z.strictly(|| size.compare(Uno, size)), nan).unless(is_tall | is_far_left, pole);
    }
    let is_zero = size.equals(zero);
    create(real.unless(is_zero, zero), imaginary.unless(is_zero, zero))
}

pub(super) fn rsqrt([z]: [Term; 1]) -> Term {
    let ([zero, infinity, minus_half, nan], (a, b)) = (constants(z, [0.0, INFINITY, -0.5, f64::NAN]), z.parts());
    let size = magnitude((a, b), &|larger, smaller, square| {
        let [square, smaller, larger] = [square, smaller, larger].map(Term::map::<RsqrtOp>);
        (larger * square.sqrt(), smaller)
    });
    let turn = angle((a, b)) * minus_half;
    let (cos, sin) = (turn.map::<CosOp>(), turn.map::<SinOp>());
    let (mut real, mut imaginary) = (size * cos, size * sin);
    if may_be_special(z) {
        let minus_one = a.constant(-1.0);
        let vanished = (zero.combine::<CopySignOp>(a), minus_one * zero.combine::<CopySignOp>(b));
        let (width, height) = (a.abs(), b.abs());
        let (is_tall, is_unknown, is_wide) = (height.equals(infinity), a.compare(Uno, a), width.equals(infinity));
        let vanishes = is_tall & is_unknown | is_wide;
        (real, imaginary) = (vanishes.select(vanished.0, real), vanishes.select(vanished.1, imaginary));
    }
    let is_zero = a.equals(zero) & b.equals(zero);
    create(real.unless(is_zero, infinity), imaginary.unless(is_zero, nan))
}

/// A power of the magnitude, without squaring a part. `power` is given the larger and the smaller
/// part and `1 + (smaller / larger)²`; it gives the result, and one for when both are 0 or infinite.
fn magnitude<'a>((a, b): Parts<'a>, power: &dyn Fn(Term<'a>, Term<'a>, Term<'a>) -> Parts<'a>) -> Term<'a> {
    let (one, (larger, smaller)) = (a.constant(1.0), ordered(a.abs(), b.abs()));
    a.under(allowing_specials(a), || {
        let ratio = smaller / larger;
        let (usual, special) = power(larger, smaller, ratio * ratio + one);
        usual.unless(usual.compare(Uno, usual), special)
    })
}

/// The larger, and then the smaller.
pub(super) fn ordered<'a>(x: Term<'a>, y: Term<'a>) -> Parts<'a> {
    (x.combine::<MaximumFOp>(y), x.combine::<MinimumFOp>(y))
}

const FINITE: FastMath = FastMath(FastMath::NO_NANS.0 | FastMath::NO_INFINITIES.0);

/// Whether the flags leave room for infinities or NaNs.
pub(super) fn may_be_special(z: Term) -> bool {
    !z.flags().contains(FINITE)
}

/// The flags for steps that may meet a NaN even if the operands and the result have none.
pub(super) fn allowing_specials(z: Term) -> FastMath {
    FastMath(z.flags().0 & !FINITE.0)
}
