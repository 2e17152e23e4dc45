//! Collectives, as `vmap` leaves them: over axes of the array, or over none. One device has no named axis.

use terrace_dialects::stablehlo::{AddOp, MaximumOp, MinimumOp, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::operand::{all_arrays, no_keys};
use crate::jaxpr::{Aval, FromPython, RuleContext};

rules! {
    "psum" | "psum_invariant" => |b, ctx| reduce::<AddOp>(b, ctx, 0.0), "A sum over the axes that `vmap` made, since there is one device.";
    "pmax" => |b, ctx| reduce::<MaximumOp>(b, ctx, f64::NEG_INFINITY), "A maximum over the axes that `vmap` made, since there is one device.";
    "pmin" => |b, ctx| reduce::<MinimumOp>(b, ctx, f64::INFINITY), "A minimum over the axes that `vmap` made, since there is one device.";
    "pvary" => |b, ctx| ctx.gives(b, ctx.avals_in).map(|()| ctx.inputs.into()), "Nothing: it only marks a value as one that may differ among devices.";
}

fn reduce<T: View>(b: &mut Builder, ctx: &RuleContext, identity: f64) -> Result<Values> {
    let is_local = Vec::<i64>::from_python(ctx.parameters.value("axes")).is_some();
    ctx.require(b, is_local, "is over a named axis, which needs several devices")?;
    no_keys(b, ctx)?;
    let (mut values, mut avals) = (Values::new(), Vec::new());
    for operand in all_arrays(b, ctx)? {
        let (axes, initial) = (ctx.axes(b, "axes", operand.rank())?, b.scalar_like(operand.value, identity));
        let kept = (0..).zip(&operand.shape).filter(|(axis, _)| !axes.contains(axis));
        avals.push(Aval { shape: kept.map(|(_, size)| size.clone()).collect(), dtype: operand.dtype });
        values.push(b.reduce_with::<T>(operand.value, initial, &axes));
    }
    ctx.gives(b, &avals).map(|()| values)
}
