//! Exponentials, logarithms and powers.

use terrace_dialects::arith::FloatPredicate::{Ole, Uno};
use terrace_dialects::arith::SIToFPOp;
use terrace_dialects::math::{CosOp, ExpM1Op, ExpOp, FmaOp, Log1pOp, LogOp, PowFOp, SinOp};

use super::roots::{abs, allowing_specials, ordered};
use super::{angle, constants, create};
use crate::term::Term;

/// `(cos x - 1 + x²/2) / x⁴` as a polynomial in `x²`, for `|x| < π/4` (Moshier's Cephes library).
const COSINE_TAIL: [f64; 7] = [
    4.737_750_796_424_621e-14,
    -1.147_028_484_342_536e-11,
    2.087_675_428_708_152e-9,
    -2.755_731_921_499_979e-7,
    2.480_158_730_157_055e-5,
    -1.388_888_888_888_887_2e-3,
    4.166_666_666_666_666_4e-2,
];

/// Where the magnitude overflows it is applied in two halves, because a part may still be finite.
pub(super) fn exp<'a>([z]: [Term<'a>; 1]) -> Term<'a> {
    let ((a, b), [zero, half, infinity]) = (z.parts(), constants(z, [0.0, 0.5, f64::INFINITY]));
    let (size, root, cos, sin) = (a.map::<ExpOp>(), (a * half).map::<ExpOp>(), b.map::<CosOp>(), b.map::<SinOp>());
    let (overflows, is_real) = (size.equals(infinity), z.strictly(|| b.equals(zero)));
    let scaled = |part: Term<'a>| (size * part).unless(overflows, root * part * root);
    create(scaled(cos), scaled(sin).unless(is_real, zero))
}

/// The real part is `expm1(a) cos b + (cos b - 1)`.
pub(super) fn expm1([z]: [Term; 1]) -> Term {
    let ((a, b), [zero, one]) = (z.parts(), constants(z, [0.0, 1.0]));
    let growth = a.map::<ExpM1Op>();
    let (size, sin, fall) = (growth + one, b.map::<SinOp>(), cosine_minus_one(b));
    create(growth * (fall + one) + fall, b.equals(zero).select(zero, size * sin))
}

fn cosine_minus_one(x: Term) -> Term {
    let [minus_half, minus_one] = constants(x, [-0.5, -1.0]);
    let (far, square) = (x.map::<CosOp>() + minus_one, x * x);
    let (fourth, first) = (square * square, x.constant(COSINE_TAIL[0]));
    let tail = COSINE_TAIL[1..].iter().fold(first, |sum, &next| sum.combine_three::<FmaOp>(square, x.constant(next)));
    let (tail, head) = (fourth * tail, minus_half * square);
    // The limit is just below the square of π/4.
    x.strictly(|| tail + head).unless(square.at_least(0.61685), far)
}

pub(super) fn log([z]: [Term; 1]) -> Term {
    create(abs([z]).map::<LogOp>(), angle(z.parts()))
}

/// Near the unit circle, rounding the magnitude would leave its logarithm with few digits.
pub(super) fn log_near_one([z]: [Term; 1]) -> Term {
    let ((a, b), [half, one, two]) = (z.parts(), constants(z, [0.5, 1.0, 2.0]));
    let (larger, smaller) = ordered(a.abs(), b.abs());
    let near = half * z.strictly(|| (larger - one) * (larger + one) + smaller * smaller).map::<Log1pOp>();
    let is_near = larger.above(half) & two.above(larger);
    create(is_near.select(near, abs([z]).map::<LogOp>()), angle((a, b)))
}

/// The real part is `log(larger) + log1p((smaller / larger)²) / 2`, for the parts of `1 + z`.
pub(super) fn log1p([z]: [Term; 1]) -> Term {
    let ((a, b), [half, one]) = (z.parts(), constants(z, [0.5, 1.0]));
    let shifted = a + one;
    let (width, height) = (shifted.abs(), b.abs());
    let (larger, smaller) = ordered(width, height);
    let excess = shifted.above(height).select(a, larger - one);
    let (ratio, head) = (z.under(allowing_specials(z), || smaller / larger), excess.map::<Log1pOp>());
    let real = z.under(allowing_specials(z), || {
        let usual = half * (ratio * ratio).map::<Log1pOp>() + head;
        usual.unless(usual.compare(Uno, usual), smaller)
    });
    create(real, angle((shifted, b)))
}

/// In polar form, with the special cases of Kahan's "Branch cuts for complex elementary functions".
pub(super) fn pow([z, w]: [Term; 2]) -> Term {
    let ((c, d), (a, b), size) = (w.parts(), z.parts(), abs([z]));
    let (power, minus_d, turn) = (size.combine::<PowFOp>(c), -d, angle((a, b)));
    let (scale, logarithm) = (power * (minus_d * turn).map::<ExpOp>(), size.map::<LogOp>());
    let turn = c * turn + d * logarithm;
    let (cos, sin, [infinity, zero, one]) =
        (turn.map::<CosOp>(), turn.map::<SinOp>(), constants(z, [f64::INFINITY, 0.0, 1.0]));
    let [unit, origin, far] = [one, zero, infinity].map(|real| create(real, zero));
    let [is_origin, d_is_zero, c_is_zero, b_is_zero] = [size, d, c, b].map(|part| part.equals(zero));
    let (rises, real, imaginary) = (zero.compare(Ole, c), scale * cos, scale * sin);
    let at_origin = c_is_zero.select(unit, origin);
    let result = create(real, imaginary)
        .unless(is_origin & d_is_zero & rises, at_origin)
        .unless(c_is_zero & d_is_zero, unit)
        .unless(a.equals(one) & b_is_zero, unit);
    let is_far = a.equals(infinity) & b_is_zero;
    result.unless(is_far & (d_is_zero & c.above(zero)), far).unless(is_far & (d_is_zero & c.below(zero)), origin)
}

pub(super) fn powi([z, n]: [Term; 2]) -> Term {
    let real = n.derive(|b| {
        let part = z.value.ty(b).complex_part(b);
        SIToFPOp::build(b, n.value).returning(part.as_slice()).value()
    });
    pow([z, create(real, real.constant(0.0))])
}
