//! Branches, loops and tokens. Where a jaxpr inside has an ordered effect, the token is one more value that is carried.

use terrace_dialects::stablehlo::{
    ArrayBuilder, CompositeOp, ElementwiseBuilder, OrOp, RegionBuilder, StablehloBuilder,
};
use terrace_ir::prelude::*;

use super::one;
use super::stacks::Scan;
use crate::jaxpr::aval::listed;
use crate::jaxpr::tree::Tree;
use crate::jaxpr::{Aval, Dimension, Dtype, JaxprId, RuleContext};

rules! {
    "cond" => cond, "`stablehlo.case`, with a region for each branch; a choice by platform keeps only the branches that can run.";
    "while" => while_loop, "`stablehlo.while`; under `vmap` it goes on while any element must, and the others keep their values.";
    "scan" => scan, "A `stablehlo.while` that counts, takes a slice of each input, and writes a slice of each output.";
    "custom_linear_solve" => custom_linear_solve, "Its `solve` jaxpr; the other three are only for differentiation.";
    "composite" => composite, "`stablehlo.composite`, which names the operation and the function that spells it out.";
    "create_token" | "after_all" => after_all, "A token that comes after all those that it is given.";
}

fn cond(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let branches: Vec<JaxprId> = ctx.get(b, "branches")?;
    let has_index = ctx.avals_in.first() == Some(&Aval::new(Dtype::Signed(32), &[]));
    ctx.require(b, has_index && !branches.is_empty(), "needs an index of type i32[], and at least one branch")?;
    for &id in &branches {
        ctx.passes(b, id, &ctx.avals_in[1..])?;
        ctx.gives(b, &ctx.program[id].avals_out())?;
    }
    let lists: Option<Vec<Option<Vec<String>>>> = ctx.get(b, "branches_platforms")?;
    let (index, live) = match lists {
        None => (ctx.inputs[0], (0..branches.len()).map(|number| (number, ctx.platforms.to_vec())).collect()),
        Some(lists) => {
            ctx.require(b, lists.len() == branches.len(), "needs an item of `branches_platforms` for each branch")?;
            let live = platforms_of_branches(b, ctx, &lists)?;
            let position = |platform: &str| live.iter().position(|(_, own)| own.iter().any(|own| own == platform));
            (ctx.choose_by_platform(b, &|platform| position(platform).unwrap_or(0)), live)
        }
    };
    let branch = |b: &mut Builder, (number, platforms): &(usize, Vec<String>)| {
        let name = format!("cond/branch_{number}_fun");
        lower_with_token(
            b,
            &RuleContext { platforms, ..*ctx },
            branches[*number],
            &name,
            &ctx.inputs[1..],
            ctx.tokens_in,
        )
    };
    let results = match &live[..] {
        [only] => branch(b, only)?,
        _ => {
            let regions =
                live.iter().map(|own| ctx.region(b, &[], |b, _| branch(b, own))).collect::<Result<Vec<_>>>()?;
            b.case(index, &regions)
        }
    };
    give_token(ctx, results)
}

/// The branches that some platform takes, each with those platforms. A list that is `None` stands for all the others.
pub fn platforms_of_branches(
    b: &Builder,
    ctx: &RuleContext,
    lists: &[Option<Vec<String>>],
) -> Result<Vec<(usize, Vec<String>)>> {
    let mut branches: Vec<_> = (0..lists.len()).map(|number| (number, Vec::new())).collect();
    for platform in ctx.platforms {
        let listed = lists.iter().position(|list| list.iter().flatten().any(|own| own == platform));
        let number = listed.or_else(|| lists.iter().position(Option::is_none));
        branches[number.ok_or_else(|| ctx.error(b, format_args!("has no branch for {platform}")))?]
            .1
            .push(platform.clone());
    }
    branches.retain(|(_, platforms)| !platforms.is_empty());
    Ok(branches)
}

fn while_loop(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (test, step) = (ctx.get(b, "cond_jaxpr")?, ctx.get(b, "body_jaxpr")?);
    let [of_test, of_step, carry] = groups(b, ctx, ["cond_nconsts", "body_nconsts"])?;
    ctx.passes(b, test, &[of_test.avals, carry.avals].concat())?;
    ctx.passes(b, step, &[of_step.avals, carry.avals].concat())?;
    ctx.gives(b, carry.avals)?;
    ctx.gives(b, &ctx.program[step].avals_out())?;
    let verdict = ctx.program[test].avals_out();
    let leads =
        |own: &Aval| own.dtype == Dtype::Bool && carry.avals.iter().all(|aval| aval.shape.starts_with(&own.shape));
    let refusal =
        format_args!("has a condition that gives {}, not one boolean for each element of a batch", listed(&verdict));
    ctx.require(b, verdict.len() == 1 && leads(&verdict[0]), refusal)?;

    let (count, batch): (_, Vec<_>) = (carry.values.len(), (0..verdict[0].shape.len() as i64).collect());
    let initial: Values = carry.values.iter().copied().chain(ctx.tokens_in).collect();
    let advance = |b: &mut Builder, state: &[Value]| {
        let (inputs, token) = ([of_step.values, &state[..count]].concat(), state.get(count).copied());
        lower_with_token(b, ctx, step, "while/body", &inputs, token)
    };
    if batch.is_empty() && !ctx.is_ordered(test) {
        let types = b.types_of(&initial);
        let holds = |b: &mut Builder, state: &[Value]| {
            ctx.lower(b, test, "while/cond", &[of_test.values, &state[..count]].concat(), &mut None)
        };
        let (cond, body) = (ctx.region(b, &types, holds)?, ctx.region(b, &types, advance)?);
        return give_token(ctx, b.while_regions(&initial, cond, body));
    }

    // StableHLO's condition gives one boolean and nothing else, so this one is worked out ahead and carried in front.
    let with_verdict = |b: &mut Builder, state: &[Value]| -> Result<Values> {
        let (state, mut token) = (&state[..count], state.get(count).copied());
        let verdict = ctx.call(b, test, "cond", &[of_test.values, state].concat(), &mut token)?;
        Ok(verdict.into_iter().chain(state.iter().copied()).chain(token).collect())
    };
    let initial = with_verdict(b, &initial)?;
    let types = b.types_of(&initial);
    let cond = b.body(&types, |b, state| {
        let no = b.scalar(Type::I1, 0.0);
        [b.reduce_with::<OrOp>(state[0], no, &batch)]
    });
    let body = ctx.region(b, &types, |b, state| {
        let mut next = advance(b, &state[1..])?;
        for ((new, &old), aval) in next.iter_mut().zip(&state[1..]).zip(carry.avals).filter(|_| !batch.is_empty()) {
            let goes_on = ctx.broadcast(b, state[0], &aval.physical(), &batch)?;
            *new = b.select(goes_on, *new, old);
        }
        with_verdict(b, &next)
    })?;
    give_token(ctx, b.while_regions(&initial, cond, body)[1..].into())
}

/// `unroll` changes no result, and is left to the passes.
fn scan(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (step, length): (_, Dimension) = (ctx.get(b, "jaxpr")?, ctx.get(b, "length")?);
    let [constants, carry, stacks] = groups(b, ctx, ["num_consts", "num_carry"])?;
    let is_long_enough = length.constant().is_none_or(|length| length >= 0)
        && stacks.avals.iter().all(|aval| aval.shape.first() == Some(&length));
    ctx.require(b, is_long_enough, format_args!("cannot take {length} steps over {}", listed(stacks.avals)))?;
    let slices: Vec<_> = stacks.avals.iter().map(|aval| aval.without_leading(1)).collect();
    ctx.passes(b, step, &[constants.avals, carry.avals, &slices].concat())?;
    let (given, count) = (ctx.program[step].avals_out(), carry.values.len());
    ctx.require(
        b,
        given.starts_with(carry.avals),
        format_args!("carries {}, but its jaxpr gives {}", listed(carry.avals), listed(&given)),
    )?;
    let stacked = |aval: &Aval| Aval { shape: [std::slice::from_ref(&length), &aval.shape].concat(), ..*aval };
    let outputs: Vec<_> = given[count..].iter().map(stacked).collect();
    ctx.gives(b, &[carry.avals, &outputs].concat())?;

    let (initial, is_reversed): (Values, _) =
        (carry.values.iter().copied().chain(ctx.tokens_in).collect(), ctx.get(b, "reverse")?);
    let scan =
        Scan { length: &length, is_reversed, inputs: stacks.values, avals_in: stacks.avals, avals_out: &outputs };
    let (state, outputs) = scan.build(b, ctx, &initial, &|b, state, slices| {
        let (inputs, mut token) = ([constants.values, &state[..count], slices].concat(), state.get(count).copied());
        let given = ctx.lower(b, step, "while/body", &inputs, &mut token)?;
        Ok((given[..count].iter().copied().chain(token).collect(), given[count..].into()))
    })?;
    Ok(give_token(ctx, state)?.into_iter().chain(outputs).collect())
}

fn custom_linear_solve(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let solve = ctx.get(b, "jaxprs.solve")?;
    let lengths =
        ["const_lengths.matvec", "const_lengths.vecmat", "const_lengths.solve", "const_lengths.transpose_solve"];
    let [_, _, constants, _, right_side] = groups(b, ctx, lengths)?;
    ctx.passes(b, solve, &[constants.avals, right_side.avals].concat())?;
    ctx.gives(b, &ctx.program[solve].avals_out())?;
    let inputs = [constants.values, right_side.values].concat();
    give_token(ctx, lower_with_token(b, ctx, solve, ctx.primitive, &inputs, ctx.tokens_in)?)
}

fn composite(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (id, name) = (ctx.get(b, "jaxpr")?, ctx.parameters.text("name").ok_or_else(|| ctx.error(b, "needs a `name`"))?);
    ctx.passes(b, id, ctx.avals_in)?;
    ctx.gives(b, &ctx.program[id].avals_out())?;
    let version = ctx.get::<Option<i64>>(b, "version")?.unwrap_or(0);
    let version = i32::try_from(version).map_err(|_| ctx.error(b, "needs `version` to fit in 32 bits"))?;
    let listed = Tree::read(ctx.parameters.text("attributes").unwrap_or("()"));
    let listed = listed.ok_or_else(|| ctx.error(b, "needs `attributes` to be a tuple"))?;
    let entries = b.dictionary_attribute(listed.items.iter().filter_map(|item| composite_attribute(b, item)));
    let function = ctx.function(b, id, name, ctx.tokens_in.is_some())?;
    let attributes = [
        ("name", name.into_attribute(b)),
        ("composite_attributes", entries),
        ("decomposition", b.symbol_attribute(function.sym_name(b))),
        ("version", version.into_attribute(b)),
    ];
    let (inputs, (_, results)) = ([ctx.ambient, ctx.tokens_in.as_slice(), ctx.inputs].concat(), function.signature(b));
    give_token(ctx, b.make::<CompositeOp>(&inputs, &attributes, &[], results))
}

/// An item is a name, its leaves and their tree. `None` is left out, and what is not one scalar is kept as it was printed.
fn composite_attribute(ctx: &Context, item: &Tree) -> Option<terrace_ir::NamedAttribute> {
    let (name, leaves) = (item.items.first()?.string()?, item.items.get(1)?);
    let leaf = if leaves.items.len() > 1 { leaves } else { leaves.items.first()? };
    let value = match (leaf.text, leaf.text.parse::<i64>(), leaf.text.parse::<f64>()) {
        ("True" | "False", ..) => (leaf.text == "True").into_attribute(ctx),
        (_, Ok(integer), _) => integer.into_attribute(ctx),
        (_, _, Ok(float)) => ctx.float_attribute(Type::F64, float),
        _ => leaf.string().as_deref().unwrap_or(leaf.text).into_attribute(ctx),
    };
    Some(ctx.named_attribute(&name, value))
}

fn after_all(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    ctx.require(b, ctx.avals_in.iter().all(|aval| aval.dtype == Dtype::Token), "takes only tokens")?;
    one(b.after_all(ctx.inputs))
}

/// Some of an equation's operands.
struct Group<'a> {
    values: &'a [Value],
    avals: &'a [Aval],
}

/// A group of operands for each parameter that counts some, and then the rest.
fn groups<'a, const COUNTS: usize, const GROUPS: usize>(
    b: &Builder,
    ctx: &RuleContext<'a>,
    counts: [&str; COUNTS],
) -> Result<[Group<'a>; GROUPS]> {
    let mut ends = vec![0_usize];
    for name in counts {
        let end = ends[ends.len() - 1].saturating_add(ctx.get(b, name)?);
        ctx.require(b, end <= ctx.inputs.len(), format_args!("has too few operands for its `{name}`"))?;
        ends.push(end);
    }
    ends.push(ctx.inputs.len());
    Ok(std::array::from_fn(|at| Group {
        values: &ctx.inputs[ends[at]..ends[at + 1]],
        avals: &ctx.avals_in[ends[at]..ends[at + 1]],
    }))
}

/// The outputs of a jaxpr, and then the token that follows `token`, if there is one.
fn lower_with_token(
    b: &mut Builder,
    ctx: &RuleContext,
    id: JaxprId,
    name: &str,
    inputs: &[Value],
    mut token: Option<Value>,
) -> Result<Values> {
    Ok(ctx.lower(b, id, name, inputs, &mut token)?.into_iter().chain(token).collect())
}

/// Takes the token off the end of some results, if the equation has one.
fn give_token(ctx: &RuleContext, mut results: Values) -> Result<Values> {
    ctx.tokens_out.set(ctx.tokens_in.and_then(|_| results.pop()));
    Ok(results)
}
