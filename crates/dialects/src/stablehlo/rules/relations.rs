//! When sizes and types agree, and the checks that many rules share.

use terrace_ir::declare::prelude::*;
use terrace_ir::sign_extend;

use super::{Checked, display_sizes, need};
use crate::quant::QuantizedType;
use crate::stablehlo::{ElementKind, bounds};

/// The sizes of a tensor.
pub type Shape = SmallVec<[i64; 4]>;

/// The most numbers that are read from a constant that describes a shape.
const MAX_INTEGERS: i64 = 1 << 12;

/// Whether two types could be the same at run time. Quantised types may differ in their scales and zero points.
pub fn are_compatible(ctx: &Context, a: Type, b: Type) -> bool {
    match (a.kind(ctx), b.kind(ctx)) {
        _ if a == b => true,
        (TypeKind::Tuple(a), TypeKind::Tuple(b)) => all_compatible(ctx, a, b),
        (TypeKind::Tensor { .. }, TypeKind::Tensor { .. }) => shapes_fit(ctx, a, b) && elements_agree(ctx, a, b),
        _ => false,
    }
}

/// The type `ty` with every size that only `other` knows.
pub fn refined_type(ctx: &Context, ty: Type, other: Type) -> Type {
    match (ty.kind(ctx), other.kind(ctx)) {
        (TypeKind::Tuple(ours), TypeKind::Tuple(theirs)) if ours.len() == theirs.len() => ctx.ty(TypeKind::Tuple(
            ours.iter().zip(theirs).map(|(&ours, &theirs)| refined_type(ctx, ours, theirs)).collect(),
        )),
        (TypeKind::Tensor { shape: ours, element, .. }, TypeKind::Tensor { shape: theirs, .. }) => {
            let Some(shape) = merged(ours, theirs).filter(|shape| shape != ours) else { return ty };
            let remaining = shape.iter().zip(bounds(ctx, ty).unwrap_or_default());
            let remaining: Shape =
                remaining.map(|(&size, &bound)| if size == DYNAMIC { bound } else { DYNAMIC }).collect();
            crate::stablehlo::types::bounded_type(ctx, &shape, *element, &remaining)
        }
        _ => ty,
    }
}

/// The elements of a small constant tensor of integers.
pub fn constant_integers(ir: &Ir, value: Value) -> Option<Shape> {
    let (ty, element) = (value.ty(ir), value.ty(ir).element(ir));
    let is_listed = (element.is_integer(ir) || element == Type::INDEX) && ty.element_count(ir)? <= MAX_INTEGERS;
    let (dense, width) = (value.constant(ir).filter(|_| is_listed)?.as_dense(ir)?, element.width(ir)?);
    let is_unsigned = matches!(ElementKind::of(ir, element), Some(ElementKind::Unsigned | ElementKind::Boolean));
    dense
        .iter(ir)
        .map(|bits| if is_unsigned { bits.try_into().ok() } else { sign_extend(bits, width).try_into().ok() })
        .collect()
}

pub fn shape<'c>(ir: &Ir<'c>, value: Value) -> &'c [i64] {
    value.ty(ir).shape(ir.ctx)
}

pub fn element(ir: &Ir, value: Value) -> Type {
    value.ty(ir).element(ir)
}

/// One result, with this shape and the element type of `like`.
pub fn shaped_like(ir: &Ir, like: Value, sizes: &[i64]) -> Checked<Types> {
    need!(sizes.iter().all(|&size| size >= 0 || size == DYNAMIC), "cannot have the sizes {}", display_sizes(sizes));
    Ok(smallvec![if sizes == shape(ir, like) { like.ty(ir) } else { ir.tensor_type(sizes, element(ir, like)) }])
}

/// The sizes of some dimensions, which are in range.
pub fn picked(shape: &[i64], dimensions: &[i64]) -> Shape {
    dimensions.iter().map(|&dimension| shape[dimension as usize]).collect()
}

/// A size that is computed from known ones, unless one is not.
pub fn computed(size: i64, compute: impl FnOnce(i128) -> i128) -> Checked<i64> {
    if size == DYNAMIC {
        return Ok(DYNAMIC);
    }
    let size = compute(size.into());
    i64::try_from(size).ok().filter(|&size| size >= 0).ok_or_else(|| format!("would have a dimension of size {size}"))
}

pub fn agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// What is known of a shape that is both `a` and `b`, if there can be one.
pub fn merged(a: &[i64], b: &[i64]) -> Option<Shape> {
    let size = |(&a, &b)| agree(a, b).then_some(i64::max(a, b));
    a.iter().zip(b).map(size).collect::<Option<_>>().filter(|_| a.len() == b.len())
}

/// Like [`merged`], with a complaint about `what` the two shapes are.
pub fn same_sizes(what: &str, a: &[i64], b: &[i64]) -> Checked<Shape> {
    merged(a, b).ok_or_else(|| format!("needs {what} to agree, but has {} and {}", display_sizes(a), display_sizes(b)))
}

/// Whether two tensors could have one shape, within their bounds.
pub fn shapes_fit(ctx: &Context, a: Type, b: Type) -> bool {
    let is_within = |ty: Type, bounded| {
        let mut pairs = ty.shape(ctx).iter().zip(bounds(ctx, bounded).unwrap_or_default());
        pairs.all(|(&size, &bound)| bound == DYNAMIC || size <= bound)
    };
    a.has_compatible_shape(ctx, b) && is_within(a, b) && is_within(b, a)
}

pub fn elements_agree(ctx: &Context, a: Type, b: Type) -> bool {
    let outline =
        |ty| QuantizedType::of_element(ctx, ty).map(|own| (own.storage, own.expressed, ElementKind::of(ctx, ty)));
    a.element(ctx) == b.element(ctx) || outline(a).is_some_and(|own| Some(own) == outline(b))
}

pub fn same_elements(ir: &Ir, a: Value, b: Value) -> Checked {
    let [a, b] = [a, b].map(|value| element(ir, value));
    need!(elements_agree(ir, a, b), "cannot mix elements of `{}` and `{}`", a.display(ir), b.display(ir));
    Ok(())
}

pub fn all_compatible(ctx: &Context, a: &[Type], b: &[Type]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| are_compatible(ctx, a, b))
}

/// Checks that `what` has the `expected` types.
pub fn expect_types(ctx: &Context, what: &str, found: &[Type], expected: &[Type]) -> Checked {
    need!(
        all_compatible(ctx, found, expected),
        "needs {what} `{}`, not `{}`",
        listed(ctx, expected),
        listed(ctx, found)
    );
    Ok(())
}

/// Checks the types that the region called `name` takes and returns.
pub fn expect_region(ir: &Ir, name: &str, region: Region, takes: &[Type], returns: &[Type]) -> Checked {
    expect_types(ir, &format!("its {name} to take"), &ir.types_of(region.arguments(ir)), takes)?;
    expect_types(ir, &format!("its {name} to return"), &returned_types(ir, region), returns)
}

pub fn returned_types(ir: &Ir, region: Region) -> Types {
    region.entry(ir).map(|block| ir.types_of(block.yielded(ir))).unwrap_or_default()
}

/// Types as they are written after an arrow.
pub fn listed(ctx: &Context, types: &[Type]) -> String {
    let text = types.iter().map(|ty| ty.display(ctx)).collect::<Vec<_>>().join(", ");
    if types.len() == 1 { text } else { format!("({text})") }
}

/// Checks that the list called `name` has `expected` entries.
pub fn expect_length(name: &str, length: usize, expected: usize) -> Checked {
    need!(length == expected, "needs {} in its `{name}`, but has {length}", counted(expected, "value"));
    Ok(())
}

/// Checks that the attribute called `name` is a dimension of a tensor of this rank.
pub fn dimension(name: &str, dimension: i64, rank: usize) -> Checked<usize> {
    let position = usize::try_from(dimension).ok().filter(|&position| position < rank);
    position
        .ok_or_else(|| format!("has {dimension} in its `{name}`, which is not a dimension of a tensor of rank {rank}"))
}

/// Checks that the list called `name` holds different dimensions of a tensor of this rank.
pub fn dimensions(name: &str, list: &[i64], rank: usize) -> Checked {
    let mut seen = SmallVec::<[bool; 8]>::from_elem(false, rank);
    for &entry in list {
        need!(!std::mem::replace(&mut seen[dimension(name, entry, rank)?], true), "has {entry} twice in its `{name}`");
    }
    Ok(())
}
