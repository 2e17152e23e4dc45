//! `expand-strided-metadata`: spells out the arithmetic that views do on offsets, sizes and strides.
//!
//! ```mlir
//! %row = memref.subview %m[%i, 0] [1, 8] [1, 1]   =>   %base, … = memref.extract_strided_metadata %m
//!     : memref<4x8xf32> to …                           %0 = affine.apply affine_map<()[s0] -> (s0 * 8)>()[%i]
//!                                                      %row = memref.reinterpret_cast %base
//!                                                          to offset: [%0], sizes: [8], strides: [1]
//! ```

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::memref::*;
use terrace_dialects::shaped::{Mixed, MixedList, MixedSlice, Regrouping, ShapeBuilder, kept, product};
use terrace_ir::pass::prelude::*;

/// The pass.
pub static EXPAND_STRIDED_METADATA: Pass = Pass {
    name: "expand-strided-metadata",
    summary: "Writes subviews and reshapes as arithmetic on offsets, sizes and strides, and a `memref.reinterpret_cast`.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// A memref taken apart: its underlying buffer, and its one offset, its sizes and its strides.
type Parts = (Value, MixedSlice);

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let patterns = PatternSet::default()
        .with(SubViewOp::DECLARATION, pattern!(reinterpret_view))
        .with(ExpandShapeOp::DECLARATION, pattern!(reinterpret_view))
        .with(CollapseShapeOp::DECLARATION, pattern!(reinterpret_view))
        .with(ExtractStridedMetadataOp::DECLARATION, pattern!(compute_metadata))
        .with(ExtractAlignedPointerAsIndexOp::DECLARATION, pattern!(take_pointer_before_view));
    super::rewrite_upwards(pass, root, &patterns)
}

fn reinterpret_view(b: &mut Builder, op: Operation) -> Option<()> {
    let ty = op.result(b).ty(b);
    // `memref.reinterpret_cast` cannot be given a negative offset or size as a number.
    let is_negative = |number: i64| number < 0 && number != DYNAMIC;
    ty.strides_and_offset(b).filter(|&(_, offset)| !is_negative(offset))?;
    let (base, mut layout) = parts_of(b, op)?;
    let extents = layout.offsets.iter_mut().chain(&mut layout.sizes).map(|entry| (entry, 0));
    for (entry, least) in extents.chain(layout.strides.iter_mut().map(|entry| (entry, DYNAMIC + 1))) {
        if entry.as_integer(b).is_some_and(|number| number < least) {
            *entry = b.index_of(*entry).into();
        }
    }
    let view = b.reinterpret(base, &layout, ty);
    b.replace(op, &[view]);
    Some(())
}

fn compute_metadata(b: &mut Builder, op: ExtractStridedMetadataOp) -> Option<()> {
    let (base, layout) = parts_of(b, op.source(b).defining_op(b).filter(|&source| source != *op)?)?;
    let results: Values = [base].into_iter().chain(layout.entries().map(|entry| b.index_of(entry))).collect();
    b.replace(op, &results);
    Some(())
}

/// Every view but `memref.view` has the underlying buffer of its source.
fn take_pointer_before_view(b: &mut Builder, op: ExtractAlignedPointerAsIndexOp) -> Option<()> {
    let view =
        op.source(b).defining_op(b).filter(|view| view.interface::<ViewLike>(b).is_some() && !view.is::<ViewOp>(b))?;
    let source = *view.operands(b).first().filter(|&&source| source != op.source(b))?;
    b.set_operand_group(op, "source", &[source]);
    Some(())
}

/// The parts of the memref that `op` gives, from its operands. What its type knows is a constant.
fn parts_of(b: &mut Builder, op: Operation) -> Option<Parts> {
    let memref = op.results(b).next()?;
    let (ty, (strides, offset)) = (memref.ty(b), memref.ty(b).strides_and_offset(b)?);
    let (base, mut layout) = if let Some(view) = op.cast::<SubViewOp>(b) {
        subview_parts(b, view)?
    } else if let Some(reshape) = Regrouping::of(b, memref) {
        let (base, source) = take_apart(b, reshape.source)?;
        (base, if reshape.expands() { expanded(b, &reshape, source) } else { collapsed(b, &reshape, source) })
    } else if let Some(cast) = op.cast::<ReinterpretCastOp>(b) {
        (take_apart(b, cast.source(b))?.0, cast.mixed_slice(b))
    } else if let Some(cast) = op.cast::<MemorySpaceCastOp>(b) {
        let ((base, layout), base_type) = (take_apart(b, cast.source(b))?, row_major(b, ty, &[]));
        (MemorySpaceCastOp::build(b, base).returning(&[base_type]).value(), layout)
    } else if let Some(promise) = op.cast::<AssumeAlignmentOp>(b) {
        take_apart(b, promise.memref(b))?
    } else {
        buffer_parts(b, op, memref)?
    };
    let known = [offset].into_iter().chain(ty.shape(b).iter().copied()).chain(strides);
    let entries = layout.offsets.iter_mut().chain(&mut layout.sizes).chain(&mut layout.strides);
    entries
        .zip(known)
        .filter(|&(_, number)| number != DYNAMIC)
        .for_each(|(entry, number)| *entry = FoldResult::index(b, number));
    Some((base, layout))
}

fn take_apart(b: &mut Builder, memref: Value) -> Option<Parts> {
    memref.ty(b).strides_and_offset(b)?;
    let op = ExtractStridedMetadataOp::build(b, memref).finish();
    Some((op.base_buffer(b), op.layout(b)))
}

/// The parts of a whole row-major buffer.
fn buffer_parts(b: &mut Builder, op: Operation, buffer: Value) -> Option<Parts> {
    let (ty, base_type) = (buffer.ty(b), row_major(b, buffer.ty(b), &[]));
    let is_whole = op.is::<GetGlobalOp>(b) || op.is::<ExtractStridedMetadataOp>(b);
    let given = (op.cast::<AllocOp>(b).map(|op| op.dynamic_sizes(b)))
        .or_else(|| Some(op.cast::<AllocaOp>(b)?.dynamic_sizes(b)))
        .or(is_whole.then_some(&[]));
    let sizes = MixedList::new(ty.shape(b), given.filter(|_| has_identity_layout(b, ty))?).entries(b);
    let offsets: Mixed = smallvec![FoldResult::index(b, 0)];
    let strides = row_major_strides(b, &sizes, FoldResult::index(b, 1));
    let start = MixedSlice { offsets: offsets.clone(), ..MixedSlice::default() };
    let base = if ty == base_type { buffer } else { b.reinterpret(buffer, &start, base_type) };
    Some((base, MixedSlice { offsets, sizes, strides }))
}

fn subview_parts(b: &mut Builder, op: SubViewOp) -> Option<Parts> {
    let ((base, source), slice) = (take_apart(b, op.source(b))?, op.mixed_slice(b));
    let strides: Mixed =
        slice.strides.iter().zip(&source.strides).map(|(&step, &stride)| multiply(b, &[step, stride])).collect();
    let (mut sum, mut inputs) = (AffineExpr::symbol(0), source.offsets);
    for (&offset, &stride) in slice.offsets.iter().zip(&source.strides) {
        sum = sum + AffineExpr::symbol(inputs.len()) * AffineExpr::symbol(inputs.len() + 1);
        inputs.extend([offset, stride]);
    }
    let (offsets, dropped) = (smallvec![b.evaluate(sum, &inputs)], op.dropped_dimensions(b));
    Some((base, MixedSlice { offsets, sizes: kept(&slice.sizes, &dropped), strides: kept(&strides, &dropped) }))
}

fn expanded(b: &mut Builder, reshape: &Regrouping, source: MixedSlice) -> MixedSlice {
    let shape = reshape.result.ty(b).shape(b.ir.ctx);
    let mut layout = MixedSlice::contiguous(b, &source.offsets, reshape.sizes.as_deref().unwrap_or_default());
    for ((group, &whole), &stride) in reshape.groups.iter().zip(&source.sizes).zip(&source.strides) {
        let range = group[0]..group[0] + group.len();
        let (numbers, sizes) = (&shape[range.clone()], &mut layout.sizes[range.clone()]);
        let count = |numbers: &[i64]| numbers.iter().copied().fold(1, product);
        let open = numbers.iter().position(|&size| size == DYNAMIC);
        let others = |open: usize| product(count(&numbers[..open]), count(&numbers[open + 1..]));
        // If a group has one unknown size, all follows from the source's own size and stride.
        let Some(open) = open.filter(|&open| others(open) > 0) else {
            layout.strides[range].copy_from_slice(&row_major_strides(b, sizes, stride));
            continue;
        };
        let share = |divisor| AffineExpr::symbol(0).floor_div(divisor);
        sizes[open] = b.evaluate(share(others(open)), &[whole]);
        for (position, result) in layout.strides[range].iter_mut().enumerate() {
            *result = match position < open {
                true => b.evaluate(share(count(&numbers[..=position])) * AffineExpr::symbol(1), &[whole, stride]),
                false => b.evaluate(AffineExpr::symbol(0) * count(&numbers[position + 1..]), &[stride]),
            };
        }
    }
    layout
}

fn collapsed(b: &mut Builder, reshape: &Regrouping, source: MixedSlice) -> MixedSlice {
    let is_dense = has_identity_layout(b, reshape.source.ty(b));
    let mut layout = MixedSlice { offsets: source.offsets, ..MixedSlice::default() };
    for group in &reshape.groups {
        let range = group[0]..group[0] + group.len();
        let (sizes, strides) = (&source.sizes[range.clone()], &source.strides[range]);
        layout.sizes.push(multiply(b, sizes));
        // The innermost stride counts, but that of a size of 1 means nothing, even if the size is not known to be 1.
        let mut merged = None;
        for (&size, &stride) in sizes.iter().zip(strides) {
            merged = match (size, merged) {
                (FoldResult::Value(size), Some(outer)) if !is_dense => {
                    let [one, outer, inner] = [FoldResult::index(b, 1), outer, stride].map(|entry| b.index_of(entry));
                    let is_single = b.cmpi(IntegerPredicate::Eq, size, one);
                    Some(b.select(is_single, outer, inner).into())
                }
                _ if size.as_integer(b) == Some(1) => merged,
                _ => Some(stride),
            };
        }
        layout.strides.push(merged.unwrap_or(strides[0]));
    }
    layout
}

/// The strides of dimensions that lie one inside another, given that of the innermost.
fn row_major_strides(b: &mut Builder, sizes: &[FoldResult], innermost: FoldResult) -> Mixed {
    let mut strides: Mixed = smallvec![innermost; sizes.len()];
    for inner in (1..sizes.len()).rev() {
        strides[inner - 1] = multiply(b, &[&sizes[inner..], &[innermost]].concat());
    }
    strides
}

fn multiply(b: &mut Builder, factors: &[FoldResult]) -> FoldResult {
    b.evaluate((0..factors.len()).map(AffineExpr::symbol).fold(1.into(), |product, factor| product * factor), factors)
}
