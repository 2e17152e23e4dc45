//! Operations that make, repeat and reorder elements.
//!
//! ```mlir
//! %0 = stablehlo.broadcast_in_dim %x, dims = [1]   =>   %0 = linalg.generic {indexing_maps = [(i, j) -> (j), (i, j) -> (i, j)], …}
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::linalg::LinalgBuilder;
use terrace_dialects::quant::{QuantizedType, StorageCastOp};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::stablehlo::{
    BroadcastInDimOp, BroadcastOp, ConstantOp, DynamicBroadcastInDimOp, DynamicIotaOp, DynamicReshapeOp,
    GetDimensionSizeOp, IotaOp, ReshapeOp, ReverseOp, TransposeOp,
};
use terrace_ir::prelude::*;

use super::rewrite::{WRONG_SIZE, dimensions, listed_sizes, picked, rewrite, rewrite_all};
use crate::term::Term;

/// A quantised constant is written as the integers that it stores.
pub fn constant(b: &mut Builder, op: ConstantOp) -> Option<Values> {
    let (value, ty) = (op.value(b), op.result(b).ty(b));
    let Some(stored) = QuantizedType::cast_to_storage_type(b, ty) else { return Some(smallvec![b.constant(value)]) };
    let stored = b.constant(b.dense_attribute(stored, value.as_dense(b.ctx)?.iter(b)));
    Some(smallvec![StorageCastOp::build(b, stored).returning(&[ty]).value()])
}

pub fn iota(b: &mut Builder, op: IotaOp) -> Option<Values> {
    let (ty, dimension) = (op.result(b).ty(b), op.iota_dimension(b) as usize);
    let (shape, element) = (static_shape(b.ctx, ty)?, ty.element(b));
    rewrite(b, *op, |[start]| {
        start.compute(&start.indices(shape), element, &[], |_| start.counter(dimension).to(element))
    })
}

pub fn dynamic_iota(b: &mut Builder, op: DynamicIotaOp) -> Option<Values> {
    let (ty, dimension) = (op.result(b).ty(b), op.iota_dimension(b) as usize);
    let (shape, element) = (ty.shape(b.ctx), ty.element(b));
    rewrite(b, *op, |[sizes]| {
        sizes.compute(&result_sizes(shape, sizes), element, &[], |_| sizes.counter(dimension).to(element))
    })
}

pub fn broadcast_in_dim(b: &mut Builder, op: BroadcastInDimOp) -> Option<Values> {
    let (shape, places) = (op.result(b).ty(b).shape(b.ctx), op.broadcast_dimensions(b));
    // Only a bounded dimension of the operand can be dynamic, and that is not repeated.
    let origins = shape.iter().zip(0..).map(|(&size, dimension)| match size {
        DYNAMIC => places.iter().position(|&place| place == dimension).map(Some),
        _ => Some(None),
    });
    let origins: Vec<_> = origins.collect::<Option<_>>()?;
    rewrite(b, *op, |[operand]| {
        let size = |(&size, origin): (&i64, Option<usize>)| {
            origin.map_or_else(|| operand.index(size), |own| operand.size(own))
        };
        broadcasted(operand, &shape.iter().zip(origins).map(size).collect::<Vec<_>>(), places, &[])
    })
}

pub fn dynamic_broadcast_in_dim(b: &mut Builder, op: DynamicBroadcastInDimOp) -> Option<Values> {
    let (shape, places) = (op.result(b).ty(b).shape(b.ctx), op.broadcast_dimensions(b));
    let kept = op.known_nonexpanding_dimensions(b).unwrap_or_default();
    rewrite(b, *op, |[operand, sizes]| broadcasted(operand, &result_sizes(shape, sizes), places, kept))
}

pub fn broadcast(b: &mut Builder, op: BroadcastOp) -> Option<Values> {
    let (added, rank) = (op.broadcast_sizes(b), op.operand(b).ty(b).rank(b) as i64);
    let (kept, places): (Vec<_>, Vec<_>) = (0..rank).map(|own| (own, own + added.len() as i64)).unzip();
    rewrite(b, *op, |[operand]| {
        broadcasted(operand, &[operand.indices(added), operand.sizes()].concat(), &places, &kept)
    })
}

/// A dimension of size 1 is repeated. Whether a dynamic one is, unless it is `kept`, is asked for each element.
fn broadcasted<'a>(operand: Term<'a>, sizes: &[Term<'a>], places: &[i64], kept: &[i64]) -> Term<'a> {
    let (shape, own_sizes, places_at) = (operand.shape(), operand.sizes(), dimensions(places));
    if shape.iter().all(|&size| size == 1) {
        return if sizes.is_empty() { operand } else { operand.scalar().spread(sizes) };
    }
    let known: Option<Vec<_>> = sizes.iter().map(|size| size.known()).collect();
    let only_adds_ones = |new: Vec<i64>| {
        picked(&new, &places_at)[..] == shape[..]
            && new.iter().filter(|&&size| size != 1).eq(shape.iter().filter(|&&size| size != 1))
    };
    if places.is_sorted() && !shape.contains(&0) && known.is_some_and(only_adds_ones) {
        return operand.reshape(sizes);
    }
    let mut is_settled = true;
    for (dimension, (&own, new)) in own_sizes.iter().zip(picked(sizes, &places_at)).enumerate() {
        (own.equals(new) | own.equals(1)).require("a size of {} cannot be broadcast to {}", &[own, new]);
        is_settled &= match shape[dimension] {
            DYNAMIC => kept.contains(&(dimension as i64)),
            size => size == 1 || new.known().is_none_or(|new| new == size),
        };
    }
    if is_settled {
        return operand.compute(sizes, operand.element(), &[(operand, broadcast_subscripts(&shape, places))], |x| x[0]);
    }
    operand.compute(sizes, operand.element(), &[], |_| {
        let index = |(&own, &place): (&Term<'a>, &usize)| operand.counter(place).unless(own.equals(1), 0);
        operand.at(&own_sizes.iter().zip(&places_at).map(index).collect::<Vec<_>>())
    })
}

/// The subscripts of an operand of this shape, whose dimensions go to these places.
pub fn broadcast_subscripts(shape: &[i64], places: &[i64]) -> Vec<AffineExpr> {
    shape
        .iter()
        .zip(places)
        .map(|(&size, &place)| if size == 1 { 0.into() } else { AffineExpr::dim(place as usize) })
        .collect()
}

pub fn reshape(b: &mut Builder, op: ReshapeOp) -> Option<Values> {
    let shape = op.result(b).ty(b).shape(b.ctx);
    (op.result(b).ty(b).dynamic_size_count(b) <= 1).then_some(())?;
    rewrite(b, *op, |[operand]| {
        // A bounded dimension takes the elements that the others leave.
        let fixed: Vec<_> = shape.iter().filter(|&&size| size != DYNAMIC).map(|&size| operand.index(size)).collect();
        let open = || operand.product_of(&operand.sizes()) / operand.product_of(&fixed).max(1);
        reshaped(
            operand,
            &shape.iter().map(|&size| if size == DYNAMIC { open() } else { operand.index(size) }).collect::<Vec<_>>(),
        )
    })
}

pub fn dynamic_reshape(b: &mut Builder, op: DynamicReshapeOp) -> Option<Values> {
    let shape = op.result(b).ty(b).shape(b.ctx);
    rewrite(b, *op, |[operand, sizes]| reshaped(operand, &result_sizes(shape, sizes)))
}

fn reshaped<'a>(operand: Term<'a>, sizes: &[Term<'a>]) -> Term<'a> {
    let [old, new] = [&operand.sizes(), sizes].map(|sizes| operand.product_of(sizes));
    // The product of the new sizes may have wrapped around.
    let rough = sizes.iter().fold(operand.zero(Type::F64) + 1.0, |product, size| product * size.to(Type::F64));
    let fits = old.equals(new) & rough.below(i64::MAX as f64);
    fits.require("{} elements cannot be reshaped to {}", &[old, new]);
    if fits.known() == Some(0) { operand.empty(sizes, operand.element()) } else { operand.reshape(sizes) }
}

pub fn transpose(b: &mut Builder, op: TransposeOp) -> Option<Values> {
    let permutation = op.permutation(b);
    rewrite(b, *op, |[operand]| {
        if permutation.is_sorted() {
            return operand;
        }
        let init = operand.empty(&picked(&operand.sizes(), &dimensions(permutation)), operand.element());
        operand.derive(|b| {
            let ty = b.tensor_type(
                &picked(operand.value.ty(b).shape(b), &dimensions(permutation)),
                init.value.ty(b).element(b),
            );
            let init = b.cast_to(init.value, ty);
            b.transpose(operand.value, init, permutation).result(b)
        })
    })
}

pub fn reverse(b: &mut Builder, op: ReverseOp) -> Option<Values> {
    let along = dimensions(op.dimensions(b));
    rewrite(b, *op, |[operand]| reversed(operand, &along))
}

pub fn reversed<'a>(operand: Term<'a>, along: &[usize]) -> Term<'a> {
    if along.is_empty() {
        return operand;
    }
    let sizes = operand.sizes();
    operand.tabulate(&sizes, operand.element(), |index| {
        let mut index = index.to_vec();
        along.iter().for_each(|&dimension| index[dimension] = sizes[dimension] - 1 - index[dimension]);
        operand.at(&index)
    })
}

pub fn get_dimension_size(b: &mut Builder, op: GetDimensionSizeOp) -> Option<Values> {
    let (dimension, element) = (op.dimension(b) as usize, op.result(b).ty(b).element(b));
    rewrite(b, *op, |[operand]| operand.size(dimension).to(element).to_tensor())
}

/// For barriers and notes on sharding, which change no value.
pub fn unchanged(b: &mut Builder, op: Operation) -> Option<Values> {
    rewrite_all(b, op, |inputs| inputs.to_vec())
}

/// There is one process.
pub fn process_id(b: &mut Builder, op: Operation) -> Option<Values> {
    Some(smallvec![b.integer(op.result(b).ty(b), 0)])
}

fn static_shape(ctx: &Context, ty: Type) -> Option<&[i64]> {
    ty.has_static_shape(ctx).then(|| ty.shape(ctx))
}

/// The sizes in a list, which must be those that the type of the result knows.
pub fn result_sizes<'a>(shape: &[i64], list: Term<'a>) -> Vec<Term<'a>> {
    let size = |(listed, &declared): (Term<'a>, &i64)| {
        if declared == DYNAMIC {
            return listed;
        }
        listed.equals(declared).require(WRONG_SIZE, &[listed, list.index(declared)]);
        list.index(declared)
    };
    listed_sizes(list, shape.len()).into_iter().zip(shape).map(size).collect()
}
