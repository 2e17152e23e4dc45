//! The meanings that are more than one call of `libm`.

use std::cmp::Ordering;

use rustc_apfloat::{Float, Round, Status};

use crate::scalar::{Inputs, Outcome, Undefined};

/// `a * b + c`, rounded once.
///
/// The product of two narrower floats is exact as an `f64`, but their sum with a third may not be.
/// Rounding that sum to odd keeps enough of it for the final rounding to be correct (Boldo and
/// Melquiond, "Emulation of FMA and correctly rounded sums").
pub(crate) fn fused_multiply_add(x: &Inputs) -> Outcome {
    let [a, b, c] = [0, 1, 2].map(|operand| x.float(operand));
    let narrow = if x.width() == 64 { libm::fma(a, b, c) } else { sum_rounded_to_odd(a * b, c) };
    x.rounded_or(narrow, |round| x.quad(0).mul_add_r(x.quad(1), x.quad(2), round))
}

/// The root is rounded before the division, as it is in the two instructions that engines run.
pub(super) fn reciprocal_square_root(x: &Inputs) -> Outcome {
    let root = x.rounded(libm::sqrt(x.float(0)))?;
    x.rounded(1.0 / Inputs { bits: &[root], ..*x }.float(0))
}

/// `libm` goes by the magnitude alone, and so gives a number for some arguments below -1.
pub fn inverse_hyperbolic_cosine(value: f64) -> f64 {
    if value < 1.0 { f64::NAN } else { libm::acosh(value) }
}

pub(super) fn whole(x: &Inputs, narrow: fn(f64) -> f64, round: Round) -> Outcome {
    x.rounded_or(narrow(x.float(0)), |_| Status::OK.and(x.quad(0).round_to_integral(round).value))
}

pub(super) fn clamp(x: &Inputs) -> Outcome {
    let capped = x.extreme([0, 2], Ordering::Less, true);
    Ok(x.bits[x.extreme([capped, 1], Ordering::Greater, true)])
}

pub(super) fn is_normal(x: &Inputs) -> bool {
    match x.kind(0).precision() - 1 {
        // Both wide formats have the exponents of an `f128`.
        _ if x.is_wide() => x.quad(0).is_normal(),
        // A format with no mantissa has no subnormals.
        0 => x.float(0).is_finite(),
        mantissa => x.float(0).is_finite() && x.float(0).abs() >= x.kind(0).decode(1 << mantissa),
    }
}

/// The sign comes from the integer, because a large odd one is even as a float.
pub(super) fn float_power(base: f64, exponent: i128) -> f64 {
    let magnitude = libm::pow(base.abs(), exponent as f64);
    if exponent % 2 == 0 { magnitude } else { magnitude.copysign(base) }
}

/// A power that wraps around. One with a negative exponent is rounded towards zero.
pub fn integer_power(base: i128, exponent: i128) -> Outcome {
    match base {
        0 if exponent < 0 => Err(Undefined::DivisionByZero),
        ..=-2 | 2.. if exponent < 0 => Ok(0),
        _ => {
            let (mut power, mut square, mut rest) = (1_i128, base, exponent.unsigned_abs());
            while rest > 0 {
                if rest % 2 == 1 {
                    power = power.wrapping_mul(square);
                }
                (square, rest) = (square.wrapping_mul(square), rest / 2);
            }
            Ok(power as u128)
        }
    }
}

/// `a + b` if that is exact, and otherwise whichever of its two neighbours has an odd last bit.
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let from_b = sum - a;
    let lost = (a - (sum - from_b)) + (b - from_b);
    match sum.to_bits() % 2 {
        0 if lost > 0.0 => sum.next_up(),
        0 if lost < 0.0 => sum.next_down(),
        _ => sum,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_addend_breaks_a_tie() {
        // The square is halfway between two `f32`s, and an `f64` cannot hold the addend beside it.
        let factor = 4097.0_f32;
        for addend in [1e-20_f32, -1e-20, 0.0] {
            let sum = sum_rounded_to_odd(f64::from(factor) * f64::from(factor), addend.into());
            assert_eq!(sum as f32, libm::fmaf(factor, factor, addend));
        }
    }

    #[test]
    fn negative_powers_round_towards_zero() {
        let powers = [(2, -1), (1, -5), (-1, -5), (-1, -4), (-3, 3), (0, 0)];
        assert_eq!(
            powers.map(|(base, exponent)| integer_power(base, exponent).unwrap() as i128),
            [0, 1, -1, 1, -27, 1]
        );
        assert_eq!(integer_power(0, -1), Err(Undefined::DivisionByZero));
    }
}
