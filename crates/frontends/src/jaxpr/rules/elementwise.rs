//! Primitives that work element by element. An operand may be a scalar, or have 1 for any size.

use terrace_dialects::stablehlo::{self as hlo, ElementwiseBuilder};
use terrace_ir::prelude::*;

use super::one;
use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, Dimension, RuleContext};

rules! {
    "add" | "add_any" => apply::<hlo::AddOp, 2>, "`stablehlo.add`, after broadcasting.";
    "mul" => apply::<hlo::MultiplyOp, 2>, "`stablehlo.multiply`, after broadcasting.";
    "sin" => apply::<hlo::SineOp, 1>, "`stablehlo.sine`.";
    "tan" => tan, "`stablehlo.tan`; or, for older readers, the sine over the cosine.";
}

/// The operands, each broadcast to the shape that they have in common, which must be that of the result.
pub fn broadcast_operands(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (result, unit) = (ctx.result(b)?, Dimension::from(1));
    let arrays = || ctx.avals_in.iter().filter(|aval| !aval.shape.is_empty());
    let size = |axis: usize| {
        arrays().filter_map(|aval| aval.shape.get(axis)).find(|&size| *size != unit).unwrap_or(&unit).clone()
    };
    let shape: Vec<_> = (0..arrays().next().map_or(0, |aval| aval.shape.len())).map(size).collect();
    let fits = |aval: &Aval| {
        aval.shape.len() == shape.len() && aval.shape.iter().zip(&shape).all(|(own, size)| own == size || *own == unit)
    };
    ctx.require(b, arrays().all(fits), format_args!("cannot broadcast {} to one shape", listed(ctx.avals_in)))?;
    ctx.gives(b, &[Aval { shape, ..*result }])?;
    let broadcast = |(&input, aval): (&Value, &Aval)| match aval.shape == result.shape {
        true => Ok(input),
        false => ctx.broadcast(b, input, result, &(0..aval.shape.len() as i64).collect::<Vec<_>>()),
    };
    ctx.inputs.iter().zip(ctx.avals_in).map(broadcast).collect()
}

fn apply<T: View, const COUNT: usize>(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    ctx.operands::<COUNT>(b)?;
    let operands = broadcast_operands(b, ctx)?;
    one(b.apply::<T>(&operands))
}

fn tan(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    if !ctx.is_forward_compatible() {
        return apply::<hlo::TanOp, 1>(b, ctx);
    }
    let aval = ctx.result(b)?;
    ctx.expand(
        b,
        &format!("{{ lambda ; x:{aval}. let s:{aval} = sin x; c:{aval} = cos x; t:{aval} = div s c in (t,) }}"),
    )
}
