//! Casts to and from small float formats, written in operations on the bits of an `f32`.

use terrace_dialects::arith::*;
use terrace_ir::prelude::*;

use crate::term::{Term, expand};

/// The small format of a cast, if the cast can be expanded.
pub(super) fn format(ir: &Ir, op: Operation) -> Option<FloatKind> {
    let ([input], result) = (op.operand_array(ir), op.result(ir));
    let (small, large) = match op.cast::<TruncFOp>(ir) {
        Some(op) => op.rounding(ir).is_none().then_some((result, input))?,
        None => (input, result),
    };
    small
        .ty(ir)
        .element(ir)
        .float_kind(ir)
        .filter(|&kind| kind != FloatKind::BF16 || large.ty(ir).element(ir) == Type::F32)
}

pub(super) fn widen(b: &mut Builder, op: ExtFOp) -> Option<Values> {
    let (format, result) = (format(b, *op)?, op.result(b).ty(b).element(b));
    let holds_least_scale = result.float_kind(b)?.positive_range().0 < f32::MIN_POSITIVE.into();
    expand(b, *op, &|[x]| {
        let bits = match format {
            FloatKind::BF16 => x.bits().convert::<ExtUIOp>(Type::I32) << 16,
            FloatKind::F8E8M0FNU => from_exponent(x.bits(), holds_least_scale),
            _ => from_four_bits(x.bits().convert::<ExtUIOp>(Type::I32)),
        };
        bits.convert::<BitcastOp>(Type::F32).to_float(result)
    })
}

pub(super) fn narrow(b: &mut Builder, op: TruncFOp) -> Option<Values> {
    let (format, result, nibble) = (format(b, *op)?, op.result(b).ty(b).element(b), b.integer_type(4));
    let is_wide = op.input(b).ty(b).element(b).width(b)? > 32;
    expand(b, *op, &|[x]| {
        let x = if is_wide { x } else { x.to_float(Type::F32) };
        let bits = match format {
            FloatKind::BF16 => x.strictly(|| to_upper_half(x)),
            FloatKind::F8E8M0FNU => to_exponent(x, is_wide),
            _ => x.strictly(|| to_four_bits(x, nibble)),
        };
        bits.convert::<BitcastOp>(result)
    })
}

/// The least scale is the only one that is subnormal as an `f32`, and all ones is NaN.
fn from_exponent(exponent: Term, holds_least_scale: bool) -> Term {
    let all_ones = exponent.constant(-1);
    let [nan, mantissa] = [-1, 23].map(|value| exponent.integer(Type::I32, value));
    let mut bits = exponent.convert::<ExtUIOp>(Type::I32) << mantissa;
    if holds_least_scale {
        bits = bits.unless(exponent.equals(0), 1 << 22);
    }
    bits.unless(exponent.equals(all_ones), nan)
}

/// A wider number must not be rounded up to the next power of two on its way to an `f32`.
fn to_exponent(x: Term, is_wide: bool) -> Term {
    let single = match is_wide {
        true => x.derive(|b| {
            let ty = x.value.ty(b).with_element(b, Type::F32);
            TruncFOp::build(b, x.value).with("roundingmode", RoundingMode::TowardZero).returning(&[ty]).value()
        }),
        false => x,
    };
    (single.bits() >> 23).convert::<TruncIOp>(Type::I8)
}

/// Adding just under a half, and one more if the last kept bit is odd, rounds ties to even. A carry
/// out of the mantissa raises the exponent, as it should.
fn to_upper_half(x: Term) -> Term {
    let (is_nan, under_half) = (x.differs(x), x.integer(Type::I32, 0x7FFF));
    let nan = x.integer(Type::I16, 0x7FC0);
    let ([half, one], bits) = ([16, 1].map(|value| under_half.constant(value)), x.bits());
    is_nan.select(nan, ((bits + ((bits >> half & one) + under_half)) >> half).convert::<TruncIOp>(Type::I16))
}

/// The magnitudes 0 and 1 are 0 and ½. From 2 on they count in steps of the first bit of a mantissa.
fn from_four_bits(bits: Term) -> Term {
    let magnitude = bits & 7;
    let unsigned = magnitude.below(2).select(magnitude * i64::from(0.5_f32.to_bits()), (magnitude + 252) << 22);
    unsigned | (bits & 8) << 28
}

/// Finds the last midpoint between two neighbours that the magnitude passes. A tie goes to the even
/// one, and NaN, which the format lacks, to +0.
fn to_four_bits(x: Term, nibble: Type) -> Term {
    let (bits, value) = (x.bits(), |code: i64| FloatKind::F4E2M1FN.decode(code as u128));
    let is_negative = bits.below(0) & x.equals(x);
    let (magnitude, sign) = (x.unless(is_negative, -x), is_negative.convert::<ExtUIOp>(nibble) << 3);
    let code = (1..8).fold(sign.constant(0), |lower, code| {
        let middle = (value(code - 1) + value(code)) / 2.0;
        lower.unless(if code % 2 == 0 { magnitude.at_least(middle) } else { magnitude.above(middle) }, code)
    });
    sign | code
}
