//! Views that hold the same elements in other dimensions.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::ViewLike;
use super::layout::{collapsed_type, expanded_type, transposed_type, verify_row_major, verify_same_memory};
use crate::shaped::{
    COLLAPSE_FORMAT, EXPAND_FORMAT, Groups, Mixed, MixedList, RESHAPE_FORMAT, collapse_before_cast, compose_reshapes,
    display_sizes, expand_before_cast, fold_regrouping, fold_same_type, refines, verify_groups, verify_same_element,
    verify_shape_operand, wrong_result,
};

operations! {
    /// Views a memref with each dimension split into a group of dimensions.
    ExpandShapeOp = "memref.expand_shape"(source: one(STRIDED_MEMREF), output_shape: many(INDEX)) -> (result: one(STRIDED_MEMREF))
        attributes(groups "reassociation": required(Groups), static_output_shape: required(I64Array))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: EXPAND_FORMAT,
        example: "%rows = memref.expand_shape %buffer [[0, 1]] output_shape [%n, 8] : memref<?xf32> into memref<?x8xf32>",
        result_name: |_, _, _| Some("expand_shape".into()),
        infer: infer_expand,
        verify: verify_expand,
        fold: fold_regrouping,
        canonicalize: [pattern!(compose_reshapes), pattern!(expand_before_cast)],
    }

    /// Views a memref with each group of neighbouring dimensions merged into one.
    CollapseShapeOp = "memref.collapse_shape"(source: one(STRIDED_MEMREF)) -> (result: one(STRIDED_MEMREF))
        attributes(groups "reassociation": required(Groups))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: COLLAPSE_FORMAT,
        example: "%flat = memref.collapse_shape %buffer [[0, 1], [2]] : memref<2x4x8xf32> into memref<8x8xf32>",
        result_name: |_, _, _| Some("collapse_shape".into()),
        infer: infer_collapse,
        verify: verify_collapse,
        fold: fold_regrouping,
        canonicalize: [pattern!(compose_reshapes), pattern!(collapse_before_cast)],
    }

    /// Views a row-major memref with the shape that another buffer holds.
    ReshapeOp = "memref.reshape"(source: one(MEMREF), shape: one(SIZES)) -> (result: one(MEMREF)) {
        effects: [(Read, "shape")],
        interfaces: [&ViewLike],
        format: RESHAPE_FORMAT,
        example: "%reshape = memref.reshape %buffer(%shape) : (memref<32xf32>, memref<2xindex>) -> memref<?x?xf32>",
        result_name: |_, _, _| Some("reshape".into()),
        verify: verify_reshape,
    }

    /// Views a memref with its dimensions in another order.
    TransposeOp = "memref.transpose"(source: one(STRIDED_MEMREF)) -> (result: one(STRIDED_MEMREF))
        attributes(permutation: required(BareMap))
    {
        traits: PURE,
        interfaces: [&ViewLike],
        format: " $source $permutation$attributes : $type(source) to $type(result)",
        example: "%transpose = memref.transpose %matrix (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>",
        result_name: |_, _, _| Some("transpose".into()),
        infer: infer_transpose,
        verify: verify_transpose,
        fold: fold_transpose,
    }
}

impl ExpandShapeOp {
    /// Each size of the result, as a constant or a value.
    pub fn mixed_output_shape(self, ir: &Ir) -> Mixed {
        MixedList::new(self.static_output_shape(ir), self.output_shape(ir)).entries(ir)
    }
}

impl TransposeOp {
    /// For each dimension of the result, the dimension of the source that it is.
    pub fn order(self, ir: &Ir) -> Vec<usize> {
        order_of(self.permutation(ir))
    }
}

attribute_classes! {
    BareMap: &'c AffineMap = "an affine map", |ctx, attribute| attribute.as_affine_map(ctx),
        parse |p| Ok(p.affine_map()?.into_attribute(p)),
        print |p, map| map.as_affine_map(p.ir.ctx).into_iter().for_each(|map| _ = p.display(map));
}

const SIZES: TypeConstraint = TypeConstraint::new("a memref of integers or indices with one dimension", |ctx, ty| {
    ty.is_memref(ctx) && ty.rank(ctx) == 1 && (INTEGER_OR_INDEX.accepts)(ctx, ty.element(ctx))
});

fn order_of(permutation: &AffineMap) -> Vec<usize> {
    permutation.results.iter().filter_map(AffineExpr::as_dim).collect()
}

fn fold_transpose(ir: &mut Ir, op: TransposeOp) -> Option<Folded> {
    let unchanged = op.permutation(ir).is_identity().then(|| fold_same_type(ir, *op)).flatten();
    unchanged.or_else(|| {
        let first = op.source(ir).defined_by::<TransposeOp>(ir).filter(|&first| first != op)?;
        ir.set_attribute(op, "permutation", op.permutation(ir).compose(first.permutation(ir)));
        ir.set_operand_group(op, "source", &[first.source(ir)]);
        Some(Folded::InPlace)
    })
}

fn infer_expand(ir: &Ir, state: &OperationState) -> Option<Types> {
    let groups = Groups::get(ir, state.get(ir, "reassociation")?)?;
    let shape = I64Array::get(ir, state.get(ir, "static_output_shape")?)?;
    Some(smallvec![expanded_type(ir, state.operands.first()?.ty(ir), shape, &groups)?])
}

fn infer_collapse(ir: &Ir, state: &OperationState) -> Option<Types> {
    let groups = Groups::get(ir, state.get(ir, "reassociation")?)?;
    Some(smallvec![collapsed_type(ir, state.operands.first()?.ty(ir), &groups)?])
}

fn infer_transpose(ir: &Ir, state: &OperationState) -> Option<Types> {
    let order = order_of(state.get(ir, "permutation")?.as_affine_map(ir)?);
    Some(smallvec![transposed_type(ir, state.operands.first()?.ty(ir), &order)?])
}

fn verify_expand(ir: &Ir, op: ExpandShapeOp) -> Result {
    let (source, result, groups) = (op.source(ir).ty(ir), op.result(ir).ty(ir), op.groups(ir));
    let (shape, sizes) = (result.shape(ir), op.static_output_shape(ir));
    verify_regrouping(ir, *op, result, source, &groups)?;
    if let Some(expected) = expanded_type(ir, source, shape, &groups).filter(|&expected| expected != result) {
        return Err(wrong_result(ir, *op, expected));
    }
    MixedList::new(sizes, op.output_shape(ir)).verify(ir, *op, "output size", shape.len())?;
    let agree = refines(sizes, shape);
    ensure!(
        ir,
        op,
        agree,
        "has the `output_shape` {}, which does not give `{}`",
        display_sizes(sizes),
        result.display(ir)
    );
    Ok(())
}

fn verify_collapse(ir: &Ir, op: CollapseShapeOp) -> Result {
    let (source, result, groups) = (op.source(ir).ty(ir), op.result(ir).ty(ir), op.groups(ir));
    verify_regrouping(ir, *op, source, result, &groups)?;
    match collapsed_type(ir, source, &groups) {
        Some(expected) if expected == result => Ok(()),
        Some(expected) => Err(wrong_result(ir, *op, expected)),
        None => {
            Err(op
                .error(ir, format_args!("cannot merge dimensions of `{}` that are not contiguous", source.display(ir))))
        }
    }
}

fn verify_regrouping(ir: &Ir, op: Operation, expanded: Type, collapsed: Type, groups: &[Vec<usize>]) -> Result {
    verify_groups(ir, op, expanded, collapsed, groups)?;
    let fits = !groups.is_empty() || expanded.element_count(ir) == Some(1);
    ensure!(ir, op, fits, "has no groups, so every size of `{}` must be 1", expanded.display(ir));
    Ok(())
}

fn verify_reshape(ir: &Ir, op: ReshapeOp) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    verify_same_element(ir, *op, source, result)?;
    verify_row_major(ir, *op, [source, result])?;
    verify_shape_operand(ir, *op, op.shape(ir))
}

fn verify_transpose(ir: &Ir, op: TransposeOp) -> Result {
    let (source, result, map) = (op.source(ir).ty(ir), op.result(ir).ty(ir), op.permutation(ir));
    let (rank, mut sorted) = (source.rank(ir), op.order(ir));
    sort_by(&mut sorted, Ord::cmp);
    let permutes = map.dims == rank && map.results.len() == rank && sorted.into_iter().eq(0..rank);
    ensure!(ir, op, permutes, "needs a permutation of {}, not `{map}`", counted(rank, "dimension"));
    verify_same_memory(ir, *op, source, result)?;
    let expected = transposed_type(ir, source, &op.order(ir)).expect("the source has strides");
    if expected.shape(ir) != result.shape(ir) || expected.strides_and_offset(ir) != result.strides_and_offset(ir) {
        return Err(wrong_result(ir, *op, expected));
    }
    Ok(())
}
