//! Reading and replacing the part of a tensor that offsets, sizes and strides pick out.

use terrace_ir::declare::prelude::*;

use super::{reslice, with_shape};
use crate::shaped::{SLICE_FORMAT, Slice, dropped_dimensions, slice_accessors};

operations! {
    /// Gives the part of a tensor that an offset, a size and a stride pick out in each dimension.
    ExtractSliceOp = "tensor.extract_slice"(source: one(RANKED_TENSOR), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX))
        -> (result: one(RANKED_TENSOR))
        attributes(static_offsets: required(I64Array), static_sizes: required(I64Array), static_strides: required(I64Array))
    {
        traits: PURE,
        format: SLICE_FORMAT,
        example: "%row = tensor.extract_slice %matrix[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>",
        result_name: |_, _, _| Some("extracted_slice".into()),
        infer: |ir, state| {
            let sizes = state.get(ir, "static_sizes")?.as_dense_array(ir, Type::I64)?;
            Some(smallvec![with_shape(ir, state.operands.first()?.ty(ir), sizes)])
        },
        verify: |ir, op: ExtractSliceOp| verify(ir, *op, op.slice(ir), op.source(ir), op.result(ir)),
        fold: reslice::fold_extract,
        canonicalize: reslice::EXTRACT_PATTERNS,
    }

    /// Gives a copy of a tensor with a slice of it replaced.
    InsertSliceOp = "tensor.insert_slice"(
        source: one(RANKED_TENSOR), dest: one(RANKED_TENSOR), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX),
    ) -> (result: one(RANKED_TENSOR))
        attributes(static_offsets: required(I64Array), static_sizes: required(I64Array), static_strides: required(I64Array))
    {
        traits: PURE,
        types: [Same(&["dest", "result"])],
        format: INSERT_FORMAT,
        example: "%updated = tensor.insert_slice %row into %matrix[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>",
        result_name: |_, _, _| Some("inserted_slice".into()),
        verify: |ir, op: InsertSliceOp| verify(ir, *op, op.slice(ir), op.dest(ir), op.source(ir)),
        fold: reslice::fold_insert,
        canonicalize: reslice::INSERT_PATTERNS,
    }

    /// Says which slice of a shared output one iteration of `scf.forall` provides.
    ParallelInsertSliceOp = "tensor.parallel_insert_slice"(
        source: one(RANKED_TENSOR), dest: one(RANKED_TENSOR), offsets: many(INDEX), sizes: many(INDEX), strides: many(INDEX),
    )
        attributes(static_offsets: required(I64Array), static_sizes: required(I64Array), static_strides: required(I64Array))
    {
        parents: ["scf.forall.in_parallel"],
        format: INSERT_FORMAT,
        example: "%0 = scf.forall (%i) in (4) shared_outs(%out = %matrix) -> (tensor<4x8xf32>) {\n  scf.forall.in_parallel {\n    \
                  tensor.parallel_insert_slice %row into %out[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>\n  }\n}",
        verify: |ir, op: ParallelInsertSliceOp| verify(ir, *op, op.slice(ir), op.dest(ir), op.source(ir)),
        canonicalize: reslice::INSERT_PATTERNS,
    }
}

slice_accessors!(ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp);

impl ExtractSliceOp {
    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
        left_out(ir, self.static_sizes(ir), self.result(ir))
    }
}

impl InsertSliceOp {
    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
        left_out(ir, self.static_sizes(ir), self.source(ir))
    }
}

impl ParallelInsertSliceOp {
    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
        left_out(ir, self.static_sizes(ir), self.source(ir))
    }
}

const INSERT_FORMAT: &str = " $source into $dest$mixed(offsets, static_offsets) $mixed(sizes, static_sizes) \
                             $mixed(strides, static_strides)$attributes : $type(source) into $type(dest)";

fn left_out(ir: &Ir, sizes: &[i64], part: Value) -> Vec<bool> {
    dropped_dimensions(sizes, part.ty(ir).shape(ir)).expect("the verifier checks the type of a slice")
}

fn verify(ir: &Ir, op: Operation, slice: Slice, whole: Value, part: Value) -> Result {
    slice.verify_part(ir, op, whole.ty(ir), part.ty(ir))
}
