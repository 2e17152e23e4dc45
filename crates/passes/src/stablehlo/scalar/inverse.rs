//! The hyperbolic and inverse functions of CHLO. For a float each inverse is one operation of `math`.

use std::f64::consts::{FRAC_PI_2, LN_2};

use terrace_dialects::{complex, math};
use terrace_ir::prelude::*;

use super::{atan2, cosine, exponential, exponential_minus_one, in_double, log, log_plus_one, sine};
use crate::term::Term;

/// Lists functions as `name: RealOp, formula`. The formula is for a complex number with `f64` parts.
macro_rules! functions {
    ($($name:ident: $real:ident, $formula:expr;)*) => {$(
        pub fn $name(x: Term) -> Term {
            if x.is_complex() { in_double(x, $formula) } else { x.map::<math::$real>() }
        }
    )*};
}

functions! {
    asin: AsinOp, complex_asin;
    acos: AcosOp, complex_acos;
    atan: AtanOp, |z| over_i(complex_atanh(times_i(z)));
    asinh: AsinhOp, |z| over_i(complex_asin(times_i(z)));
    acosh: AcoshOp, complex_acosh;
    atanh: AtanhOp, complex_atanh;
}

pub fn cosh(x: Term) -> Term {
    if x.is_complex() {
        return in_double(x, |z| cosine(times_i(z)));
    }
    (half_exponential(x.widened()) + half_exponential(-x.widened())).to(x.element())
}

pub fn sinh(x: Term) -> Term {
    if x.is_complex() {
        return in_double(x, |z| over_i(sine(times_i(z))));
    }
    let (wide, excess) = (x.widened(), exponential_minus_one(x.widened()));
    let small = (excess + excess / (excess + 1.0)) * 0.5;
    (half_exponential(wide) - half_exponential(-wide)).unless(wide.abs().below(1.0), small).to(x.element())
}

/// `exp(x) / 2` as CHLO defines it. Rounding the exponent costs a few digits, and JAX's numbers show it.
fn half_exponential(x: Term) -> Term {
    exponential(x - LN_2)
}

pub fn asin_acos_kernel(z: Term) -> Term {
    in_double(z, |z| {
        let (adjacent, height) = kernel(z);
        adjacent.plus_i(height)
    })
}

fn times_i(z: Term) -> Term {
    (-z.im()).plus_i(z.re())
}

fn over_i(z: Term) -> Term {
    z.im().plus_i(-z.re())
}

fn signed_as<'a>(size: Term<'a>, sign: Term<'a>) -> Term<'a> {
    size.combine::<math::CopySignOp>(sign)
}

fn hypot<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    x.plus_i(y).convert::<complex::AbsOp>(Type::F64)
}

fn complex_asin(z: Term) -> Term {
    let (adjacent, height) = kernel(z);
    atan2(z.re(), adjacent).plus_i(signed_as(height, z.im()))
}

fn complex_acos(z: Term) -> Term {
    let (adjacent, height) = kernel(z);
    atan2(adjacent, z.re()).plus_i(-signed_as(height, z.im()))
}

fn complex_acosh(z: Term) -> Term {
    let (adjacent, height) = kernel(z);
    height.plus_i(signed_as(atan2(adjacent, z.re()), z.im()))
}

/// With `a` the mean distance of `z` from ±1, this is `√(a² - x²)` and `acosh a`. Each difference
/// is written as a sum of positive terms, as Hull, Fairgrieve and Tang (1997) do.
fn kernel(z: Term) -> (Term, Term) {
    let (x, y) = (z.re().abs(), z.im().abs());
    let (far, near, is_inner) = (hypot(x + 1.0, y), hypot(x - 1.0, y), x.below(1.0));
    let (a, beyond_far, around_near) = ((far + near) * 0.5, far + (x + 1.0), near + (x - 1.0).abs());
    let (half_sum, square) = ((a + x) * 0.5, y * y);
    // With the sign of `x - 1` the two swap their forms: `2(a - 1)` and `2(a - x)` are `y²` times the first, or the second.
    let (small, large) = (1.0 / beyond_far + 1.0 / around_near, square / beyond_far + around_near);
    let adjacent =
        x.above(1.0).select(y * (half_sum / beyond_far + half_sum / around_near).sqrt(), (half_sum * large).sqrt());
    let excess = is_inner.select(square / beyond_far + square / around_near, large) * 0.5;
    let root = (is_inner & y.below(1e-100)).select(y * small.sqrt(), (excess * (a + 1.0)).sqrt());
    // Here the squares would overflow, and 1 no longer counts.
    let (most, least) = (x.raised(y), x.capped(y));
    let (is_huge, ratio) = (most.above(1e150), (least / most).unless(most.is_infinite(), 0.0));
    let huge_height = log(most) + LN_2 + log_plus_one(ratio * ratio) * 0.5;
    (adjacent.unless(is_huge, y), log_plus_one(excess + root).unless(is_huge, huge_height))
}

/// Half of `log((1 + z) / (1 - z))`, with the quotient worked out so that nothing cancels.
fn complex_atanh(z: Term) -> Term {
    let (x, y) = (z.re().abs(), z.im());
    let distance = hypot(1.0 - x, y);
    let real = log_plus_one(x / distance * 4.0 / distance) * 0.25;
    let real = real.unless(distance.below(1e-100), (LN_2 - log(distance)) * 0.5).unless(distance.is_infinite(), 0.0);
    let imaginary = atan2(y * 2.0, (1.0 - x) * (x + 1.0) - y * y) * 0.5;
    signed_as(real, z.re()).plus_i(imaginary.unless(distance.above(1e150), signed_as(y.constant(FRAC_PI_2), y)))
}
