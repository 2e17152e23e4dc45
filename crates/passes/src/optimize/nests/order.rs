//! `order-loops`: makes the loop that runs along memory the innermost of its nest, so that it can be vectorised.
//!
//! ```mlir
//! for j, i: sums[j] += a[i, j]   =>   for i, j: sums[j] += a[i, j]
//! ```
//!
//! Only loops that no dependence crosses are moved, so every sum keeps its order.

use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::analysis::{Access, Aliases, Band, Stride, typical_trips};
use crate::optimize::loops::{for_each_band, permute};

/// The pass.
pub static ORDER_LOOPS: Pass = Pass {
    name: "order-loops",
    summary: "Interchanges loops so that the innermost runs along memory.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass: &mut PassContext, module| {
        let aliases = Aliases::around(pass, module);
        for_each_band(pass, module, &mut |ir, band| {
            if let Some(order) = best_order(ir, &aliases, &band) {
                permute(ir, &band, &order);
            }
        });
        Ok(())
    },
};

/// A sum of up to this many terms stays inside, in registers: the lines that it steps across stay in the cache.
const SHORT_SUM: u64 = 128;
/// A shorter loop does not fill a vector, and a shorter sum is mostly the work of ending it.
const MIN_TRIPS: u64 = 4;
const MIN_TERMS: u64 = 8;
/// A row of fewer elements is not worth a loop of its own inside a sum.
const LONG_ROW: u64 = 32;

fn best_order(ir: &Ir, aliases: &Aliases, band: &Band) -> Option<Vec<usize>> {
    let (count, sums) = (band.loops.len(), band.sums());
    let trips = |position: usize| typical_trips(ir, band.loops[position]);
    let cost = |position: usize| {
        let jumps = |access: &&Access| band.variation.stride(ir, access, position) == Stride::Scattered;
        let jumps: usize = band.accesses.iter().filter(jumps).map(|own| if own.stored.is_some() { 3 } else { 2 }).sum();
        (trips(position) < if sums.contains(&position) { MIN_TERMS } else { MIN_TRIPS }, jumps)
    };
    let best = (0..count).rev().min_by_key(|&position| cost(position))?;
    (best + 1 < count).then_some(())?;
    let (mut order, bound): (Vec<_>, Vec<_>) = (0..count).partition(|&position| band.is_free(ir, aliases, position));
    let terms = bound.iter().fold(1_u64, |terms, &position| terms.saturating_mul(trips(position)));
    if order.contains(&best) {
        order.retain(|&position| position != best);
        let stays_outside = bound == sums && (terms <= SHORT_SUM || trips(best) < LONG_ROW);
        order.extend(if stays_outside { [&[best], &bound[..]].concat() } else { [&bound[..], &[best]].concat() });
    } else {
        (bound.last() == Some(&best)).then(|| order.extend(bound))?;
    }
    band.keeps_bounds(ir, &order).then_some(order)
}
