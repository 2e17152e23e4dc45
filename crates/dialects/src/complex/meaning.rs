//! What the operations compute.
//!
//! Arithmetic rounds after each step, in the order that `convert-complex-to-standard` takes, so every
//! engine gives the same bits. The elementary functions are computed in `f64` and rounded once.

use std::f64::consts::FRAC_1_SQRT_2;

use terrace_ir::prelude::*;
use terrace_ir::truncate;

use crate::scalar::{Inputs, Outcome, Undefined};

/// A real and an imaginary part.
pub type Parts = (f64, f64);

/// The format of the parts of the first operand.
pub(super) fn format(x: &Inputs) -> FloatKind {
    x.ty(0).complex_part(x.ir).and_then(|part| part.float_kind(x.ir)).expect("the operand has float parts")
}

/// The parts of an operand.
pub(super) fn parts(x: &Inputs, operand: usize) -> Parts {
    let (kind, bits) = (format(x), x.bits[operand]);
    (kind.decode(truncate(bits, kind.width())), kind.decode(bits >> kind.width()))
}

pub(super) fn unary(x: &Inputs, function: impl Fn(FloatKind, Parts) -> Parts) -> Outcome {
    rounded(x, function(format(x), parts(x, 0)))
}

pub(super) fn binary(x: &Inputs, function: fn(FloatKind, Parts, Parts) -> Parts) -> Outcome {
    rounded(x, function(format(x), parts(x, 0), parts(x, 1)))
}

/// The complex result nearest to these parts.
fn rounded(x: &Inputs, (real, imaginary): Parts) -> Outcome {
    join(format(x).width(), format(x).encode(real), format(x).encode(imaginary))
}

/// The complex number whose parts have these bits.
pub(super) fn join(width: u32, real: u128, imaginary: u128) -> Outcome {
    if width <= 64 { Ok(real | imaginary << width) } else { Err(Undefined::Unsupported) }
}

/// Rounds a step to the format of the parts.
fn rounding(kind: FloatKind) -> impl Fn(f64) -> f64 {
    move |value| kind.decode(kind.encode(value))
}

/// The product.
pub fn multiply(kind: FloatKind, (a, b): Parts, (c, d): Parts) -> Parts {
    let r = rounding(kind);
    (r(a * c) - r(b * d), r(b * c) + r(a * d))
}

/// Smith's algorithm ("Complex division", 1962), with the recovery of infinities and zeros from
/// annex G of the C standard.
pub fn divide(kind: FloatKind, (a, b): Parts, (c, d): Parts) -> Parts {
    let r = rounding(kind);
    let (real, imaginary) = if c.abs() < d.abs() {
        let (ratio, scale) = (r(c / d), r(d + r(r(c / d) * c)));
        (r(r(a * ratio) + b) / scale, r(r(b * ratio) - a) / scale)
    } else {
        let (ratio, scale) = (r(d / c), r(c + r(r(d / c) * d)));
        (r(a + r(b * ratio)) / scale, r(b - r(a * ratio)) / scale)
    };
    let unit = |part: f64| f64::from(u8::from(part.is_infinite())).copysign(part);
    let scaled = |by: f64, (a, b): Parts, (c, d): Parts| (by * r(a * c + b * d), by * r(b * c - a * d));
    match () {
        _ if !(real.is_nan() && imaginary.is_nan()) => (real, imaginary),
        _ if c == 0.0 && d == 0.0 => (f64::INFINITY.copysign(c) * a, f64::INFINITY.copysign(c) * b),
        _ if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() => {
            scaled(f64::INFINITY, (unit(a), unit(b)), (c, d))
        }
        _ if (c.is_infinite() || d.is_infinite()) && a.is_finite() && b.is_finite() => {
            scaled(0.0, (a, b), (unit(c), unit(d)))
        }
        _ => (real, imaginary),
    }
}

/// The larger part is taken out of the root, so that no square overflows.
pub fn magnitude(kind: FloatKind, (a, b): Parts) -> f64 {
    let (r, larger, smaller) = (rounding(kind), libm::fmaximum(a.abs(), b.abs()), libm::fminimum(a.abs(), b.abs()));
    let ratio = r(smaller / larger);
    if ratio.is_nan() { smaller } else { r(larger * r(libm::sqrt(r(r(ratio * ratio) + 1.0)))) }
}

/// The number on the unit circle with the same angle, or zero.
pub fn sign(kind: FloatKind, (a, b): Parts) -> Parts {
    let magnitude = magnitude(kind, (a, b));
    if magnitude == 0.0 { (a, b) } else { (a / magnitude, b / magnitude) }
}

/// The root whose real part is not negative.
pub fn sqrt((a, b): Parts) -> Parts {
    let larger = libm::sqrt(libm::hypot(a / 2.0, b / 2.0) + a.abs() / 2.0);
    match larger {
        _ if b.is_infinite() => (f64::INFINITY, b),
        0.0 => (0.0, b),
        _ if a < 0.0 => (b.abs() / larger / 2.0, larger.copysign(b)),
        _ => (larger, b / larger / 2.0),
    }
}

/// The reciprocal of the square root.
pub fn rsqrt((a, b): Parts) -> Parts {
    let ((real, imaginary), half) = (sqrt((a, b)), libm::hypot(a / 2.0, b / 2.0));
    match half {
        0.0 => (f64::INFINITY, f64::NAN),
        f64::INFINITY => (0_f64.copysign(a), 0_f64.copysign(-b)),
        _ => (real / half / 2.0, -imaginary / half / 2.0),
    }
}

/// A huge magnitude is applied in two halves, because a part may be finite where it is not.
pub fn exp((a, b): Parts) -> Parts {
    let (first, second) = if a > 700.0 { (libm::exp(a / 2.0), libm::exp(a / 2.0)) } else { (libm::exp(a), 1.0) };
    (first * libm::cos(b) * second, if b == 0.0 { b } else { first * libm::sin(b) * second })
}

/// `exp(z) - 1`.
pub fn expm1((a, b): Parts) -> Parts {
    (libm::expm1(a) * libm::cos(b) - 2.0 * libm::sin(b / 2.0).powi(2), exp((a, b)).1)
}

/// The principal logarithm. Near the unit circle, its real part comes from what `a² + b²` has over 1.
pub fn log((a, b): Parts) -> Parts {
    let (size, larger, smaller) = (libm::hypot(a, b), a.abs().max(b.abs()), a.abs().min(b.abs()));
    let square = larger * larger;
    let excess = libm::fma(smaller, smaller, square - 1.0) + libm::fma(larger, larger, -square);
    (if (FRAC_1_SQRT_2..2.0).contains(&size) { libm::log1p(excess) / 2.0 } else { libm::log(size) }, libm::atan2(b, a))
}

/// `log(1 + z)`.
pub fn log1p((a, b): Parts) -> Parts {
    let (real, angle) = log((a + 1.0, b));
    (if libm::hypot(a, b) < FRAC_1_SQRT_2 { libm::log1p(a * (a + 2.0) + b * b) / 2.0 } else { real }, angle)
}

/// The sine.
pub fn sin((a, b): Parts) -> Parts {
    (libm::sin(a) * libm::cosh(b), libm::cos(a) * libm::sinh(b))
}

/// The cosine.
pub fn cos((a, b): Parts) -> Parts {
    (libm::cos(a) * libm::cosh(b), -libm::sin(a) * libm::sinh(b))
}

/// The tangent.
pub fn tan((a, b): Parts) -> Parts {
    let (real, imaginary) = tanh((-b, a));
    (imaginary, -real)
}

/// The hyperbolic tangent.
pub fn tanh((a, b): Parts) -> Parts {
    let (sinh, cos) = (libm::sinh(a), libm::cos(b));
    match sinh * sinh + cos * cos {
        _ if a.is_infinite() => (a.signum(), 0.0),
        f64::INFINITY => (a.signum(), 0.0),
        scale => (sinh * libm::cosh(a) / scale, if b == 0.0 { b } else { libm::sin(b) * cos / scale }),
    }
}

/// The principal value of a power.
pub fn power((a, b): Parts, (c, d): Parts) -> Parts {
    let (magnitude, angle) = (libm::hypot(a, b), libm::atan2(b, a));
    if (c, d) == (0.0, 0.0) || (a, b) == (1.0, 0.0) {
        return (1.0, 0.0);
    }
    if d == 0.0 && (magnitude == 0.0 && c > 0.0 || (a, b) == (f64::INFINITY, 0.0) && !c.is_nan()) {
        return (libm::pow(magnitude, c), 0.0);
    }
    let (scale, turn) = (libm::pow(magnitude, c) * libm::exp(-d * angle), c * angle + d * libm::log(magnitude));
    (scale * libm::cos(turn), scale * libm::sin(turn))
}

/// `-i log((x + iy) / sqrt(x² + y²))`.
pub fn atan2(kind: FloatKind, y: Parts, x: Parts) -> Parts {
    let (r, times) = (rounding(kind), |lhs, rhs| multiply(kind, lhs, rhs));
    let plus = |(a, b): Parts, (c, d): Parts| (r(r(a) + r(c)), r(r(b) + r(d)));
    let radius = sqrt(plus(times(x, x), times(y, y)));
    times((0.0, -1.0), log(divide(kind, plus(x, times((0.0, 1.0), y)), radius)))
}
