//! Asking a tensor about its shape.

use terrace_ir::declare::prelude::*;

use super::{CastOp, EmptyOp, ExtractOp, ExtractSliceOp, GenerateOp, ReshapeOp, destination_of, fold_casts};
use crate::arith::ArithBuilder;
use crate::bufferization::canonicalize::{ask_counterpart_for_size, take_allocated_size};
use crate::shaped::{MixedList, fold_rank, queried_dimension, static_size};

operations! {
    /// Gives the size of one dimension of a tensor.
    DimOp = "tensor.dim"(source: one(HAS_DIMENSIONS), index: one(INDEX)) -> (result: one(INDEX)) {
        traits: NO_EFFECTS,
        format: "$attributes $source, $index : $type(source)",
        example: "%dim = tensor.dim %t, %c0 : tensor<?x8xf32>",
        result_name: |_, _, _| Some("dim".into()),
        is_speculatable: |ir, op: DimOp| op.dimension(ir).is_some(),
        fold: fold_dim,
        canonicalize: [pattern!(ask_origin_for_size), pattern!(take_given_size), pattern!(ask_counterpart_for_size), pattern!(take_allocated_size)],
    }

    /// Gives the number of dimensions of a tensor.
    RankOp = "tensor.rank"(tensor: one(TENSOR)) -> (result: one(INDEX)) {
        traits: PURE,
        format: " $tensor$attributes : $type(tensor)",
        example: "%rank = tensor.rank %t : tensor<*xf32>",
        result_name: |_, _, _| Some("rank".into()),
        fold: fold_rank,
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

fn fold_dim(ir: &mut Ir, op: DimOp) -> Option<Folded> {
    let (source, dimension) = (op.source(ir), op.dimension(ir)?);
    let shape = source.ty(ir).shape(ir);
    let generated = || Some(MixedList::new(shape, source.defined_by::<GenerateOp>(ir)?.dynamic_extents(ir)));
    let sliced = || Some(source.defined_by::<ExtractSliceOp>(ir)?.slice(ir).sizes);
    let given = || generated().or_else(sliced).filter(|sizes| sizes.numbers.len() == shape.len());
    let size = static_size(ir, source, dimension).or_else(|| Some(given()?.entries(ir)[dimension]));
    size.map(Folded::from).or_else(|| fold_casts(ir, *op))
}

/// A cast, or an updated copy, has the sizes of the tensor that it was made from.
fn ask_origin_for_size(b: &mut Builder, op: DimOp) -> Option<()> {
    let source = op.source(b);
    let origin = source.defined_by::<CastOp>(b).map(|cast| cast.source(b)).or_else(|| destination_of(b, source))?;
    (origin != source && (HAS_DIMENSIONS.accepts)(b, origin.ty(b)))
        .then(|| b.set_operand_group(op, "source", &[origin]))
}

/// `tensor.empty` and `tensor.reshape` are told their sizes.
fn take_given_size(b: &mut Builder, op: DimOp) -> Option<()> {
    let size = match op.source(b).defined_by::<ReshapeOp>(b) {
        Some(reshape) => {
            let (shape, index) = (reshape.shape(b), op.index(b));
            let size = ExtractOp::build(b, shape, &[index]).value();
            b.resize(size, Type::INDEX, true)
        }
        None => b.index_of(op.source(b).defined_by::<EmptyOp>(b)?.mixed_sizes(b)[op.dimension(b)?]),
    };
    b.replace(op, &[size]);
    Some(())
}
