//! Saying where a new buffer begins, and where one is given up.

use terrace_ir::declare::prelude::*;

use super::canonicalize::*;
use crate::shaped::verify_dynamic_sizes;

operations! {
    /// Gives a tensor that will have a buffer of its own, either empty or a copy of another tensor.
    AllocTensorOp = "bufferization.alloc_tensor"(dynamic_sizes: many(INDEX), copy: optional(TENSOR), size_hint: optional(INDEX))
        -> (result: one(TENSOR))
        attributes(memory_space: optional(AnyAttribute))
    {
        types: [Same(&["result", "copy"])],
        format: "($dynamic_sizes){ copy($copy)}{ size_hint=$size_hint}$attributes : $type(result)",
        example: "%0 = bufferization.alloc_tensor(%n) : tensor<?x8xf32>",
        verify: verify_alloc,
        canonicalize: [pattern!(inline_allocated_sizes)],
    }

    /// Frees the buffer that will hold a tensor.
    DeallocTensorOp = "bufferization.dealloc_tensor"(tensor: one(TENSOR)) {
        format: " $tensor$attributes : $type(tensor)",
        example: "%0 = bufferization.alloc_tensor() : tensor<8xf32>\nbufferization.dealloc_tensor %0 : tensor<8xf32>",
    }

    /// Gives a new buffer with the contents of another.
    CloneOp = "bufferization.clone"(input: one(MEMREF)) -> (output: one(MEMREF)) {
        effects: [(Read, "input"), (Allocate, "output"), (Write, "output")],
        format: " $input$attributes : $type(input) to $type(output)",
        example: "%0 = bufferization.clone %buffer : memref<?xf32> to memref<?xf32>",
        infer: |ir, state| Some(ir.types_of(&state.operands)),
        fold: crate::memref::fold_casts,
        canonicalize: [pattern!(reuse_original)],
    }

    /// Frees each buffer whose condition holds, unless it is retained, and tells for each retained one whether it is now owned.
    DeallocOp = "bufferization.dealloc"(memrefs: many(MEMREF), conditions: many(BOOL), retained: many(MEMREF))
        -> (updated_conditions: many(BOOL))
    {
        effects: [(Free, "memrefs")],
        format: "{ ($memrefs : $type(memrefs)) if ($conditions)}{ retain ($retained : $type(retained))}$attributes",
        example: "%0 = bufferization.dealloc (%a : memref<8xf32>) if (%owned) retain (%b : memref<?xf32>)",
        infer: |_, state| Some(state.operand_group(RETAINED).iter().map(|_| Type::I1).collect()),
        verify: verify_dealloc,
        canonicalize: [pattern!(shorten_freed_list), pattern!(retain_each_once), pattern!(erase_empty_dealloc), pattern!(erase_unused_allocation)],
    }
}

/// The position of `retained` among the operand groups of `bufferization.dealloc`.
const RETAINED: usize = 2;

fn verify_alloc(ir: &Ir, op: AllocTensorOp) -> Result {
    if op.copy(ir).is_none() {
        return verify_dynamic_sizes(ir, *op, op.dynamic_sizes(ir));
    }
    ensure!(ir, op, op.dynamic_sizes(ir).is_empty(), "takes its sizes from its `copy`, so it cannot be given any");
    Ok(())
}

fn verify_dealloc(ir: &Ir, op: DeallocOp) -> Result {
    let (memrefs, conditions) = (op.memrefs(ir).len(), op.conditions(ir).len());
    ensure!(
        ir,
        op,
        conditions == memrefs,
        "needs {}, one for each memref, but has {conditions}",
        counted(memrefs, "condition")
    );
    let (retained, results) = (op.retained(ir).len(), op.updated_conditions(ir).len());
    ensure!(
        ir,
        op,
        results == retained,
        "needs {}, one for each retained memref, but has {results}",
        counted(retained, "result")
    );
    Ok(())
}
