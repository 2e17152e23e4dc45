//! Operations that repeat or reorder the elements of vectors.

use terrace_ir::declare::prelude::*;

use super::POISON_POSITION;
use super::canonical::broadcast::{self, *};
use super::canonical::shuffle::{self, *};
use super::canonical::transpose::{self, *};
use super::shape::{
    ARRAY, Dimension, FIXED_VECTOR, dimensions, vector_of, verify_same_element, verify_sizes, verify_type,
};

operations! {
    /// Repeats a scalar or a vector, along new leading dimensions and along those of size 1.
    BroadcastOp = "vector.broadcast"(source: one(ANY)) -> (vector: one(VECTOR)) {
        traits: PURE,
        format: " $source$attributes : $type(source) to $type(vector)",
        example: "%0 = vector.broadcast %x : f32 to vector<4xf32>",
        verify: verify_broadcast,
        fold: broadcast::fold,
        canonicalize: [pattern!(broadcast_of_broadcast)],
    }

    /// Picks from two vectors along their first dimension, counting through the first and then the second.
    ShuffleOp = "vector.shuffle"(v1: one(FIXED_VECTOR), v2: one(FIXED_VECTOR)) -> (vector: one(ARRAY))
        attributes(mask: required(I64Array))
    {
        traits: PURE,
        format: " $v1, $v2 $mask$attributes : $type(v1), $type(v2)",
        example: "%0 = vector.shuffle %a, %b [0, 4, 1, 5] : vector<4xf32>, vector<4xf32>",
        infer: infer_shuffle,
        verify: verify_shuffle,
        fold: shuffle::fold,
        canonicalize: [
            pattern!(shuffle_of_same_splat),
            pattern!(shuffle_to_interleave),
            pattern!(shuffle_to_broadcast),
        ],
    }

    /// Reorders the dimensions of a vector: dimension `i` of the result is dimension `permutation[i]`.
    TransposeOp = "vector.transpose"(vector: one(VECTOR)) -> (result: one(VECTOR)) attributes(permutation: required(I64Array)) {
        traits: PURE,
        format: " $vector, $permutation$attributes : $type(vector) to $type(result)",
        example: "%0 = vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<4x2xf32>",
        infer: infer_transpose,
        verify: verify_transpose,
        fold: transpose::fold,
        canonicalize: [
            pattern!(transpose_of_mask),
            pattern!(transpose_of_shape_cast),
            pattern!(transpose_of_transpose),
            pattern!(transpose_of_elements),
            pattern!(transpose_of_broadcast),
        ],
    }

    /// Takes elements from two vectors in turn, along the last dimension.
    InterleaveOp = "vector.interleave"(lhs: one(VECTOR), rhs: one(VECTOR)) -> (result: one(ARRAY)) {
        traits: PURE,
        types: [Same(&["lhs", "rhs"]), Derived("result", "lhs", doubled)],
        format: " $lhs, $rhs$attributes : $type(lhs) -> $type(result)",
        example: "%0 = vector.interleave %a, %b : vector<2xf32> -> vector<4xf32>",
    }

    /// Splits a vector into its elements at even and at odd positions along the last dimension.
    DeinterleaveOp = "vector.deinterleave"(source: one(ARRAY)) -> (res1: one(ARRAY), res2: one(ARRAY)) {
        traits: PURE,
        types: [Derived("res1", "source", halved), Same(&["res1", "res2"])],
        format: " $source$attributes : $type(source) -> $type(res1)",
        example: "%even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>",
        result_name: |_, _, position| Some(format!("res{}", position + 1)),
    }
}

/// The permutation that undoes putting dimensions in this order.
pub fn inverse_permutation(order: &[usize]) -> Vec<i64> {
    let mut inverse = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, &dimension)| inverse[dimension] = place);
    inverse
}

fn verify_broadcast(ir: &Ir, op: BroadcastOp) -> Result {
    verify_same_element(ir, *op, op.source(ir), op.vector(ir))?;
    let source = op.source(ir).ty(ir);
    ensure!(
        ir,
        op,
        source.is_vector(ir) || !source.is_shaped(ir),
        "takes a scalar or a vector, not `{}`",
        source.display(ir)
    );
    let (from, to) = (dimensions(ir, source), dimensions(ir, op.vector(ir).ty(ir)));
    ensure!(ir, op, from.len() <= to.len(), "cannot lower the rank from {} to {}", from.len(), to.len());
    for (from, to) in from.iter().rev().zip(to.iter().rev()) {
        let fits = from == to || *from == Dimension::UNIT;
        ensure!(ir, op, fits, "cannot stretch a dimension of {from} to {to}: only one of size 1 stretches");
    }
    Ok(())
}

/// The type of `count` picks from a vector, which is one pick itself if it has no dimension.
fn shuffled_type(ctx: &Context, source: Type, count: usize) -> Type {
    let trailing = source.shape(ctx).get(1..).unwrap_or_default();
    ctx.vector_type(&[&[count as i64], trailing].concat(), source.element(ctx))
}

fn infer_shuffle(ir: &Ir, state: &OperationState) -> Option<Types> {
    let (source, mask) = (state.operands.first()?.ty(ir), I64Array::get(ir, state.get(ir, "mask")?)?);
    source.is_vector(ir).then(|| smallvec![shuffled_type(ir, source, mask.len())])
}

fn verify_shuffle(ir: &Ir, op: ShuffleOp) -> Result {
    verify_same_element(ir, *op, op.v1(ir), op.v2(ir))?;
    let (first, second, mask) = (op.v1(ir).ty(ir), op.v2(ir).ty(ir), op.mask(ir));
    let agree = first.shape(ir).get(1..) == second.shape(ir).get(1..);
    ensure!(ir, op, agree, "needs its vectors to have one shape, apart from the size of the first dimension");
    ensure!(ir, op, !mask.is_empty(), "needs at least one position in its mask");
    let length = |ty: Type| ty.shape(ir).first().copied().unwrap_or(1);
    let choices = length(first).saturating_add(length(second));
    for position in mask {
        ensure!(
            ir,
            op,
            (POISON_POSITION..choices).contains(position),
            "picks position {position}, but has only {choices} to pick from"
        );
    }
    verify_type(ir, *op, "result", op.vector(ir), shuffled_type(ir, first, mask.len()))
}

/// The type with its dimensions reordered, if `permutation` names each of them once.
fn transposed_type(ctx: &Context, source: Type, permutation: &[i64]) -> Option<Type> {
    let mut unused: Vec<_> = dimensions(ctx, source).into_iter().map(Some).collect();
    let take = |&position: &i64| unused.get_mut(usize::try_from(position).ok()?)?.take();
    let reordered: Vec<_> = permutation.iter().map(take).collect::<Option<_>>()?;
    (reordered.len() == unused.len()).then(|| vector_of(ctx, &reordered, source.element(ctx)))
}

fn infer_transpose(ir: &Ir, state: &OperationState) -> Option<Types> {
    let permutation = I64Array::get(ir, state.get(ir, "permutation")?)?;
    Some(smallvec![transposed_type(ir, state.operands.first()?.ty(ir), permutation)?])
}

fn verify_transpose(ir: &Ir, op: TransposeOp) -> Result {
    let (source, result, permutation) = (op.vector(ir).ty(ir), op.result(ir), op.permutation(ir));
    let Some(expected) = transposed_type(ir, source, permutation) else {
        return Err(
            op.error(ir, format_args!("needs {permutation:?} to name each dimension of `{}` once", source.display(ir)))
        );
    };
    verify_same_element(ir, *op, op.vector(ir), result)?;
    verify_sizes(ir, *op, "result", result, expected.shape(ir))
}

fn doubled(ctx: &Context, ty: Type) -> Option<Type> {
    let mut dimensions = dimensions(ctx, ty);
    let last = dimensions.pop().unwrap_or(Dimension::UNIT);
    dimensions.push(Dimension { size: last.size.checked_mul(2)?, ..last });
    ty.is_vector(ctx).then(|| vector_of(ctx, &dimensions, ty.element(ctx)))
}

fn halved(ctx: &Context, ty: Type) -> Option<Type> {
    let mut dimensions = dimensions(ctx, ty);
    dimensions.last_mut().filter(|last| last.size % 2 == 0)?.size /= 2;
    Some(vector_of(ctx, &dimensions, ty.element(ctx)))
}
