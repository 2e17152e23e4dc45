//! Primitives that compute nothing from their operands: marks for JAX's transformations, placements, and sources of values.

use terrace_dialects::stablehlo::ArrayBuilder;
use terrace_ir::prelude::*;

use super::one;
use super::operand::{self, arrays, asked_dtype, full};
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

rules! {
    "copy" | "stage" => identity, "Nothing: a tensor never changes, so it is its own copy.";
    "stop_gradient" => identity, "Nothing: it matters only to differentiation, which is over by now.";
    "name" => identity, "Nothing: the name is for the policies of `jax.checkpoint`.";
    "device_put" | "sharding_constraint" | "layout_constraint" | "reshard" => identity, "Nothing: there is one device, and one way to lay an array out.";
    "optimization_barrier" => optimization_barrier, "`stablehlo.optimization_barrier`, which passes its operands on.";
    "tie" => tie, "Nothing: it gives its second operand.";
    "dce_sink" => |b, ctx| ctx.operands::<1>(b).map(|_| Values::new()), "Nothing: it only stops JAX from dropping its operand as unused.";
    "empty" | "empty2" => empty, "Zeros, since any contents will do.";
    "iota" => iota, "`stablehlo.iota`, or `stablehlo.dynamic_iota` if a size is symbolic.";
    "dim_as_value" => dim_as_value, "Arithmetic on the dimension variables, which `main` works out from its arguments.";
    "dimension_size" => dimension_size, "The size of a dimension, from the dimension variables.";
}

fn identity(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    ctx.gives(b, ctx.avals_in).map(|()| ctx.inputs.into())
}

fn optimization_barrier(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    identity(b, ctx).map(|inputs| b.optimization_barrier(&inputs))
}

fn tie(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [_, value] = ctx.operands(b)?;
    ctx.gives(b, &ctx.avals_in[1..]).and(one(value))
}

/// The array that `dtype` and `shape` describe, in an equation without operands.
fn described(b: &Builder, ctx: &RuleContext) -> Result<Aval> {
    let [] = ctx.operands(b)?;
    let dtype = asked_dtype(b, ctx, "dtype")?
        .filter(|&dtype| dtype != Dtype::Token)
        .ok_or_else(|| ctx.error(b, "needs a `dtype`"))?;
    let aval = Aval { dtype, shape: ctx.get::<Option<_>>(b, "shape")?.unwrap_or_default() };
    ctx.gives(b, std::slice::from_ref(&aval)).map(|()| aval)
}

fn empty(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let aval = described(b, ctx)?;
    one(full(b, ctx, &aval, 0.0)?)
}

fn iota(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let aval = described(b, ctx)?;
    ctx.require(b, aval.dtype.words().is_none(), "cannot make keys")?;
    one(operand::iota(b, ctx, &aval, ctx.axis(b, "dimension", aval.rank())?)?)
}

fn dim_as_value(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [] = ctx.operands(b)?;
    size_as_value(b, ctx, &ctx.get(b, "dim")?)
}

fn dimension_size(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = arrays(b, ctx)?;
    size_as_value(b, ctx, &x.shape[ctx.axis(b, "dimension", x.rank())?])
}

/// Its width depends on whether JAX had 64-bit types turned on.
fn size_as_value(b: &mut Builder, ctx: &RuleContext, size: &Dimension) -> Result<Values> {
    let dtype = Some(ctx.result(b)?.dtype).filter(|&dtype| dtype == Dtype::Signed(64)).unwrap_or(Dtype::Signed(32));
    let value = ctx.size(b, size)?;
    one(super::conversions::convert(b, value, dtype))
}
