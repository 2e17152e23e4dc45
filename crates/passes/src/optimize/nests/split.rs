//! `split-loops`: where a loop reads one element throughout and writes it in a single iteration, splits the loop
//! there. In the other two parts the element is a constant.
//!
//! ```mlir
//! for j in 0..n: a[j] += a[k]   =>   for j in 0..k: …    for j in k..k + 1: …    for j in k + 1..n: …
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::scf::ForOp;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::analysis::{Access, Aliases, accesses_within, is_plain, typical_trips};
use crate::optimize::loops::{loops_inside_out, offset};

/// The pass.
pub static SPLIT_LOOPS: Pass = Pass {
    name: "split-loops",
    summary: "Splits a loop at the one iteration that writes an element which all of them read.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// A shorter loop would have parts too short for vectors.
const MIN_TRIPS: u64 = 32;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let aliases = Aliases::around(pass, module);
    for repeated in loops_inside_out(pass, module) {
        let Some(point) = crossing(pass, &aliases, repeated) else { continue };
        let b = &mut Builder::rewriting(pass, repeated);
        let edges = [None, Some(point), Some(offset(b, point, 1)), None];
        for part in edges.windows(2) {
            let (lower, upper) = (repeated.lower_bound(b), repeated.upper_bound(b));
            let lower = part[0].map_or(lower, |edge| b.maxsi(lower, edge));
            let upper = part[1].map_or(upper, |edge| b.minsi(upper, edge));
            let copy = b.copy(*repeated, &mut Mapping::default());
            b.set_operand_group(copy, "lower_bound", &[lower]);
            b.set_operand_group(copy, "upper_bound", &[upper]);
        }
        b.erase(repeated);
    }
    Ok(())
}

/// The value of the counter at which a store reaches the element of a fixed load. It is in bounds if the loop runs.
fn crossing(ir: &Ir, aliases: &Aliases, repeated: ForOp) -> Option<Value> {
    let is_flat = repeated.children(ir).all(|op| op.regions(ir).is_empty());
    (is_flat && is_plain(ir, repeated) && typical_trips(ir, repeated) >= MIN_TRIPS).then_some(())?;
    let (accesses, counter) = (accesses_within(ir, repeated).ok()?, repeated.induction_variable(ir));
    let is_fixed = |load: &&Access| load.op.operands(ir).iter().all(|own| !own.is_defined_inside(ir, repeated));
    accesses.iter().filter(|access| access.stored.is_none()).filter(is_fixed).find_map(|load| {
        let store = accesses.iter().find(|store| store.stored.is_some() && store.memref == load.memref)?;
        let dimension = store.indices.iter().position(|&index| index == counter)?;
        store.may_depend(ir, aliases, load, repeated, None).then_some(load.indices[dimension])
    })
}
