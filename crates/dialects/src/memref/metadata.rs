//! The canonical forms of taking a memref apart and of putting one together.

use terrace_ir::prelude::*;

use super::{CastOp, ExtractStridedMetadataOp, ReinterpretCastOp, SubViewOp, is_cast_compatible, strided};
use crate::arith::ArithBuilder;
use crate::shaped::{Mixed, MixedSlice, are_all, replace_with_cast, set_result_type};

impl ExtractStridedMetadataOp {
    /// Its offset, sizes and strides: constants where the type of its source has them, and otherwise its results.
    pub fn layout(self, ir: &Ir) -> MixedSlice {
        let ty = self.source(ir).ty(ir);
        let (strides, offset) = ty.strides_and_offset(ir).unwrap_or_default();
        let entries = |results: &[Value], numbers: &[i64]| -> Mixed {
            let entry = |(&result, &number)| {
                if number == DYNAMIC { FoldResult::Value(result) } else { FoldResult::index(ir, number) }
            };
            results.iter().zip(numbers).map(entry).collect()
        };
        MixedSlice {
            offsets: entries(&[self.offset(ir)], &[offset]),
            sizes: entries(&self.sizes(ir).to_values(), ty.shape(ir)),
            strides: entries(&self.strides(ir).to_values(), &strides),
        }
    }
}

/// What the type knows becomes a constant. After that a cast has nothing more to tell.
/// The base has no constant to fold to, so the other results are replaced here.
pub(super) fn fold_metadata(ir: &mut Ir, op: ExtractStridedMetadataOp) -> Option<Folded> {
    let b = &mut Builder::rewriting(ir, op);
    let (layout, mut changed) = (op.layout(b), None);
    for (result, known) in op.results(b).skip(1).zip(layout.entries()) {
        if known != result.into() && !result.is_unused(b) {
            let constant = b.index_of(known);
            b.replace_uses(result, constant);
            changed = Some(());
        }
    }
    let source = op.source(b).defined_by::<CastOp>(b).map(|cast| cast.source(b));
    let source = source.filter(|&source| source != op.source(b) && source.ty(b).strides_and_offset(b).is_some());
    source.map(|source| b.set_operand_group(op, "source", &[source])).or(changed).map(|()| Folded::InPlace)
}

/// Only the underlying buffer of the source matters, so views between the two are passed over.
pub(super) fn fold_reinterpret(ir: &mut Ir, op: ReinterpretCastOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    let viewed = None
        .or_else(|| Some(source.defined_by::<ReinterpretCastOp>(ir)?.source(ir)))
        .or_else(|| Some(source.defined_by::<CastOp>(ir)?.source(ir)))
        .or_else(|| {
            Some(source.defined_by::<SubViewOp>(ir).filter(|view| are_all(ir, &view.mixed_offsets(ir), 0))?.source(ir))
        });
    if let Some(viewed) = viewed.filter(|&viewed| viewed != source) {
        ir.set_operand_group(op, "source", &[viewed]);
        return Some(Folded::InPlace);
    }
    (source.ty(ir) == ty && super::is_fully_static(ir, ty)).then(|| source.into())
}

/// A memref that is put together as it was taken apart is itself.
pub(super) fn reinterpret_original(b: &mut Builder, op: ReinterpretCastOp) -> Option<()> {
    let parts = op.source(b).defined_by::<ExtractStridedMetadataOp>(b)?;
    let (original, layout) = (parts.source(b), op.mixed_slice(b));
    let is_same = layout.with_constants(b).unwrap_or(layout) == parts.layout(b);
    match is_same && is_cast_compatible(b, original.ty(b), op.result(b).ty(b)) {
        true => replace_with_cast(b, op, original),
        false => (original != op.result(b)).then(|| b.set_operand_group(op, "source", &[original])),
    }
}

pub(super) fn inline_layout_constants(b: &mut Builder, op: ReinterpretCastOp) -> Option<()> {
    let (result, layout) = (op.result(b), op.mixed_slice(b).with_constants(b)?);
    let [offsets, sizes, strides] = layout.numbers(b);
    let ty = strided(b, result.ty(b), &sizes, &strides, offsets[0]);
    layout.assign_to(b, *op);
    set_result_type(b, result, ty);
    Some(())
}
