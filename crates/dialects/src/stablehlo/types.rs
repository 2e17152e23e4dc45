//! Tokens, futures, bounded sizes, and the sets of types that operations accept.

use terrace_ir::Signedness;
use terrace_ir::declare::prelude::*;

use crate::quant::{QuantizedType, Scheme};

const TOKEN_NAME: &str = "stablehlo.token";
pub(super) const FUTURE_NAME: &str = "stablehlo.future";
pub(super) const BOUNDS_NAME: &str = "stablehlo.bounds";

pub(super) const SYNTAX: &[Syntax<Type>] = &[
    Syntax::new(TOKEN_NAME, |p| Ok(token_type(p)), |_, _| {})
        .described("A value without contents that puts side effects in order.", "!stablehlo.token"),
    Syntax::new(FUTURE_NAME, parse_future, |p, types| _ = p.text("<").list(types, |p, &ty| p.attribute(ty)).text(">"))
        .described("The results of an operation that may still be running.", "!stablehlo.future<tensor<4xf32>>"),
];

/// The families into which the specification sorts element types.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ElementKind {
    /// `i1`.
    Boolean,
    /// A wider signless integer, which StableHLO reads as signed.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// A float.
    Float,
    /// A complex number.
    Complex,
    /// An integer that stands for a float, with one scale for the whole tensor.
    Quantized,
    /// The same, with a scale for each index of one dimension.
    QuantizedPerAxis,
}

impl ElementKind {
    /// The family of `ty` or of its elements, if StableHLO has that type.
    pub fn of(ctx: &Context, ty: Type) -> Option<Self> {
        let is_integer_width = |width| matches!(width, 2 | 4 | 8 | 16 | 32 | 64);
        Some(match *ty.element(ctx).kind(ctx) {
            TypeKind::Integer { width: 1, signedness: Signedness::Signless } => Self::Boolean,
            TypeKind::Integer { width, signedness: Signedness::Signless } if is_integer_width(width) => Self::Signed,
            TypeKind::Integer { width, signedness: Signedness::Unsigned } if is_integer_width(width) => Self::Unsigned,
            TypeKind::Float(kind) if matches!(kind.width(), 0..=16 | 32 | 64) => Self::Float,
            TypeKind::Complex(Type::F32 | Type::F64) => Self::Complex,
            _ => {
                let quantized = QuantizedType::of_element(ctx, ty)?;
                quantized.storage.filter(|storage| is_integer_width(storage.width))?;
                match quantized.scheme {
                    Scheme::Uniform(_) => Self::Quantized,
                    Scheme::PerAxis { .. } => Self::QuantizedPerAxis,
                    _ => return None,
                }
            }
        })
    }
}

/// `!stablehlo.token`.
pub fn token_type(ctx: &Context) -> Type {
    ctx.ty(TypeKind::Dialect { name: TOKEN_NAME, parameters: [].into() })
}

/// Whether a type is `!stablehlo.token`.
pub fn is_token(ctx: &Context, ty: Type) -> bool {
    ty.parameters(ctx, TOKEN_NAME).is_some()
}

/// The greatest size that each dimension of a tensor may have, if its encoding says. A dimension
/// without a bound has [`DYNAMIC`].
pub fn bounds(ctx: &Context, ty: Type) -> Option<&[i64]> {
    ty.encoding(ctx)?.parameters(ctx, BOUNDS_NAME)?.first()?.as_dense_array(ctx, Type::I64)
}

/// A tensor type with these bounds, and with no encoding if none is known.
pub(super) fn bounded_type(ctx: &Context, shape: &[i64], element: Type, bounds: &[i64]) -> Type {
    let encoding = bounds
        .iter()
        .any(|&bound| bound != DYNAMIC)
        .then(|| ctx.dialect_attribute(BOUNDS_NAME, &[bounds.into_attribute(ctx)]));
    ctx.ty(TypeKind::Tensor { shape: shape.into(), element, encoding })
}

pub(super) fn verify_bounds(ctx: &Context, ty: Type) -> Result<(), String> {
    let (Some(bounds), shape) = (bounds(ctx, ty), ty.shape(ctx)) else { return Ok(()) };
    if bounds.len() != shape.len() {
        return Err(format!("this tensor has {} for {}", counted(bounds.len(), "bound"), counted(shape.len(), "size")));
    }
    match shape.iter().zip(bounds).position(|(&size, &bound)| size != DYNAMIC && bound != DYNAMIC) {
        Some(dimension) => Err(format!("dimension {dimension} has a known size, so its bound must be `?`")),
        None => Ok(()),
    }
}

pub(super) fn future_type(ctx: &Context, types: &[Type]) -> Type {
    ctx.ty(TypeKind::Dialect { name: FUTURE_NAME, parameters: types.iter().map(|ty| ty.into_attribute(ctx)).collect() })
}

fn parse_future(p: &mut Parser) -> Result<Type> {
    let types = p.list("<", ">", |p| p.type_of(ARRAY))?;
    Ok(future_type(p, &types))
}

/// Declares constraints on the elements of a ranked tensor.
macro_rules! tensors_of {
    ($($name:ident = $summary:literal $($kind:ident)|+;)*) => {$(
        pub const $name: TypeConstraint = TypeConstraint::new(concat!("a ranked tensor of ", $summary), |ctx, ty| {
            (RANKED_TENSOR.accepts)(ctx, ty) && matches!(ElementKind::of(ctx, ty), Some($(ElementKind::$kind)|+))
        });
    )*};
}

tensors_of! {
    ARRAY = "StableHLO's element types" Boolean | Signed | Unsigned | Float | Complex | Quantized | QuantizedPerAxis;
    UNIFORM = "booleans or numbers" Boolean | Signed | Unsigned | Float | Complex | Quantized;
    NUMBERS = "numbers" Signed | Unsigned | Float | Complex | Quantized;
    SIGNED_NUMBERS = "signed numbers" Signed | Float | Complex | Quantized;
    REALS = "integers or floats" Signed | Unsigned | Float | Quantized;
    INEXACT = "floats or complex numbers" Float | Complex | Quantized;
    PLAIN_INEXACT = "floats or complex numbers" Float | Complex;
    FLOATS = "floats" Float | Quantized;
    PLAIN_FLOATS = "floats" Float;
    COMPLEX_NUMBERS = "complex numbers" Complex;
    INTEGERS = "integers" Signed | Unsigned;
    BITS = "booleans or integers" Boolean | Signed | Unsigned;
    BOOLEANS = "`i1`" Boolean;
    RANDOM = "booleans, integers or floats" Boolean | Signed | Unsigned | Float;
    QUANTIZED = "a quantised type" Quantized | QuantizedPerAxis;
    QUANTIZABLE = "floats or a quantised type" Float | Quantized | QuantizedPerAxis;
}

type_constraints! {
    TOKEN = "`!stablehlo.token`", is_token;
    FUTURE = "a `!stablehlo.future`", |ctx, ty| ty.parameters(ctx, FUTURE_NAME).is_some();
    STATIC_ARRAY = "a tensor of known shape", |ctx, ty| (ARRAY.accepts)(ctx, ty) && ty.has_static_shape(ctx);
    SCALAR = "a tensor of rank 0", |ctx, ty| (ARRAY.accepts)(ctx, ty) && ty.rank(ctx) == 0;
    POSITION = "an integer tensor of rank 0", |ctx, ty| (INTEGERS.accepts)(ctx, ty) && ty.rank(ctx) == 0;
    INDICES = "a ranked tensor of integers or indices", is_indices;
    SIZES = "a list of integers or indices, of known length", |ctx, ty| is_indices(ctx, ty) && ty.rank(ctx) == 1 && ty.has_static_shape(ctx);
    ARRAY_OR_TOKEN = "a tensor or a token", |ctx, ty| (ARRAY.accepts)(ctx, ty) || is_token(ctx, ty);
    TUPLE = "a tuple of tensors, tokens and tuples", |ctx, ty| matches!(ty.kind(ctx), TypeKind::Tuple(_)) && is_value(ctx, ty);
    FOREIGN = "a tensor, a buffer, a token or a tuple", |ctx, ty| is_value(ctx, ty) || ty.is_memref(ctx) || ty.is_unranked(ctx) || matches!(ty.kind(ctx), TypeKind::Tuple(_));
    VALUE = "a tensor, a token or a tuple of them", is_value;
}

fn is_indices(ctx: &Context, ty: Type) -> bool {
    (INTEGERS.accepts)(ctx, ty) || (RANKED_TENSOR.accepts)(ctx, ty) && ty.element(ctx) == Type::INDEX
}

fn is_value(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Tuple(members) => members.iter().all(|&member| is_value(ctx, member)),
        _ => (ARRAY_OR_TOKEN.accepts)(ctx, ty),
    }
}
