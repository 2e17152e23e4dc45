//! Arithmetic and bitwise primitives, which work element by element. An operand may be a scalar, or have 1 for any size.

use terrace_dialects::chlo;
use terrace_dialects::stablehlo::{self as hlo, ElementwiseBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::conversions::convert;
use super::one;
use super::operand::{Operand, all_arrays, asked_dtype, choice, no_keys, numbers, takes};
use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

rules! {
    "add" | "add_any" => apply::<hlo::AddOp, 2>, "`stablehlo.add`, after broadcasting.";
    "sub" => apply::<hlo::SubtractOp, 2>, "`stablehlo.subtract`, after broadcasting.";
    "mul" => mul, "`stablehlo.multiply`, after broadcasting, and after converting to `out_dtype` if there is one.";
    "mulhi" => apply::<chlo::MulhiOp, 2>, "`chlo.mulhi`, which gives the upper half of a product of twice the width.";
    "div" => apply::<hlo::DivideOp, 2>, "`stablehlo.divide`, which rounds a quotient of integers towards zero.";
    "rem" => apply::<hlo::RemainderOp, 2>, "`stablehlo.remainder`, which has the sign of the dividend.";
    "max" => apply::<hlo::MaximumOp, 2>, "`stablehlo.maximum`, which is NaN if either operand is.";
    "min" => apply::<hlo::MinimumOp, 2>, "`stablehlo.minimum`, which is NaN if either operand is.";
    "neg" => apply::<hlo::NegateOp, 1>, "`stablehlo.negate`.";
    "abs" => apply::<hlo::AbsOp, 1>, "`stablehlo.abs`.";
    "sign" => sign, "`stablehlo.sign`; or, for an unsigned integer, the lesser of it and 1.";
    "square" => square, "`stablehlo.multiply` of the operand by itself; or, for a complex number, `chlo.square`.";
    "pow" => pow, "`stablehlo.power`, after an integer exponent is converted to the type of the base.";
    "integer_pow" => integer_pow, "Multiplications, by repeated squaring, and a division if the exponent is negative.";
    "floor" => apply::<hlo::FloorOp, 1>, "`stablehlo.floor`.";
    "ceil" => apply::<hlo::CeilOp, 1>, "`stablehlo.ceil`.";
    "round" => round, "`stablehlo.round_nearest_afz` or `stablehlo.round_nearest_even`, which differ on ties.";
    "nextafter" => apply::<chlo::NextAfterOp, 2>, "`chlo.next_after`, which steps to the neighbouring float.";
    "not" => apply::<hlo::NotOp, 1>, "`stablehlo.not`.";
    "and" => apply::<hlo::AndOp, 2>, "`stablehlo.and`, after broadcasting.";
    "or" => apply::<hlo::OrOp, 2>, "`stablehlo.or`, after broadcasting.";
    "xor" => apply::<hlo::XorOp, 2>, "`stablehlo.xor`, after broadcasting.";
    "shift_left" => apply::<hlo::ShiftLeftOp, 2>, "`stablehlo.shift_left`, after broadcasting.";
    "shift_right_arithmetic" => apply::<hlo::ShiftRightArithmeticOp, 2>, "`stablehlo.shift_right_arithmetic`, which repeats the highest bit.";
    "shift_right_logical" => apply::<hlo::ShiftRightLogicalOp, 2>, "`stablehlo.shift_right_logical`, which fills with zeros.";
    "population_count" => apply::<hlo::PopcntOp, 1>, "`stablehlo.popcnt`, which counts the bits that are set.";
    "clz" => apply::<hlo::CountLeadingZerosOp, 1>, "`stablehlo.count_leading_zeros`.";
}

/// The operands, each broadcast to the shape that they have in common, which must be that of the result.
pub fn broadcast_operands(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (operands, result, unit) = (all_arrays(b, ctx)?, ctx.result(b)?, Dimension::from(1));
    let arrays = || ctx.avals_in.iter().filter(|aval| !aval.shape.is_empty());
    let size = |axis: usize| {
        arrays().filter_map(|aval| aval.shape.get(axis)).find(|&size| *size != unit).unwrap_or(&unit).clone()
    };
    let shape: Vec<_> = (0..arrays().next().map_or(0, Aval::rank)).map(size).collect();
    let fits = |aval: &Aval| {
        aval.rank() == shape.len() && aval.shape.iter().zip(&shape).all(|(own, size)| own == size || *own == unit)
    };
    ctx.require(b, arrays().all(fits), format_args!("cannot broadcast {} to one shape", listed(ctx.avals_in)))?;
    ctx.gives(b, &[Aval { shape, ..*result }])?;
    let broadcast = |operand: Operand| operand.broadcast(b, ctx, result, &Vec::from_iter(0..operand.rank() as i64));
    operands.into_iter().map(broadcast).collect()
}

/// The same, for this many operands with one type of number.
pub fn uniform<const COUNT: usize>(b: &mut Builder, ctx: &RuleContext) -> Result<[Value; COUNT]> {
    let operands = numbers::<COUNT>(b, ctx)?;
    takes(b, ctx, operands.iter().all(|operand| operand.dtype == operands[0].dtype), "elements of one type")?;
    broadcast_operands(b, ctx).map(|values| std::array::from_fn(|index| values[index]))
}

/// The rule that makes the operation `T`.
pub fn apply<T: View, const COUNT: usize>(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let operands = uniform::<COUNT>(b, ctx)?;
    one(b.apply::<T>(&operands))
}

fn mul(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let Some(dtype) = asked_dtype(b, ctx, "out_dtype")? else { return apply::<hlo::MultiplyOp, 2>(b, ctx) };
    ctx.operands::<2>(b).and(no_keys(b, ctx))?;
    let factors: Values = broadcast_operands(b, ctx)?.into_iter().map(|factor| convert(b, factor, dtype)).collect();
    one(b.apply::<hlo::MultiplyOp>(&factors))
}

fn sign(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = uniform(b, ctx)?;
    let is_unsigned = matches!(ctx.result(b)?.dtype, Dtype::Unsigned(_));
    one(if is_unsigned { b.with_constant::<hlo::MinimumOp>(x, 1.0) } else { b.sign(x) })
}

fn square(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = uniform(b, ctx)?;
    one(if matches!(ctx.result(b)?.dtype, Dtype::Complex(_)) { b.square(x) } else { b.multiply(x, x) })
}

fn pow(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [base, exponent] = numbers(b, ctx)?;
    let is_right = base.dtype.is_inexact() && (exponent.dtype == base.dtype || exponent.dtype.is_integer());
    takes(b, ctx, is_right, "a float or a complex number, and an exponent of that type or an integer")?;
    let operands = broadcast_operands(b, ctx)?;
    let exponent = convert(b, operands[1], base.dtype);
    one(b.power(operands[0], exponent))
}

fn integer_pow(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], exponent) = (uniform(b, ctx)?, ctx.get::<i64>(b, "y")?);
    let is_defined = exponent >= 0 || ctx.result(b)?.dtype.is_inexact();
    ctx.require(b, is_defined, "cannot raise an integer to a negative power")?;
    let (mut left, mut square, mut product) = (exponent.unsigned_abs(), x, None);
    while left > 0 {
        if left % 2 == 1 {
            product = Some(product.map_or(square, |product| b.multiply(product, square)));
        }
        left /= 2;
        square = if left > 0 { b.multiply(square, square) } else { square };
    }
    one(match product {
        Some(product) if exponent > 0 => product,
        _ => {
            let unit = b.like(x, 1.0);
            product.map_or(unit, |product| b.divide(unit, product))
        }
    })
}

fn round(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let method = choice(b, ctx, "rounding_method", &["AWAY_FROM_ZERO", "TO_NEAREST_EVEN"])?;
    [apply::<hlo::RoundNearestAfzOp, 1>, apply::<hlo::RoundNearestEvenOp, 1>][method](b, ctx)
}
