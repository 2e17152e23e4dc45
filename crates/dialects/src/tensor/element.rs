//! Reading and replacing one element.

use terrace_ir::declare::prelude::*;

use crate::shaped::verify_indices;

operations! {
    /// Gives one element of a tensor.
    ExtractOp = "tensor.extract"(tensor: one(RANKED_TENSOR), indices: many(INDEX)) -> (result: one(ANY)) {
        traits: PURE,
        types: [Derived("result", "tensor", element_of)],
        format: " $tensor[$indices]$attributes : $type(tensor)",
        example: "%extracted = tensor.extract %t[%i, %j] : tensor<4x8xf32>",
        result_name: |_, _, _| Some("extracted".into()),
        verify: |ir, op: ExtractOp| verify_indices(ir, *op, op.tensor(ir), op.indices(ir)),
    }

    /// Gives a copy of a tensor with one element replaced.
    InsertOp = "tensor.insert"(scalar: one(ANY), dest: one(RANKED_TENSOR), indices: many(INDEX)) -> (result: one(RANKED_TENSOR)) {
        traits: PURE,
        types: [Same(&["dest", "result"]), Derived("scalar", "dest", element_of)],
        format: " $scalar into $dest[$indices]$attributes : $type(dest)",
        example: "%inserted = tensor.insert %x into %t[%i, %j] : tensor<4x8xf32>",
        result_name: |_, _, _| Some("inserted".into()),
        verify: |ir, op: InsertOp| verify_indices(ir, *op, op.dest(ir), op.indices(ir)),
        canonicalize: [pattern!(super::absorb_casts)],
    }
}
