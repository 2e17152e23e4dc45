//! Simplifying slices, updates and gathers.

use terrace_ir::prelude::*;

use super::{becomes, integers, succeed, unchanged_if};
use crate::stablehlo::rules::shape;
use crate::stablehlo::*;

pub fn slice(ir: &Ir, op: SliceOp) -> Option<Folded> {
    unchanged_if(ir, *op, op.result(ir).ty(ir).has_static_shape(ir)).or_else(|| integers::slice(ir, op))
}

/// Points a slice at another operand and other ranges.
fn redirect(b: &mut Builder, op: SliceOp, operand: Value, ranges: &[[i64; 3]]) {
    b.set_operand(op, 0, operand);
    for (part, name) in ["start_indices", "limit_indices", "strides"].into_iter().enumerate() {
        b.set_attribute(op, name, &ranges.iter().map(|range| range[part]).collect::<Vec<_>>()[..]);
    }
}

/// A slice of a slice is one slice.
pub fn slice_once(b: &mut Builder, op: SliceOp) -> Option<()> {
    let inner = op.operand(b).defined_by::<SliceOp>(b).filter(|inner| inner.result(b).ty(b).has_static_shape(b))?;
    let compose = |([base, end, step], [start, limit, stride]): ([i64; 3], [i64; 3])| {
        let place = |index: i64| base.saturating_add(index.saturating_mul(step)).min(end);
        Some([place(start), place(limit), step.checked_mul(stride)?])
    };
    let ranges = inner.ranges(b).zip(op.ranges(b)).map(compose).collect::<Option<Vec<_>>>()?;
    redirect(b, op, inner.operand(b), &ranges);
    Some(())
}

/// A slice that lies within one input of a join is a slice of that input.
pub fn slice_of_one_input(b: &mut Builder, op: SliceOp) -> Option<()> {
    let join = op.operand(b).defined_by::<ConcatenateOp>(b)?;
    let (along, mut ranges) = (join.dimension(b) as usize, op.ranges(b).collect::<Vec<_>>());
    for &input in join.inputs(b) {
        let size = input.ty(b).has_static_shape(b).then(|| shape(b, input)[along])?;
        let [start, limit, stride] = ranges[along];
        if limit <= size {
            return (start >= 0).then(|| redirect(b, op, input, &ranges));
        }
        ranges[along] = [start - size, limit - size, stride];
    }
    None
}

/// A `slice` of a tensor of known shape, whose start is moved if need be so that it fits.
fn clamped_slice(b: &mut Builder, operand: Value, starts: &[i64], sizes: &[i64]) -> Option<Value> {
    let whole = operand.ty(b).has_static_shape(b).then(|| shape(b, operand))?;
    let range = |at: usize| {
        let start = starts[at].min(whole[at] - sizes[at]).max(0);
        (start, start + sizes[at])
    };
    let (starts, limits): (Vec<_>, Vec<_>) = (0..whole.len()).map(range).unzip();
    Some(b.slice(operand, &starts, &limits, &vec![1; whole.len()]))
}

/// A slice at a start that is known, or that cannot matter because the slice is as large as the tensor.
pub fn slice_at_known_start(b: &mut Builder, op: DynamicSliceOp) -> Option<()> {
    let (operand, sizes) = (op.operand(b), op.slice_sizes(b));
    let start = |(at, &start): (usize, &Value)| {
        if sizes[at] == shape(b, operand)[at] { Some(0) } else { Some(constant_integers(b, start)?[0]) }
    };
    let starts = op.start_indices(b).iter().enumerate().map(start).collect::<Option<Vec<_>>>()?;
    let slice = clamped_slice(b, operand, &starts, sizes)?;
    succeed(b, *op, slice)
}

/// An update of nothing, or of everything.
pub fn dynamic_update_slice(ir: &Ir, op: DynamicUpdateSliceOp) -> Option<Folded> {
    let update = Some(op.update(ir)).filter(|update| update.ty(ir).has_static_shape(ir));
    unchanged_if(ir, *op, shape(ir, op.update(ir)).contains(&0)).or_else(|| becomes(ir, *op, update?))
}

/// A gather at one index that is known is a slice.
pub fn gather_at_known_start(b: &mut Builder, op: GatherOp) -> Option<()> {
    let (numbers, sizes, ty) = (op.dimension_numbers(b), op.slice_sizes(b), op.result(b).ty(b));
    let index =
        constant_integers(b, op.start_indices(b)).filter(|index| index.len() == numbers.start_index_map.len())?;
    let is_one_slice = ty.element_count(b)? == b.tensor_type(sizes, Type::I1).element_count(b)?;
    (is_one_slice && numbers.operand_batching_dims.is_empty()).then_some(())?;
    let mut starts = vec![0; sizes.len()];
    numbers.start_index_map.iter().zip(index).for_each(|(&at, start)| starts[at as usize] = start);
    let slice = clamped_slice(b, op.operand(b), &starts, sizes)?;
    let reshaped = b.reshape(slice, ty.shape(b.ctx));
    succeed(b, *op, reshaped)
}
