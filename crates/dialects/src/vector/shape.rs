//! Vector types as lists of dimensions, and the constraints and checks that many operations share.

use std::fmt;

use terrace_ir::Number;
use terrace_ir::declare::prelude::*;

type_constraints! {
    ARRAY = "a vector with at least one dimension", is_array;
    ROW = "a vector with one dimension", is_row;
    MASK = "a vector of `i1` with at least one dimension", is_mask;
    FIXED_VECTOR = "a vector that is not scalable", |ctx, ty| ty.is_vector(ctx) && !ty.is_scalable(ctx);
}

/// One dimension of a vector type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Dimension {
    /// How many elements lie along it; if it is scalable, how many for each unit of `vector.vscale`.
    pub size: i64,
    /// Whether it is written `[size]`.
    pub is_scalable: bool,
}

/// The dimensions of a vector type.
pub type Dimensions = SmallVec<[Dimension; 4]>;

impl Dimension {
    /// A dimension of size 1.
    pub const UNIT: Self = Self::fixed(1);

    /// A dimension that is not scalable.
    pub const fn fixed(size: i64) -> Self {
        Self { size, is_scalable: false }
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_scalable { write!(f, "[{}]", self.size) } else { write!(f, "{}", self.size) }
    }
}

/// The dimensions of a vector type. Any other type has none.
pub fn dimensions(ctx: &Context, ty: Type) -> Dimensions {
    let dimension = |(&size, &is_scalable)| Dimension { size, is_scalable };
    ty.shape(ctx).iter().zip(ty.scalable_dimensions(ctx)).map(dimension).collect()
}

/// The vector type with these dimensions.
pub fn vector_of(ctx: &Context, dimensions: &[Dimension], element: Type) -> Type {
    let (shape, scalable) = dimensions.iter().map(|dimension| (dimension.size, dimension.is_scalable)).unzip();
    ctx.ty(TypeKind::Vector { shape, scalable, element })
}

/// Like [`vector_of`], but with no dimensions it is the element type itself.
pub fn vector_or_scalar(ctx: &Context, dimensions: &[Dimension], element: Type) -> Type {
    if dimensions.is_empty() { element } else { vector_of(ctx, dimensions, element) }
}

pub(super) fn is_array(ctx: &Context, ty: Type) -> bool {
    !ty.scalable_dimensions(ctx).is_empty()
}

pub(super) fn is_mask(ctx: &Context, ty: Type) -> bool {
    is_array(ctx, ty) && ty.element(ctx) == Type::I1
}

pub(super) fn is_row(ctx: &Context, ty: Type) -> bool {
    ty.scalable_dimensions(ctx).len() == 1
}

/// The number of bits along the last dimension of a vector, or in a number.
pub(super) fn row_bits(ctx: &Context, ty: Type) -> Option<u128> {
    let number = Number::of(ctx, ty.element(ctx))?;
    let length = ty.shape(ctx).last().map_or(1, |size| size.unsigned_abs());
    Some(u128::from(number.width) * number.parts as u128 * u128::from(length))
}

/// Checks that two values are, or hold, elements of one type.
pub(super) fn verify_same_element(ir: &Ir, op: Operation, first: Value, second: Value) -> Result {
    let (first, second) = (first.ty(ir).element(ir), second.ty(ir).element(ir));
    ensure!(ir, op, first == second, "cannot mix elements of `{}` and `{}`", first.display(ir), second.display(ir));
    Ok(())
}

/// Checks the type of the value called `name` against the one that the rest of the operation implies.
pub(super) fn verify_type(ir: &Ir, op: Operation, name: &str, value: Value, expected: Type) -> Result {
    let found = value.ty(ir);
    ensure!(
        ir,
        op,
        found == expected,
        "needs its {name} to be `{}`, not `{}`",
        expected.display(ir),
        found.display(ir)
    );
    Ok(())
}

/// Like [`verify_type`], for where upstream compares only sizes, and not whether they are scalable.
pub(super) fn verify_sizes(ir: &Ir, op: Operation, name: &str, value: Value, expected: &[i64]) -> Result {
    let found = value.ty(ir).shape(ir);
    ensure!(ir, op, found == expected, "needs its {name} to have the sizes {expected:?}, not {found:?}");
    Ok(())
}

/// Whether a scalar or a vector of type `from` can be broadcast to the vector type `to`.
pub(super) fn can_broadcast(ctx: &Context, from: Type, to: Type) -> bool {
    let (from, to) = (dimensions(ctx, from), dimensions(ctx, to));
    from.len() <= to.len()
        && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == Dimension::UNIT)
}

/// For each element of a broadcast to `result`, the row-major position in `source` that it copies.
pub fn broadcast_sources(source: &[i64], result: &[i64]) -> impl Iterator<Item = usize> {
    (0..result.iter().product()).map(move |mut rest: i64| {
        let (mut position, mut stride) = (0, 1);
        for (&own, &stretched) in source.iter().rev().zip(result.iter().rev()) {
            (position, stride, rest) = (position + rest % stretched % own * stride, stride * own, rest / stretched);
        }
        position as usize
    })
}
