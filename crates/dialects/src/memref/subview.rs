//! `memref.subview`.

use terrace_ir::declare::prelude::*;

use super::layout::{strided, subview_type, verify_same_space};
use super::{ViewLike, before_cast, is_cast_compatible, is_fully_static};
use crate::shaped::{
    MixedSlice, SLICE_FORMAT, are_all, dropped_dimensions, replace_with_cast, set_result_type, slice_accessors,
    wrong_result,
};

operations! {
    /// Views the part of a memref that an offset, a size and a stride pick out in each dimension.
    SubViewOp = "memref.subview"(source: one(STRIDED_MEMREF), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX))
        -> (result: one(STRIDED_MEMREF))
        attributes(static_offsets: required(I64Array), static_sizes: required(I64Array), static_strides: required(I64Array))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: SLICE_FORMAT,
        example: "%row = memref.subview %matrix[%i, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: ?>>",
        result_name: |_, _, _| Some("subview".into()),
        infer: infer,
        verify: verify,
        fold: fold,
        canonicalize: [pattern!(inline_subview_constants), pattern!(subview_before_cast), pattern!(drop_whole_subview)],
    }
}

slice_accessors!(SubViewOp);

impl SubViewOp {
    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
        // A step that is taken only once says nothing, so the source's own stride is the first thing to go by.
        let (sizes, ty) = (self.static_sizes(ir), self.result(ir).ty(ir));
        let once = |(&step, &size)| if step == DYNAMIC && size == 1 { 1 } else { step };
        let steps: Vec<_> = self.static_strides(ir).iter().zip(sizes).map(once).collect();
        let dropped = subview_type(ir, self.source(ir).ty(ir), self.static_offsets(ir), sizes, &steps)
            .and_then(|full| match_dimensions(ir, full, ty))
            .or_else(|| match_dimensions(ir, self.unreduced_type(ir), ty));
        dropped.expect("the verifier checks the result type")
    }

    /// The type that its result would have if it kept every dimension.
    pub fn unreduced_type(self, ir: &Ir) -> Type {
        let (offsets, sizes, strides) = (self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir));
        subview_type(ir, self.source(ir).ty(ir), offsets, sizes, strides).expect("the source has strides")
    }
}

fn infer(ir: &Ir, state: &OperationState) -> Option<Types> {
    let list = |name| state.get(ir, name)?.as_dense_array(ir, Type::I64);
    let source = state.operands.first()?.ty(ir);
    Some(smallvec![subview_type(ir, source, list("static_offsets")?, list("static_sizes")?, list("static_strides")?)?])
}

/// Which dimensions of `full` are left out of `reduced`, if the rest have its sizes, strides and
/// offset. Strides tell dimensions of size 1 apart; among equals, the later ones are kept.
fn match_dimensions(ctx: &Context, full: Type, reduced: Type) -> Option<Vec<bool>> {
    let ((strides, offset), (kept_strides, kept_offset)) =
        (full.strides_and_offset(ctx)?, reduced.strides_and_offset(ctx)?);
    let mut kept = reduced.shape(ctx).iter().copied().zip(kept_strides).rev().peekable();
    let is_dropped = |dimension: (i64, i64)| match kept.next_if_eq(&dimension) {
        Some(_) => Some(false),
        None => (dimension.0 == 1).then_some(true),
    };
    let mut dropped: Vec<_> =
        full.shape(ctx).iter().copied().zip(strides).rev().map(is_dropped).collect::<Option<_>>()?;
    dropped.reverse();
    (offset == kept_offset && kept.next().is_none()).then_some(dropped)
}

fn verify(ir: &Ir, op: SubViewOp) -> Result {
    let (source, result, sizes) = (op.source(ir).ty(ir), op.result(ir).ty(ir), op.static_sizes(ir));
    op.slice(ir).verify_part(ir, *op, source, result)?;
    verify_same_space(ir, *op, source, result)?;
    let full = op.unreduced_type(ir);
    if match_dimensions(ir, full, result).is_some() {
        return Ok(());
    }
    let (strides, offset) = full.strides_and_offset(ir).unwrap_or_default();
    let dropped = dropped_dimensions(sizes, result.shape(ir)).unwrap_or_default();
    let kept: Vec<_> =
        strides.into_iter().zip(dropped).filter(|&(_, dropped)| !dropped).map(|(stride, _)| stride).collect();
    Err(wrong_result(ir, *op, strided(ir, source, result.shape(ir), &kept, offset)))
}

fn fold(ir: &mut Ir, op: SubViewOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    let repeats = |first: SubViewOp| {
        let slice = op.mixed_slice(ir);
        are_all(ir, &slice.offsets, 0) && are_all(ir, &slice.strides, 1) && slice.sizes == first.mixed_sizes(ir)
    };
    (source.ty(ir) == ty && (is_fully_static(ir, ty) || source.defined_by(ir).is_some_and(repeats)))
        .then(|| source.into())
}

fn inline_subview_constants(b: &mut Builder, op: SubViewOp) -> Option<()> {
    reslice(b, op, op.source(b), &op.mixed_slice(b).with_constants(b)?)
}

fn subview_before_cast(b: &mut Builder, op: SubViewOp) -> Option<()> {
    reslice(b, op, before_cast(b, op.source(b)).filter(|&source| source != op.source(b))?, &op.mixed_slice(b))
}

fn drop_whole_subview(b: &mut Builder, op: SubViewOp) -> Option<()> {
    let (source, ty) = (op.source(b), op.source(b).ty(b));
    let is_whole = op.mixed_slice(b).is_whole(b, ty) && is_cast_compatible(b, ty, op.result(b).ty(b));
    is_whole.then(|| replace_with_cast(b, op, source))?
}

/// Gives `op` operands that mean the same, and the type that follows from them.
fn reslice(b: &mut Builder, op: SubViewOp, source: Value, slice: &MixedSlice) -> Option<()> {
    let (result, ty) = (op.result(b), slice.result_type(b, source.ty(b), &op.dropped_dimensions(b)));
    (slice.is_inside(b, source.ty(b)) && is_cast_compatible(b, ty, result.ty(b))).then_some(())?;
    b.set_operand_group(op, "source", &[source]);
    slice.assign_to(b, *op);
    set_result_type(b, result, ty);
    Some(())
}
