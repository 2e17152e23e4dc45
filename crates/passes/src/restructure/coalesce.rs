//! `affine-loop-coalescing`: makes one loop of a perfect nest whose bounds are known outside it.
//!
//! ```mlir
//! scf.for %i = %c0 to %c4 step %c1 {          scf.for %k = %c0 to %c32 step %c1 {
//!   scf.for %j = %c0 to %c8 step %c1 {   =>     %i, %j = affine.delinearize_index %k into (4, 8)
//!     "use"(%i, %j)                             "use"(%i, %j)
//!   }                                         }
//! }
//! ```
//!
//! Two loops whose bounds are the wrong way round never run, but the product of their lengths is
//! positive. So where more than one length may be negative, those are raised to 0.

use terrace_dialects::affine::{self, AffineBuilder, AppliedMap, MaxOp, MinOp, is_valid_symbol};
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf;
use terrace_ir::pass::prelude::*;

use super::trips::{apply, may_be_reversed};
use crate::affine::polyhedral::{Instance, Space, Verdict, bounds_of, set_bounds};

/// The pass.
pub static COALESCE: Pass = Pass {
    name: "affine-loop-coalescing",
    summary: "Makes one loop of each perfect nest of `affine.for` or `scf.for` whose bounds are known outside it.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let is_loop = |ir: &Ir, op: Operation| op.is::<scf::ForOp>(ir) || op.is::<affine::ForOp>(ir);
    let tops: Vec<_> = root.preorder(pass).filter(|&op| is_loop(pass, op) && !is_only_child(pass, op)).collect();
    for top in tops {
        let inner = |outer: &Operation| body(pass, *outer).first(pass).filter(|&op| is_only_child(pass, op));
        let mut nest: Vec<_> = std::iter::successors(Some(top), inner).collect();
        // From the inside out, each band is the longest that can be made one loop.
        while let Some(start) = (0..nest.len()).find(|&start| is_band(pass, &nest[start..])) {
            let band = nest.split_off(start);
            let verdict = match band.len() {
                1 => Ok(()),
                _ if top.is::<scf::ForOp>(pass) => coalesce_scf(&mut Builder::rewriting(pass, band[0]), &band),
                _ => coalesce_affine(&mut Builder::rewriting(pass, band[0]), &band),
            };
            verdict.unwrap_or_else(|reason| pass.remark(band[0], format_args!("not coalesced, because {reason}")));
        }
    }
    Ok(())
}

fn body(ir: &Ir, repeated: Operation) -> Block {
    repeated.regions(ir)[0].entry(ir).expect("a loop has a body")
}

/// Whether `op` is all that is inside an operation of its own kind.
fn is_only_child(ir: &Ir, op: Operation) -> bool {
    op.parent_op(ir).is_some_and(|outer| {
        outer.name(ir) == op.name(ir) && op.previous(ir).is_none() && op.next(ir) == body(ir, outer).last(ir)
    })
}

/// Whether all bounds are known outside the first loop, and each only hands what it carries to the next and back.
fn is_band(ir: &Ir, loops: &[Operation]) -> bool {
    loops.iter().zip(&loops[1..]).all(|(&outer, inner)| {
        let (bounds, initial) = inner.operands(ir).split_at(inner.operands(ir).len() - inner.results(ir).len());
        let carried = &body(ir, outer).arguments(ir)[1..];
        bounds.iter().all(|bound| !bound.is_defined_inside(ir, loops[0]))
            && initial == carried
            && carried.iter().all(|value| value.has_one_use(ir))
            && inner.results(ir).eq(body(ir, outer).yielded(ir).iter().copied())
    })
}

/// Which lengths are to be raised to 0, given which may be negative.
fn to_raise(may_be_negative: Vec<bool>) -> impl Iterator<Item = bool> {
    let are_several = may_be_negative.iter().filter(|&&may| may).count() > 1;
    may_be_negative.into_iter().map(move |may| may && are_several)
}

fn at_least(least: i64) -> AffineMap {
    AffineMap::new(0, 1, [AffineExpr::symbol(0), least.into()])
}

fn coalesce_scf(b: &mut Builder, band: &[Operation]) -> Verdict {
    let loops: Vec<scf::ForOp> = band.iter().filter_map(|op| op.cast(b)).collect();
    if loops.iter().any(|level| level.step(b).ty(b) != Type::INDEX || level.is_unsigned(b)) {
        return Err("a counter is not a signed `index`, so the number of all iterations may not fit in it".into());
    }
    let ([instance, _], mut space) = (Instance::pair(band[0]), Space::new(b));
    let spans: Vec<_> = loops
        .iter()
        .map(|level| space.form(level.upper_bound(b), instance) - space.form(level.lower_bound(b), instance))
        .collect();
    let raised = to_raise(spans.into_iter().map(|span| space.allows(-span - 1)).collect());
    let ([s0, s1, s2], innermost) = ([0, 1, 2].map(AffineExpr::symbol), body(b, band[band.len() - 1]));
    let (mut lengths, mut bounds) = (Vec::new(), [loops[0].lower_bound(b); 3]);
    for (level, is_raised) in loops.iter().zip(raised) {
        let [lower, upper, mut step] =
            [level.lower_bound(b), level.upper_bound(b), level.step(b)].map(FoldResult::Value);
        if level != &loops[0] {
            // The step of a loop that is never reached may be anything.
            step = b.maximum(&at_least(1), &[step]);
        }
        let length = b.evaluate((&s1 - &s0).ceil_div(&s2), &[lower, upper, step]);
        let length = if is_raised { b.maximum(&at_least(0), &[length]) } else { length };
        let normalized = [b.index(0), b.index_of(length), b.index(1)];
        bounds = if level == &loops[0] { normalized } else { bounds };
        lengths.push(Some(FoldResult::Value(normalized[1])));
        let (counter, old) = (level.induction_variable(b), AffineMap::new(1, 2, [AffineExpr::dim(0) * &s1 + &s0]));
        let users: Vec<_> = counter.uses(b).collect();
        let inside = &mut b.at(InsertionPoint::at_start(b, innermost));
        let old = inside.apply(&old, &[counter.into(), lower, step]);
        let old = inside.index_of(old);
        users.into_iter().for_each(|operand| b.set_use(operand, old));
    }
    let total = lengths
        .iter()
        .flatten()
        .fold(FoldResult::index(b, 1), |total, &length| b.evaluate(&s0 * &s1, &[total, length]));
    bounds[1] = b.index_of(total);
    bounds.into_iter().enumerate().for_each(|(position, bound)| b.set_operand(band[0], position, bound));
    flatten(b, band, |b, counter| b.delinearize(counter, &lengths));
    Ok(())
}

fn coalesce_affine(b: &mut Builder, band: &[Operation]) -> Verdict {
    let loops: Vec<affine::ForOp> = band.iter().filter_map(|op| op.cast(b)).collect();
    if loops.iter().any(|level| level.lower_bound_map(b).as_constant() != Some(0) || level.step(b) != 1) {
        return Err("a loop is not normalized".into());
    }
    if loops.iter().any(|level| !level.initial(b).is_empty()) {
        return Err("a loop carries values".into());
    }
    if loops
        .iter()
        .flat_map(|level| level.upper_bound_operands(b))
        .any(|&operand| !is_valid_symbol(b, operand, band[0]))
    {
        return Err("a bound is not a symbol, so the product of the bounds is not affine".into());
    }
    let (d0, s0) = (AffineExpr::dim(0), AffineExpr::symbol(0));
    let combine =
        |b: &mut Builder, expr, pair: [Value; 2]| apply(b, AppliedMap::new(&AffineMap::new(1, 1, [expr]), &pair));
    let (raised, mut lengths, mut total) =
        (to_raise(loops.iter().map(|&level| may_be_reversed(b, level)).collect()), Vec::new(), None);
    for (&level, is_raised) in loops.iter().zip(raised) {
        let [_, upper] = bounds_of(b, level);
        let length = if upper.map.results.len() == 1 {
            apply(b, upper)
        } else {
            MinOp::build(b, &upper.operands).with("map", upper.map).value()
        };
        let length = if is_raised { MaxOp::build(b, &[length]).with("map", at_least(0)).value() } else { length };
        total = Some(total.map_or(length, |total| combine(b, &d0 * &s0, [total, length])));
        lengths.push(length);
    }
    let [lower, _] = bounds_of(b, loops[0]);
    set_bounds(b, loops[0], [lower, AppliedMap::new(&AffineMap::new(0, 1, [s0.clone()]), total.as_slice())]);
    flatten(b, band, |b, mut rest| {
        let mut counters = Values::new();
        for &length in lengths[1..].iter().rev() {
            counters.insert(0, combine(b, &d0 % &s0, [rest, length]));
            rest = combine(b, d0.floor_div(&s0), [rest, length]);
        }
        counters.insert(0, rest);
        counters
    });
    Ok(())
}

/// Leaves only the first loop, with the old counters as `split` computes them from its own.
fn flatten(b: &mut Builder, band: &[Operation], split: impl FnOnce(&mut Builder, Value) -> Values) {
    let counter = body(b, band[0]).arguments(b)[0];
    let users: Vec<_> = counter.uses(b).collect();
    let counters = split(&mut b.at(InsertionPoint::before(band[1])), counter);
    users.into_iter().for_each(|operand| b.set_use(operand, counters[0]));
    for (&inner, &counter) in band.iter().zip(&counters).skip(1).rev() {
        let initial = &inner.operands(b)[inner.operands(b).len() - inner.results(b).len()..];
        let (block, arguments) = (body(b, inner), [&[counter], initial].concat());
        let results = b.inline_body(block, InsertionPoint::before(inner), &arguments);
        b.replace(inner, &results);
    }
}
