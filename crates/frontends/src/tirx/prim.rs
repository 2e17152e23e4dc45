//! Builds expressions as TVM's operators do: operands are brought to one type, and constants are folded.
//!
//! Every function here fails only if what it would build is ill-typed or too large.

use terrace_ir::{FloatKind, Result};

use super::operators::{self, Operator};
use super::tree::{Attributes, BinaryOp, Dtype, Expr, ExprKind, Mapper, Scalar, Substitution, Type, Var};
use super::{fold, typing};
use crate::bail;

/// An integer of some type.
pub fn int(dtype: Dtype, value: i128) -> Result<Expr> {
    Expr::new(ExprKind::Int { value }, dtype)
}

/// An `int32`, or an `int64` if it needs one.
pub fn index(value: i64) -> Expr {
    let dtype = if i32::try_from(value).is_ok() { Dtype::INT32 } else { Dtype::INT64 };
    Expr::trusted(ExprKind::Int { value: value.into() }, dtype.into())
}

/// True or false.
pub fn boolean(value: bool) -> Expr {
    Expr::trusted(ExprKind::Int { value: value.into() }, Dtype::BOOL.into())
}

/// A float of some type.
pub fn float(dtype: Dtype, value: f64) -> Result<Expr> {
    Expr::new(ExprKind::Float { value }, dtype)
}

/// A string.
pub fn string(value: &str) -> Expr {
    Expr::trusted(ExprKind::String { value: value.into() }, Type::String)
}

/// A number of any type, in every lane.
pub fn constant(dtype: Dtype, value: f64) -> Result<Expr> {
    let element = dtype.element();
    let lane = match dtype.scalar {
        Scalar::Float(_) => float(element, value)?,
        Scalar::Complex(_) => cast(float(dtype.real(), value)?, dtype)?,
        Scalar::Bool => boolean(value != 0.0),
        _ if value.is_finite() => int(element, value as i128)?,
        _ => bail!("{value} is not a value of `{dtype}`"),
    };
    broadcast(lane, dtype.lanes)
}

/// The least finite value of a type, or the greatest.
pub fn extreme(dtype: Dtype, is_greatest: bool) -> Result<Expr> {
    match (dtype.scalar, dtype.integers()) {
        (_, Some(all)) => int(dtype, *if is_greatest { all.end() } else { all.start() }),
        (Scalar::Float(kind), _) => float(dtype, kind.positive_range().1 * if is_greatest { 1.0 } else { -1.0 }),
        _ => bail!("`{dtype}` has no least or greatest value"),
    }
}

/// A value in every one of some lanes.
pub fn broadcast(value: Expr, lanes: u32) -> Result<Expr> {
    if value.dtype().lanes == lanes {
        return Ok(value);
    }
    Expr::new(ExprKind::Broadcast { value, lanes: index(lanes.into()) }, Type::Missing)
}

/// The vector `base`, `base + stride` and so on.
pub fn ramp(base: Expr, stride: Expr, lanes: Expr) -> Result<Expr> {
    let stride = cast(stride, typing::number(&base)?)?;
    Expr::new(ExprKind::Ramp { base, stride, lanes: cast(lanes, Dtype::INT32)? }, Type::Missing)
}

/// Chosen lanes of some values laid end to end.
pub fn shuffle(vectors: Vec<Expr>, lanes: std::ops::Range<u32>) -> Result<Expr> {
    Expr::new(ExprKind::Shuffle { vectors, indices: lanes.map(|lane| index(lane.into())).collect() }, Type::Missing)
}

/// One lane of a vector, or a scalar itself.
pub fn lane(value: &Expr, lane: u32) -> Result<Expr> {
    if value.dtype().lanes == 1 { Ok(value.clone()) } else { shuffle(vec![value.clone()], lane..lane + 1) }
}

/// A value as another type. A scalar becomes a vector by repetition.
pub fn cast(value: Expr, dtype: Dtype) -> Result<Expr> {
    let from = typing::number(&value)?;
    let folded = match value.kind() {
        _ if from == dtype => Some(value.clone()),
        _ if from.lanes == 1 && dtype.lanes > 1 => return broadcast(cast(value, dtype.element())?, dtype.lanes),
        ExprKind::Broadcast { value, .. } if from.lanes == dtype.lanes => return cast(value.clone(), dtype),
        &ExprKind::Int { value } if dtype.is_integer() => int(dtype, value).ok(),
        &ExprKind::Int { value } if !dtype.is_complex() => constant(dtype, value as f64).ok(),
        &ExprKind::Float { value } if dtype.is_integer() => constant(dtype, value).ok(),
        _ => None,
    };
    folded.map_or_else(|| Expr::new(ExprKind::Cast { value }, dtype), Ok)
}

/// The type that two are brought to. A float wins over an integer, then the wider wins, and then the unsigned.
pub fn promoted(a: Dtype, b: Dtype) -> Dtype {
    let rank = |dtype: Dtype| match dtype.scalar {
        Scalar::Void | Scalar::Bool => (0, 0, false),
        Scalar::Int(bits) => (1, bits, false),
        Scalar::UInt(bits) => (1, bits, true),
        Scalar::Float(kind) => (2, kind.width(), kind == FloatKind::F16),
        Scalar::Complex(kind) => (3, kind.width(), false),
    };
    if rank(b) > rank(a) { b } else { a }.with_lanes(a.lanes.max(b.lanes))
}

/// Two values as one type.
pub fn promote(a: Expr, b: Expr) -> Result<[Expr; 2]> {
    let dtype = promoted(typing::number(&a)?, typing::number(&b)?);
    Ok([cast(a, dtype)?, cast(b, dtype)?])
}

/// `a op b`.
pub fn binary(op: BinaryOp, a: Expr, b: Expr) -> Result<Expr> {
    let [a, b] = if matches!(op, BinaryOp::And | BinaryOp::Or) && a.dtype().scalar != b.dtype().scalar {
        [a, b]
    } else {
        promote(a, b)?
    };
    let plain = Expr::new(ExprKind::Binary { op, a: a.clone(), b: b.clone() }, Type::Missing)?;
    Ok(fold::binary(op, &a, &b)?.unwrap_or(plain))
}

macro_rules! shorthands {
    ($($name:ident $op:ident),*) => {$(
        #[doc = concat!("[`binary`] with [`BinaryOp::", stringify!($op), "`].")]
        pub fn $name(a: Expr, b: Expr) -> Result<Expr> {
            binary(BinaryOp::$op, a, b)
        }
    )*};
}

shorthands!(add Add, sub Sub, mul Mul, floordiv FloorDiv, floormod FloorMod, min Min, max Max, eq EQ, lt LT, le LE, and And, or Or);

/// `a / b`, rounded up.
pub fn ceildiv(a: Expr, b: Expr) -> Result<Expr> {
    let sum = add(a, b.clone())?;
    floordiv(sub(sum.clone(), constant(sum.dtype(), 1.0)?)?, b)
}

/// Whether every condition holds.
pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Result<Expr> {
    conditions.into_iter().try_fold(boolean(true), and)
}

/// Whether some condition holds.
pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Result<Expr> {
    conditions.into_iter().try_fold(boolean(false), or)
}

/// `a` to the power of `b`.
pub fn power(a: Expr, b: Expr) -> Result<Expr> {
    call(&operators::POW, promote(a, b)?)
}

/// The product of some integers.
pub fn product(factors: &[Expr]) -> Result<Expr> {
    factors.iter().cloned().try_fold(index(1), mul)
}

/// `not a`.
pub fn not(a: Expr) -> Result<Expr> {
    match a.as_int() {
        Some(value) if a.dtype().is_bool() => Ok(boolean(value == 0)),
        _ => Expr::new(ExprKind::Not { a }, Type::Missing),
    }
}

/// `~a`.
pub fn bitwise_not(a: Expr) -> Result<Expr> {
    Expr::new(ExprKind::BitwiseNot { a }, Type::Missing)
}

/// `-a`, which is a multiplication.
pub fn negate(a: Expr) -> Result<Expr> {
    let minus_one = constant(typing::number(&a)?, -1.0)?;
    mul(a, minus_one)
}

/// The magnitude.
pub fn abs(a: Expr) -> Result<Expr> {
    let dtype = typing::number(&a)?;
    match (a.as_int(), a.as_float()) {
        (Some(value), _) => int(dtype, value.abs()),
        (_, Some(value)) => float(dtype, value.abs()),
        _ if dtype.is_signed() => {
            let zero = constant(dtype, 0.0)?;
            select(binary(BinaryOp::GE, a.clone(), zero.clone())?, a.clone(), sub(zero, a)?)
        }
        _ if dtype.integers().is_some() => Ok(a),
        _ => call(&operators::FABS, [a]),
    }
}

/// Whether a number is infinite.
pub fn isinf(a: Expr) -> Result<Expr> {
    match typing::number(&a)? {
        dtype if dtype.is_float() => {
            and(eq(abs(a.clone())?, constant(dtype, f64::INFINITY)?)?, not(call(&operators::ISNAN, [a])?)?)
        }
        dtype => broadcast(boolean(false), dtype.lanes),
    }
}

/// Whether a number is neither infinite nor a NaN.
pub fn isfinite(a: Expr) -> Result<Expr> {
    and(not(isinf(a.clone())?)?, not(call(&operators::ISNAN, [a])?)?)
}

/// One of two values of one type, both of which may be computed.
pub fn select(condition: Expr, true_value: Expr, false_value: Expr) -> Result<Expr> {
    Expr::new(ExprKind::Select { condition, true_value, false_value }, Type::Missing)
}

/// One of two values, of which only the chosen is computed.
pub fn if_then_else(condition: Expr, yes: Expr, no: Expr) -> Result<Expr> {
    let [yes, no] = promote(yes, no)?;
    match condition.as_int() {
        Some(truth) => Ok(if truth == 0 { no } else { yes }),
        None => call(&operators::IF_THEN_ELSE, [condition, yes, no]),
    }
}

/// An element of a tensor.
pub fn load(tensor: &Var, indices: Vec<Expr>) -> Result<Expr> {
    Expr::new(ExprKind::Load { source: tensor.clone(), indices }, Type::Missing)
}

/// A call of an operator whose type follows from its arguments.
pub fn call(operator: &'static Operator, args: impl IntoIterator<Item = Expr>) -> Result<Expr> {
    typed_call(operator.expr(), args, Type::Missing)
}

/// A call of an operator or a function, with the type that it has if nothing else settles that.
pub fn typed_call(op: Expr, args: impl IntoIterator<Item = Expr>, ty: Type) -> Result<Expr> {
    let ty_args = if matches!(ty, Type::Tensor(_)) { vec![ty.clone()] } else { Vec::new() };
    let attrs = op.as_operator().is_some_and(|own| own.name == operators::ALLOC_TENSOR.name).then(Attributes::default);
    Expr::new(ExprKind::Call { op, args: args.into_iter().collect(), attrs, ty_args }, ty)
}

/// The body of a lambda, with arguments in place of its variables.
pub fn apply(lambda: &Expr, args: Vec<Expr>) -> Result<Expr> {
    let ExprKind::Lambda { vars, body } = lambda.kind() else { bail!("expected a lambda, found {}", lambda.ty()) };
    typed_call(lambda.clone(), args.clone(), Type::Missing)?;
    Substitution(vars.iter().cloned().zip(args).collect()).expr(body)
}
