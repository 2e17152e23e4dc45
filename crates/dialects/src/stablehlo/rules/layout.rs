//! The rules of operations that make, move and cut out elements.

use terrace_ir::declare::prelude::*;

use super::elementwise::quantized_dimension;
use super::*;
use crate::quant::QuantizedType;
use crate::stablehlo::*;

/// A constant of a quantised type holds its storage.
pub fn constant(ir: &Ir, op: ConstantOp) -> Checked<Types> {
    let (ty, held) = (op.result(ir).ty(ir), op.value(ir).ty(ir).unwrap_or(Type::NONE));
    match QuantizedType::of_element(ir, ty).and_then(|quantized| quantized.storage) {
        Some(storage) if held.element(ir).width(ir) == Some(storage.width) && held.element(ir).is_integer(ir) => {
            shaped_like(ir, op.result(ir), held.shape(ir))
        }
        _ => Ok(smallvec![held]),
    }
}

pub fn iota(ir: &Ir, op: IotaOp) -> Checked<Types> {
    need!(op.result(ir).ty(ir).has_static_shape(ir), "needs a result of known shape");
    dimension("dim", op.iota_dimension(ir), shape(ir, op.result(ir)).len())?;
    Ok(op.result_types(ir))
}

/// Checks a result whose type is all that says what its sizes are.
fn stated_result(ir: &Ir, op: Operation, operand: Value) -> Checked<Types> {
    let ty = op.result(ir).ty(ir);
    let is_bounded = |dimension: usize| bounds(ir, ty).is_some_and(|bounds| bounds[dimension] != DYNAMIC);
    let is_stated = ty.shape(ir).iter().enumerate().all(|(dimension, &size)| size != DYNAMIC || is_bounded(dimension));
    need!(is_stated, "needs each size of its result to be known or bounded");
    same_elements(ir, operand, op.result(ir))?;
    Ok(smallvec![ty])
}

/// Checks that a tensor can be repeated to the shape `to`, in which its own dimensions are the `mapped` ones.
pub fn broadcasts(ir: &Ir, operand: Value, to: &[i64], mapped: &[i64]) -> Checked {
    expect_length("dims", mapped.len(), shape(ir, operand).len())?;
    dimensions("dims", mapped, to.len())?;
    for (&own, wanted) in shape(ir, operand).iter().zip(picked(to, mapped)) {
        need!(own == 1 || agree(own, wanted), "cannot broadcast a dimension of size {own} to {wanted}");
    }
    Ok(())
}

/// Checks that the scales of a quantised result vary along the dimension to which the operand's has `moved`.
fn scales_follow(ir: &Ir, operand: Value, result: Value, moved: impl Fn(usize) -> Option<usize>) -> Checked {
    let expected = quantized_dimension(ir, operand).and_then(moved);
    need!(
        expected == quantized_dimension(ir, result),
        "needs its scales to move with the dimension that they belong to"
    );
    Ok(())
}

pub fn broadcast_in_dim(ir: &Ir, op: BroadcastInDimOp) -> Checked<Types> {
    let (operand, mapped) = (op.operand(ir), op.broadcast_dimensions(ir));
    let types = stated_result(ir, *op, operand)?;
    broadcasts(ir, operand, shape(ir, op.result(ir)), mapped)?;
    let mut sizes = shape(ir, operand).iter().zip(picked(shape(ir, op.result(ir)), mapped));
    need!(
        sizes.all(|(&own, wanted)| wanted != DYNAMIC || own <= 1),
        "can broadcast only a size of 1 to one that is not known"
    );
    scales_follow(ir, operand, op.result(ir), |dimension| Some(*mapped.get(dimension)? as usize))?;
    Ok(types)
}

pub fn broadcast(ir: &Ir, op: BroadcastOp) -> Checked<Types> {
    need!(!op.broadcast_sizes(ir).contains(&DYNAMIC), "needs sizes that are known");
    shaped_like(ir, op.operand(ir), &[op.broadcast_sizes(ir), shape(ir, op.operand(ir))].concat())
}

/// Checks that a reshape keeps the number of elements, if both are known.
pub fn same_count(ir: &Ir, from: Type, to: Type) -> Checked {
    if let (Some(from), Some(to)) = (from.element_count(ir), to.element_count(ir)) {
        need!(from == to, "cannot turn {} into {to}", counted(from as usize, "element"));
    }
    Ok(())
}

pub fn reshape(ir: &Ir, op: ReshapeOp) -> Checked<Types> {
    same_count(ir, op.operand(ir).ty(ir), op.result(ir).ty(ir))?;
    stated_result(ir, *op, op.operand(ir))
}

pub fn transpose(ir: &Ir, op: TransposeOp) -> Checked<Types> {
    let (operand, permutation) = (op.operand(ir), op.permutation(ir));
    expect_length("dims", permutation.len(), shape(ir, operand).len())?;
    dimensions("dims", permutation, permutation.len())?;
    scales_follow(ir, operand, op.result(ir), |dimension| permutation.iter().position(|&own| own == dimension as i64))?;
    shaped_like(ir, operand, &picked(shape(ir, operand), permutation))
}

pub fn reverse(ir: &Ir, op: ReverseOp) -> Checked<Types> {
    dimensions("dims", op.dimensions(ir), shape(ir, op.operand(ir)).len())?;
    one_type(ir, *op)
}

pub fn concatenate(ir: &Ir, op: ConcatenateOp) -> Checked<Types> {
    let (&first, rest) = op.inputs(ir).split_first().ok_or("needs at least one input")?;
    let mut sizes = Shape::from(shape(ir, first));
    let along = dimension("dim", op.dimension(ir), sizes.len())?;
    for &input in rest {
        same_elements(ir, first, input)?;
        let mut own = Shape::from(shape(ir, input));
        need!(own.len() == sizes.len(), "needs inputs of one rank");
        let [so_far, added] = [&mut sizes, &mut own].map(|sizes| std::mem::replace(&mut sizes[along], DYNAMIC));
        sizes = same_sizes("the other sizes of its inputs", &sizes, &own)?;
        sizes[along] = if added == DYNAMIC { DYNAMIC } else { computed(so_far, |size| size + i128::from(added))? };
    }
    shaped_like(ir, first, &sizes)
}

/// The result of padding by the amounts `[low, high, interior]`.
pub fn padded(ir: &Ir, operand: Value, amounts: [&[i64]; 3]) -> Checked<Types> {
    let (sizes, [low, high, interior]) = (shape(ir, operand), amounts);
    ["low", "high", "interior"]
        .iter()
        .zip(amounts)
        .try_for_each(|(name, list)| expect_length(name, list.len(), sizes.len()))?;
    need!(interior.iter().all(|&amount| amount >= 0), "cannot have negative padding between elements");
    let size = |at: usize| {
        computed(sizes[at], |size| {
            size + (size - 1).max(0) * i128::from(interior[at]) + i128::from(low[at]) + i128::from(high[at])
        })
    };
    shaped_like(ir, operand, &(0..sizes.len()).map(size).collect::<Checked<Shape>>()?)
}

pub fn pad(ir: &Ir, op: PadOp) -> Checked<Types> {
    same_elements(ir, op.operand(ir), op.padding_value(ir))?;
    padded(ir, op.operand(ir), [op.edge_padding_low(ir), op.edge_padding_high(ir), op.interior_padding(ir)])
}

/// The result of slicing by the lists `[starts, limits, strides]`.
pub fn sliced(ir: &Ir, operand: Value, lists: [&[i64]; 3]) -> Checked<Types> {
    let (sizes, names) = (shape(ir, operand), ["start_indices", "limit_indices", "strides"]);
    names.iter().zip(lists).try_for_each(|(name, list)| expect_length(name, list.len(), sizes.len()))?;
    let size = |at: usize| {
        let [start, limit, stride] = lists.map(|list| list[at]);
        let most = bounds(ir, operand.ty(ir)).map_or(DYNAMIC, |bounds| bounds[at]).max(sizes[at]);
        let fits = 0 <= start && start <= limit && (most == DYNAMIC || limit <= most);
        need!(fits, "cannot take `{start}:{limit}` of dimension {at} of `{}`", operand.ty(ir).display(ir));
        need!(stride > 0, "needs positive strides, not {stride}");
        Ok(((limit - start) as u64).div_ceil(stride as u64) as i64)
    };
    shaped_like(ir, operand, &(0..sizes.len()).map(size).collect::<Checked<Shape>>()?)
}

pub fn slice(ir: &Ir, op: SliceOp) -> Checked<Types> {
    sliced(ir, op.operand(ir), [op.start_indices(ir), op.limit_indices(ir), op.strides(ir)])
}

/// Checks that a box of these sizes, some of which may be unknown, fits in a tensor of the shape `whole`.
pub fn box_fits(sizes: &[i64], whole: &[i64]) -> Checked {
    let fits = |(&size, &whole): (&i64, &i64)| size == DYNAMIC || size >= 0 && (whole == DYNAMIC || size <= whole);
    let all_fit = sizes.len() == whole.len() && sizes.iter().zip(whole).all(fits);
    need!(all_fit, "has a slice of sizes {} that does not fit in {}", display_sizes(sizes), display_sizes(whole));
    Ok(())
}

fn box_at(ir: &Ir, operand: Value, starts: &[Value], sizes: &[i64]) -> Checked {
    expect_length("start_indices", starts.len(), shape(ir, operand).len())?;
    starts.windows(2).try_for_each(|pair| same_elements(ir, pair[0], pair[1]))?;
    box_fits(sizes, shape(ir, operand))
}

pub fn dynamic_slice(ir: &Ir, op: DynamicSliceOp) -> Checked<Types> {
    need!(!op.slice_sizes(ir).contains(&DYNAMIC), "needs sizes that are known");
    box_at(ir, op.operand(ir), op.start_indices(ir), op.slice_sizes(ir))?;
    shaped_like(ir, op.operand(ir), op.slice_sizes(ir))
}

pub fn dynamic_update_slice(ir: &Ir, op: DynamicUpdateSliceOp) -> Checked<Types> {
    same_elements(ir, op.operand(ir), op.update(ir))?;
    box_at(ir, op.operand(ir), op.start_indices(ir), shape(ir, op.update(ir)))?;
    Ok(smallvec![op.operand(ir).ty(ir)])
}
