//! Reading and replacing many slices at once, at coordinates that another tensor holds.

use terrace_ir::declare::prelude::*;

use super::constant::fold_rearranged_splat;
use super::with_shape;
use crate::shaped::display_sizes;

operations! {
    /// Collects the slices of a tensor that have the given coordinates in some of its dimensions.
    GatherOp = "tensor.gather"(source: one(RANKED_TENSOR), indices: one(COORDINATES)) -> (result: one(RANKED_TENSOR))
        attributes(gather_dims: required(I64Array), unique: flag(Unit))
    {
        traits: PURE,
        format: " $source[$indices] gather_dims($gather_dims){ unique$unique}$attributes : $signature(operands, results)",
        example: "%rows = tensor.gather %matrix[%which] gather_dims([0]) : (tensor<16x8xf32>, tensor<3x1xindex>) -> tensor<3x8xf32>",
        result_name: |_, _, _| Some("gather".into()),
        infer: infer_gather,
        verify: |ir, op: GatherOp| verify(ir, *op, op.source(ir), op.indices(ir), op.gather_dims(ir), op.result(ir)),
        fold: |ir: &mut Ir, op: GatherOp| fold_rearranged_splat(ir, *op, op.source(ir)),
    }

    /// Gives a copy of a tensor with the slices at the given coordinates, which must all differ, replaced.
    ScatterOp = "tensor.scatter"(source: one(RANKED_TENSOR), dest: one(RANKED_TENSOR), indices: one(COORDINATES))
        -> (result: one(RANKED_TENSOR))
        attributes(scatter_dims: required(I64Array), unique: flag(Unit))
    {
        traits: PURE,
        format: " $source into $dest[$indices] scatter_dims($scatter_dims){ unique$unique}$attributes : $signature(operands, results)",
        example: "%updated = tensor.scatter %rows into %matrix[%which] scatter_dims([0]) unique\n    \
                  : (tensor<3x8xf32>, tensor<16x8xf32>, tensor<3x1xindex>) -> tensor<16x8xf32>",
        result_name: |_, _, _| Some("scatter".into()),
        infer: |ir, state| Some(smallvec![state.operands.get(1)?.ty(ir)]),
        verify: verify_scatter,
    }
}

const COORDINATES: TypeConstraint =
    TypeConstraint::new("a ranked tensor of signless integers or indices", |ctx, ty| {
        (RANKED_TENSOR.accepts)(ctx, ty) && (INTEGER_OR_INDEX.accepts)(ctx, ty.element(ctx))
    });

/// The type that holds a slice of `whole` for each list of coordinates in `indices`. The dimensions
/// that are indexed have size 1 in it, or are left out.
fn slices_type(ctx: &Context, whole: Type, indices: Type, indexed: &[i64], keep_indexed: bool) -> Type {
    let batch = indices.shape(ctx).split_last().map_or(&[][..], |(_, batch)| batch);
    let slice = whole.shape(ctx).iter().zip(0..).filter_map(|(&size, dimension)| {
        match indexed.binary_search(&dimension).is_ok() {
            true => keep_indexed.then_some(1),
            false => Some(size),
        }
    });
    with_shape(ctx, whole, &batch.iter().copied().chain(slice).collect::<Vec<_>>())
}

fn infer_gather(ir: &Ir, state: &OperationState) -> Option<Types> {
    let [source, indices] = state.operands[..] else { return None };
    let indexed = state.get(ir, "gather_dims")?.as_dense_array(ir, Type::I64)?;
    Some(smallvec![slices_type(ir, source.ty(ir), indices.ty(ir), indexed, true)])
}

fn verify(ir: &Ir, op: Operation, whole: Value, indices: Value, indexed: &[i64], slices: Value) -> Result {
    let [whole, indices, slices] = [whole, indices, slices].map(|value| value.ty(ir));
    ensure!(ir, op, !indexed.is_empty(), "needs at least one dimension to index");
    ensure!(
        ir,
        op,
        indexed.is_sorted_by(|a, b| a < b)
            && indexed.iter().all(|dimension| (0..whole.rank(ir) as i64).contains(dimension)),
        "needs dimensions of `{}` in increasing order, not {}",
        whole.display(ir),
        display_sizes(indexed)
    );
    ensure!(
        ir,
        op,
        indices.shape(ir).last() == Some(&(indexed.len() as i64)),
        "indexes {}, so that must be the last size of `{}`",
        counted(indexed.len(), "dimension"),
        indices.display(ir)
    );
    let [full, reduced] = [true, false].map(|keep_indexed| slices_type(ir, whole, indices, indexed, keep_indexed));
    ensure!(
        ir,
        op,
        slices == full || slices == reduced,
        "needs its slices to make up a `{}` or a `{}`, not a `{}`",
        full.display(ir),
        reduced.display(ir),
        slices.display(ir)
    );
    Ok(())
}

fn verify_scatter(ir: &Ir, op: ScatterOp) -> Result {
    ensure!(ir, op, op.unique(ir), "must be marked `unique`, as a promise that no coordinates repeat");
    verify(ir, *op, op.dest(ir), op.indices(ir), op.scatter_dims(ir), op.source(ir))
}
