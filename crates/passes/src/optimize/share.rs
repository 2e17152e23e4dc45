//! `share-loops`: lets threads share the outermost loops that are known to have independent iterations, if they do
//! enough work. Each thread gets a copy of the buffers that an iteration allocates.
//!
//! ```mlir
//! scf.for %i = … {                           %n = machine.threads
//!   %t = memref.alloc() : memref<64xf32>     %t = memref.alloc(%n) : memref<?x96xf32>
//!   memref.store %x, %t[%j]             =>   scf.for %i = … {
//! } {terrace.independent}                      %own = machine.thread %n
//!                                              memref.store %x, %t[%own, %j]
//!                                            }
//! ```
//!
//! An iteration does the same whichever thread runs it, so results do not depend on how many there are.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::{ThreadOp, ThreadsOp, size_of};
use terrace_dialects::memref::{AllocOp, AllocaOp, DeallocOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::buffers::scratch;
use super::loops::{INDEPENDENT, offset, outer_loops};
use crate::analysis::{headroom, is_only_indexed, typical_trips, weight, work};

/// The pass.
pub static SHARE_LOOPS: Pass = Pass {
    name: "share-loops",
    summary: "Marks the large loops with independent iterations for threads to share.",
    options: &[],
    scope: Scope::Local,
    run: |pass: &mut PassContext, root| {
        share_within(pass, root);
        for repeated in root.find_all::<ForOp>(pass) {
            if repeated.attribute(pass, INDEPENDENT).is_some() {
                pass.remove_attribute(repeated, INDEPENDENT);
            }
        }
        Ok(())
    },
};

/// About how many instructions make up for waking a thread, and for the cache lines that change hands.
pub(super) const MIN_WORK: u64 = 100_000;
/// A loop with fewer iterations cannot be shared evenly, so one inside it is preferred.
const AMPLE_TRIPS: u64 = 4;
/// The bytes between the buffers of two threads, which keeps them out of each other's cache lines.
const GAP: i64 = 128;

/// Whether any loop is now shared.
fn share_within(ir: &mut Ir, parent: Operation) -> bool {
    let loops = outer_loops(ir, parent);
    let share_nest = |repeated: ForOp| {
        if repeated.children(ir).any(|op| op.is::<ThreadOp>(ir)) {
            return true;
        }
        match typical_trips(ir, repeated).saturating_mul(headroom(ir, repeated)) >= AMPLE_TRIPS {
            true => share(ir, repeated).is_some() || share_within(ir, *repeated),
            false => share_within(ir, *repeated) || share(ir, repeated).is_some(),
        }
    };
    loops.into_iter().map(share_nest).collect::<Vec<_>>().contains(&true)
}

fn share(ir: &mut Ir, repeated: ForOp) -> Option<()> {
    repeated.attribute(ir, INDEPENDENT).filter(|_| repeated.trip_count(ir).is_none_or(|count| count > 1))?;
    let is_allocation = |op: &Operation| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir);
    let allocations: Vec<_> = repeated.preorder(ir).filter(is_allocation).collect();
    let is_invariant = |value: &Value| !value.is_defined_inside(ir, repeated);
    allocations.iter().all(|&op| op.operands(ir).iter().all(is_invariant) && is_only_indexed(ir, op)).then_some(())?;

    let end = InsertionPoint::after(ir, repeated);
    let b = &mut Builder::rewriting(ir, repeated);
    let (work, least) = (estimate(b, *repeated, repeated), b.index(MIN_WORK as i64));
    let is_large = Some(b.cmpi(IntegerPredicate::Uge, work, least)).filter(|own| own.constant_integer(b) != Some(0))?;
    let (threads, one) = (ThreadsOp::build(b).returning(&[Type::INDEX]).value(), b.index(1));
    let (count, start) = (b.select(is_large, threads, one), InsertionPoint::at_start(b, repeated.body(b)));
    let thread = ThreadOp::build(&mut b.at(start), count).value();
    for allocation in allocations {
        privatize(&mut b.standing_for(allocation), allocation, [count, thread], end);
    }
    Some(())
}

/// The work of `op` in `nest`, from the bounds that are known before the nest and guesses for the others.
fn estimate(b: &mut Builder, op: Operation, nest: ForOp) -> Value {
    let is_open = |own: &ForOp| {
        own.trip_count(b).is_none()
            && own.step(b).ty(b) == Type::INDEX
            && own.step(b).constant_integer(b) > Some(0)
            && [own.lower_bound(b), own.upper_bound(b)].iter().all(|bound| !bound.is_defined_inside(b, nest))
    };
    if !op.find_all::<ForOp>(b).iter().any(is_open) {
        return b.index(work(b, op).min(1 << 40) as i64);
    }
    let repeated = op.cast::<ForOp>(b).map(|own| (own, is_open(&own)));
    let (flat, nested): (Vec<_>, Vec<_>) = op.children(b).partition(|child| child.regions(b).is_empty());
    let own = b.index(flat.into_iter().map(|child| weight(b, child)).sum::<u64>() as i64);
    let once = nested.into_iter().fold(own, |sum, child| {
        let more = estimate(b, child, nest);
        b.addi(sum, more)
    });
    let trips = match repeated {
        Some((own, true)) => {
            let end = b.maxsi(own.upper_bound(b), own.lower_bound(b));
            let distance = b.subi(end, own.lower_bound(b));
            b.divui(distance, own.step(b))
        }
        _ => b.index(repeated.map_or(1, |(own, _)| typical_trips(b, own) as i64)),
    };
    b.muli(once, trips)
}

/// In a load or a store, the indices follow the buffer.
fn privatize(b: &mut Builder, allocation: Operation, [count, thread]: [Value; 2], end: InsertionPoint) {
    let (old, ty) = (allocation.result(b), allocation.result(b).ty(b));
    let mut dynamic = Values::from(allocation.operands(b)).into_iter();
    let shape = ty.shape(b.ctx);
    let size = |&size: &i64| (size == DYNAMIC).then(|| dynamic.next()).flatten().unwrap_or_else(|| b.index(size));
    let mut sizes: Values = shape.iter().map(size).collect();
    let row = ty
        .shape(b)
        .iter()
        .skip(1)
        .fold(size_of(b, ty.element(b)).unwrap_or(1), |row, &size| row.saturating_mul(size.max(1)));
    if let Some(first) = sizes.first_mut() {
        *first = offset(b, *first, 1 + (GAP - 1) / row.max(1));
    }
    let sizes: Vec<_> = [count].into_iter().chain(sizes).map(|size| FoldResult::of(b, size)).collect();
    let new = scratch(b, &sizes, ty.element(b), end);
    for user in old.users(b).collect::<Vec<_>>() {
        if user.is::<DeallocOp>(b) {
            b.erase(user);
            continue;
        }
        let placed = |&operand: &Value| if operand == old { vec![new, thread] } else { vec![operand] };
        let operands: Values = user.operands(b).iter().flat_map(placed).collect();
        b.set_operands(user, &operands);
    }
    b.erase(allocation);
}
