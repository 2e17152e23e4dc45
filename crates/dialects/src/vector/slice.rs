//! Taking a block of neighbouring elements out of a vector, and putting one in.

use terrace_ir::declare::prelude::*;

use super::canonical::mask::slice_of_mask;
use super::canonical::slice::*;
use super::shape::{
    ARRAY, Dimension, Dimensions, ROW, dimensions, is_row, vector_of, verify_same_element, verify_type,
};

type_constraints! {
    SCALABLE_ROW = "a vector with one dimension, which is scalable", |ctx, ty| is_row(ctx, ty) && ty.is_scalable(ctx);
}

operations! {
    /// Gives a block of a vector, by its offsets and sizes in the leading dimensions.
    ExtractStridedSliceOp = "vector.extract_strided_slice"(source: one(ARRAY)) -> (result: one(ARRAY))
        attributes(offsets: required(ArrayOf<I64>), sizes: required(ArrayOf<I64>), strides: required(ArrayOf<I64>))
    {
        traits: PURE,
        format: " $source$attributes : $type(source) to $type(result)",
        example: "%0 = vector.extract_strided_slice %v {offsets = [2], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>",
        infer: infer_extract,
        verify: verify_extract,
        fold: fold_extract,
        canonicalize: [pattern!(slice_of_mask), pattern!(slice_of_broadcast), pattern!(contiguous_slice_to_extract)],
    }

    /// Gives a copy of a vector in which a smaller one replaces the block at some offsets.
    InsertStridedSliceOp = "vector.insert_strided_slice"(value: one(ARRAY), dest: one(ARRAY)) -> (result: one(ARRAY))
        attributes(offsets: required(ArrayOf<I64>), strides: required(ArrayOf<I64>))
    {
        traits: PURE,
        types: [Same(&["dest", "result"])],
        format: " $value, $dest$attributes : $type(value) into $type(dest)",
        example: "%0 = vector.insert_strided_slice %part, %v {offsets = [2], strides = [1]} : vector<4xf32> into vector<8xf32>",
        verify: verify_insert,
        fold: fold_insert,
        canonicalize: [pattern!(insert_of_same_slice)],
    }

    /// Gives the part of a scalable vector that starts at a position.
    ScalableExtractOp = "vector.scalable.extract"(source: one(SCALABLE_ROW)) -> (result: one(ROW)) attributes(pos: required(I64)) {
        traits: PURE,
        format: " $source[$pos]$attributes : $type(result) from $type(source)",
        example: "%0 = vector.scalable.extract %v[4] : vector<4xf32> from vector<[8]xf32>",
        verify: |ir, op: ScalableExtractOp| verify_scalable(ir, *op, op.result(ir), op.source(ir), op.pos(ir)),
    }

    /// Gives a copy of a scalable vector in which a smaller one replaces the part that starts at a position.
    ScalableInsertOp = "vector.scalable.insert"(value: one(ROW), dest: one(SCALABLE_ROW)) -> (result: one(SCALABLE_ROW))
        attributes(pos: required(I64))
    {
        traits: PURE,
        types: [Same(&["dest", "result"])],
        format: " $value, $dest[$pos]$attributes : $type(value) into $type(dest)",
        example: "%0 = vector.scalable.insert %part, %v[4] : vector<4xf32> into vector<[8]xf32>",
        verify: |ir, op: ScalableInsertOp| verify_scalable(ir, *op, op.value(ir), op.dest(ir), op.pos(ir)),
    }
}

/// The dimensions of `source`, with other sizes for the leading ones.
fn block_dimensions(ctx: &Context, source: Type, sizes: &[i64]) -> Dimensions {
    let mut block = dimensions(ctx, source);
    block.iter_mut().zip(sizes).for_each(|(dimension, &size)| dimension.size = size);
    block
}

fn infer_extract(ir: &Ir, state: &OperationState) -> Option<Types> {
    let (source, sizes) = (state.operands.first()?.ty(ir), ArrayOf::<I64>::get(ir, state.get(ir, "sizes")?)?);
    Some(smallvec![vector_of(ir, &block_dimensions(ir, source, &sizes), source.element(ir))])
}

fn verify_extract(ir: &Ir, op: ExtractStridedSliceOp) -> Result {
    let (source, offsets, sizes) = (op.source(ir).ty(ir), op.offsets(ir), op.sizes(ir));
    let (count, rank) = (offsets.len(), source.rank(ir));
    ensure!(ir, op, count <= rank, "has {} for a vector of rank {rank}", counted(count, "offset"));
    ensure!(ir, op, sizes.len() == count, "has {} for {}", counted(sizes.len(), "size"), counted(count, "offset"));
    verify_strides(ir, *op, &op.strides(ir), count)?;
    let block = block_dimensions(ir, source, &sizes);
    verify_block(ir, *op, &offsets, &block, source)?;
    verify_type(ir, *op, "result", op.result(ir), vector_of(ir, &block, source.element(ir)))
}

fn verify_insert(ir: &Ir, op: InsertStridedSliceOp) -> Result {
    verify_same_element(ir, *op, op.value(ir), op.dest(ir))?;
    let (value, dest, offsets) = (op.value(ir).ty(ir), op.dest(ir).ty(ir), op.offsets(ir));
    let (inner, rank) = (value.rank(ir), dest.rank(ir));
    ensure!(ir, op, offsets.len() == rank, "has {} for a vector of rank {rank}", counted(offsets.len(), "offset"));
    ensure!(ir, op, inner <= rank, "cannot put a vector of rank {inner} into one of rank {rank}");
    verify_strides(ir, *op, &op.strides(ir), inner)?;
    let (leading, trailing) = offsets.split_at(rank - inner);
    for (position, (offset, size)) in leading.iter().zip(dest.shape(ir)).enumerate() {
        ensure!(
            ir,
            op,
            (0..*size).contains(offset),
            "has offset {offset} in dimension {position}, whose size is {size}"
        );
    }
    verify_block(ir, *op, trailing, &dimensions(ir, value), dest)
}

fn verify_strides(ir: &Ir, op: Operation, strides: &[i64], count: usize) -> Result {
    let fits = strides.len() == count && strides.iter().all(|&stride| stride == 1);
    ensure!(ir, op, fits, "needs its strides to be {:?}, not {strides:?}", vec![1; count]);
    Ok(())
}

/// Checks that `block` lies within the last dimensions of `whole`, and spans those that are scalable.
fn verify_block(ir: &Ir, op: Operation, offsets: &[i64], block: &[Dimension], whole: Type) -> Result {
    let outer = dimensions(ir, whole).into_iter().enumerate().skip(whole.rank(ir) - block.len());
    for ((&offset, &part), (position, all)) in offsets.iter().zip(block).zip(outer) {
        let fits = part.size > 0 && (0..=all.size - part.size).contains(&offset);
        ensure!(ir, op, fits, "cannot fit size {part} at offset {offset} in dimension {position}, whose size is {all}");
        let is_fixed = !part.is_scalable && !all.is_scalable;
        ensure!(
            ir,
            op,
            is_fixed || part == all,
            "has size {part} in dimension {position}, whose size is {all}; if either is scalable they must be equal"
        );
    }
    Ok(())
}

fn verify_scalable(ir: &Ir, op: Operation, part: Value, whole: Value, position: i64) -> Result {
    verify_same_element(ir, op, part, whole)?;
    let length = part.ty(ir).shape(ir)[0];
    let is_aligned = position.cast_unsigned().is_multiple_of(length.cast_unsigned());
    ensure!(
        ir,
        op,
        is_aligned,
        "needs its position to be a multiple of {length}, the length of the part, not {position}"
    );
    Ok(())
}
