//! Holding the same elements, in the same order, in other dimensions.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::constant::fold_rearranged_splat;
use super::{DimOp, FromElementsOp, SplatOp};
use crate::linalg::canonicalize::fill;
use crate::shaped::{
    COLLAPSE_FORMAT, EXPAND_FORMAT, Groups, Mixed, MixedList, RESHAPE_FORMAT, Regrouping, collapse_before_cast,
    collapsed_shape, compose_reshapes, expand_before_cast, fold_regrouping, verify_groups, verify_same_element,
    verify_shape_operand,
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
        fold: fold_regrouping,
        canonicalize: [pattern!(compose_reshapes), pattern!(expand_before_cast), pattern!(create_reshaped), pattern!(fill::fill_after_reshape)],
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
        fold: fold_regrouping,
        canonicalize: [pattern!(compose_reshapes), pattern!(create_reshaped), pattern!(collapse_before_cast), pattern!(fill::fill_after_reshape)],
    }

    /// Gives a tensor the shape that another tensor holds.
    ReshapeOp = "tensor.reshape"(source: one(TENSOR), shape: one(SIZES)) -> (result: one(TENSOR)) {
        traits: PURE,
        format: RESHAPE_FORMAT,
        example: "%reshape = tensor.reshape %t(%shape) : (tensor<32xf32>, tensor<2xindex>) -> tensor<?x?xf32>",
        result_name: |_, _, _| Some("reshape".into()),
        verify: verify_reshape,
        fold: fold_reshape,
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

/// A tensor that is made from scalars is made in its final shape.
fn create_reshaped(b: &mut Builder, op: Operation) -> Option<()> {
    let Regrouping { source, result, .. } = Regrouping::of(b, op.result(b))?;
    let maker = source.defining_op(b).filter(|maker| maker.is::<SplatOp>(b) || maker.is::<FromElementsOp>(b))?;
    let ty = result.ty(b);
    (source.ty(b).element_count(b)? == ty.element_count(b)?).then_some(())?;
    let reshaped = b.copy(maker, &mut Mapping::default()).result(b);
    b.set_type(reshaped, ty);
    b.replace(op, &[reshaped]);
    Some(())
}

fn fold_reshape(ir: &mut Ir, op: ReshapeOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    if let Some(first) = source.defined_by::<ReshapeOp>(ir).filter(|first| first.source(ir) != source) {
        let source = first.source(ir);
        let agree = source.ty(ir).element_count(ir).zip(ty.element_count(ir)).is_none_or(|(old, new)| old == new);
        return agree.then(|| ir.set_operand_group(op, "source", &[source])).map(|()| Folded::InPlace);
    }
    let is_own = |(dimension, &size): (usize, &Value)| {
        let is_asked = |dim: DimOp| dim.source(ir) == source && dim.dimension(ir) == Some(dimension);
        size.constant_integer(ir) == Some(ty.shape(ir)[dimension]) || size.defined_by(ir).is_some_and(is_asked)
    };
    let lists_own_sizes = |list: FromElementsOp| list.elements(ir).iter().enumerate().all(is_own);
    let keeps_shape = || ty.rank(ir) <= 1 || op.shape(ir).defined_by(ir).is_some_and(lists_own_sizes);
    match source.ty(ir) == ty && !ty.is_unranked(ir) && keeps_shape() {
        true => Some(source.into()),
        false => fold_rearranged_splat(ir, *op, source),
    }
}
