//! Builds loops and conditionals from closures, which are given a builder inside the new block and
//! return what it yields.

use terrace_ir::prelude::*;

use super::{ConditionOp, ForOp, IfOp, ParallelOp, ReduceOp, WhileOp, YieldOp};

/// Builds structured control flow.
pub trait ScfBuilder<'c> {
    /// `scf.for`. The body is given the counter and the carried values.
    fn for_loop(
        &mut self,
        lower: Value,
        upper: Value,
        step: Value,
        initial: &[Value],
        body: impl FnOnce(&mut Builder<'_, 'c>, Value, &[Value]) -> Values,
    ) -> ForOp;

    /// `scf.parallel` with no results, from its lower bounds, upper bounds and steps.
    fn parallel_loop(&mut self, bounds: &[Values; 3], body: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> ParallelOp;

    /// `scf.if` with no `else` and no results.
    fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Builder<'_, 'c>)) -> IfOp;

    /// `scf.if`, whose results have the types that `then` yields.
    fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Builder<'_, 'c>) -> Values,
        otherwise: impl FnOnce(&mut Builder<'_, 'c>) -> Values,
    ) -> IfOp;

    /// `scf.while` that carries the same values through both regions.
    fn while_loop(
        &mut self,
        initial: &[Value],
        condition: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Value,
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> WhileOp;
}

impl<'c> ScfBuilder<'c> for Builder<'_, 'c> {
    fn for_loop(
        &mut self,
        lower: Value,
        upper: Value,
        step: Value,
        initial: &[Value],
        body: impl FnOnce(&mut Builder<'_, 'c>, Value, &[Value]) -> Values,
    ) -> ForOp {
        let types = self.types_of(&[&[lower], initial].concat());
        let body = yielding(|b, arguments| body(b, arguments[0], &arguments[1..]));
        ForOp::build(self, lower, upper, step, initial).returning(&types[1..]).region(&types, body).finish()
    }

    fn parallel_loop(&mut self, bounds: &[Values; 3], body: impl FnOnce(&mut Builder<'_, 'c>, &[Value])) -> ParallelOp {
        let [lower, upper, steps] = bounds;
        let body = |b: &mut Builder<'_, 'c>, counters: &[Value]| {
            body(b, counters);
            ReduceOp::build(b, &[]).finish();
        };
        let types = self.types_of(steps);
        ParallelOp::build(self, lower, upper, steps, &[]).region(&types, body).finish()
    }

    fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Builder<'_, 'c>)) -> IfOp {
        let then = yielding(|b, _| {
            then(b);
            Values::new()
        });
        IfOp::build(self, condition).region(&[], then).finish()
    }

    fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Builder<'_, 'c>) -> Values,
        otherwise: impl FnOnce(&mut Builder<'_, 'c>) -> Values,
    ) -> IfOp {
        let then = self.region(&[], yielding(|b, _| then(b)));
        let types = then.entry(self).map(|block| self.types_of(block.yielded(self))).unwrap_or_default();
        IfOp::build(self, condition)
            .returning(&types)
            .region_from(then)
            .region(&[], yielding(|b, _| otherwise(b)))
            .finish()
    }

    fn while_loop(
        &mut self,
        initial: &[Value],
        condition: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Value,
        body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
    ) -> WhileOp {
        let types = self.types_of(initial);
        let before = |b: &mut Builder<'_, 'c>, carried: &[Value]| {
            let holds = condition(b, carried);
            ConditionOp::build(b, holds, carried).finish();
        };
        WhileOp::build(self, initial).returning(&types).region(&types, before).region(&types, yielding(body)).finish()
    }
}

fn yielding<'c>(
    body: impl FnOnce(&mut Builder<'_, 'c>, &[Value]) -> Values,
) -> impl FnOnce(&mut Builder<'_, 'c>, &[Value]) {
    |b, arguments| {
        let values = body(b, arguments);
        YieldOp::build(b, &values).finish();
    }
}
