//! Going from a tensor to a buffer, and back.

use terrace_ir::declare::prelude::*;

use super::canonicalize::*;
use crate::shaped::{verify_compatible, verify_same_element};

operations! {
    /// Gives the contents of a buffer as a tensor.
    ToTensorOp = "bufferization.to_tensor"(buffer: one(MEMREF)) -> (result: one(TENSOR))
        attributes(restrict: flag(Unit), writable: flag(Unit))
    {
        effects: [(Read, "buffer")],
        format: " $buffer{ restrict$restrict}{ writable$writable}$attributes : $type(buffer) to $type(result)",
        example: "%0 = bufferization.to_tensor %buffer restrict writable : memref<8xf32> to tensor<8xf32>",
        infer: |ir, state| Some(smallvec![tensor_type_of(ir, state.operands.first()?.ty(ir))]),
        verify: |ir, op: ToTensorOp| verify_counterparts(ir, *op, op.result(ir), op.buffer(ir)),
        fold: fold_to_tensor,
    }

    /// Gives the buffer that will hold a tensor.
    ToBufferOp = "bufferization.to_buffer"(tensor: one(TENSOR)) -> (buffer: one(MEMREF)) attributes(read_only: flag(Unit)) {
        traits: PURE,
        format: " $tensor{ read_only$read_only}$attributes : $type(tensor) to $type(buffer)",
        example: "%0 = bufferization.to_buffer %t read_only : tensor<8xf32> to memref<8xf32>",
        verify: |ir, op: ToBufferOp| verify_counterparts(ir, *op, op.tensor(ir), op.buffer(ir)),
        fold: fold_to_buffer,
        canonicalize: [pattern!(skip_round_trip), pattern!(cast_buffer_instead)],
    }

    /// Makes sure that a tensor's elements end up in a given buffer, or in the buffer of another tensor.
    MaterializeInDestinationOp = "bufferization.materialize_in_destination"(source: one(TENSOR), dest: one(DESTINATION))
        -> (result: optional(TENSOR))
        attributes(restrict: flag(Unit), writable: flag(Unit))
    {
        effects: [(Write, "dest")],
        format: " $source in{ restrict$restrict}{ writable$writable} $dest$attributes : $signature(operands, results)",
        example: "bufferization.materialize_in_destination %t in writable %buffer : (tensor<8xf32>, memref<8xf32>) -> ()",
        infer: |ir, state| Some(results_for(ir, state.operands.get(1)?.ty(ir))),
        verify: verify_materialize,
    }
}

const DESTINATION: TypeConstraint =
    TypeConstraint::new("a tensor or a memref", |ctx, ty| ty.is_tensor(ctx) || ty.is_memref(ctx));

fn tensor_type_of(ctx: &Context, buffer: Type) -> Type {
    let element = buffer.element(ctx);
    match buffer.ranked_shape(ctx) {
        Some(shape) => ctx.tensor_type(shape, element),
        None => ctx.ty(TypeKind::UnrankedTensor { element }),
    }
}

/// A buffer is changed in place, but a tensor gives a new one.
fn results_for(ctx: &Context, dest: Type) -> Types {
    dest.is_tensor(ctx).then_some(dest).into_iter().collect()
}

fn verify_counterparts(ir: &Ir, op: Operation, tensor: Value, buffer: Value) -> Result {
    let (tensor, buffer) = (tensor.ty(ir), buffer.ty(ir));
    let is_same = tensor.ranked_shape(ir) == buffer.ranked_shape(ir);
    ensure!(ir, op, is_same, "needs `{}` and `{}` to have one shape", tensor.display(ir), buffer.display(ir));
    verify_same_element(ir, op, tensor, buffer)
}

fn verify_materialize(ir: &Ir, op: MaterializeInDestinationOp) -> Result {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    op.expect_types(ir, &results_for(ir, dest), &op.result_types(ir), "its result list")?;
    if dest.is_memref(ir) {
        ensure!(ir, op, op.writable(ir), "writes to a memref, which must be marked `writable`");
    } else {
        ensure!(ir, op, !op.restrict(ir) && !op.writable(ir), "can only mark a memref as `restrict` or `writable`");
    }
    ensure!(
        ir,
        op,
        source.is_unranked(ir) == dest.is_unranked(ir),
        "needs both operands to have a known rank, or neither"
    );
    verify_compatible(ir, *op, source, dest)
}
