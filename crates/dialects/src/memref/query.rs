//! Asking a memref about its shape, its layout and its address.

use terrace_ir::declare::prelude::*;

use super::layout::row_major;
use super::{AllocOp, AllocaOp, LoadOp, ReshapeOp, SubViewOp, ViewLike, ViewOp, fold_casts};
use crate::arith::ArithBuilder;
use crate::bufferization::canonicalize::ask_counterpart_for_size;
use crate::shaped::{Mixed, MixedList, fold_rank, kept, queried_dimension, static_size};

operations! {
    /// Gives the size of one dimension of a memref.
    DimOp = "memref.dim"(source: one(HAS_DIMENSIONS), index: one(INDEX)) -> (result: one(INDEX)) {
        traits: NO_EFFECTS,
        format: "$attributes $source, $index : $type(source)",
        example: "%dim = memref.dim %buffer, %c0 : memref<?x8xf32>",
        result_name: |_, _, _| Some("dim".into()),
        is_speculatable: |ir, op: DimOp| op.dimension(ir).is_some(),
        fold: fold_dim,
        canonicalize: [pattern!(load_reshaped_size), pattern!(ask_counterpart_for_size)],
    }

    /// Gives the number of dimensions of a memref.
    RankOp = "memref.rank"(memref: one(MEMREF)) -> (result: one(INDEX)) {
        traits: PURE,
        format: " $memref$attributes : $type(memref)",
        example: "%0 = memref.rank %buffer : memref<*xf32>",
        fold: fold_rank,
    }

    /// Takes a memref apart into its underlying buffer, its offset, its sizes and its strides.
    ExtractStridedMetadataOp = "memref.extract_strided_metadata"(source: one(STRIDED_MEMREF))
        -> (base_buffer: one(STRIDED_MEMREF), offset: one(INDEX), sizes: many(INDEX), strides: many(INDEX))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: " $source : $type(source) -> $type(results)$attributes",
        example: "%base, %offset, %size, %stride = memref.extract_strided_metadata %buffer : memref<?xf32> -> memref<f32>, index, index, index",
        result_name: metadata_name,
        infer: |ir, state| Some(metadata_types(ir, state.operands.first()?.ty(ir))),
        verify: |ir, op: ExtractStridedMetadataOp| {
            op.expect_types(ir, &metadata_types(ir, op.source(ir).ty(ir)), &op.result_types(ir), "its result list")
        },
        fold: super::metadata::fold_metadata,
    }

    /// Gives the address of a memref's underlying buffer, to which its offset has not been added.
    ExtractAlignedPointerAsIndexOp = "memref.extract_aligned_pointer_as_index"(source: one(MEMREF)) -> (aligned_pointer: one(INDEX)) {
        traits: PURE,
        format: " $source : $type(source) -> $type(aligned_pointer)$attributes",
        example: "%intptr = memref.extract_aligned_pointer_as_index %buffer : memref<8xf32> -> index",
        result_name: |_, _, _| Some("intptr".into()),
    }
}

impl DimOp {
    /// The dimension that it asks about, if that is a constant and the source is known to have it.
    pub fn dimension(self, ir: &Ir) -> Option<usize> {
        queried_dimension(ir, self.source(ir), self.index(ir))
    }
}

const HAS_DIMENSIONS: TypeConstraint = TypeConstraint::new("a memref with at least one dimension", |ctx, ty| {
    ty.is_memref(ctx) && ty.ranked_shape(ctx) != Some(&[])
});

fn fold_dim(ir: &mut Ir, op: DimOp) -> Option<Folded> {
    let (source, dimension) = (op.source(ir), op.dimension(ir)?);
    let size = static_size(ir, source, dimension).or_else(|| Some(given_sizes(ir, source)?[dimension]));
    size.map(Folded::from).or_else(|| fold_casts(ir, *op))
}

/// The sizes of `memref`, if the operation that defines it is given them.
fn given_sizes(ir: &Ir, memref: Value) -> Option<Mixed> {
    let op = memref.defining_op(ir)?;
    if let Some(op) = op.cast::<SubViewOp>(ir) {
        return Some(kept(&op.mixed_sizes(ir), &op.dropped_dimensions(ir)));
    }
    let values = (op.cast::<AllocOp>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| Some(op.cast::<AllocaOp>(ir)?.dynamic_sizes(ir)))
        .or_else(|| Some(op.cast::<ViewOp>(ir)?.sizes(ir)))?;
    Some(MixedList::new(memref.ty(ir).shape(ir), values).entries(ir))
}

/// A size of a `memref.reshape` is read from its shape, at once, since that may be written later.
fn load_reshaped_size(b: &mut Builder, op: DimOp) -> Option<()> {
    let (reshape, index) = (op.source(b).defined_by::<ReshapeOp>(b)?, op.index(b));
    terrace_ir::Dominance::default().is_available(b, index, *reshape).then_some(())?;
    let b = &mut b.at(InsertionPoint::after(b, reshape));
    let shape = reshape.shape(b);
    let size = LoadOp::build(b, shape, &[index]).value();
    let size = b.resize(size, Type::INDEX, true);
    b.replace(op, &[size]);
    Some(())
}

fn metadata_types(ctx: &Context, source: Type) -> Types {
    let numbers = std::iter::repeat_n(Type::INDEX, 1 + 2 * source.rank(ctx));
    [row_major(ctx, source, &[])].into_iter().chain(numbers).collect()
}

fn metadata_name(ir: &Ir, op: Operation, position: usize) -> Option<String> {
    let rank = ExtractStridedMetadataOp(op).sizes(ir).len();
    let starts = [(0, "base_buffer"), (1, "offset"), (2, "sizes"), (2 + rank, "strides")];
    starts.into_iter().find(|&(start, _)| start == position).map(|(_, name)| name.into())
}
