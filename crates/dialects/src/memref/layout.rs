//! The types of views: how slicing, reshaping and transposing change a memref's strides and offset.
//!
//! Each function gives `None` if the source has no strides, or if no strides describe the view.

use terrace_ir::prelude::*;

use crate::shaped::{collapsed_shape, could_be_equal, product, sum, verify_same_element};

type Numbers = SmallVec<[i64; 4]>;

/// The type of a slice of `source` that keeps every dimension.
pub fn subview_type(ctx: &Context, source: Type, offsets: &[i64], sizes: &[i64], steps: &[i64]) -> Option<Type> {
    let (strides, start) = source.strides_and_offset(ctx)?;
    let offset = offsets.iter().zip(&strides).map(|(&offset, &stride)| product(offset, stride)).fold(start, sum);
    let strides: Numbers = steps.iter().zip(&strides).map(|(&step, &stride)| product(step, stride)).collect();
    Some(strided(ctx, source, sizes, &strides, offset))
}

/// The type of `source` with each dimension split into its group of the dimensions of `shape`.
pub fn expanded_type(ctx: &Context, source: Type, shape: &[i64], groups: &[Vec<usize>]) -> Option<Type> {
    if has_identity_layout(ctx, source) {
        return Some(row_major(ctx, source, shape));
    }
    let (outer, offset) = source.strides_and_offset(ctx)?;
    let mut strides = Numbers::from_elem(1, shape.len());
    for (group, mut stride) in groups.iter().zip(outer) {
        for &dimension in group.iter().rev() {
            strides[dimension] = stride;
            stride = product(stride, shape[dimension]);
        }
    }
    Some(strided(ctx, source, shape, &strides, offset))
}

/// The type of `source` with each group of dimensions merged. A group must not be known to have gaps.
pub fn collapsed_type(ctx: &Context, source: Type, groups: &[Vec<usize>]) -> Option<Type> {
    let (sizes, shape) = (source.shape(ctx), collapsed_shape(source.shape(ctx), groups));
    if has_identity_layout(ctx, source) {
        return Some(row_major(ctx, source, &shape));
    }
    let (strides, offset) = source.strides_and_offset(ctx)?;
    let merged: Numbers = groups.iter().map(|group| merged_stride(sizes, &strides, group)).collect::<Option<_>>()?;
    Some(strided(ctx, source, &shape, &merged, offset))
}

/// The type of `source` with its dimensions in the given order.
pub fn transposed_type(ctx: &Context, source: Type, order: &[usize]) -> Option<Type> {
    let (strides, offset) = source.strides_and_offset(ctx)?;
    let permute = |numbers: &[i64]| order.iter().map(|&dimension| numbers[dimension]).collect::<Numbers>();
    Some(strided(ctx, source, &permute(source.shape(ctx)), &permute(&strides), offset))
}

/// A memref with the element type and memory space of `like`, and no layout.
pub fn row_major(ctx: &Context, like: Type, shape: &[i64]) -> Type {
    ctx.memref_type_with(shape, like.element(ctx), None, like.memory_space(ctx))
}

/// A memref with the element type and memory space of `like`, and a strided layout.
pub fn strided(ctx: &Context, like: Type, shape: &[i64], strides: &[i64], offset: i64) -> Type {
    ctx.memref_type_with(shape, like.element(ctx), Some(ctx.strided_attribute(strides, offset)), like.memory_space(ctx))
}

/// Whether `memref.cast` may go from one type to the other.
pub fn is_cast_compatible(ctx: &Context, a: Type, b: Type) -> bool {
    let strides_agree = || {
        let ((ours, start), (theirs, offset)) = a.strides_and_offset(ctx).zip(b.strides_and_offset(ctx))?;
        Some(could_be_equal(start, offset) && ours.into_iter().zip(theirs).all(|(a, b)| could_be_equal(a, b)))
    };
    let layouts_agree = match (a.is_unranked(ctx), b.is_unranked(ctx)) {
        (false, false) => a.layout(ctx) == b.layout(ctx) || strides_agree() == Some(true),
        (a, b) => a != b,
    };
    let memory = |ty: Type| (ty.element(ctx), ty.memory_space(ctx));
    layouts_agree && a.has_compatible_shape(ctx, b) && memory(a) == memory(b)
}

/// Whether the type knows every size, every stride and the offset.
pub fn is_fully_static(ctx: &Context, ty: Type) -> bool {
    let is_known = |(strides, offset): (Numbers, i64)| offset != DYNAMIC && !strides.contains(&DYNAMIC);
    ty.has_static_shape(ctx) && ty.strides_and_offset(ctx).is_some_and(is_known)
}

/// Checks that two memrefs have one element type and one memory space.
pub(super) fn verify_same_memory(ir: &Ir, op: Operation, a: Type, b: Type) -> Result {
    verify_same_space(ir, op, a, b)?;
    verify_same_element(ir, op, a, b)
}

pub(super) fn verify_same_space(ir: &Ir, op: Operation, a: Type, b: Type) -> Result {
    let is_same = a.memory_space(ir) == b.memory_space(ir);
    ensure!(ir, op, is_same, "needs `{}` and `{}` to be in one memory space", a.display(ir), b.display(ir));
    Ok(())
}

/// Checks that none of the types has a layout.
pub(super) fn verify_row_major(ir: &Ir, op: Operation, types: [Type; 2]) -> Result {
    for ty in types {
        ensure!(
            ir,
            op,
            has_identity_layout(ir, ty),
            "only works on memrefs without a layout, not `{}`",
            ty.display(ir)
        );
    }
    Ok(())
}

/// Whether there is no layout, or `strided<[1]>`, the only strides whose map is the identity.
pub fn has_identity_layout(ctx: &Context, ty: Type) -> bool {
    ty.layout(ctx).is_none_or(|layout| layout == ctx.strided_attribute(&[1], 0))
}

fn merged_stride(sizes: &[i64], strides: &[i64], group: &[usize]) -> Option<i64> {
    // The stride of a dimension of size 1 means nothing, and a size that is not known might be 1.
    let (&outermost, inner) = group.split_first()?;
    let merged = match inner.iter().rfind(|&&dimension| sizes[dimension] != 1) {
        Some(&innermost) if sizes[innermost] == DYNAMIC => DYNAMIC,
        Some(&innermost) => strides[innermost],
        None => strides[outermost],
    };
    let mut extent = merged;
    for &dimension in inner.iter().rev() {
        extent = product(extent, sizes[dimension]);
        if sizes[dimension - 1] != 1 && !could_be_equal(extent, strides[dimension - 1]) {
            return None;
        }
    }
    Some(merged)
}
