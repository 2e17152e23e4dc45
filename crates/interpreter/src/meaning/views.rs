//! Asking about the shape of a memref or a tensor, and seeing its elements in another one.

use terrace_dialects::shaped::Slice;
use terrace_dialects::{memref, tensor, vector};
use terrace_ir::sign_extend;

use super::prelude::*;

meanings! {
    memref::DimOp => |e, op| dim(e, op.source(e.ir), op.index(e.ir)),
    tensor::DimOp => |e, op| dim(e, op.source(e.ir), op.index(e.ir)),
    memref::RankOp => |e, op| give(Datum::index(source(e, *op)?.sizes.len() as i64)),
    tensor::RankOp => |e, op| give(Datum::index(source(e, *op)?.sizes.len() as i64)),
    memref::CastOp => |e, op| cast(e, *op),
    tensor::CastOp => |e, op| cast(e, *op),
    tensor::BitcastOp => |e, op| cast(e, *op),
    memref::MemorySpaceCastOp => |e, op| cast(e, *op),
    memref::AssumeAlignmentOp => |e, op| cast(e, *op),
    memref::DistinctObjectsOp => |e, op| Ok(e.take_all(*op, op.memrefs(e.ir))),
    memref::CollapseShapeOp => |e, op| collapse(e, *op, &op.groups(e.ir)),
    tensor::CollapseShapeOp => |e, op| collapse(e, *op, &op.groups(e.ir)),
    memref::ExpandShapeOp => |e, op| expand(e, *op, &op.groups(e.ir), e.mixed(&op.mixed_output_shape(e.ir))?),
    tensor::ExpandShapeOp => |e, op| expand(e, *op, &op.groups(e.ir), e.mixed(&op.mixed_output_shape(e.ir))?),
    memref::ReshapeOp => |e, op| reshape(e, *op, op.shape(e.ir)),
    tensor::ReshapeOp => |e, op| reshape(e, *op, op.shape(e.ir)),
    memref::SubViewOp => |e, op| {
        let whole = source(e, *op)?;
        give(slice_of(e, &whole, op.slice(e.ir))?.without(&op.dropped_dimensions(e.ir)))
    },
    memref::TransposeOp => |e, op| {
        let view = source(e, *op)?;
        let (sizes, strides) = op.order(e.ir).into_iter().map(|dimension| (view.sizes[dimension], view.strides[dimension])).unzip();
        give(BufferView { sizes, strides, ..view })
    },
    memref::ReinterpretCastOp => |e, op| {
        let ([offsets, sizes, strides], ty) = (lists(e, op.slice(e.ir))?, op.source(e.ir).ty(e.ir));
        if !ty.is_unranked(e.ir) && ty.strides_and_offset(e.ir).is_none() {
            return Err(Fault::unsupported("a new view of a layout that is not strided"));
        }
        let view = BufferView { offset: offsets[0], sizes, strides, ..source(e, *op)? };
        typed(e, *op, view.checked()?)
    },
    memref::ViewOp => |e, op| {
        let (bytes, ty, shift) = (source(e, *op)?, op.result(e.ir).ty(e.ir), e.index(op.byte_shift(e.ir))?);
        let (sizes, format) = (e.sizes(ty, op.sizes(e.ir))?, Format::of(e.ir, ty)?);
        let is_inside = (0..=bytes.sizes[0]).contains(&shift) && count(&sizes).saturating_mul(format.size()) <= bytes.sizes[0] - shift;
        require(is_inside, faults::VIEW_OUT_OF_BOUNDS, &[])?;
        give(BufferView { start: bytes.start + shift, format, strides: row_major(&sizes), sizes, ..bytes }.checked()?)
    },
    vector::TypeCastOp => |e, op| {
        let (view, ty) = (source(e, *op)?, op.result(e.ir).ty(e.ir));
        give(BufferView { format: Format::of(e.ir, ty)?, sizes: ty.shape(e.ir).into(), strides: row_major(ty.shape(e.ir)), ..view })
    },
    memref::ExtractStridedMetadataOp => |e, op| {
        let view = source(e, *op)?;
        let numbers = [&[view.offset][..], &view.sizes, &view.strides].concat().into_iter().map(Datum::index);
        let base = BufferView { offset: 0, sizes: Sizes::new(), strides: Sizes::new(), ..view };
        Ok([base.into()].into_iter().chain(numbers).collect())
    },
    memref::ExtractAlignedPointerAsIndexOp => |e, op| source(e, *op).and_then(|view| give(Datum::index(view.buffer.address as i64 + view.start))),
}

/// The part of `whole` that a slice picks, with every dimension kept.
pub fn slice_of(e: &Evaluator, whole: &BufferView, slice: Slice) -> Outcome<BufferView> {
    let [offsets, sizes, steps] = lists(e, slice)?;
    whole.slice(&offsets, &sizes, &steps)
}

/// Gives a view as the result of `op`, after checking it against all that the result's type says.
pub fn typed(e: &Evaluator, op: Operation, view: BufferView) -> Outcome<Data> {
    let (ir, ty) = (e.ir, op.result(e.ir).ty(e.ir));
    if !ty.is_unranked(ir) {
        require_equal(&view.sizes, ty.shape(ir))?;
    }
    if let Some((strides, offset)) = ty.strides_and_offset(ir).filter(|_| count(&view.sizes) > 0) {
        require_strides(&view, &if ty.layout(ir).is_some() { strides } else { row_major(&view.sizes) })?;
        require_equal(&[view.offset], &[offset])?;
    }
    give(view)
}

/// The stride of a dimension with one element does not matter.
fn require_strides(view: &BufferView, expected: &[i64]) -> Outcome<()> {
    let relevant = |(&stride, &size): (&i64, &i64)| if size > 1 { stride } else { DYNAMIC };
    require_equal(&view.strides, &expected.iter().zip(&view.sizes).map(relevant).collect::<Sizes>())
}

fn lists(e: &Evaluator, slice: Slice) -> Outcome<[Sizes; 3]> {
    let [offsets, sizes, steps] = [slice.offsets, slice.sizes, slice.strides].map(|list| e.mixed(&list.entries(e.ir)));
    Ok([offsets?, sizes?, steps?])
}

/// The first operand.
fn source(e: &mut Evaluator, op: Operation) -> Outcome<BufferView> {
    e.take(op, op.operands(e.ir)[0]).into_view().map(std::rc::Rc::unwrap_or_clone)
}

fn dim(e: &Evaluator, shaped: Value, index: Value) -> Outcome<Data> {
    let (sizes, index) = (&e.view(shaped)?.sizes, e.index(index)?);
    require_index(index, sizes.len() as i64).and_then(|()| give(Datum::index(sizes[index as usize])))
}

fn cast(e: &mut Evaluator, op: Operation) -> Outcome<Data> {
    match e.get(op.operands(e.ir)[0]) {
        poison @ Datum::Scalar(_) => give(poison.clone()),
        _ => source(e, op).and_then(|view| typed(e, op, view)),
    }
}

fn collapse(e: &mut Evaluator, op: Operation, groups: &[Vec<usize>]) -> Outcome<Data> {
    let view = source(e, op)?;
    let merge = |group: &Vec<usize>| {
        let last = group.iter().rfind(|&&dimension| view.sizes[dimension] != 1).or(group.last());
        let size = group.iter().fold(1, |size: i64, &dimension| size.wrapping_mul(view.sizes[dimension]));
        (size, last.map_or(1, |&dimension| view.strides[dimension]))
    };
    let (sizes, strides): (Sizes, Sizes) = groups.iter().map(merge).unzip();
    if count(&view.sizes) > 0 {
        require_strides(&view, &expanded_strides(&strides, groups, &view.sizes))?;
    }
    typed(e, op, BufferView { sizes, strides, ..view }.checked()?)
}

fn expand(e: &mut Evaluator, op: Operation, groups: &[Vec<usize>], sizes: Sizes) -> Outcome<Data> {
    let view = source(e, op)?;
    for (group, &size) in groups.iter().zip(&view.sizes) {
        require_equal(&[count(&group.iter().map(|&part| sizes[part]).collect::<Sizes>())], &[size])?;
    }
    typed(e, op, BufferView { strides: expanded_strides(&view.strides, groups, &sizes), sizes, ..view }.checked()?)
}

/// The strides that result from splitting dimensions with these `strides` into groups with these `sizes`.
fn expanded_strides(strides: &[i64], groups: &[Vec<usize>], sizes: &[i64]) -> Sizes {
    let mut expanded = Sizes::from_elem(1, sizes.len());
    for (group, &(mut stride)) in groups.iter().zip(strides) {
        for &part in group.iter().rev() {
            (expanded[part], stride) = (stride, stride.wrapping_mul(sizes[part]));
        }
    }
    expanded
}

fn reshape(e: &mut Evaluator, op: Operation, shape: Value) -> Outcome<Data> {
    let shape = e.view(shape)?;
    let size = |number| Ok(sign_extend(observe(number, "an index or a size is")?, shape.format.width) as i64);
    let (sizes, view): (Sizes, _) = (shape.numbers()?.map(size).collect::<Outcome<_>>()?, source(e, op)?);
    require_equal(&[count(&sizes)], &[count(&view.sizes)])?;
    typed(e, op, BufferView { strides: row_major(&sizes), sizes, ..view }.checked()?)
}
