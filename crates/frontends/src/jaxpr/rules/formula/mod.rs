//! Arrays with operators, so that a rule which is an algorithm reads like one.
//!
//! Each operator inserts one operation of StableHLO. As in NumPy, a literal takes the type of the other operand, a scalar
//! or a size of 1 is broadcast, and a real number beside a complex one becomes complex.

mod arithmetic;
mod shapes;

use std::cell::RefCell;

use terrace_dialects::stablehlo::{RegionBuilder, ReturnOp, StablehloBuilder};
use terrace_ir::Error;
use terrace_ir::prelude::*;

use crate::jaxpr::RuleContext;

/// A value, and the place where operations on it go.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    workspace: &'a dyn Workspace,
    pub ctx: &'a RuleContext<'a>,
    pub value: Value,
}

/// Builds a formula of the equation's operands, of which there must be this many.
pub fn formula<const COUNT: usize>(
    b: &mut Builder,
    ctx: &RuleContext,
    results: impl for<'a> FnOnce([Array<'a>; COUNT]) -> Vec<Array<'a>>,
) -> Result<Values> {
    let (operands, point) = (ctx.operands::<COUNT>(b)?, b.point);
    let workspace = RefCell::new((b.at(point), None));
    let results = values(&results(operands.map(|value| Array { workspace: &workspace, ctx, value })));
    workspace.into_inner().1.map_or(Ok(results), Err)
}

impl<'a> Array<'a> {
    /// Whatever `make` builds. If that fails, so does the whole formula.
    pub fn attempt(self, make: impl FnOnce(&mut Builder) -> Result<Value>) -> Self {
        let (mut make, mut value) = (Some(make), self.value);
        self.workspace.lend(&mut |b| make.take().map_or(Ok(()), |make| make(b).map(|made| value = made)));
        Self { value, ..self }
    }

    /// Whatever `make` builds.
    pub fn derive(self, make: impl FnOnce(&mut Builder) -> Value) -> Self {
        self.attempt(|b| Ok(make(b)))
    }

    /// Lends out the builder. No array can be made meanwhile.
    pub fn with_builder<T>(self, work: impl FnOnce(&mut Builder) -> T) -> T {
        let mut result = None;
        self.derive(|b| (result = Some(work(b)), self.value).1);
        result.expect("the builder is always lent")
    }

    /// Another value, in the same place.
    pub fn beside(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// An `i32` of rank 0.
    pub fn index(self, value: i64) -> Self {
        self.derive(|b| b.integer(Type::I32, value))
    }

    /// Applies `step` for as long as `goes_on` holds.
    pub fn iterate(
        initial: &[Self],
        goes_on: impl FnOnce(&[Self]) -> Self,
        step: impl FnOnce(&[Self]) -> Vec<Self>,
    ) -> Vec<Self> {
        let first = initial[0];
        let (cond, body) = (first.region(initial, |state| vec![goes_on(state)]), first.region(initial, step));
        first
            .with_builder(|b| b.while_regions(&values(initial), cond, body))
            .iter()
            .map(|&value| first.beside(value))
            .collect()
    }

    /// Applies `step` this many times. It is also given a counter, from 0.
    pub fn times<const COUNT: usize>(
        self,
        initial: [Self; COUNT],
        step: impl FnOnce(Self, [Self; COUNT]) -> [Self; COUNT],
    ) -> [Self; COUNT] {
        let carried = |state: &[Self]| std::array::from_fn(|position| state[position + 1]);
        let advance = |state: &[Self]| [&[state[0] + 1.0][..], &step(state[0], carried(state))].concat();
        carried(&Self::iterate(&[&[self.index(0)][..], &initial].concat(), |state| state[0].below(self), advance))
    }

    /// Applies `step` at least once and at most `limit` times, until it says of no element that it has changed.
    pub fn converge<const COUNT: usize>(
        limit: i64,
        initial: [Self; COUNT],
        step: impl FnOnce(Self, [Self; COUNT]) -> (Self, [Self; COUNT]),
    ) -> [Self; COUNT] {
        let (zero, carried) =
            (initial[0].index(0), |state: &[Self]| std::array::from_fn(|position| state[position + 2]));
        let advance = |state: &[Self]| {
            let (has_changed, next) = step(state[0], carried(state));
            [&[state[0] + 1.0, has_changed.any()][..], &next].concat()
        };
        let initial = [&[zero, zero.equals(zero)][..], &initial].concat();
        carried(&Self::iterate(&initial, |state| state[0].below(limit as f64) & state[1], advance))
    }

    /// A region that takes values like these, and holds every array that is made while `fill` runs.
    fn region(self, like: &[Self], fill: impl FnOnce(&[Self]) -> Vec<Self>) -> Region {
        let (region, arguments, outside) = self.with_builder(|b| {
            let (region, types, location) = (b.create_region(), b.types_of(&values(like)), b.location);
            let block = b.append_block(region, &types, location);
            let arguments: Vec<_> = block.arguments(b).iter().map(|&value| self.beside(value)).collect();
            (region, arguments, std::mem::replace(&mut b.point, InsertionPoint::at_end(block)))
        });
        let results = values(&fill(&arguments));
        self.with_builder(|b| {
            ReturnOp::build(b, &results).finish();
            b.point = outside;
        });
        region
    }
}

pub fn values(arrays: &[Array]) -> Values {
    arrays.iter().map(|array| array.value).collect()
}

/// A builder and the first error. The trait hides the builder's own lifetimes, so that an array has only one.
trait Workspace {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder) -> Result);
}

impl Workspace for RefCell<(Builder<'_, '_>, Option<Error>)> {
    fn lend(&self, work: &mut dyn FnMut(&mut Builder) -> Result) {
        let (b, first_error) = &mut *self.borrow_mut();
        if let Err(error) = work(b) {
            first_error.get_or_insert(error);
        }
    }
}
