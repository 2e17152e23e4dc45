//! Primitives that rearrange, repeat or join whole arrays.

use terrace_dialects::stablehlo::ArrayBuilder;
use terrace_ir::prelude::*;

use super::one;
use super::operand::{Operand, all_arrays, arrays, each, takes};
use crate::jaxpr::{Aval, Dimension, RuleContext};

rules! {
    "broadcast_in_dim" => broadcast_in_dim, "`stablehlo.broadcast_in_dim`, or its dynamic form if a size is symbolic.";
    "reshape" => reshape, "`stablehlo.reshape`, after a transpose if `dimensions` gives an order.";
    "squeeze" => squeeze, "`stablehlo.reshape`, to drop dimensions of size 1.";
    "transpose" => transpose, "`stablehlo.transpose`.";
    "rev" => rev, "`stablehlo.reverse`.";
    "concatenate" => concatenate, "`stablehlo.concatenate`.";
    "stack" => stack, "`stablehlo.concatenate`, along a new dimension of size 1 in each operand.";
    "tile" => tile, "A broadcast that puts a dimension of repeats before each, and a reshape that merges each pair.";
}

/// The most terms and factors in a product of symbolic sizes, each of which may multiply their number.
const MAX_WEIGHT: usize = 4096;

fn broadcast_in_dim(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], result) = (arrays(b, ctx)?, ctx.result(b)?);
    // JAX leaves `shape` out, since the result has it, but older versions did not.
    let shape = ctx.get::<Option<_>>(b, "shape")?.unwrap_or_else(|| result.shape.clone());
    ctx.gives(b, &[Aval { dtype: x.dtype, shape }])?;
    let dimensions = ctx.axes(b, "broadcast_dimensions", result.rank())?;
    let fits = |(own, size): (&Dimension, &Dimension)| own == size || own.constant() == Some(1);
    let is_right = dimensions.len() == x.rank() && x.shape.iter().zip(&result.only(&dimensions).shape).all(fits);
    ctx.require(b, is_right, format_args!("cannot put {} at the dimensions {dimensions:?} of {result}", x.aval))?;
    one(x.broadcast(b, ctx, result, &dimensions)?)
}

fn reshape(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let result = Aval { dtype: x.dtype, shape: ctx.get(b, "new_sizes")? };
    ctx.gives(b, std::slice::from_ref(&result))?;
    let (before, after) = (count(b, ctx, &x.shape)?, count(b, ctx, &result.shape)?);
    let is_right = ctx.agree(b, &before, &after)?;
    ctx.require(b, is_right, format_args!("cannot make {after} elements of {before}"))?;
    if ctx.get::<Option<Vec<i64>>>(b, "dimensions")?.is_none() {
        return one(x.reshape(b, ctx, &result)?);
    }
    let (value, aval) = permuted(b, ctx, x, "dimensions")?;
    one(Operand { value, aval: &aval }.reshape(b, ctx, &result)?)
}

/// The product of some sizes.
pub fn count(b: &Builder, ctx: &RuleContext, sizes: &[Dimension]) -> Result<Dimension> {
    sizes.iter().try_fold(Dimension::from(1), |product, size| {
        ctx.require(
            b,
            product.weight() * size.weight() <= MAX_WEIGHT,
            "has sizes whose product is too long a formula",
        )?;
        Ok(&product * size)
    })
}

fn squeeze(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let axes = ctx.axes(b, "dimensions", x.rank())?;
    ctx.require(b, x.only(&axes).sizes().iter().all(|&size| size == 1), "can drop only dimensions of size 1")?;
    ctx.gives(b, &[x.without(&axes)])?;
    one(x.reshape(b, ctx, ctx.result(b)?)?)
}

fn transpose(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let (value, aval) = permuted(b, ctx, x, "permutation")?;
    ctx.gives(b, &[aval]).and(one(value))
}

fn permuted(b: &mut Builder, ctx: &RuleContext, x: Operand, parameter: &str) -> Result<(Value, Aval)> {
    let order = each::<i64>(b, ctx, parameter, x.rank()).and_then(|_| ctx.axes(b, parameter, x.rank()))?;
    Ok((b.transpose(x.value, &x.with_word_axis(&order)), x.only(&order)))
}

fn rev(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let axes = ctx.axes(b, "dimensions", x.rank())?;
    ctx.gives(b, ctx.avals_in)?;
    one(b.reverse(x.value, &axes))
}

fn concatenate(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let parts = all_arrays(b, ctx)?;
    let (first, axis) = (parts[0], ctx.axis(b, "dimension", parts[0].rank())?);
    let fits =
        |part: &Operand| part.rank() == first.rank() && part.without(&[axis as i64]) == first.without(&[axis as i64]);
    takes(b, ctx, parts.iter().all(fits), &format!("arrays that differ only in dimension {axis}"))?;
    ctx.gives_computed(b, first.with_size(axis, parts.iter().map(|part| &part.shape[axis]).sum()))?;
    one(b.concatenate(ctx.inputs, axis as i64))
}

fn stack(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let parts = all_arrays(b, ctx)?;
    let (mut layer, axis) = (parts[0].aval.clone(), ctx.axis(b, "axis", parts[0].rank() + 1)?);
    takes(b, ctx, parts.iter().all(|part| *part.aval == layer), "arrays of one type")?;
    layer.shape.insert(axis, 1.into());
    ctx.gives(b, &[layer.with_size(axis, (parts.len() as i64).into())])?;
    let layers: Values = parts.iter().map(|part| part.reshape(b, ctx, &layer)).collect::<Result<_>>()?;
    one(b.concatenate(&layers, axis as i64))
}

fn tile(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let pairs = each(b, ctx, "reps", x.rank())?.into_iter().zip(x.shape.iter().cloned());
    let repeated = Aval { dtype: x.dtype, shape: pairs.flat_map(<[Dimension; 2]>::from).collect() };
    let is_right = !repeated.shape.iter().filter_map(Dimension::constant).any(i64::is_negative);
    ctx.require(b, is_right, "cannot repeat an array a negative number of times")?;
    let shape = repeated.shape.chunks(2).map(|pair| count(b, ctx, pair)).collect::<Result<_>>()?;
    ctx.gives_computed(b, Aval { dtype: x.dtype, shape })?;
    let value = x.broadcast(b, ctx, &repeated, &Vec::from_iter((1..repeated.rank() as i64).step_by(2)))?;
    one(Operand { value, aval: &repeated }.reshape(b, ctx, ctx.result(b)?)?)
}
