//! What the operations compute on one element, where that takes more than a line.

use std::cmp::Ordering;

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round, Status};
use terrace_ir::declare::{AttributeClass, Wrap};
use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

use super::{Overflow, RoundingMode, TruncFOp};
use crate::scalar::{Inputs, Outcome, Undefined, poison_unless};

/// The wrap-around that an operation promises not to have.
pub(super) fn overflow_flags(ir: &Ir, op: Operation) -> Overflow {
    promise(ir, op).and_then(|flags| Overflow::get(ir, flags)).unwrap_or(Overflow::NONE)
}

/// Whether a division or a shift promises to lose no bit that is set.
pub(super) fn is_exact(ir: &Ir, op: Operation) -> bool {
    promise(ir, op) == Some(Attribute::UNIT)
}

/// Integer arithmetic has one attribute at most. The operations of `index` share its meanings, and have none.
fn promise(ir: &Ir, op: Operation) -> Option<Attribute> {
    *op.properties(ir).first()?
}

/// The result `bits`, which are poison if they are not the true result in a reading that the
/// flags name. A true result is `None` if 128 bits cannot hold it.
pub(super) fn wrapping(x: &Inputs, bits: u128, signed: Option<i128>, unsigned: Option<u128>) -> Outcome {
    let (flags, width) = (overflow_flags(x.ir, x.op), x.result_width());
    let is_kept = (!flags.contains(Overflow::SIGNED) || signed == Some(sign_extend(bits, width)))
        && (!flags.contains(Overflow::UNSIGNED) || unsigned == Some(truncate(bits, width)));
    poison_unless(is_kept, bits)
}

/// A sum, difference or product, from its two overflowing forms.
pub(super) fn arithmetic(
    x: &Inputs,
    signed: fn(i128, i128) -> Option<i128>,
    unsigned: fn(u128, u128) -> (u128, bool),
) -> Outcome {
    let (bits, wraps) = unsigned(x.bits[0], x.bits[1]);
    wrapping(x, bits, signed(x.signed(0), x.signed(1)), (!wraps).then_some(bits))
}

pub(super) fn divisor(x: &Inputs) -> Outcome {
    if x.bits[1] == 0 { Err(Undefined::DivisionByZero) } else { Ok(x.bits[1]) }
}

pub(super) fn divide_unsigned(x: &Inputs) -> Outcome {
    let quotient = x.bits[0] / divisor(x)?;
    poison_unless(!is_exact(x.ir, x.op) || quotient * x.bits[1] == x.bits[0], quotient)
}

/// `adjust` says what to add to an inexact quotient, given whether it is positive.
pub(super) fn divide_signed(x: &Inputs, adjust: fn(bool) -> i128) -> Outcome {
    divisor(x)?;
    let (lhs, rhs) = (x.signed(0), x.signed(1));
    if rhs == -1 && x.bits[0] == 1 << (x.width() - 1) {
        return Err(Undefined::DivisionOverflow);
    }
    match lhs % rhs {
        0 => Ok((lhs / rhs) as u128),
        _ => poison_unless(!is_exact(x.ir, x.op), (lhs / rhs + adjust((lhs < 0) == (rhs < 0))) as u128),
    }
}

pub(super) fn shift_left(x: &Inputs) -> Outcome {
    shift(x, |by| {
        let (signed, bits) = (x.signed(0) << by, x.bits[0] << by);
        wrapping(x, bits, (signed >> by == x.signed(0)).then_some(signed), (bits >> by == x.bits[0]).then_some(bits))
    })
}

pub(super) fn shift_right(x: &Inputs, is_signed: bool) -> Outcome {
    shift(x, |by| {
        let bits = if is_signed { (x.signed(0) >> by) as u128 } else { x.bits[0] >> by };
        poison_unless(!is_exact(x.ir, x.op) || x.bits[0].trailing_zeros() >= by, bits)
    })
}

fn shift(x: &Inputs, apply: impl Fn(u32) -> Outcome) -> Outcome {
    let width = u128::from(x.width());
    apply((x.bits[1] % width) as u32).and_then(|bits| poison_unless(x.bits[1] < width, bits))
}

pub(super) fn add_extended(x: &Inputs) -> Outcome {
    let sum = truncate(x.bits[0].wrapping_add(x.bits[1]), x.width());
    Ok([sum, (sum < x.bits[0]).into()][x.result])
}

pub(super) fn multiply_extended(x: &Inputs, is_signed: bool) -> Outcome {
    let (low, high) = x.bits[0].carrying_mul(x.bits[1], 0);
    let upper = high << (128 - x.width()) | low.checked_shr(x.width()).unwrap_or(0);
    // Reading a negative factor as unsigned adds the other factor to the upper half.
    let excess = |operand: usize| if is_signed && x.signed(operand) < 0 { x.bits[1 - operand] } else { 0 };
    Ok([low, upper.wrapping_sub(excess(0)).wrapping_sub(excess(1))][x.result])
}

pub(super) fn float_extreme(x: &Inputs, side: Ordering, keeps_nan: bool) -> Outcome {
    Ok(x.bits[x.extreme([0, 1], side, keeps_nan)])
}

pub(super) fn widen_float(x: &Inputs) -> Outcome {
    x.rounded_or(x.float(0), |_| Status::OK.and(x.quad(0)))
}

pub(super) fn narrow_float(x: &Inputs) -> Outcome {
    let mode = TruncFOp::wrap(x.op).rounding(x.ir);
    let round = match mode.unwrap_or(RoundingMode::NearestEven) {
        RoundingMode::NearestEven => Round::NearestTiesToEven,
        RoundingMode::NearestAway => Round::NearestTiesToAway,
        RoundingMode::TowardZero => Round::TowardZero,
        RoundingMode::Upward => Round::TowardPositive,
        RoundingMode::Downward => Round::TowardNegative,
    };
    Ok(x.narrowed(round).unwrap_or_else(|| round_float(x.result_kind(), x.stand_in(), mode)))
}

impl RoundingMode {
    /// How a cast that names no mode rounds: to the nearest, except that a scale is just the exponent of a number.
    pub fn usual(kind: FloatKind) -> Self {
        if kind == FloatKind::F8E8M0FNU { Self::TowardZero } else { Self::NearestEven }
    }
}

fn round_float(kind: FloatKind, exact: f64, mode: Option<RoundingMode>) -> u128 {
    let (mode, nearest, largest) =
        (mode.unwrap_or(RoundingMode::usual(kind)), kind.encode(exact), kind.positive_range().1);
    let excess = kind.decode(nearest).abs().total_cmp(&exact.abs());
    // Neighbouring floats of one sign have neighbouring bits.
    let (inner, outer) = match excess {
        _ if !exact.is_finite() || excess.is_eq() || mode == RoundingMode::NearestEven => return nearest,
        // Setting the last bit moves a tie outwards, and takes nothing else past one.
        _ if mode == RoundingMode::NearestAway => return kind.encode(f64::from_bits(exact.to_bits() | 1)),
        _ if exact.abs() > largest => {
            (kind.encode(largest.copysign(exact)), kind.encode(f64::INFINITY.copysign(exact)))
        }
        // Some formats have their NaN in place of -0.
        Ordering::Greater if kind.decode(nearest.saturating_sub(1)).is_nan() => (0, nearest),
        Ordering::Greater => (nearest.saturating_sub(1), nearest),
        _ if kind.decode(nearest) == 0.0 => (nearest, kind.encode(kind.positive_range().0.copysign(exact))),
        _ => (nearest, nearest + 1),
    };
    let goes_outward = match mode {
        RoundingMode::Upward => exact > 0.0,
        RoundingMode::Downward => exact < 0.0,
        _ => false,
    };
    if goes_outward { outer } else { inner }
}

pub(super) fn scale_up(x: &Inputs) -> Outcome {
    x.rounded(x.float(0) * scale(x, x.result_kind()))
}

pub(super) fn scale_down(x: &Inputs, mode: Option<RoundingMode>) -> Outcome {
    if x.is_wide() {
        return Err(Undefined::Unsupported);
    }
    let quotient = x.kind(0).decode(x.kind(0).encode(x.float(0) / scale(x, x.kind(0))));
    Ok(round_float(x.result_kind(), quotient, mode))
}

/// The second operand as a power of two, in the format that it is applied in.
fn scale(x: &Inputs, format: FloatKind) -> f64 {
    [FloatKind::F8E8M0FNU, format]
        .into_iter()
        .fold(x.float(1), |scale, kind| kind.decode(round_float(kind, scale, None)))
}

pub(super) fn to_float(x: &Inputs, is_negative: bool, magnitude: u128) -> Outcome {
    // For a narrower result, the bits that an `f64` has no room for are folded into its last one,
    // so that only the final rounding counts.
    let lost = (128 - magnitude.leading_zeros()).saturating_sub(if x.result_type() == Type::F64 { 128 } else { 53 });
    let value = ((magnitude >> lost | u128::from(magnitude.trailing_zeros() < lost)) << lost) as f64;
    x.rounded_or(if is_negative { -value } else { value }, |round| {
        Quad::from_u128_r(magnitude, round).map(|value| if is_negative { -value } else { value })
    })
}

pub(super) fn to_integer(x: &Inputs, is_signed: bool) -> Outcome {
    if !x.is_wide() {
        return truncate_float(x.float(0), x.result_width(), is_signed);
    }
    let (value, width) = (x.quad(0), x.result_width() as usize);
    let whole = if is_signed { value.to_i128(width).map(|whole| whole as u128) } else { value.to_u128(width) };
    poison_unless(!whole.status.contains(Status::INVALID_OP), whole.value)
}

/// The whole part of a float. If that is out of range it is poison, with the bits of the nearest integer.
pub(crate) fn truncate_float(value: f64, width: u32, is_signed: bool) -> Outcome {
    let (value, unused) = (value.trunc(), 128 - width);
    let limit = 2_f64.powi(width as i32 - i32::from(is_signed));
    let (bits, lowest) = match is_signed {
        true => ((value as i128).clamp(i128::MIN >> unused, i128::MAX >> unused) as u128, -limit),
        false => ((value as u128).min(u128::MAX >> unused), 0.0),
    };
    poison_unless((lowest..limit).contains(&value), bits)
}
