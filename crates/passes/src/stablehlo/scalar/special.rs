//! The special functions of CHLO. None branches, so each can also be written on whole tensors.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

use terrace_dialects::chlo::BERNOULLI;
use terrace_ir::prelude::*;

use super::{erf, erfc, exponential, floor, in_double, log, log_plus_one, power, round_nearest_even, sine, tan};
use crate::term::Term;

/// An argument is moved up by this much, to where an asymptotic series is as exact as an `f64`.
const SHIFT: i32 = 10;

/// Stirling's series, after reflecting a number below ½.
pub fn lgamma(x: Term) -> Term {
    in_double(x, |x| {
        let z = x.unless(x.below(0.5), 1.0 - x);
        let is_large = z.above(f64::from(SHIFT));
        let passed = (1..SHIFT).fold(z, |product, k| product * (z + f64::from(k))).unless(is_large, 1.0);
        let y = (z + f64::from(SHIFT)).unless(is_large, z);
        let direct = (y - 0.5) * (log(y) - 1.0) + (TAU.ln() - 1.0) / 2.0 + bernoulli_series(y, |n| n * (n - 1.0)) * y
            - log(passed);
        let direct = direct.unless(z.equals(1.0) | z.equals(2.0), 0.0);
        let reflected = PI.ln() - log(sine(half_turns(x)).abs()) - direct;
        direct.unless(x.below(0.5), reflected).unless(x.is_infinite(), f64::INFINITY)
    })
}

/// The derivative of the same series.
pub fn digamma(x: Term) -> Term {
    in_double(x, |x| {
        let z = x.unless(x.below(0.0), 1.0 - x);
        let (passed, y) = ((1..SHIFT).fold(1.0 / z, |sum, k| sum + 1.0 / (z + f64::from(k))), z + f64::from(SHIFT));
        let direct = log(y) - 0.5 / y - bernoulli_series(y, |n| n) - passed;
        direct.unless(x.below(0.0), direct - PI / tan(half_turns(x))).unless(is_pole(x), f64::NAN)
    })
}

/// `(-1)ⁿ⁺¹ n! ζ(n + 1, x)`.
pub fn polygamma<'a>(n: Term<'a>, x: Term<'a>) -> Term<'a> {
    in_double(x, |x| {
        let n = n.to(Type::F64);
        let size = exponential(lgamma(n + 1.0)) * zeta(n + 1.0, x);
        size.unless(is_whole(n * 0.5), -size)
            .unless(n.equals(0.0), digamma(x))
            .unless(n.below(0.0) | !is_whole(n), f64::NAN)
    })
}

/// The terms whose base is negative are the difference of two more such sums.
pub fn zeta<'a>(s: Term<'a>, q: Term<'a>) -> Term<'a> {
    in_double(q, |q| {
        let (s, fraction) = (s.to(Type::F64), q - floor(q));
        let (is_even, positive) = (is_whole(s * 0.5), positive_zeta(s, q.unless(q.below(0.0), fraction)));
        let negative = positive_zeta(s, 1.0 - fraction) - positive_zeta(s, 1.0 - q);
        let sum = positive.unless(q.below(0.0), positive + is_even.select(negative, -negative));
        let sum = sum.unless(is_pole(q), f64::NAN).unless(is_pole(q) & is_even, f64::INFINITY);
        sum.unless(s.below(1.0) | q.below(0.0) & !is_whole(s), f64::NAN).unless(s.equals(1.0), f64::INFINITY)
    })
}

/// The first terms, and the formula of Euler and Maclaurin for the rest.
fn positive_zeta<'a>(s: Term<'a>, q: Term<'a>) -> Term<'a> {
    let head = (1..SHIFT).fold(power(q, -s), |sum, k| sum + power(q + f64::from(k), -s));
    let base = q + f64::from(SHIFT);
    let (mut factor, mut tail) = (s * 0.5 / base, s.constant(0.5));
    for (bernoulli, n) in BERNOULLI.into_iter().zip((2..).step_by(2).map(f64::from)) {
        tail = tail + factor * bernoulli;
        factor = factor * (s + (n - 1.0)) * (s + n) / (base * base * ((n + 1.0) * (n + 2.0)));
    }
    let integral = power(base, 1.0 - s);
    head + (integral * (1.0 / (s - 1.0) + tail / base)).unless(integral.equals(0.0), 0.0)
}

/// The sum of `Bₙ / (divisor(n) yⁿ)` over even `n`.
fn bernoulli_series(y: Term, divisor: fn(f64) -> f64) -> Term {
    let step = 1.0 / (y * y);
    let coefficients = BERNOULLI.iter().enumerate().map(|(k, bernoulli)| bernoulli / divisor(2.0 * k as f64 + 2.0));
    coefficients.rfold(y.constant(0.0), |rest, coefficient| (rest + coefficient) * step)
}

/// `πx`, less the nearest multiple of π.
fn half_turns(x: Term) -> Term {
    (x - round_nearest_even(x)) * PI
}

fn is_whole(x: Term) -> Term {
    x.equals(floor(x))
}

fn is_pole(x: Term) -> Term {
    is_whole(x) & !x.above(0.0)
}

/// The two polynomials of Giles, "Approximating the erfinv function", from the highest power down.
#[rustfmt::skip]
const ERF_INVERSE: [[f64; 2]; 9] = [
    [2.81022636e-8, -0.000200214257], [3.43273939e-7, 0.000100950558], [-3.5233877e-6, 0.00134934322],
    [-4.39150654e-6, -0.00367342844], [0.00021858087, 0.00573950773], [-0.00125372503, -0.0076224613],
    [-0.00417768164, 0.00943887047], [0.246640727, 1.00167406], [1.50140941, 2.83297682],
];

/// XLA uses the same polynomials, so JAX's normal random numbers come out the same. An `f64` goes on by Halley's method.
pub fn erf_inv(operand: Term) -> Term {
    let y = operand.widened();
    let w = -log_plus_one(y * -y);
    let is_central = w.below(5.0);
    let t = is_central.select(w - 2.5, w.sqrt() - 3.0);
    let coefficients =
        ERF_INVERSE.iter().map(|&[central, outer]| is_central.select(y.constant(central), y.constant(outer)));
    let mut ratio = coefficients.reduce(|sum, coefficient| sum * t + coefficient).expect("there are coefficients");
    if y.element() == Type::F64 {
        let size = y.abs();
        let guess = ratio.unless(w.above(16.0), (w - log(w.sqrt() / FRAC_2_SQRT_PI)).sqrt()) * size;
        let improved = (0..2).fold(guess, |x, _| {
            let excess = size.below(0.5).select(erf(x) - size, 1.0 - size - erfc(x));
            x - excess / (exponential(x * -x) * FRAC_2_SQRT_PI + x * excess)
        });
        ratio = (improved / size).unless(size.below(1e-100), 1.0 / FRAC_2_SQRT_PI);
    }
    (ratio.unless(y.abs().equals(1.0), f64::INFINITY) * y).to(operand.element())
}

/// The Chebyshev series of `exp(-x) I₁(x) / x` from 0 to 8, worked out with mpmath.
#[rustfmt::skip]
const BESSEL_NEAR: [f64; 29] = [
    0.25258718644363365, -0.17641651835783406, 0.1026436586898471, -0.05294598120809499, 0.024726449030626516,
    -0.010564084894626197, 0.004156422944312888, -0.0015135724506312532, 0.0005122859561685758,
    -0.00016176081582589674, 4.781565107550054e-5, -1.3273163656039436e-5, 3.4702513081376785e-6,
    -8.568720264695455e-7, 2.0032947535521353e-7, -4.445059128796328e-8, 9.381537386495773e-9, -1.8872497517228294e-9,
    3.625590281552117e-10, -6.663489723502027e-11, 1.1736186298890901e-11, -1.9839743977649436e-12,
    3.223793365945575e-13, -5.042185504727912e-14, 7.600684294735408e-15, -1.1055969477353862e-15,
    1.5536319577362005e-16, -2.111421214358166e-17, 2.7779141127610464e-18,
];

/// That of `exp(-x) I₁(x) √x` in `1 / x`, from 8 on.
#[rustfmt::skip]
const BESSEL_FAR: [f64; 25] = [
    0.7785762350182801, -0.009761097491361469, -0.00011058893876262371, -3.882564808877691e-6, -2.512236237870209e-7,
    -2.6314688468895196e-8, -3.835380385964237e-9, -5.589743462196584e-10, -1.8974958123505413e-11,
    3.2526035830154884e-11, 1.4125807436613782e-11, 2.0356285441470896e-12, -7.198551776245908e-13,
    -4.0835511110921974e-13, -2.1015418427726643e-14, 4.272440016711951e-14, 1.0420276984128802e-14,
    -3.8144030724370075e-15, -1.8803547755107825e-15, 3.3082023109209285e-16, 2.96262899764595e-16,
    -3.209525921993424e-17, -4.6503053684893586e-17, 4.414348323071708e-18, 7.517296310842105e-18,
];

/// The ranges and the lengths of the series are those of Cephes, which XLA follows.
pub fn bessel_i1e(operand: Term) -> Term {
    let x = operand.widened();
    let (size, [near, far]) = (x.abs(), if x.element() == Type::F64 { [29, 25] } else { [17, 7] });
    let near = size * chebyshev(size * 0.5 - 2.0, &BESSEL_NEAR[..near]);
    let value = near.unless(size.above(8.0), chebyshev(32.0 / size - 2.0, &BESSEL_FAR[..far]) / size.sqrt());
    value.unless(x.below(0.0), -value).to(operand.element())
}

/// Clenshaw's recurrence, for twice the argument.
fn chebyshev<'a>(doubled: Term<'a>, series: &[f64]) -> Term<'a> {
    let step =
        |[last, before, _]: [Term<'a>; 3], &coefficient: &f64| [doubled * last - before + coefficient, last, before];
    let [first, _, third] = series.iter().rfold([doubled.constant(0.0); 3], step);
    (first - third) * 0.5
}
