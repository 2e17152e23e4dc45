//! `vectorize-loops`: runs several iterations of a loop side by side, in 128-bit vectors.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {         scf.for %i = %c0 to %whole step %c4 {
//!   %0 = memref.load %a[%i]                   %0 = vector.load %a[%i] : vector<4xf32>
//!   %1 = arith.mulf %0, %0 : f32       =>     %1 = arith.mulf %0, %0 : vector<4xf32>
//!   memref.store %1, %b[%i]                   vector.store %1, %b[%i]
//! }                                         }
//!                                           scf.for %i = %whole to %n step %c1 { as before }
//! ```
//!
//! A sum that must keep its order is not vectorised. The loop around it is instead: each lane then has a sum of
//! its own. This file chooses the loops, [`forms`] says what becomes of each operation, and [`widen`] rewrites.

mod extremes;
mod forms;
mod widen;

use terrace_dialects::arith::{AtomicKind, SelectOp};
use terrace_dialects::machine::CheckAccessOp;
use terrace_dialects::scf::{ForOp, IfOp};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use self::forms::Forms;
pub(super) use self::widen::counting;
use super::loops::{has_vectors, loops_inside_out, outer_loops};
use crate::analysis::{
    Access, Aliases, Variation, accesses_within, is_counted, reorderable_kind, typical_trips, weight, work,
};

/// The pass.
pub static VECTORIZE_LOOPS: Pass = Pass {
    name: "vectorize-loops",
    summary: "Runs several iterations of a loop at once, where no dependence forbids it.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// The most vectors that a loop works on at once, to hide latency and spread the loop's own cost.
const MAX_COPIES: u64 = 4;
/// What the copies of a body may weigh together, if no sum has to wait for itself.
const MAX_WEIGHT: u64 = 32;
/// A loop of open length needs remainders, which a shorter one does not make up for.
const MIN_OPEN_WORK: u64 = 32;
/// How many sums stay in registers, and how many rows may be gathered from at a time.
const MAX_SUMS: u64 = 8;
const MAX_ROWS: u64 = 8;

/// How a loop is to be widened: into `copies` copies of its body, each on one vector.
struct Plan {
    forms: Forms,
    copies: usize,
    /// How each value that the loop carries is combined.
    reductions: Vec<AtomicKind>,
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    pass.share_constants();
    let (aliases, mut declined) = (Aliases::around(pass, module), Vec::new());
    for select in module.find_all::<SelectOp>(pass) {
        extremes::name(&mut Builder::rewriting(pass, select), select);
    }
    for repeated in loops_inside_out(pass, module) {
        extremes::compare_bits(&mut Builder::rewriting(pass, repeated), repeated);
    }
    for repeated in outer_loops(pass, module) {
        vectorize_nest(pass, &aliases, repeated, &mut declined);
    }
    declined.retain(|&(repeated, _)| !has_vectors(pass, repeated));
    for (repeated, reason) in declined {
        pass.remark(repeated, format_args!("this loop is not vectorised, because {reason}"));
    }
    Ok(())
}

/// Whether the loop, or any inside it, is now vectorised.
fn vectorize_nest(ir: &mut Ir, aliases: &Aliases, repeated: ForOp, declined: &mut Vec<(ForOp, String)>) -> bool {
    let (inner, earlier) = (outer_loops(ir, *repeated), declined.len());
    let holds_only_sums = inner.iter().all(|inner| !inner.initial(ir).is_empty());
    let mut found = holds_only_sums.then(|| plan(ir, aliases, repeated));
    if !found.as_ref().is_some_and(|plan| plan.as_ref().is_ok_and(|plan| !plan.forms.gathers)) {
        let done: Vec<_> = inner.iter().map(|&inner| vectorize_nest(ir, aliases, inner, declined)).collect();
        if done.contains(&true) {
            return true;
        }
        let is_brief = |inner: &ForOp| inner.trip_count(ir).is_some_and(|count| count < MAX_ROWS);
        found = found.or_else(|| inner.iter().all(is_brief).then(|| plan(ir, aliases, repeated)));
    }
    match found {
        Some(Ok(plan)) => {
            widen::widen(ir, repeated, &plan);
            declined.truncate(earlier);
            return true;
        }
        // A loop that still has a bounds check has had its remark.
        Some(Err(reason)) if repeated.find_all::<CheckAccessOp>(ir).is_empty() => declined.push((repeated, reason)),
        _ => {}
    }
    false
}

fn plan(ir: &Ir, aliases: &Aliases, repeated: ForOp) -> Result<Plan, String> {
    let require = |condition: bool, reason: &str| if condition { Ok(()) } else { Err(reason.to_string()) };
    let reductions = (0..repeated.initial(ir).len()).map(|position| reduction(ir, repeated, position));
    let reductions =
        reductions.collect::<Option<Vec<_>>>().ok_or("it carries a value from one iteration to the next")?;
    require(is_counted(ir, repeated), "it does not count an index in steps of 1")?;
    let accesses = accesses_within(ir, repeated).map_err(|op| format!("of the effects of `{}`", op.name(ir)))?;
    let (variation, mut sums) = (Variation::of(ir, &[repeated]), reductions.len() as u64);
    for op in repeated.preorder(ir).skip(1).filter(|op| !op.regions(ir).is_empty()) {
        let control = if op.is::<IfOp>(ir) { op.operands(ir) } else { &op.operands(ir)[..3] };
        require(!variation.changes(control, 0), "its iterations take different paths")?;
        sums = sums.max(op.results(ir).len() as u64);
    }
    let mut stores = accesses.iter().filter(|access| access.stored.is_some());
    require(stores.all(|store| variation.changes(&store.indices, 0)), "every iteration writes the same element")?;
    let forms = Forms::of(ir, repeated, &variation)?;

    let (lanes, body) = (forms.lanes as u64, repeated.preorder(ir).map(|op| weight(ir, op)).sum::<u64>().max(1));
    let room = MAX_SUMS.checked_div(sums).map_or(MAX_WEIGHT / body, |room| room.min(2 * MAX_WEIGHT / body));
    let room = if forms.gathers { room.min(MAX_ROWS / lanes) } else { room };
    let most = 1 << room.min(typical_trips(ir, repeated) / lanes).clamp(1, MAX_COPIES).ilog2();
    let is_ample = |count: u64| count >= lanes;
    let may_be_ample = || work(ir, *repeated) >= MIN_OPEN_WORK;
    require(repeated.trip_count(ir).map_or_else(may_be_ample, is_ample), "it has too few iterations")?;
    let obstacle = |copies: u64| forbidding_dependence(ir, aliases, repeated, &accesses, (copies * lanes) as i64);
    let copies = if most > 1 && obstacle(most).is_none() { most as usize } else { 1 };
    match (copies == 1).then(|| obstacle(1)).flatten().map(|pair| pair.map(|access| describe(ir, access))) {
        Some([first, second]) => Err(format!("{second} may depend on {first} of an earlier iteration")),
        None => Ok(Plan { forms, copies, reductions }),
    }
}

/// How a carried value is combined with a new term in each iteration, if nothing else needs it and the order is free.
fn reduction(ir: &Ir, repeated: ForOp, position: usize) -> Option<AtomicKind> {
    let (old, new) = (repeated.carried(ir)[position], repeated.body(ir).yielded(ir)[position]);
    let op = new.defining_op(ir).filter(|op| op.operands(ir).contains(&old))?;
    reorderable_kind(ir, op).filter(|_| old.has_one_use(ir) && new.has_one_use(ir))
}

/// Side by side, each operation runs for `count` iterations before the next one starts. That turns
/// a dependence around if its later iteration's access comes first in the body, or may.
fn forbidding_dependence<'a>(
    ir: &Ir,
    aliases: &Aliases,
    repeated: ForOp,
    accesses: &'a [Access],
    count: i64,
) -> Option<[&'a Access; 2]> {
    let inner_loop = |access: &Access| {
        access.op.ancestors(ir).take_while(|&op| op != *repeated).filter(|op| op.is::<ForOp>(ir)).last()
    };
    accesses.iter().enumerate().find_map(|(position, first)| {
        let around = inner_loop(first);
        let is_reordered = |&(other, second): &(usize, &Access)| {
            other <= position || around.is_some_and(|inner| inner.contains(ir, second.op))
        };
        let mut reordered = accesses.iter().enumerate().filter(is_reordered).map(|(_, second)| [first, second]);
        reordered.find(|[first, second]| first.may_depend(ir, aliases, second, repeated, Some(1..=count - 1)))
    })
}

fn describe(ir: &Ir, access: &Access) -> String {
    let line = access.op.location(ir).position(ir).map(|position| format!(" on line {}", position.line));
    format!("the {}{}", if access.stored.is_some() { "store" } else { "load" }, line.unwrap_or_default())
}
