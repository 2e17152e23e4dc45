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
        // The reductions are taken out of the terminator, which goes when the body is inlined.
        let reductions: Vec<_> = op.reduce(b).regions(b).to_vec().into_iter().map(|region| b.take_region(region)).collect();
        let (body, initial, count) = (op.body(b), Values::from(op.initial(b)), op.steps(b).len());
        let bounds = [op.lower_bounds(b), op.upper_bounds(b), op.steps(b)].map(|values| values[..count].into());
        Some(nest(b, &bounds, &mut Values::new(), &initial, &mut |b, counters, totals| {
            let point = b.point;
            let contributions = b.inline_body(body, point, counters);
            let combine = |((region, &total), contribution): ((&Region, _), _)| {
                let block = region.entry(b).expect("a reduction has a block");
                b.inline_body(block, point, &[total, contribution])[0]
            };
            reductions.iter().zip(totals).zip(contributions).map(combine).collect()
        }))
    },
    ForallOp => |b, op| {
        let body = op.results(b).is_empty().then(|| op.body(b))?;
        let bounds = [op.mixed_lower_bounds(b), op.mixed_upper_bounds(b), op.mixed_steps(b)].map(|items| items.into_iter().map(|item| b.index_of(item)).collect());
        Some(nest(b, &bounds, &mut Values::new(), &[], &mut |b, counters, _| {
            let point = b.point;
            b.inline_body(body, point, counters)
        }))
    },
};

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
