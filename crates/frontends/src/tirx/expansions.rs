//! The operators that are written in terms of others. Each is given its arguments as variables.

use terrace_ir::Result;

use super::operators::{COPYSIGN, EXP, EXP2, ISNAN, POW, REINTERPRET, SQRT, TRUNC};
use super::prim::{self, add, call, cast, constant, mul};
use super::tree::{BinaryOp, Dtype, Expr, Scalar};
use super::typing::Masked;

pub fn identity(args: &[Expr]) -> Result<Expr> {
    Ok(args[0].clone())
}

pub fn exp10(args: &[Expr]) -> Result<Expr> {
    call(&POW, [constant(args[0].dtype(), 10.0)?, args[0].clone()])
}

pub fn sigmoid(args: &[Expr]) -> Result<Expr> {
    let one = constant(args[0].dtype(), 1.0)?;
    prim::binary(BinaryOp::Div, one.clone(), add(one, call(&EXP, [prim::negate(args[0].clone())?])?)?)
}

/// The larger side is factored out, so that no square overflows.
pub fn hypot(args: &[Expr]) -> Result<Expr> {
    let dtype = args[0].dtype();
    let [x, y] = [prim::abs(args[0].clone())?, prim::abs(cast(args[1].clone(), dtype)?)?];
    let is_less = prim::lt(x.clone(), y.clone())?;
    let (long, short) =
        (prim::select(is_less.clone(), y.clone(), x.clone())?, prim::select(is_less, x.clone(), y.clone())?);
    let ratio = prim::binary(BinaryOp::Div, short.clone(), long.clone())?;
    let length = mul(long.clone(), call(&SQRT, [add(constant(dtype, 1.0)?, mul(ratio.clone(), ratio)?)?])?)?;
    let length = prim::select(prim::eq(short, constant(dtype, 0.0)?)?, long, length)?;
    prim::select(prim::or(prim::isinf(x)?, prim::isinf(y)?)?, constant(dtype, f64::INFINITY)?, length)
}

/// The power is applied in thirds, each of which a `float64` holds wherever the result is neither zero nor infinite.
pub fn ldexp(args: &[Expr]) -> Result<Expr> {
    let (dtype, wide) = (args[0].dtype(), Dtype::FLOAT64.with_lanes(args[0].dtype().lanes));
    let power = prim::max(prim::min(cast(args[1].clone(), wide)?, constant(wide, 2400.0)?)?, constant(wide, -2400.0)?)?;
    let third = call(&TRUNC, [prim::binary(BinaryOp::Div, power.clone(), constant(wide, 3.0)?)?])?;
    let rest = prim::sub(power, mul(third.clone(), constant(wide, 2.0)?)?)?;
    let scale = |value, power| mul(value, call(&EXP2, [power])?);
    cast([third.clone(), third, rest].into_iter().try_fold(cast(args[0].clone(), wide)?, scale)?, dtype)
}

/// Neighbouring floats of one sign have neighbouring bits.
pub fn nextafter(args: &[Expr]) -> Result<Expr> {
    let dtype = args[0].dtype();
    let bits = Dtype { scalar: Scalar::Int(dtype.bits()), ..dtype };
    let reinterpret = |value, dtype: Dtype| prim::typed_call(REINTERPRET.expr(), [value], dtype.into());
    let (from, to, zero) = (args[0].clone(), cast(args[1].clone(), dtype)?, constant(dtype, 0.0)?);
    let is_outward = prim::eq(prim::lt(from.clone(), to.clone())?, prim::lt(zero.clone(), from.clone())?)?;
    let step = prim::select(is_outward, constant(bits, 1.0)?, constant(bits, -1.0)?)?;
    let next = reinterpret(add(reinterpret(from.clone(), bits)?, step)?, dtype)?;
    let least = call(&COPYSIGN, [reinterpret(constant(bits, 1.0)?, dtype)?, to.clone()])?;
    let next = prim::select(prim::eq(from.clone(), zero)?, least, next)?;
    let next = prim::select(prim::eq(from.clone(), to.clone())?, to.clone(), next)?;
    prim::select(prim::or(call(&ISNAN, [from])?, call(&ISNAN, [to])?)?, constant(dtype, f64::NAN)?, next)
}

pub fn vector_combine(args: &[Expr]) -> Result<Expr> {
    prim::shuffle(args.into(), 0..2 * args[0].dtype().lanes)
}

pub fn vector_high(args: &[Expr]) -> Result<Expr> {
    prim::shuffle(args.into(), args[0].dtype().lanes / 2..args[0].dtype().lanes)
}

pub fn vector_low(args: &[Expr]) -> Result<Expr> {
    prim::shuffle(args.into(), 0..args[0].dtype().lanes / 2)
}

/// The dot product of two vectors of four bytes, added to an `int32`.
pub fn dp4a(args: &[Expr]) -> Result<Expr> {
    let wide = Dtype::INT32.with_lanes(4);
    let products = mul(cast(args[0].clone(), wide)?, cast(args[1].clone(), wide)?)?;
    (0..4).try_fold(cast(args[2].clone(), Dtype::INT32)?, |sum, lane| add(sum, prim::lane(&products, lane)?))
}

/// A lane that is masked off reads nothing, and is zero.
pub fn masked_load(args: &[Expr]) -> Result<Expr> {
    let access = Masked::of(args, 1)?;
    let lane = |lane| {
        let (is_on, indices) = access.lane(lane)?;
        prim::if_then_else(is_on, prim::load(&access.tensor, indices)?, constant(access.dtype.element(), 0.0)?)
    };
    prim::shuffle((0..access.dtype.lanes).map(lane).collect::<Result<_>>()?, 0..access.dtype.lanes)
}
