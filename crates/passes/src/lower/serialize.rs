//! `serialize-loops`: turns each parallel loop into a nest of `scf.for`, in row-major order.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf::{ForallOp, ParallelOp, ScfBuilder};
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

use crate::conversion::{Replacement, replace_all, replacements};

/// The pass.
pub static SERIALIZE_LOOPS: Pass = Pass {
    name: "serialize-loops",
    summary: "Turns parallel loops into nests of sequential ones.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| replace_all(pass, root, REPLACEMENTS),
};

pub(super) const REPLACEMENTS: &[Replacement] = replacements! {
    ParallelOp => |b, op| {
        let (bounds, initial) = (op.bounds(b), Values::from(op.initial(b)));
        Some(nest(b, &bounds, &mut Values::new(), &initial, &mut |b, counters, totals| op.inline_run(b, counters, totals)))
    },
    ForallOp => serialize_forall,
};

pub(crate) fn serialize_forall(b: &mut Builder, op: ForallOp) -> Option<Values> {
    let (bounds, outputs) = (bound_values(b, op), Values::from(op.outputs(b)));
    Some(nest(b, &bounds, &mut Values::new(), &outputs, &mut |b, counters, tensors| {
        op.inline_run(b, counters, tensors)
    }))
}

/// The lower bounds, the upper bounds and the steps, with a constant for each number.
pub(crate) fn bound_values(b: &mut Builder, op: ForallOp) -> [Values; 3] {
    op.bounds(b).map(|list| list.into_iter().map(|entry| b.index_of(entry)).collect())
}

/// Is given the counters and the carried values, and returns the next carried values.
type Body<'a> = dyn FnMut(&mut Builder, &[Value], &[Value]) -> Values + 'a;

/// A loop for each lower bound, upper bound and step that `counters` has no value for yet.
pub(super) fn nest(
    b: &mut Builder,
    bounds: &[Values; 3],
    counters: &mut Values,
    carried: &[Value],
    body: &mut Body,
) -> Values {
    if counters.len() == bounds[0].len() {
        return body(b, counters, carried);
    }
    let [lower, upper, step] = bounds.each_ref().map(|values| values[counters.len()]);
    let inner = |b: &mut Builder, counter, carried: &[Value]| {
        counters.push(counter);
        nest(b, bounds, counters, carried, body)
    };
    b.for_loop(lower, upper, step, carried, inner).results(b).collect()
}
