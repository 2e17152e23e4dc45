//! The rules of gathers and scatters. The updates of a scatter are laid out as the result of a gather is.

use terrace_ir::declare::prelude::*;

use super::dynamic::{sizes, stated};
use super::layout::box_fits;
use super::reduce::accumulated;
use super::*;
use crate::stablehlo::*;

/// What the first five fields of [`GatherDimensions`] are called in each kind of operation.
type Names = [&'static str; 5];
const GATHER: Names =
    ["offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"];
const SCATTER: Names = [
    "update_window_dims",
    "inserted_window_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims",
];

/// Checks the dimension numbers, and gives the shape of the indices without the dimension along which one lies.
fn batch_shape(numbers: GatherDimensions, names: Names, operand: &[i64], indices: &[i64]) -> Checked<Shape> {
    let GatherDimensions { offset_dims, collapsed_slice_dims, operand_batching_dims, start_index_map, .. } = numbers;
    let (indices_batching, mut batch) = (numbers.start_indices_batching_dims, Shape::from(indices));
    let vector = dimension("index_vector_dim", numbers.index_vector_dim, indices.len() + 1)?;
    let length = if vector < indices.len() { batch.remove(vector) } else { 1 };
    need!(
        agree(length, start_index_map.len() as i64),
        "has indices of length {length}, so its `{}` must have that length",
        names[4]
    );
    for (name, list) in names.iter().zip([offset_dims, collapsed_slice_dims, operand_batching_dims]) {
        need!(list.is_sorted(), "needs its `{name}` in increasing order");
    }
    dimensions(names[0], offset_dims, batch.len() + offset_dims.len())?;
    for (name, list) in [(names[1], collapsed_slice_dims), (names[4], start_index_map)] {
        dimensions(&format!("{name}` and `{}", names[2]), &[list, operand_batching_dims].concat(), operand.len())?;
    }
    dimensions(names[3], indices_batching, indices.len())?;
    need!(
        !indices_batching.contains(&numbers.index_vector_dim),
        "cannot have its `index_vector_dim` among its `{}`",
        names[3]
    );
    same_sizes("its batching dimensions", &picked(operand, operand_batching_dims), &picked(indices, indices_batching))?;
    let covered = offset_dims.len() + collapsed_slice_dims.len() + operand_batching_dims.len();
    need!(
        covered == operand.len(),
        "needs {} among its `{}`",
        counted(operand.len(), "dimension"),
        names[..3].join("`, `")
    );
    Ok(batch)
}

fn gathered(ir: &Ir, operand: Value, indices: Value, numbers: GatherDimensions, slice_sizes: &[i64]) -> Checked<Types> {
    let mut sizes = batch_shape(numbers, GATHER, shape(ir, operand), shape(ir, indices))?;
    box_fits(slice_sizes, shape(ir, operand))?;
    let dropped = picked(slice_sizes, &[numbers.collapsed_slice_dims, numbers.operand_batching_dims].concat());
    need!(
        dropped.iter().all(|&size| size <= 1),
        "needs slices of size at most 1 in the dimensions that its result lacks"
    );
    for (&at, size) in
        numbers.offset_dims.iter().zip(picked(slice_sizes, &numbers.sliced_dimensions(slice_sizes.len())))
    {
        sizes.insert(at as usize, size);
    }
    shaped_like(ir, operand, &sizes)
}

pub fn gather(ir: &Ir, op: GatherOp) -> Checked<Types> {
    need!(!op.slice_sizes(ir).contains(&DYNAMIC), "needs sizes that are known");
    gathered(ir, op.operand(ir), op.start_indices(ir), op.dimension_numbers(ir), op.slice_sizes(ir))
}

pub fn dynamic_gather(ir: &Ir, op: DynamicGatherOp) -> Checked<Types> {
    need!(element(ir, op.slice_sizes(ir)) != Type::INDEX, "needs its `slice_sizes` to be integers");
    let sizes = sizes(ir, "slice_sizes", op.slice_sizes(ir), op.operand(ir))?;
    stated(ir, *op, gathered(ir, op.operand(ir), op.start_indices(ir), op.dimension_numbers(ir), &sizes))
}

pub fn scatter(ir: &Ir, op: ScatterOp) -> Checked<Types> {
    let (inputs, numbers) = (op.inputs(ir), op.dimension_numbers(ir).as_gather());
    let (whole, updates) = (common_shape(ir, inputs)?.shape(ir), common_shape(ir, op.updates(ir))?.shape(ir));
    let batch = batch_shape(numbers, SCATTER, whole, shape(ir, op.scatter_indices(ir)))?;
    let rank = batch.len() + numbers.offset_dims.len();
    need!(updates.len() == rank, "needs updates of rank {rank}");
    box_fits(&picked(updates, numbers.offset_dims), &picked(whole, &numbers.sliced_dimensions(whole.len())))?;
    same_sizes(
        "the numbers of its updates and indices",
        &picked(updates, &other_dimensions(rank, numbers.offset_dims)),
        &batch,
    )?;
    accumulated(ir, op.update_computation(ir), inputs, op.updates(ir), whole)
}

pub fn torch_index_select(ir: &Ir, op: TorchIndexSelectOp) -> Checked<Types> {
    let (operand, index) = (shape(ir, op.operand(ir)), shape(ir, op.index(ir)));
    let from_start = |position: i64, rank: usize| if position < 0 { position + rank as i64 } else { position };
    let along = dimension("dim", from_start(op.dim(ir), operand.len()), operand.len())?;
    let batches = dimension("batch_dims", from_start(op.batch_dims(ir), index.len()), index.len().min(along) + 1)?;
    shaped_like(ir, op.operand(ir), &[&operand[..along], &index[batches..], &operand[along + 1..]].concat())
}
