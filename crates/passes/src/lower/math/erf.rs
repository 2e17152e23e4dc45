//! Gauss's error function and its complement.

use std::f64::consts::FRAC_PI_4;

use super::exponential::{Exponential, exp};
use super::pair::Pair;
use super::polynomials::{ERF, ERF_TANGENT, ERFC_SLOPE, LOG_ERFC, SCALED_ERFC};
use super::term::Term;

pub fn erf(x: Term) -> Term {
    if x.is_single {
        return single_erf(x);
    }
    // From here on the result is 1.
    let a = x.abs().capped(6.0);
    let far = 1.0 - exp((a - 1.0).polynomial(&LOG_ERFC));
    far.unless(a.below(0.9), a + excess(a)).times_sign_of(x)
}

/// Away from zero, `(1 + 2x) exp(x²) erfc(x)` is nearly constant (Shepherd and Laframboise's form).
pub fn erfc(x: Term) -> Term {
    // From here on the result is 0.
    let a = x.abs().capped(if x.is_single { 10.25 } else { 28.0 });
    let gaussian = Exponential::of(-Pair::product(a, a));
    let reflected = |far| Term::unless(far, x.below(0.0), 2.0 - far);
    if x.is_single {
        let u = a / (a + 2.0);
        return reflected(gaussian.rounded() * ((1.0 + u * (u - 0.5).quick_polynomial(&ERFC_SLOPE)) / (a + a + 1.0)));
    }
    let level = Pair::ordered_sum(a.constant(1.25), ((a - 3.0) / (a + 3.0)).polynomial(&SCALED_ERFC));
    let far = (gaussian.factor() * level / Pair::sum(a + a, 1.0)).high.scaled(gaussian.n);
    reflected(far).unless(a.below(0.5), Pair::sum(-x, 1.0).plus_small(-excess(x)).high)
}

/// The result is the sine of an angle whose tangent is nearly a polynomial. So it is never above 1, and the nearer it
/// comes the less the polynomial's error matters.
fn single_erf(x: Term) -> Term {
    // From here on the result is 1 or -1.
    let x = x.raised(-4.0).capped(4.0);
    let square = x * x;
    let rise = x + x * square * square.quick_polynomial(&ERF_TANGENT);
    rise / (rise * rise + FRAC_PI_4).sqrt()
}

/// `erf(x) - x`, for `|x| ≤ 0.9`.
fn excess(x: Term) -> Term {
    x * (x * x).polynomial(&ERF)
}
