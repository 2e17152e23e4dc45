//! Sine, cosine and tangent. Taking whole quarter turns from the angle leaves at most `π/4`.
//!
//! A float can be within `2⁻⁶¹` of a multiple of `π/2`, so that step needs `π` to far more digits
//! than the result has.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use terrace_dialects::arith::{MulUIExtendedOp, SIToFPOp, ShRSIOp, TruncIOp};
use terrace_ir::prelude::*;

use super::exact::integer_parts;
use super::float::{Format, power_of_two};
use super::pair::{Pair, Real};
use super::polynomials::{COS, SIN};
use super::term::Term;

pub const HALF_PI: Real = Real(FRAC_PI_2, 6.123233995736766e-17);

/// `π/2` as a sum, and the largest angle for which the count of quarter turns times each piece but the last is exact.
struct Pieces(&'static [f64], f64);

/// All but the last have 33 bits.
const DOUBLE_PIECES: Pieces =
    Pieces(&[1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32], power_of_two(20));

/// All but the last have 11 bits.
const SINGLE_PIECES: Pieces = Pieces(
    &[1.5703125, 0.0004837512969970703, 7.549533620476723e-8, 2.5632829192545614e-12, 6.123234262925839e-17],
    power_of_two(13),
);

/// `2/π` in binary, with the point after the first word.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB,
];

pub fn sin(x: Term) -> Term {
    Angle::of(x.abs()).sine(0).high.times_sign_of(x)
}

pub fn cos(x: Term) -> Term {
    Angle::of(x.abs()).sine(1).high
}

/// Where the angle is too large for this shorter way, and what [`sin`] gives elsewhere.
pub fn moderate_sin(x: Term) -> [Term; 2] {
    [is_huge(x.abs()), Angle::reduced(reduce(x.abs())).sine(0).high.times_sign_of(x)]
}

/// The same for [`cos`].
pub fn moderate_cos(x: Term) -> [Term; 2] {
    [is_huge(x.abs()), Angle::reduced(reduce(x.abs())).sine(1).high]
}

pub fn sincos(x: Term) -> [Term; 2] {
    let angle = Angle::of(x.abs());
    [angle.sine(0).high.times_sign_of(x), angle.sine(1).high]
}

pub fn tan(x: Term) -> Term {
    let angle = Angle::of(x.abs());
    (angle.sine(0) / angle.sine(1)).high.times_sign_of(x)
}

/// Some quarter turns, and the sine and cosine of what is left.
struct Angle<'a> {
    /// An integer of which only the last two bits count.
    quarters: Term<'a>,
    sin: Pair<'a>,
    cos: Pair<'a>,
}

impl<'a> Angle<'a> {
    /// For an angle that is not negative.
    fn of(x: Term<'a>) -> Self {
        let flat = |(quarters, rest): (Term<'a>, Pair<'a>)| [quarters, rest.high].into_iter().chain(rest.low).collect();
        let usual: Vec<_> = flat(reduce(x));
        let reduced = (is_huge(x) & x.below(f64::INFINITY)).rarely(&usual, || flat(reduce_huge(x)));
        Self::reduced((reduced[0], Pair { high: reduced[1], low: reduced.get(2).copied() }))
    }

    fn reduced((quarters, rest): (Term<'a>, Pair<'a>)) -> Self {
        let r = rest.high;
        let square = r * r;
        let sin = Pair::ordered_sum(r, rest.correct(r.odd_tail(&SIN), 1.0 - 0.5 * square));
        let parabola = Pair::ordered_sum(r.constant(1.0), -0.5 * square);
        let cos = parabola.plus_small(rest.correct(square * square * square.polynomial(&COS), -r));
        Self { quarters, sin, cos }
    }

    /// The sine of the angle that is `ahead` quarter turns further on.
    fn sine(&self, ahead: i64) -> Pair<'a> {
        let quarters = self.quarters + ahead;
        let sign = (quarters << if quarters.element() == Type::I32 { 30 } else { 62 }).as_float();
        self.sin.unless((quarters & 1).differs(0), self.cos).map(|part| part.times_sign_of(sign))
    }
}

fn pieces(x: Term) -> Pieces {
    if x.element() == Type::F32 { SINGLE_PIECES } else { DOUBLE_PIECES }
}

fn is_huge(x: Term) -> Term {
    x.above(pieces(x).1)
}

/// Subtracts the multiple of `π/2` piece by piece (Cody and Waite's method).
/// A difference is exact if it cancels. What the others lose is kept only for an `f64` result.
fn reduce(x: Term) -> (Term, Pair) {
    let count = (x * FRAC_2_PI).round_even();
    let [first, middle @ .., last] = pieces(x).0 else { unreachable!("there are several pieces") };
    let (mut high, mut low) = (x - count * *first, count * -last);
    for piece in middle {
        let difference = Pair::ordered_sum(high, count * -piece);
        (high, low) = (difference.high, difference.low.filter(|_| !x.is_single).map_or(low, |lost| low + lost));
    }
    (count.low_bits(), if x.is_single { (high + low).into() } else { Pair { high, low: Some(low) } })
}

/// Multiplies by `2/π` in integers, skipping the digits that only add whole turns (Payne and Hanek's method).
fn reduce_huge(x: Term) -> (Term, Pair) {
    if x.element() == Type::F32 {
        let (quarters, rest) = reduce_huge(x.to_float(Type::F64));
        return (quarters.convert::<TruncIOp>(Type::I32), rest.high.to_float(Type::F32).into());
    }
    let Format { mantissa, bias } = x.format();
    let (m, exponent) = integer_parts(x);
    let [first, second, third] = digits_from(exponent + (62 - bias - mantissa));
    // The product has two bits before the point, and 126 after it.
    let ([middle, carried], [_, below]) = (full_product(m, second), full_product(m, third));
    let low = middle + below;
    let carry = ((middle & below) | ((middle | below) & !low)) >> 63;
    let high = m * first + carried + carry;
    // Reading the fraction as signed rounds to the nearest quarter turn.
    let [top, middle, bottom] = [
        ((high << 2).combine::<ShRSIOp>(22), -42),
        (((high << 44) >> 22) | (low >> 42), -84),
        ((low << 22) >> 22, -126),
    ]
    .map(|(piece, place)| piece.convert::<SIToFPOp>(Type::F64) * power_of_two(place));
    ((high + (1 << 61)) >> 62, (Pair::sum(top, middle) + bottom) * HALF_PI.beside(x))
}

/// Three words of [`TWO_OVER_PI`], from the bit at `position` on.
fn digits_from(position: Term) -> [Term; 3] {
    // An `f32` reaches only the first few words.
    let starts = if position.is_single { 3 } else { TWO_OVER_PI.len() - 3 };
    let mut words = [position.constant(0); 4];
    for (window, start) in TWO_OVER_PI.windows(4).take(starts).zip(0..) {
        let is_here = (position >> 6).equals(start);
        words = std::array::from_fn(|word| words[word].unless(is_here, window[word] as i64));
    }
    let shift = position & 63;
    std::array::from_fn(|word| (words[word] << shift) | ((words[word + 1] >> 1) >> (shift ^ 63)))
}

/// The low and the high word of a product.
fn full_product<'a>(lhs: Term<'a>, rhs: Term<'a>) -> [Term<'a>; 2] {
    let words = lhs.results(|b| *MulUIExtendedOp::build(b, lhs.value, rhs.value).finish());
    [words[0], words[1]]
}
