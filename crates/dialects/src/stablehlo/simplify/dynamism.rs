//! Replacing operations that take sizes as values by their static kin, once those sizes are known.

use terrace_ir::declare::Declaration;
use terrace_ir::prelude::*;

use super::{succeed, unchanged_if};
use crate::stablehlo::rules::{Shape, shape};
use crate::stablehlo::*;

/// Replaces an operation by a `T` of its first `count` operands and of its attributes, with these added.
fn restate<T: View>(b: &mut Builder, op: Operation, count: usize, added: &[(&str, Attribute)]) -> Option<()> {
    let declares = |declaration: &Declaration, name: &str| declaration.attributes.iter().any(|field| field.key == name);
    let mut attributes = op.attributes(b);
    attributes.retain(|(name, _)| declares(T::DECLARATION, name) || !declares(op.declaration(b), name));
    let (operands, types) = (Values::from(&op.operands(b)[..count]), op.result_types(b));
    let restated = b.make::<T>(&operands, &[&attributes[..], added].concat(), &[], &types)[0];
    succeed(b, op, restated)
}

/// The attributes of these names that hold the constant `lists`.
fn as_attributes<'n>(ir: &Ir, names: &[&'n str], lists: &[Value]) -> Option<Vec<(&'n str, Attribute)>> {
    names
        .iter()
        .zip(lists)
        .map(|(&name, &list)| Some((name, constant_integers(ir, list)?.into_attribute(ir))))
        .collect()
}

/// Fails unless the constants that an operation has come to have make sense.
fn makes_sense(ir: &Ir, op: Operation) -> Option<()> {
    rules::verify(ir, op).ok()
}

fn has_known_result(ir: &Ir, op: Operation) -> Option<()> {
    op.result(ir).ty(ir).has_static_shape(ir).then(|| makes_sense(ir, op))?
}

/// `dynamic_iota` to `iota`.
pub fn iota_of_known_shape(b: &mut Builder, op: DynamicIotaOp) -> Option<()> {
    has_known_result(b, *op).filter(|()| (types::NUMBERS.accepts)(b, op.result(b).ty(b)))?;
    restate::<IotaOp>(b, *op, 0, &[])
}

/// `dynamic_broadcast_in_dim` to `broadcast_in_dim`.
pub fn broadcast_to_known_shape(b: &mut Builder, op: DynamicBroadcastInDimOp) -> Option<()> {
    has_known_result(b, *op).filter(|()| op.operand(b).ty(b).has_static_shape(b))?;
    restate::<BroadcastInDimOp>(b, *op, 1, &[])
}

/// `dynamic_reshape` to `reshape`.
pub fn reshape_to_known_shape(b: &mut Builder, op: DynamicReshapeOp) -> Option<()> {
    has_known_result(b, *op)?;
    restate::<ReshapeOp>(b, *op, 1, &[])
}

/// `dynamic_pad` to `pad`.
pub fn pad_by_known_amounts(b: &mut Builder, op: DynamicPadOp) -> Option<()> {
    let lists = [op.edge_padding_low(b), op.edge_padding_high(b), op.interior_padding(b)];
    let amounts = as_attributes(b, &["edge_padding_low", "edge_padding_high", "interior_padding"], &lists)?;
    makes_sense(b, *op)?;
    restate::<PadOp>(b, *op, 2, &amounts)
}

/// `real_dynamic_slice` to `slice`.
pub fn slice_by_known_ranges(b: &mut Builder, op: RealDynamicSliceOp) -> Option<()> {
    let lists = [op.start_indices(b), op.limit_indices(b), op.strides(b)];
    let ranges = as_attributes(b, &["start_indices", "limit_indices", "strides"], &lists)?;
    makes_sense(b, *op)?;
    restate::<SliceOp>(b, *op, 1, &ranges)
}

/// The sizes of a slice with unit strides whose limits are a constant more than its starts.
pub fn known_slice_sizes(ir: &Ir, op: RealDynamicSliceOp) -> Option<Shape> {
    let (starts, sum) = (op.start_indices(ir), op.limit_indices(ir).defined_by::<AddOp>(ir)?);
    let added =
        if sum.lhs(ir) == starts { sum.rhs(ir) } else { Some(sum.lhs(ir)).filter(|_| sum.rhs(ir) == starts)? };
    let sizes = constant_integers(ir, added).filter(|sizes| sizes.iter().all(|&size| size >= 0))?;
    let fits = rules::layout::box_fits(&sizes, shape(ir, op.operand(ir))).is_ok()
        && rules::merged(&sizes, shape(ir, op.result(ir))).is_some();
    (fits && constant_integers(ir, op.strides(ir))?.iter().all(|&stride| stride == 1)).then_some(sizes)
}

/// `real_dynamic_slice` to `dynamic_slice`.
pub fn slice_of_known_sizes(b: &mut Builder, op: RealDynamicSliceOp) -> Option<()> {
    let (operand, list) = (op.operand(b), op.start_indices(b));
    let sizes = known_slice_sizes(b, op).filter(|_| list.ty(b).element(b) != Type::INDEX)?;
    let start = |at: i64| {
        let entry = b.slice_along(list, 0, at, at + 1);
        b.reshape(entry, &[])
    };
    let starts: Values = (0..sizes.len() as i64).map(start).collect();
    let slice = b.dynamic_slice(operand, &starts, &sizes);
    succeed(b, *op, slice)
}

/// `dynamic_gather` to `gather`.
pub fn gather_of_known_sizes(b: &mut Builder, op: DynamicGatherOp) -> Option<()> {
    let sizes = as_attributes(b, &["slice_sizes"], &[op.slice_sizes(b)])?;
    makes_sense(b, *op)?;
    restate::<GatherOp>(b, *op, 2, &sizes)
}

/// `dynamic_conv` to `convolution`.
pub fn convolve_with_known_padding(b: &mut Builder, op: DynamicConvOp) -> Option<()> {
    let padding = Pairs(constant_integers(b, op.padding(b))?.as_chunks().0).into_attribute(b);
    makes_sense(b, *op)?;
    restate::<ConvolutionOp>(b, *op, 2, &[("padding", padding)])
}

/// The operands of a custom call that give the shapes of its results, if it says which those are.
pub fn shape_operands(ir: &Ir, op: CustomCallOp) -> Option<Vec<usize>> {
    let indices = op.attribute(ir, "indices_of_shape_operands")?.as_dense(ir)?;
    let positions: Vec<_> = indices.iter(ir).take(op.results(ir).len() + 1).map(|bits| bits as usize).collect();
    (positions.len() == op.results(ir).len() && positions.iter().all(|&at| at < op.inputs(ir).len()))
        .then_some(positions)
}

/// A custom call need not be told the shapes that its types state.
pub fn call_without_known_shapes(b: &mut Builder, op: CustomCallOp) -> Option<()> {
    let positions = shape_operands(b, op).filter(|_| op.output_operand_aliases(b).is_empty())?;
    let is_stated = |(&at, result): (&usize, Value)| {
        constant_integers(b, op.inputs(b)[at]).is_some_and(|sizes| sizes[..] == *shape(b, result))
    };
    positions.iter().zip(op.results(b)).all(is_stated).then_some(())?;
    let kept = || (0..op.inputs(b).len()).filter(|at| !positions.contains(at));
    let inputs: Values = kept().map(|at| op.inputs(b)[at]).collect();
    if let Some(layouts) = op.operand_layouts(b).map(|layouts| b.array_attribute(kept().map(|at| layouts[at]))) {
        b.set_attribute(op, "operand_layouts", layouts);
    }
    b.set_operands(op, &inputs);
    b.remove_attribute(op, "indices_of_shape_operands");
    Some(())
}

/// Setting a size to what it is known to be.
pub(crate) fn set_dimension_size(ir: &Ir, op: SetDimensionSizeOp) -> Option<Folded> {
    unchanged_if(
        ir,
        *op,
        constant_integers(ir, op.size(ir))?[0] == shape(ir, op.operand(ir))[op.dimension(ir) as usize],
    )
}
