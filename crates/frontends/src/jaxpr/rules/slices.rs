//! Primitives that take a rectangular part of an array, replace one, or pad.

use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::one;
use super::operand::{Operand, all_arrays, arrays, constants, each, numbers, takes};
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

rules! {
    "slice" => slice, "`stablehlo.slice`, or `stablehlo.real_dynamic_slice` if a bound is symbolic.";
    "split" => split, "A slice for each part.";
    "unstack" => unstack, "A slice for each position along the axis, and a reshape that drops that axis.";
    "dynamic_slice" => dynamic_slice, "A slice at computed starts, which are clamped so that it lies within the array.";
    "dynamic_update_slice" => dynamic_update_slice, "`stablehlo.dynamic_update_slice`, which clamps the starts so that the update fits.";
    "pad" => pad, "`stablehlo.pad`, or `stablehlo.dynamic_pad` if an amount is symbolic.";
}

/// Whether one size is not seen to exceed another.
pub fn may_fit(size: &Dimension, within: &Dimension) -> bool {
    !(size - within).is_at_least(1)
}

/// Indices clamped between zero and `most`, which is a scalar or has their shape. They are as wide as either.
pub fn clamp_indices(b: &mut Builder, indices: Value, dtype: Dtype, most: Value) -> Value {
    let wide = if matches!(dtype, Dtype::Signed(32..) | Dtype::Unsigned(32..)) { dtype.ty(b) } else { Type::I32 };
    let (least, indices, most) = (b.integer(wide, 0), b.convert(indices, wide), b.convert(most, wide));
    b.clamp(least, indices, most)
}

fn slice(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let list = |name| each::<Dimension>(b, ctx, name, x.rank());
    let (starts, limits) = (list("start_indices")?, list("limit_indices")?);
    let strides = match ctx.get::<Option<Vec<Dimension>>>(b, "strides")? {
        Some(_) => list("strides")?,
        None => vec![1.into(); x.rank()],
    };
    let mut shape = Vec::new();
    for (((start, limit), stride), size) in starts.iter().zip(&limits).zip(&strides).zip(&x.shape) {
        let is_right =
            may_fit(&0.into(), start) && may_fit(start, limit) && may_fit(limit, size) && may_fit(&1.into(), stride);
        ctx.require(b, is_right, format_args!("cannot take {start}:{limit}:{stride} from a dimension of size {size}"))?;
        shape.push(if stride.constant() == Some(1) { limit - start } else { (limit - start).steps(stride) });
    }
    ctx.gives_computed(b, Aval { dtype: x.dtype, shape })?;
    one(x.slice(b, ctx, [starts, limits, strides], ctx.result(b)?)?)
}

fn split(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let (axis, lengths) = (ctx.axis(b, "axis", x.rank())?, ctx.get::<Vec<Dimension>>(b, "sizes")?);
    let is_whole = ctx.agree(b, &lengths.iter().sum(), &x.shape[axis])?;
    ctx.require(b, is_whole, format_args!("needs `sizes` to add up to {}", x.shape[axis]))?;
    ctx.gives(b, &lengths.iter().map(|length| x.with_size(axis, length.clone())).collect::<Vec<_>>())?;
    let mut end = Dimension::default();
    let part = |length| {
        let next = &end + length;
        x.part(b, ctx, axis, &std::mem::replace(&mut end, next), length)
    };
    lengths.iter().map(part).collect()
}

fn unstack(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    let (axis, count) = (ctx.axis(b, "axis", x.rank())?, ctx.avals_out.len());
    let is_whole = x.shape[axis].constant() == Some(count as i64);
    ctx.require(b, is_whole, format_args!("gives {} results, not {count}", x.shape[axis]))?;
    let (layer, result) = (x.with_size(axis, 1.into()), x.without(&[axis as i64]));
    ctx.gives(b, &vec![result.clone(); count])?;
    let part = |position: i64| {
        let value = x.part(b, ctx, axis, &position.into(), &1.into())?;
        Operand { value, aval: &layer }.reshape(b, ctx, &result)
    };
    (0..count as i64).map(part).collect()
}

/// The start of a part with these sizes in each dimension that stores `x`.
fn starts(b: &mut Builder, ctx: &RuleContext, x: Operand, starts: &[Operand], sizes: &[Dimension]) -> Result<Values> {
    let is_index = |start: &Operand| start.rank() == 0 && start.dtype.is_integer() && start.dtype == starts[0].dtype;
    takes(
        b,
        ctx,
        starts.len() == x.rank() && starts.iter().all(is_index),
        "a scalar of one integer type for each dimension",
    )?;
    let fits = sizes.len() == x.rank() && sizes.iter().zip(&x.shape).all(|(size, within)| may_fit(size, within));
    ctx.require(b, fits, format_args!("has a part that does not fit in {}", x.aval))?;
    let index = starts.first().map_or(Type::I32, |start| start.dtype.ty(b));
    Ok(starts.iter().map(|start| start.value).chain(x.dtype.words().map(|_| b.integer(index, 0))).collect())
}

fn dynamic_slice(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let operands = all_arrays(b, ctx)?;
    let (x, indices) = (operands[0], &operands[1..]);
    let result = Aval { dtype: x.dtype, shape: ctx.get(b, "slice_sizes")? };
    ctx.gives(b, std::slice::from_ref(&result))?;
    let (starts, result) = (starts(b, ctx, x, indices, &result.shape)?, result.physical());
    if let Some(sizes) = constants(&result.shape) {
        return one(b.dynamic_slice(x.value, &starts, &sizes));
    }
    let room: Vec<_> = x.physical().shape.iter().zip(&result.shape).map(|(whole, part)| whole - part).collect();
    let (starts, room, sizes) = (b.size_list(&starts), ctx.sizes(b, &room)?, ctx.sizes(b, &result.shape)?);
    let starts = clamp_indices(b, starts, indices[0].dtype, room);
    let starts = b.convert(starts, Type::I32);
    let lists = [starts, b.add(starts, sizes), b.like(starts, 1.0)];
    one(b.real_dynamic_slice(x.value, lists, &result.sizes()))
}

fn dynamic_update_slice(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x, update, ref indices @ ..] = all_arrays(b, ctx)?[..] else { return Err(ctx.error(b, "needs an update")) };
    takes(b, ctx, update.dtype == x.dtype, "an update with the elements of the operand")?;
    ctx.gives(b, std::slice::from_ref(x.aval))?;
    let starts = starts(b, ctx, x, indices, &update.shape)?;
    one(b.dynamic_update_slice(x.value, update.value, &starts))
}

fn pad(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x, value] = numbers(b, ctx)?;
    let amounts = each::<[Dimension; 3]>(b, ctx, "padding_config", x.rank())?;
    let padded = |([low, high, interior], size): (&[Dimension; 3], &Dimension)| {
        [low, high, &size.dilated(&(interior + &1.into()))].into_iter().sum()
    };
    ctx.gives_computed(b, Aval { dtype: x.dtype, shape: amounts.iter().zip(&x.shape).map(padded).collect() })?;
    one(x.pad(b, ctx, value.value, &amounts, ctx.result(b)?)?)
}
