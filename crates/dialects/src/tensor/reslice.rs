//! The canonical forms of slices: constants are written in place, and casts move out of the way.

use terrace_ir::prelude::*;

use super::constant::fold_rearranged_splat;
use super::{CastOp, ExtractSliceOp, InsertSliceOp, before_cast, knows_as_much, with_shape};
use crate::linalg::canonicalize::fill;
use crate::shaped::{MixedSlice, ShapeBuilder, are_all, kept, set_result_type, static_numbers};

pub(super) const EXTRACT_PATTERNS: [Pattern; 2] = [pattern!(inline_extract_constants), pattern!(extract_before_cast)];
pub(super) const INSERT_PATTERNS: [Pattern; 3] =
    [pattern!(inline_insert_constants), pattern!(insert_before_casts), pattern!(fill::insert_unpadded_into_fill)];

pub(super) fn fold_extract(ir: &mut Ir, op: ExtractSliceOp) -> Option<Folded> {
    let (source, slice, ty) = (op.source(ir), op.mixed_slice(ir), op.result(ir).ty(ir));
    if source.ty(ir) == ty && slice.is_whole(ir, ty) {
        return Some(source.into());
    }
    let inserted = insertion_at(ir, source, &slice).map(|insert| insert.source(ir));
    inserted.filter(|part| part.ty(ir) == ty).map(Folded::from).or_else(|| fold_rearranged_splat(ir, *op, source))
}

pub(super) fn fold_insert(ir: &mut Ir, op: InsertSliceOp) -> Option<Folded> {
    let (source, dest, slice) = (op.source(ir), op.dest(ir), op.mixed_slice(ir));
    if source.ty(ir) == dest.ty(ir) && slice.is_whole(ir, dest.ty(ir)) {
        return Some(source.into());
    }
    if let Some(earlier) = insertion_at(ir, dest, &slice).map(|overwritten| overwritten.dest(ir)) {
        return (earlier != dest).then(|| ir.set_operand_group(op, "dest", &[earlier])).map(|()| Folded::InPlace);
    }
    let is_origin = |extract: ExtractSliceOp| extract.source(ir) == dest && extract.mixed_slice(ir) == slice;
    let is_empty = slice.sizes.chunks(1).any(|size| are_all(ir, size, 0));
    (is_empty || source.defined_by(ir).is_some_and(is_origin)).then(|| dest.into())
}

/// A slice takes the sizes that a cast of it knows.
pub(super) fn extract_as_cast_type(b: &mut Builder, op: CastOp) -> Option<()> {
    let (extract, ty) = (op.source(b).defined_by::<ExtractSliceOp>(b)?, op.dest(b).ty(b));
    let source = extract.source(b);
    knows_as_much(b, ty, op.source(b).ty(b)).then_some(())?;
    let slice = sized_as(b, extract.mixed_slice(b), &extract.dropped_dimensions(b), ty);
    let part = slice.is_inside(b, source.ty(b)).then(|| b.slice_as(source, &slice, ty))?;
    b.replace(op, &[part]);
    Some(())
}

fn inline_extract_constants(b: &mut Builder, op: ExtractSliceOp) -> Option<()> {
    let slice = op.mixed_slice(b).with_constants(b).filter(|slice| slice.is_inside(b, op.source(b).ty(b)))?;
    let result = op.result(b);
    let ty = part_type(b, result, &slice, &op.dropped_dimensions(b));
    slice.assign_to(b, *op);
    set_result_type(b, result, ty);
    Some(())
}

fn extract_before_cast(b: &mut Builder, op: ExtractSliceOp) -> Option<()> {
    let source = before_cast(b, op.source(b))?;
    op.mixed_slice(b).is_inside(b, source.ty(b)).then(|| b.set_operand_group(op, "source", &[source]))
}

/// Like the next, this also serves `tensor.parallel_insert_slice`, which has the same fields.
fn inline_insert_constants(b: &mut Builder, op: InsertSliceOp) -> Option<()> {
    let slice = op.mixed_slice(b).with_constants(b).filter(|slice| slice.is_inside(b, op.dest(b).ty(b)))?;
    let source = op.source(b);
    let ty = part_type(b, source, &slice, &op.dropped_dimensions(b));
    // Nothing but insertions may stand in `scf.forall.in_parallel`.
    let place = if op.is::<InsertSliceOp>(b) { *op } else { op.parent_op(b)? };
    let source = b.at(InsertionPoint::before(place)).cast_to(source, ty);
    b.set_operand_group(op, "source", &[source]);
    slice.assign_to(b, *op);
    Some(())
}

fn insert_before_casts(b: &mut Builder, op: InsertSliceOp) -> Option<()> {
    let old = [op.source(b), op.dest(b)];
    let [source, dest] = old.map(|operand| before_cast(b, operand).unwrap_or(operand));
    let slice = sized_as(b, op.mixed_slice(b), &op.dropped_dimensions(b), source.ty(b));
    ([source, dest] != old && slice.is_inside(b, dest.ty(b))).then_some(())?;
    b.set_operand_group(op, "source", &[source]);
    b.set_operand_group(op, "dest", &[dest]);
    slice.assign_to(b, *op);
    let ty = dest.ty(b);
    op.results(b).for_each(|result| set_result_type(b, result, ty));
    Some(())
}

/// The `tensor.insert_slice` that gives `tensor`, if it replaces just this slice.
fn insertion_at(ir: &Ir, tensor: Value, slice: &MixedSlice) -> Option<InsertSliceOp> {
    tensor.defined_by::<InsertSliceOp>(ir).filter(|insert| insert.mixed_slice(ir) == *slice)
}

/// The type of `part` with the sizes of `slice`.
fn part_type(ir: &Ir, part: Value, slice: &MixedSlice, dropped: &[bool]) -> Type {
    with_shape(ir, part.ty(ir), &kept(&static_numbers(ir, &slice.sizes), dropped))
}

/// `slice` with the sizes that the type of its part knows.
fn sized_as(ctx: &Context, mut slice: MixedSlice, dropped: &[bool], part: Type) -> MixedSlice {
    let sizes = slice.sizes.iter_mut().zip(dropped).filter(|&(_, &is_dropped)| !is_dropped);
    for ((size, _), &known) in sizes.zip(part.shape(ctx)).filter(|&(_, &known)| known != DYNAMIC) {
        *size = FoldResult::index(ctx, known);
    }
    slice
}
