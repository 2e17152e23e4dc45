//! Holding the same elements, in the same order, in other dimensions.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use crate::shaped::{
    COLLAPSE_FORMAT, EXPAND_FORMAT, Groups, Mixed, MixedList, RESHAPE_FORMAT, collapsed_shape, verify_groups,
    verify_same_element, verify_shape_operand,
};

operations! {
    /// Splits each dimension of a tensor into a group of dimensions.
    ExpandShapeOp = "tensor.expand_shape"(source: one(RANKED_TENSOR), output_shape: many(INDEX)) -> (result: one(RANKED_TENSOR))
        attributes(groups "reassociation": required(Groups), static_output_shape: required(I64Array))
    {
        traits: PURE,
        format: EXPAND_FORMAT,
        example: "%expanded = tensor.expand_shape %t [[0, 1]] output_shape [%n, 8] : tensor<?xf32> into tensor<?x8xf32>",
        result_name: |_, _, _| Some("expanded".into()),
        infer: |ir, state| {
            let shape = I64Array::get(ir, state.get(ir, "static_output_shape")?)?;
            Some(smallvec![ir.tensor_type(shape, state.operands.first()?.ty(ir).element(ir))])
        },
        verify: verify_expand,
    }

    /// Merges each group of neighbouring dimensions of a tensor into one.
    CollapseShapeOp = "tensor.collapse_shape"(source: one(RANKED_TENSOR)) -> (result: one(RANKED_TENSOR))
        attributes(groups "reassociation": required(Groups))
    {
        traits: PURE,
        format: COLLAPSE_FORMAT,
        example: "%collapsed = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x4x8xf32> into tensor<8x8xf32>",
        result_name: |_, _, _| Some("collapsed".into()),
        infer: |ir, state| {
            let (source, groups) = (state.operands.first()?.ty(ir), Groups::get(ir, state.get(ir, "reassociation")?)?);
            Some(smallvec![ir.tensor_type(&collapsed_shape(source.shape(ir), &groups), source.element(ir))])
        },
        verify: |ir, op: CollapseShapeOp| verify_groups(ir, *op, op.source(ir).ty(ir), op.result(ir).ty(ir), &op.groups(ir)),
    }

    /// Gives a tensor the shape that another tensor holds.
    ReshapeOp = "tensor.reshape"(source: one(TENSOR), shape: one(SIZES)) -> (result: one(TENSOR)) {
        traits: PURE,
        format: RESHAPE_FORMAT,
        example: "%reshape = tensor.reshape %t(%shape) : (tensor<32xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
        result_name: |_, _, _| Some("reshape".into()),
        verify: verify_reshape,
    }
}

impl ExpandShapeOp {
    /// Each size of the result, as a constant or a value.
    pub fn mixed_output_shape(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_output_shape(ir), self.output_shape(ir)).entries(ir)
    }
}

const SIZES: TypeConstraint = TypeConstraint::new("a tensor of integers or indices with one dimension", |ctx, ty| {
    ty.is_tensor(ctx) && ty.rank(ctx) == 1 && (INTEGER_OR_INDEX.accepts)(ctx, ty.element(ctx))
});

fn verify_expand(ir: &Ir, op: ExpandShapeOp) -> Result {
    let result = op.result(ir).ty(ir);
    MixedList::new(op.static_output_shape(ir), op.output_shape(ir)).verify(ir, *op, "output size", result.rank(ir))?;
    verify_groups(ir, *op, result, op.source(ir).ty(ir), &op.groups(ir))
}

fn verify_reshape(ir: &Ir, op: ReshapeOp) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    verify_same_element(ir, *op, source, result)?;
    if let (Some(before), Some(after)) = (source.element_count(ir), result.element_count(ir)) {
        ensure!(ir, op, before == after, "cannot change the number of elements from {before} to {after}");
    }
    verify_shape_operand(ir, *op, op.shape(ir))
}
