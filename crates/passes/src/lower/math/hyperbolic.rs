//! Hyperbolic functions and their inverses, from exponentials and logarithms. Near zero, where
//! those would cancel, they use a polynomial, `expm1` or `log1p`.

use std::f64::consts::LN_2;

use super::exponential::{Exponential, quick_expm1};
use super::float::power_of_two;
use super::logarithm::log1p;
use super::polynomials::SINH;
use super::term::Term;

pub fn sinh(x: Term) -> Term {
    let a = x.abs();
    let half = half_exp(a);
    (half - 0.25 / half).unless(a.below(1.0), a + a.odd_tail(&SINH)).times_sign_of(x)
}

pub fn cosh(x: Term) -> Term {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

pub fn tanh(x: Term) -> Term {
    // From here on the result is 1 in either format.
    let a = x.abs().capped(20.0);
    let grown = quick_expm1(a + a);
    (grown / (grown + 2.0)).times_sign_of(x)
}

pub fn asinh(x: Term) -> Term {
    let a = x.abs();
    inverse(a, a + a * a / (1.0 + (1.0 + a * a).sqrt())).times_sign_of(x)
}

pub fn acosh(x: Term) -> Term {
    let t = x - 1.0;
    inverse(x, t + (t + t + t * t).sqrt()).unless(x.below(1.0), f64::NAN)
}

pub fn atanh(x: Term) -> Term {
    let a = x.abs();
    (0.5 * log1p(2.0 * (a + a * a / (1.0 - a)))).unless(a.above(1.0), f64::NAN).times_sign_of(x)
}

/// `eˣ / 2`, which is finite a little further than `eˣ` is.
fn half_exp(x: Term) -> Term {
    let power = Exponential::of(x.into());
    power.factor().high.scaled(power.n - 1.0)
}

/// `log1p(argument)`, or its limit `ln 2x` where the argument's square root may have overflowed.
fn inverse<'a>(x: Term<'a>, argument: Term<'a>) -> Term<'a> {
    let is_huge = x.above(power_of_two(60));
    let logarithm = log1p(argument.unless(is_huge, x));
    logarithm.unless(is_huge, logarithm + LN_2)
}
