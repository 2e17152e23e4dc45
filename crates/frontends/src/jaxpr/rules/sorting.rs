//! Primitives that put elements in order.

use terrace_dialects::stablehlo::ComparisonDirection::{self, Eq, Gt, Lt};
use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::comparisons::compare_totally;
use super::operand::{Operand, all_arrays, iota, no_keys, numbers, takes};
use super::slices::may_fit;
use crate::jaxpr::{Dimension, Dtype, RuleContext};

rules! {
    "sort" => sort, "`stablehlo.sort` by the first `num_keys` operands, where -0 equals +0 and NaNs come last.";
    "top_k" => top_k, "`chlo.top_k`; or, along another axis than the last or for a symbolic `k`, a sort and a slice.";
    "approx_top_k" => approx_top_k, "A sort of the values with their positions, and a slice, so the answer is exact.";
}

fn sort(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let operands = no_keys(b, ctx).and_then(|()| all_arrays(b, ctx))?;
    takes(b, ctx, operands.iter().all(|operand| operand.shape == operands[0].shape), "arrays of one shape")?;
    let (axis, count) = (ctx.axis(b, "dimension", operands[0].rank())?, ctx.get::<usize>(b, "num_keys")?);
    ctx.require(
        b,
        (1..=operands.len()).contains(&count),
        format_args!("needs `num_keys` to be from 1 to {}", operands.len()),
    )?;
    let is_stable = ctx.gives(b, ctx.avals_in).and_then(|()| ctx.get(b, "is_stable"))?;
    let comparator = b.comparator(ctx.inputs, |b, lhs, rhs| {
        let [lhs, rhs] =
            [lhs, rhs].map(|elements| Vec::from_iter(elements[..count].iter().flat_map(|&element| keys(b, element))));
        let mut later = None;
        for (lhs, rhs) in lhs.into_iter().zip(rhs).rev() {
            let is_less = compare_totally(b, Lt, lhs, rhs);
            later = Some(later.map_or(is_less, |later| {
                let is_tied = compare_totally(b, Eq, lhs, rhs);
                b.select(is_tied, later, is_less)
            }));
        }
        later.expect("there is a key")
    });
    Ok(b.sort(ctx.inputs, axis as i64, is_stable, comparator))
}

/// What an element is sorted by in the total order: its parts, with one zero for both and one NaN for all.
fn keys(b: &mut Builder, element: Value) -> Vec<Value> {
    let ty = element.ty(b).element(b);
    if ty.complex_part(b).is_some() {
        return [b.real(element), b.imag(element)].into_iter().flat_map(|part| keys(b, part)).collect();
    }
    if ty.float_kind(b).is_none() {
        return vec![element];
    }
    let (zero, nan) = (b.like(element, 0.0), b.like(element, f64::NAN));
    let (is_zero, is_nan) = (b.equal(element, zero), b.not_equal(element, element));
    let number = b.select(is_zero, zero, element);
    vec![b.select(is_nan, nan, number)]
}

fn top_k(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], k) = (numbers(b, ctx)?, ctx.get::<Dimension>(b, "k")?);
    let axis = from_either_end(b, ctx, "axis", x)?;
    chooses(b, ctx, x, axis, &k)?;
    match k.constant() {
        Some(k) if axis + 1 == x.rank() => Ok(b.top_k(x.value, k)),
        _ => first(b, ctx, x, axis, &k, Gt),
    }
}

/// Unless it is told to aggregate, JAX gives as many candidates as its hardware would, and only the result says how many.
fn approx_top_k(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], k) = (numbers(b, ctx)?, ctx.get::<Dimension>(b, "k")?);
    let (axis, is_exact) =
        (from_either_end(b, ctx, "reduction_dimension", x)?, ctx.get::<bool>(b, "aggregate_to_topk")?);
    let stated = ctx.avals_out.first().and_then(|values| values.shape.get(axis));
    let count = stated.filter(|count| !is_exact && may_fit(&k, count)).unwrap_or(&k);
    chooses(b, ctx, x, axis, count)?;
    first(b, ctx, x, axis, count, if ctx.get(b, "is_max_k")? { Gt } else { Lt })
}

/// An axis that is counted from the end if it is negative, and is the last if it is left out.
fn from_either_end(b: &Builder, ctx: &RuleContext, name: &str, x: Operand) -> Result<usize> {
    let (axis, rank) = (ctx.get::<Option<i64>>(b, name)?.unwrap_or(-1), x.rank() as i64);
    ctx.require(b, (-rank..rank).contains(&axis), format_args!("needs `{name}` to be a dimension of {}", x.aval))?;
    Ok(axis.rem_euclid(rank) as usize)
}

/// Checks an equation that gives `count` elements along an axis, and their positions.
fn chooses(b: &Builder, ctx: &RuleContext, x: Operand, axis: usize, count: &Dimension) -> Result {
    takes(b, ctx, !matches!(x.dtype, Dtype::Complex(_)), "real numbers")?;
    ctx.require(
        b,
        may_fit(count, &x.shape[axis]),
        format_args!("cannot choose {count} of {} elements", x.shape[axis]),
    )?;
    let values = x.with_size(axis, count.clone());
    ctx.gives(b, &[values.clone(), values.with_dtype(Dtype::Signed(32))])
}

/// The `count` elements that come first in an order, and their positions.
fn first(
    b: &mut Builder,
    ctx: &RuleContext,
    x: Operand,
    axis: usize,
    count: &Dimension,
    order: ComparisonDirection,
) -> Result<Values> {
    let positions = x.with_dtype(Dtype::Signed(32));
    let inputs = [x.value, iota(b, ctx, &positions, axis)?];
    let comparator = b.comparator(&inputs, |b, lhs, rhs| compare_totally(b, order, lhs[0], rhs[0]));
    let sorted = b.sort(&inputs, axis as i64, true, comparator).into_iter().zip([x.aval, &positions]);
    sorted.map(|(value, aval)| Operand { value, aval }.part(b, ctx, axis, &0.into(), count)).collect()
}
