//! Loops over the leading dimensions of arrays: `scan`, and rules that are written for one element of a batch.

use terrace_dialects::stablehlo::{AddOp, ArrayBuilder, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::operand::full;
use crate::jaxpr::{Aval, Dimension, RuleContext};

/// A loop that takes a slice of each input at each step, and stacks the slices that it gives.
pub struct Scan<'a> {
    pub length: &'a Dimension,
    pub is_reversed: bool,
    pub inputs: &'a [Value],
    pub avals_in: &'a [Aval],
    pub avals_out: &'a [Aval],
}

/// From the carried values and the slices of the inputs, gives the next values and the slices of the outputs.
type Step<'a> = &'a dyn Fn(&mut Builder, &[Value], &[Value]) -> Result<(Values, Values)>;

impl Scan<'_> {
    /// Gives the last carried values, and the outputs.
    pub fn build(&self, b: &mut Builder, ctx: &RuleContext, initial: &[Value], step: Step) -> Result<(Values, Values)> {
        let (length, zero) = (ctx.size(b, self.length)?, b.integer(Type::I32, 0));
        let outputs: Values = self.avals_out.iter().map(|aval| full(b, ctx, aval, 0.0)).collect::<Result<_>>()?;
        let state = [&[zero], initial, &outputs].concat();
        let types = b.types_of(&state);
        let cond = b.body(&types, |b, state| [b.less(state[0], length)]);
        let body = ctx.region(b, &types, |b, state| {
            let (next, (carried, outputs)) =
                (b.with_constant::<AddOp>(state[0], 1.0), state[1..].split_at(initial.len()));
            let index = if self.is_reversed { b.subtract(length, next) } else { state[0] };
            let slice = |(&input, aval): (&Value, &Aval)| slice_at(b, ctx, input, &aval.physical(), 0, index);
            let slices: Values = self.inputs.iter().zip(self.avals_in).map(slice).collect::<Result<_>>()?;
            let (mut state, slices) = step(b, carried, &slices)?;
            for ((&output, slice), aval) in outputs.iter().zip(slices).zip(self.avals_out) {
                state.push(with_slice(b, ctx, output, aval.physical(), index, slice)?);
            }
            state.insert(0, next);
            Ok(state)
        })?;
        let results = b.while_regions(&state, cond, body);
        Ok((results[1..=initial.len()].into(), results[1 + initial.len()..].into()))
    }
}

/// Applies a rule to each element of a batch, which is the first `rank` dimensions of every operand and result.
pub fn for_each(
    b: &mut Builder,
    ctx: &RuleContext,
    rank: usize,
    rule: &dyn Fn(&mut Builder, &RuleContext) -> Result<Values>,
) -> Result<Values> {
    let RuleContext { inputs, avals_in, avals_out, .. } = *ctx;
    let Some(length) = avals_in[0].shape[..rank].first() else { return rule(b, ctx) };
    let inner = |avals: &[Aval]| avals.iter().map(|aval| aval.without_leading(1)).collect::<Vec<_>>();
    let (_, outputs) =
        Scan { length, is_reversed: false, inputs, avals_in, avals_out }.build(b, ctx, &[], &|b, _, inputs| {
            let ctx = RuleContext { inputs, avals_in: &inner(avals_in), avals_out: &inner(avals_out), ..*ctx };
            Ok((Values::new(), for_each(b, &ctx, rank - 1, rule)?))
        })?;
    Ok(outputs)
}

/// What an array has at an `i32` index of one axis, without that axis. If the axis is empty, zeros stand in for it.
pub fn slice_at(
    b: &mut Builder,
    ctx: &RuleContext,
    array: Value,
    aval: &Aval,
    axis: usize,
    index: Value,
) -> Result<Value> {
    let (mut kept, mut dropped) = (aval.clone(), aval.clone());
    if dropped.shape.remove(axis).constant() == Some(0) {
        return full(b, ctx, &dropped, 0.0);
    }
    kept.shape[axis] = 1.into();
    let starts = starts(b, aval, axis, index);
    let slice = if kept.is_static() {
        b.dynamic_slice(array, &starts, &kept.sizes())
    } else {
        let (starts, sizes) = (b.size_list(&starts), ctx.sizes(b, &kept.shape)?);
        let bounds = [starts, b.add(starts, sizes), b.like(sizes, 1.0)];
        b.real_dynamic_slice(array, bounds, &kept.sizes())
    };
    ctx.reshape(b, slice, &dropped)
}

fn with_slice(
    b: &mut Builder,
    ctx: &RuleContext,
    array: Value,
    mut aval: Aval,
    index: Value,
    slice: Value,
) -> Result<Value> {
    if std::mem::replace(&mut aval.shape[0], 1.into()).constant() == Some(0) {
        return Ok(array);
    }
    let (slice, starts) = (ctx.reshape(b, slice, &aval)?, starts(b, &aval, 0, index));
    Ok(b.dynamic_update_slice(array, slice, &starts))
}

fn starts(b: &mut Builder, aval: &Aval, axis: usize, index: Value) -> Values {
    (0..aval.shape.len()).map(|own| if own == axis { index } else { b.integer(Type::I32, 0) }).collect()
}
