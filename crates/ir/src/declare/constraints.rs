//! What the type of an operand or a result must be.

use crate::{Context, Type, TypeKind};

/// A set of types.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// What a member is, for a message.
    pub summary: &'static str,
    /// Whether a type is a member.
    pub accepts: fn(&Context, Type) -> bool,
    /// The member, if there is only one, so that the text need not give it.
    pub only: Option<Type>,
}

impl TypeConstraint {
    /// The types that pass a test.
    pub const fn new(summary: &'static str, accepts: fn(&Context, Type) -> bool) -> Self {
        Self { summary, accepts, only: None }
    }
}

/// Declares type constraints: `NAME = "summary", |ctx, ty| test;`.
#[macro_export]
macro_rules! type_constraints {
    ($($name:ident = $summary:literal, $accepts:expr;)*) => {$(
        #[doc = concat!("The constraint that a type is ", $summary, ".")]
        pub const $name: $crate::declare::TypeConstraint = $crate::declare::TypeConstraint::new($summary, $accepts);
    )*};
}
pub use type_constraints;

type_constraints! {
    ANY = "any type", |_, _| true;
    INTEGER = "an integer", |ctx, ty| ty.is_integer(ctx);
    SIGNLESS_INTEGER = "a signless integer", |ctx, ty| ty.is_signless_integer(ctx);
    INTEGER_OR_INDEX = "a signless integer or an index", is_integer_or_index;
    FLOAT = "a float", |ctx, ty| ty.is_float(ctx);
    BOOL_LIKE = "`i1`, or a vector or tensor of it", |ctx, ty| scalar(ctx, ty) == Type::I1;
    INTEGER_LIKE = "a signless integer or an index, or a vector or tensor of them", |ctx, ty| is_integer_or_index(ctx, scalar(ctx, ty));
    FIXED_INTEGER_LIKE = "a signless integer, or a vector or tensor of them", |ctx, ty| scalar(ctx, ty).is_signless_integer(ctx);
    FLOAT_LIKE = "a float, or a vector or tensor of them", |ctx, ty| scalar(ctx, ty).is_float(ctx);
    FUNCTION = "a function", |ctx, ty| ty.as_function(ctx).is_some();
    SHAPED = "a vector, a tensor or a memref", |ctx, ty| ty.is_shaped(ctx);
    VECTOR = "a vector", |ctx, ty| ty.is_vector(ctx);
    TENSOR = "a tensor", |ctx, ty| ty.is_tensor(ctx);
    RANKED_TENSOR = "a ranked tensor", |ctx, ty| matches!(ty.kind(ctx), TypeKind::Tensor { .. });
    MEMREF = "a memref", |ctx, ty| ty.is_memref(ctx);
    RANKED_MEMREF = "a ranked memref", |ctx, ty| matches!(ty.kind(ctx), TypeKind::MemRef { .. });
    STRIDED_MEMREF = "a memref with a strided layout", |ctx, ty| ty.strides_and_offset(ctx).is_some();
}

macro_rules! exactly {
    ($($name:ident = $ty:ident $summary:literal;)*) => {$(
        #[doc = concat!("The constraint that a type is ", $summary, ".")]
        pub const $name: TypeConstraint = TypeConstraint { summary: $summary, accepts: |_, ty| ty == Type::$ty, only: Some(Type::$ty) };
    )*};
}

exactly! {
    INDEX = INDEX "`index`";
    BOOL = I1 "`i1`";
    INT32 = I32 "`i32`";
    INT64 = I64 "`i64`";
}

/// The element type of a vector or tensor; any other type, a memref included, is its own.
#[inline]
pub fn scalar(ctx: &Context, ty: Type) -> Type {
    match *ty.kind(ctx) {
        TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } | TypeKind::UnrankedTensor { element } => {
            element
        }
        _ => ty,
    }
}

/// The type of the same shape whose elements are `i1`, for a [`TypeRule`](super::TypeRule).
pub fn bool_like(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_element(ctx, Type::I1))
}

/// The element type of a shaped type, for a [`TypeRule`](super::TypeRule).
pub fn element_of(ctx: &Context, ty: Type) -> Option<Type> {
    ty.is_shaped(ctx).then(|| ty.element(ctx))
}

#[inline]
fn is_integer_or_index(ctx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ty.is_signless_integer(ctx)
}
