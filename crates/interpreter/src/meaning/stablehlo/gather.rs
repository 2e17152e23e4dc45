//! Reading and updating slices at the positions that another tensor holds.

use super::layout::generate;
use super::prelude::*;
use super::reduce::across;

meanings! {
    GatherOp => |e, op| gather(e, *op, [op.operand(e.ir), op.start_indices(e.ir)], op.dimension_numbers(e.ir), op.slice_sizes(e.ir)),
    DynamicGatherOp => |e, op| {
        let (ir, operand) = (e.ir, op.operand(e.ir));
        let slice = e.list(op.slice_sizes(ir), operand.ty(ir).rank(ir))?;
        gather(e, *op, [operand, op.start_indices(ir)], op.dimension_numbers(ir), &slice)
    },
    ScatterOp => scatter,
    TorchIndexSelectOp => |e, op| {
        let (ir, operand, index) = (e.ir, e.view(op.operand(e.ir))?, e.tensor(op.index(e.ir))?);
        let from_first = |dimension: i64, rank: usize| (if dimension < 0 { dimension + rank as i64 } else { dimension }) as usize;
        let (along, batch) = (from_first(op.dim(ir), operand.sizes.len()), from_first(op.batch_dims(ir), index.rank()));
        require_equal(&index.sizes[..batch], &operand.sizes[..batch])?;
        let sizes = [&operand.sizes[..along], &index.sizes[batch..], &operand.sizes[along + 1..]].concat();
        generate(e, *op, &sizes, &|point| {
            let (chooser, inner) = point[along..].split_at(index.rank() - batch);
            let chosen = index[index.position(&[&point[..batch], chooser].concat())].index();
            operand.load(&[&point[..along], &[chosen.min(operand.sizes[along] - 1).max(0)], inner].concat())
        })
    },
}

/// How a point of a list of slices, which is a gather's result or a scatter's updates, finds its
/// point in the whole tensor.
struct Indexing<'a> {
    roles: GatherDimensions<'a>,
    indices: Tensor,
    /// The dimensions of the list that choose a slice, and their partners in the indices.
    batch: [Vec<i64>; 2],
    /// The partners, in the whole tensor, of the list's `offset_dims`.
    along_slice: Vec<i64>,
}

impl<'a> Indexing<'a> {
    fn new(roles: GatherDimensions<'a>, mut indices: Tensor, whole: &[i64]) -> Outcome<Self> {
        if roles.index_vector_dim == indices.rank() as i64 {
            indices.sizes.push(1);
        }
        require_equal(&pick(&indices.sizes, &[roles.index_vector_dim]), &[roles.start_index_map.len() as i64])?;
        require_equal(
            &pick(&indices.sizes, roles.start_indices_batching_dims),
            &pick(whole, roles.operand_batching_dims),
        )?;
        let list_rank = indices.rank() - 1 + roles.offset_dims.len();
        let batch = [other_dimensions(list_rank, roles.offset_dims), indices.others(&[roles.index_vector_dim])];
        Ok(Self { roles, indices, batch, along_slice: roles.sliced_dimensions(whole.len()) })
    }

    /// The sizes of the list, if each slice has these in the list's `offset_dims`.
    fn list_sizes(&self, slice: &[i64]) -> Sizes {
        let mut sizes = Sizes::from_elem(0, self.batch[0].len() + slice.len());
        place(&mut sizes, &self.batch[0], &pick(&self.indices.sizes, &self.batch[1]));
        place(&mut sizes, self.roles.offset_dims, slice);
        sizes
    }

    /// The point of a tensor of this rank. `adjust` gets each dimension in which the slice has a start, and that start.
    fn locate(&self, point: &[i64], rank: usize, adjust: &dyn Fn(usize, i64) -> i64) -> Sizes {
        let (mut index, mut located) = (Sizes::from_elem(0, self.indices.rank()), Sizes::from_elem(0, rank));
        place(&mut index, &self.batch[1], &pick(point, &self.batch[0]));
        place(&mut located, self.roles.operand_batching_dims, &pick(&index, self.roles.start_indices_batching_dims));
        place(&mut located, &self.along_slice, &pick(point, self.roles.offset_dims));
        for (&dimension, component) in self.roles.start_index_map.iter().zip(0..) {
            index[self.roles.index_vector_dim as usize] = component;
            let start = adjust(dimension as usize, self.indices[self.indices.position(&index)].index());
            located[dimension as usize] = located[dimension as usize].saturating_add(start);
        }
        located
    }
}

fn gather(
    e: &Evaluator,
    op: Operation,
    [operand, indices]: [Value; 2],
    roles: GatherDimensions,
    slice: &[i64],
) -> Outcome<Data> {
    let operand = e.view(operand)?;
    let fits = slice.iter().zip(&operand.sizes).all(|(size, &room)| (0..=room).contains(size));
    require(fits, faults::VIEW_OUT_OF_BOUNDS, &[])?;
    let indexing = Indexing::new(roles, e.tensor(indices)?, &operand.sizes)?;
    let clamp = |dimension: usize, start: i64| start.clamp(0, operand.sizes[dimension] - slice[dimension]);
    let sizes = indexing.list_sizes(&pick(slice, &indexing.along_slice));
    generate(e, op, &sizes, &|point| operand.load(&indexing.locate(point, slice.len(), &clamp)))
}

/// Each element of an update that falls outside is dropped on its own.
fn scatter(e: &mut Evaluator, op: ScatterOp) -> Outcome<Data> {
    let (ir, roles) = (e.ir, op.dimension_numbers(e.ir).as_gather());
    let (mut results, updates) = (e.tensors(op.inputs(ir))?, e.tensors(op.updates(ir))?);
    let (whole, list) = (results[0].sizes.clone(), &updates[0].sizes);
    let indexing = Indexing::new(roles, e.tensor(op.scatter_indices(ir))?, &whole)?;
    require_equal(list, &indexing.list_sizes(&pick(list, roles.offset_dims)))?;
    for (from, point) in points(list).enumerate() {
        let target = indexing.locate(&point, whole.len(), &|_, start| start);
        if target.iter().zip(&whole).all(|(index, &size)| (0..size).contains(index)) {
            let to = results[0].position(&target);
            let combined =
                e.apply(*op, op.update_computation(ir), &[across(&results, to), across(&updates, from)].concat())?;
            results.iter_mut().zip(combined).for_each(|(result, element)| result[to] = element);
        }
    }
    e.results(*op, &results)
}
