//! Folding operations on constant tensors, and to them.

use terrace_ir::Number;
use terrace_ir::prelude::*;

/// The element that a constant has at every position.
pub(super) fn splat_element(ctx: &Context, constant: Attribute) -> Option<Attribute> {
    constant.as_dense(ctx)?.is_splat().then(|| element_at(ctx, constant, 0))?
}

/// The element of a dense or sparse constant at a row-major position. A complex one is an array of its parts.
pub(super) fn element_at(ctx: &Context, constant: Attribute, position: usize) -> Option<Attribute> {
    let ty = constant.ty(ctx)?;
    let number = Number::of(ctx, ty.element(ctx)).filter(|number| number.width <= 128)?;
    let stored = match *constant.kind(ctx) {
        AttributeKind::Sparse { indices, values, .. } => {
            let coordinates: Vec<_> = indices.as_dense(ctx)?.iter(ctx).map(|index| index as i64).collect();
            let mut entries = coordinates.chunks(ty.rank(ctx).max(1));
            let entry = entries.position(|indices| flat_position(ty.shape(ctx), indices) == Some(position));
            entry.zip(Some(values.as_dense(ctx)?))
        }
        _ => Some((position, constant.as_dense(ctx)?)),
    };
    let bits = |part| stored.map_or(0, |(position, dense)| dense.bits(position * number.parts + part));
    let part = |part| ctx.scalar_attribute(number.ty, bits(part));
    Some(if number.parts == 1 { part(0) } else { ctx.array_attribute([part(0), part(1)]) })
}

/// The row-major position of an element, if it is inside `shape`.
pub(super) fn flat_position(shape: &[i64], indices: &[i64]) -> Option<usize> {
    let step = |position: i64, (&size, &index): (&i64, &i64)| {
        (0..size).contains(&index).then(|| position.checked_mul(size)?.checked_add(index))?
    };
    shape.iter().zip(indices).try_fold(0, step)?.try_into().ok()
}

/// The fold of an operation whose operands are the elements of its result, or one that stands for all.
pub(super) fn fold_elements(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    Number::of(ir, ty.element(ir)).filter(|number| number.width <= 128 && ty.has_static_shape(ir))?;
    let mut numbers = Vec::new();
    for operand in op.operands(ir) {
        let constant = operand.constant(ir)?;
        for part in constant.as_array(ir).unwrap_or(&[constant]) {
            numbers.push(part.splat_bits(ir)?);
        }
    }
    Some(ir.dense_attribute(ty, numbers).into())
}

/// The fold of an operation that only picks or rearranges the elements of `source`, when those are all one constant.
pub(super) fn fold_rearranged_splat(ir: &Ir, op: Operation, source: Value) -> Option<Folded> {
    let (elements, ty) = (source.constant(ir)?.as_dense(ir)?, op.result(ir).ty(ir));
    let count = ty.element_count(ir).filter(|_| elements.is_splat())?;
    Some(ir.dense_attribute_from_bytes(ty, if count == 0 { Vec::new() } else { elements.bytes().into() }).into())
}
