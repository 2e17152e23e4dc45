//! Asking a tensor about its shape.

use terrace_ir::declare::prelude::*;

use crate::shaped::queried_dimension;

operations! {
    /// Gives the size of one dimension of a tensor.
    DimOp = "tensor.dim"(source: one(HAS_DIMENSIONS), index: one(INDEX)) -> (result: one(INDEX)) {
        traits: NO_EFFECTS,
        format: "$attributes $source, $index : $type(source)",
        example: "%dim = tensor.dim %t, %c0 : tensor<?x8xf32>",
        result_name: |_, _, _| Some("dim".into()),
        is_speculatable: |ir, op: DimOp| op.dimension(ir).is_some(),
    }

    /// Gives the number of dimensions of a tensor.
    RankOp = "tensor.rank"(tensor: one(TENSOR)) -> (result: one(INDEX)) {
        traits: PURE,
        format: " $tensor$attributes : $type(tensor)",
        example: "%rank = tensor.rank %t : tensor<*xf32>",
        result_name: |_, _, _| Some("rank".into()),
    }
}

impl DimOp {
    /// The dimension that it asks about, if that is a constant and the source is known to have it.
    pub fn dimension(self, ir: &Ir) -> Option<usize> {
        queried_dimension(ir, self.source(ir), self.index(ir))
    }
}

const HAS_DIMENSIONS: TypeConstraint = TypeConstraint::new("a tensor with at least one dimension", |ctx, ty| {
    ty.is_tensor(ctx) && ty.ranked_shape(ctx) != Some(&[])
});
