//! Gauss's error function and its complement.

use super::exponential::{Exponential, exp};
use super::pair::Pair;
use super::polynomials::{ERF, LOG_ERFC, SCALED_ERFC};
use super::term::Term;

pub fn erf(x: Term) -> Term {
    // From here on the result is 1.
    let a = x.abs().capped(if x.is_single { 4.0 } else { 6.0 });
    let far = 1.0 - exp((a - 1.0).polynomial(&LOG_ERFC));
    far.unless(a.below(0.9), a + excess(a)).times_sign_of(x)
}

/// Away from zero, `(1 + 2x) exp(x²) erfc(x)` is nearly constant (Shepherd and Laframboise's form).
pub fn erfc(x: Term) -> Term {
    // From here on the result is 0.
    let a = x.abs().capped(if x.is_single { 10.25 } else { 28.0 });
    let gaussian = Exponential::of(-Pair::product(a, a));
    let level = Pair::ordered_sum(a.constant(1.25), ((a - 3.0) / (a + 3.0)).polynomial(&SCALED_ERFC));
    let far = (gaussian.factor() * level / Pair::sum(a + a, 1.0)).high.scaled(gaussian.n);
    let near = Pair::sum(-x, 1.0).plus_small(-excess(x)).high;
    far.unless(x.below(0.0), 2.0 - far).unless(a.below(0.5), near)
}

/// `erf(x) - x`, for `|x| ≤ 0.9`.
fn excess(x: Term) -> Term {
    x * (x * x).polynomial(&ERF)
}
