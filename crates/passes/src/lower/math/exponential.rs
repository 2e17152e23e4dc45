//! Exponentials. Taking a multiple of `ln 2` from the argument leaves a small `r`, and
//! `eˣ = 2ⁿ (1 + r + r² p(r))`.

use std::f64::consts;

use terrace_dialects::arith::FastMath;

use super::pair::{Pair, Real};
use super::polynomials::EXP;
use super::term::Term;

const LN_2: Real = Real(consts::LN_2, 2.3190468138462996e-17);

pub fn exp(x: Term) -> Term {
    if x.flags().contains(FastMath::CONTRACT) { fused_exp(x) } else { Exponential::of(x.into()).rounded() }
}

/// Nearly every step is a multiply-add, and no rounding error is carried along.
fn fused_exp(x: Term) -> Term {
    let (limit, shifter) = (exponent_limit(x) * consts::LN_2, x.format().exponent_shifter());
    let x = x.raised(-limit).capped(limit);
    let shifted = x * consts::LOG2_E + shifter;
    let (head, rest) = times_ln_2(shifter - shifted);
    let r = x + head + rest;
    (1.0 + (r + curve(r))).scaled_by_shifted(shifted)
}

pub fn exp2(x: Term) -> Term {
    let x = x.raised(-exponent_limit(x)).capped(exponent_limit(x));
    let n = x.round_even();
    let exact = LN_2.beside(x) * (x - n);
    Exponential { n, r: exact.high, tail: exact.correct(curve(exact.high), 1.0 + exact.high) }.rounded()
}

pub fn expm1(x: Term) -> Term {
    // Below this the result is -1 in either format.
    let Exponential { n, r, tail } = Exponential::of(x.raised(-40.0).into());
    let one = x.constant(1.0);
    let difference = (Pair::sum(one, -one.scaled(-n)) + r).plus_small(tail);
    difference.high.scaled(n).unless(x.equals(0.0), x)
}

/// `eˣ - 1` for `x` from 0 to 80, with an error of about `eˣ` times that of `x` itself.
pub fn quick_expm1(x: Term) -> Term {
    let n = (x * consts::LOG2_E).round_even();
    let (r, power) = (x - n * consts::LN_2, n.power_of_two());
    power * (r + curve(r)) + (power - 1.0)
}

/// `2ⁿ (1 + r + tail)`.
#[derive(Clone, Copy)]
pub struct Exponential<'a> {
    pub n: Term<'a>,
    r: Term<'a>,
    tail: Term<'a>,
}

impl<'a> Exponential<'a> {
    /// `eˣ`, for any `x`.
    pub fn of(x: Pair<'a>) -> Self {
        let limit = exponent_limit(x.high) * consts::LN_2;
        let high = x.high.raised(-limit).capped(limit);
        let n = (high * consts::LOG2_E).round_even();
        let (head, rest) = times_ln_2(n);
        let (r, rest) = (high - head, x.low.map_or(rest, |low| rest - low.unless(high.differs(x.high), 0.0)));
        // Only the terms after `r` see the rounding of this difference.
        Self { n, r, tail: curve(r - rest) - rest }
    }

    pub fn rounded(self) -> Term<'a> {
        (1.0 + (self.r + self.tail)).scaled(self.n)
    }

    /// What multiplies `2ⁿ`, to a few bits more than a float holds.
    pub fn factor(self) -> Pair<'a> {
        Pair::ordered_sum(self.r.constant(1.0), self.r).plus_small(self.tail)
    }
}

/// `n ln 2` for an exponent `n`, as an exact product and a small rest.
pub fn times_ln_2(n: Term) -> (Term, Term) {
    let format = n.format();
    let exponent_bits = i64::from(format.bias.ilog2()) + 2;
    let (head, rest) = LN_2.split(format.mantissa + 1 - exponent_bits);
    (n * head, n * rest)
}

/// `eʳ - 1 - r`, for `|r| ≤ ln 2 / 2`.
fn curve(r: Term) -> Term {
    r * r * r.quick_polynomial(&EXP)
}

/// As a result, two to this power overflows, and its inverse rounds to zero, with room to spare.
fn exponent_limit(x: Term) -> f64 {
    if x.is_single { 158.0 } else { 1083.0 }
}
