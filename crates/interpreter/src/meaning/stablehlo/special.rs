//! The functions that no maths library has.
//!
//! Each is summed from its defining series, so it shares nothing with the fitted polynomials that
//! compiled code uses.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, LN_2, PI, TAU};

use terrace_dialects::chlo::BERNOULLI;
use terrace_dialects::complex::meaning as complex;
use terrace_ir::FloatKind;

use super::element::Parts;

/// From here on, the asymptotic series are as exact as an `f64`.
const LARGE: f64 = 25.0;
/// Beyond this, a square may overflow and 1 is lost beside it.
const HUGE: f64 = 1e150;

/// By reflection for negative numbers, then by recurrence up to where Stirling's series holds.
pub fn digamma(mut x: f64) -> f64 {
    if x <= 0.0 {
        return if x == x.floor() { f64::NAN } else { digamma(1.0 - x) - PI / libm::tan(PI * (x - x.round())) };
    }
    let mut passed = 0.0;
    while x < LARGE {
        (passed, x) = (passed + 1.0 / x, x + 1.0);
    }
    let terms = BERNOULLI.iter().zip(1..).map(|(bernoulli, k)| bernoulli / f64::from(2 * k) / x.powi(2 * k));
    libm::log(x) - 0.5 / x - terms.sum::<f64>() - passed
}

pub fn polygamma(n: f64, x: f64) -> f64 {
    match n {
        0.0 => digamma(x),
        _ if n < 0.0 || n != n.floor() => f64::NAN,
        _ => libm::pow(-1.0, n + 1.0) * libm::tgamma(n + 1.0) * zeta(n + 1.0, x),
    }
}

/// Hurwitz's function, the sum of `(q + k)^-s`, with the formula of Euler and Maclaurin for its tail.
pub fn zeta(s: f64, q: f64) -> f64 {
    match () {
        _ if s == 1.0 => f64::INFINITY,
        _ if s < 1.0 || q <= 0.0 && s != s.floor() => f64::NAN,
        _ if q <= 0.0 && q == q.floor() => {
            if s % 2.0 == 0.0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        // The terms with a negative base are the difference of two more such sums.
        _ if q < 0.0 => zeta(s, q - q.floor()) + libm::pow(-1.0, s) * (zeta(s, q.ceil() - q) - zeta(s, 1.0 - q)),
        _ => {
            let head: f64 = (0..LARGE as i32).rev().map(|k| libm::pow(q + f64::from(k), -s)).sum();
            let (base, mut factor, mut tail) = (q + LARGE, s / 2.0, 0.5);
            for (bernoulli, k) in BERNOULLI.iter().zip((2..).step_by(2).map(f64::from)) {
                tail += bernoulli * factor / base;
                factor *= (s + k - 1.0) * (s + k) / ((k + 1.0) * (k + 2.0) * base * base);
            }
            let integral = libm::pow(base, 1.0 - s);
            head + if integral == 0.0 { 0.0 } else { integral * (1.0 / (s - 1.0) + tail / base) }
        }
    }
}

/// Halley's method, from a guess that is right at both ends.
pub fn erf_inverse(y: f64) -> f64 {
    let guess = libm::sqrt(-libm::log1p(-y.abs()) - libm::log1p(y.abs())).max(y.abs()) / FRAC_2_SQRT_PI;
    let improve = |x: f64, _| {
        let excess = if y.abs() < 0.5 { libm::erf(x) - y.abs() } else { 1.0 - y.abs() - libm::erfc(x) };
        x - excess / (FRAC_2_SQRT_PI * libm::exp(-x * x) + x * excess)
    };
    match y.abs() {
        1.0 => y * f64::INFINITY,
        ..1.0 => (0..8).fold(guess, improve).copysign(y),
        _ => f64::NAN,
    }
}

/// The modified Bessel function I₁, scaled by `exp(-|x|)`.
pub fn bessel_i1e(x: f64) -> f64 {
    let series =
        |length, ratio: &dyn Fn(f64) -> f64| (1..length).rfold(1.0, |rest, k| 1.0 + ratio(f64::from(k)) * rest);
    let size = x.abs();
    match size < LARGE {
        true => x / 2.0 * series(50, &|k| x * x / (4.0 * k * (k + 1.0))) * libm::exp(-size),
        false => {
            let sum = series(25, &|k| (2.0 * k - 3.0) * (2.0 * k + 1.0) / (8.0 * k * size));
            (sum / libm::sqrt(TAU) / libm::sqrt(size)).copysign(x)
        }
    }
}

/// `(real, imaginary)`, such that the arcsine of `z` is `(atan2(re z, real), ±imaginary)`
/// (Hull, Fairgrieve and Tang, "Implementing the complex arcsine and
/// arccosine functions using exception handling").
pub fn asin_acos_kernel((a, b): Parts) -> Parts {
    let (x, y) = (a.abs(), b.abs());
    if x.max(y) > HUGE {
        return (y, (libm::log(libm::hypot(x / 2.0, y / 2.0)) + 2.0 * LN_2));
    }
    // Each distance to a focus, less its horizontal part, is found without cancellation.
    let (far, near) = (libm::hypot(x + 1.0, y), libm::hypot(x - 1.0, y));
    let (mean, far_sum, near_sum) = ((far + near) / 2.0, far + (x + 1.0), near + (x - 1.0).abs());
    let with_near_sum = (y * y / far_sum + near_sum) / 2.0;
    let root = |factor: f64| y * libm::sqrt(factor / 2.0 / far_sum + factor / 2.0 / near_sum);
    let (real, excess, excess_root) = match x < 1.0 {
        true => (libm::sqrt((mean + x) * with_near_sum), (y * y / far_sum + y * y / near_sum) / 2.0, root(mean + 1.0)),
        false if near_sum == 0.0 => (0.0, 0.0, 0.0),
        false => (root(mean + x), with_near_sum, libm::sqrt(with_near_sum * (mean + 1.0))),
    };
    (real, libm::log1p(excess + excess_root))
}

pub fn asin(z: Parts) -> Parts {
    let (real, imaginary) = asin_acos_kernel(z);
    (libm::atan2(z.0, real), imaginary.copysign(z.1))
}

pub fn acos(z: Parts) -> Parts {
    let (real, imaginary) = asin_acos_kernel(z);
    (libm::atan2(real, z.0), -imaginary.copysign(z.1))
}

pub fn acosh(z: Parts) -> Parts {
    let (real, imaginary) = acos(z);
    (imaginary.abs(), real.copysign(z.1))
}

pub fn atanh((a, b): Parts) -> Parts {
    let (x, y) = (a.abs(), b.abs());
    let (real, angle) = match libm::hypot(x, y) {
        f64::INFINITY => (0.0, FRAC_PI_2),
        size if size > HUGE => (x / size / size, FRAC_PI_2),
        _ if x == 1.0 && y < 1.0 / HUGE => ((LN_2 - libm::log(y)) / 2.0, libm::atan2(y, 0.0) / 2.0),
        _ => (
            libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y)) / 4.0,
            libm::atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y) / 2.0,
        ),
    };
    (real.copysign(a), angle.copysign(b))
}

pub fn cbrt((a, b): Parts) -> Parts {
    let (size, angle) = (libm::cbrt(libm::hypot(a, b)), libm::atan2(b, a) / 3.0);
    (size * libm::cos(angle), size * libm::sin(angle))
}

pub fn logistic((a, b): Parts) -> Parts {
    let (real, imaginary) = complex::exp((-a, -b));
    complex::divide(FloatKind::F64, (1.0, 0.0), (1.0 + real, imaginary))
}

/// `-i f(iz)`, which makes a circular function of a hyperbolic one and the other way round.
pub fn turned(function: fn(Parts) -> Parts, (a, b): Parts) -> Parts {
    let (real, imaginary) = function((-b, a));
    (imaginary, -real)
}
