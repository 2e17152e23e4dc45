//! Primitives that call a jaxpr. What they carry for differentiation has done its work by the time of lowering.

use terrace_ir::prelude::*;

use super::control::platforms_of_branches;
use super::one;
use crate::jaxpr::RuleContext;

rules! {
    "jit" | "pjit" | "remat2" | "checkpoint" => |b, ctx| call(b, ctx, "jaxpr"), "A call of a function, which is lowered once however often it is used.";
    "closed_call" | "core_call" | "custom_jvp_call" | "custom_vjp_call" => |b, ctx| call(b, ctx, "call_jaxpr"), "A call of the primal function.";
    "platform_index" => platform_index, "The position of the platform in a list: a constant, unless the module is for several.";
}

fn call(b: &mut Builder, ctx: &RuleContext, parameter: &str) -> Result<Values> {
    let (id, mut token) = (ctx.get(b, parameter)?, ctx.tokens_in);
    ctx.passes(b, id, ctx.avals_in)?;
    ctx.gives(b, &ctx.program[id].avals_out())?;
    let outputs = ctx.call(b, id, ctx.parameters.text("name").unwrap_or(ctx.primitive), ctx.inputs, &mut token)?;
    ctx.tokens_out.set(token);
    Ok(outputs)
}

fn platform_index(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([], lists) = (ctx.operands(b)?, ctx.get::<Vec<Option<Vec<String>>>>(b, "platforms")?);
    let live = platforms_of_branches(b, ctx, &lists)?;
    let branch = |platform: &str| live.iter().find(|(_, own)| own.iter().any(|own| own == platform));
    one(ctx.choose_by_platform(b, &|platform| branch(platform).map_or(0, |&(number, _)| number)))
}
