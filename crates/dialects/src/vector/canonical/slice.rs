//! Blocks that are taken from, or put into, vectors whose contents are known.

use terrace_ir::prelude::*;

use super::broadcast::common_splat;
use super::window::Window;
use super::{constant, redirect, replace_by};
use crate::vector::*;

pub fn fold_extract(ir: &mut Ir, op: ExtractStridedSliceOp) -> Option<Folded> {
    let (source, ty, window) = (op.source(ir), op.result(ir).ty(ir), Window::read_by(ir, op));
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    let Some((origin, offsets)) = window.find_inserted(ir, source) else {
        return constant::splat(ir, source, ty).or_else(|| constant::extracted(ir, source, &window, ty));
    };
    (offsets.len() == ty.rank(ir)).then_some(())?;
    ir.set_attribute(op, "offsets", list(ir, &offsets[..op.offsets(ir).len()]));
    redirect(ir, op, origin)
}

/// A block of a broadcast is a broadcast, of a block of its source if need be.
pub fn slice_of_broadcast(b: &mut Builder, op: ExtractStridedSliceOp) -> Option<()> {
    let mut origin = op.source(b).defined_by::<BroadcastOp>(b)?.source(b);
    let (own, window) = (origin.ty(b).shape(b.ctx), Window::read_by(b, op));
    let named = window.sizes.len() - own.len()..op.offsets(b).len();
    let span =
        |(dimension, &size)| if size == 1 { (0, 1) } else { (window.offsets[dimension], window.sizes[dimension]) };
    let (offsets, sizes): (Vec<_>, Vec<_>) = named.zip(own).map::<(i64, i64), _>(span).unzip();
    if !own.starts_with(&sizes) {
        let [offsets, strides, sizes] = [offsets, vec![1; sizes.len()], sizes].map(|numbers| list(b, &numbers));
        let slice = ExtractStridedSliceOp::build(b, origin).with("offsets", offsets).with("sizes", sizes);
        origin = slice.with("strides", strides).value();
    }
    replace_by(b, op, |b, ty| b.broadcast(origin, ty))
}

/// A block that is one whole row, plane and so on is an extraction.
pub fn contiguous_slice_to_extract(b: &mut Builder, op: ExtractStridedSliceOp) -> Option<()> {
    let (source, offsets, sizes) = (op.source(b), op.offsets(b), op.sizes(b));
    let shape = Some(source.ty(b)).filter(|ty| !ty.is_scalable(b))?.shape(b);
    let cut = sizes.iter().zip(shape).rposition(|(size, whole)| size != whole)? + 1;
    let units = sizes.iter().take_while(|&&size| size == 1).count();
    (cut < shape.len() && cut <= units).then_some(())?;
    // Leading dimensions of size 1 go too, all but the last that is named.
    let part = b.extract_at(source, &offsets[..cut.max(units.min(sizes.len() - 1))]);
    replace_by(b, op, |b, ty| b.shape_cast(part, &dimensions(b, ty)))
}

pub fn fold_insert(ir: &mut Ir, op: InsertStridedSliceOp) -> Option<Folded> {
    let (value, dest) = (op.value(ir), op.dest(ir));
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    constant::inserted(ir, value, dest, &Window::written_by(ir, op))
}

/// Putting a block where the same elements are already changes nothing.
pub fn insert_of_same_slice(b: &mut Builder, op: InsertStridedSliceOp) -> Option<()> {
    let (value, dest) = (op.value(b), op.dest(b));
    let is_put_back = |slice: ExtractStridedSliceOp| {
        slice.source(b) == dest && Window::read_by(b, slice).offsets[..] == op.offsets(b)[..]
    };
    let is_same_splat = common_splat(b, value, dest).is_some();
    (is_same_splat || value.defined_by(b).is_some_and(is_put_back)).then(|| b.replace(op, &[dest]))
}

fn list(ctx: &Context, numbers: &[i64]) -> Attribute {
    ctx.array_attribute(numbers.iter().map(|number| number.into_attribute(ctx)))
}
