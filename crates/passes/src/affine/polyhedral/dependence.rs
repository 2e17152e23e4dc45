//! Dependences: pairs of runs of accesses that reach one element, at least one of them to write it.

use terrace_dialects::affine::ForOp;
use terrace_ir::prelude::*;

use super::{Access, Instance, Memory, Space};

/// Dependences are tested in pairs, so a nest with more accesses than this is left alone.
const MAX_ACCESSES: usize = 256;

/// Why something is not done, as the words that follow "because".
pub type Reason = String;

/// What a pass may go on with, or why it may not.
pub type Verdict<T = ()> = Result<T, Reason>;

/// Names the dependence of `later` on `earlier`, and says what is wrong with it.
pub fn dependence(ir: &Ir, earlier: &Access, later: &Access, fault: &str) -> Reason {
    let name = |access: &Access| {
        let line = access.op.location(ir).position(ir).map(|position| format!(" on line {}", position.line));
        format!("`{}`{}", access.op.name(ir), line.unwrap_or_default())
    };
    let kind = match (earlier.is_write, later.is_write) {
        (true, false) => "read-after-write",
        (false, true) => "write-after-read",
        _ => "write-after-write",
    };
    let through = if earlier.memref == later.memref { "" } else { ", whose buffers may alias," };
    format!("the {kind} dependence from {} to {}{through} {fault}", name(earlier), name(later))
}

/// Declines a nest that has too many accesses to test.
///
/// # Errors
/// If it has.
pub fn check_size(accesses: &[Access]) -> Verdict {
    (accesses.len() <= MAX_ACCESSES).then_some(()).ok_or_else(|| format!("it has more than {MAX_ACCESSES} accesses"))
}

/// Checks that no dependence goes forward in the loop `carrier`, within one iteration of the loops
/// around it, and passes `test`, which is given the two runs.
///
/// # Errors
/// The first one that may, with `fault`.
pub fn forbid_dependences(
    ir: &Ir,
    memory: &Memory,
    accesses: &[Access],
    (carrier, fault): (ForOp, &str),
    test: &dyn Fn(&mut Space, [Instance; 2]) -> bool,
) -> Verdict {
    check_size(accesses)?;
    let instances @ [first, second] = Instance::pair(carrier);
    // Each iteration has its own copy of what it allocates.
    let shared: Vec<_> =
        accesses.iter().filter(|access| !access.allocation(ir).is_some_and(|op| carrier.contains(ir, op))).collect();
    for &earlier in &shared {
        for &later in shared.iter().filter(|later| memory.may_conflict(ir, earlier, later)) {
            let mut space = Space::new(ir);
            space.meet((earlier, first), (later, second));
            let distance = space.counter(carrier, second) - space.counter(carrier, first);
            space.polyhedron.add_inequality(distance - 1);
            if test(&mut space, instances) {
                return Err(dependence(ir, earlier, later, fault));
            }
        }
    }
    Ok(())
}

/// Checks that the iterations of `repeated`, which makes `accesses`, do not depend on each other.
///
/// # Errors
/// A dependence that it may carry.
pub fn carried_by(ir: &Ir, memory: &Memory, accesses: &[Access], repeated: ForOp) -> Verdict {
    forbid_dependences(ir, memory, accesses, (repeated, "is carried by this loop"), &|space, _| !space.is_empty())
}

/// Whether each element that `load` reads has been written by one of `accesses`, earlier in the same
/// run of `block`.
pub fn is_overwritten_before(ir: &Ir, load: &Access, accesses: &[Access], block: Block) -> bool {
    let ([_, reading], mut space) = (Instance::within(ir, block, load.op), Space::new(ir));
    space.enter(load.op, reading);
    let Some((memref, element)) = load.memref.zip(space.element(load, reading)) else { return false };
    let stores = accesses.iter().filter(|store| store.is_write && store.is_affine_on(memref));
    space.is_covered_by(stores.flat_map(|store| {
        let ([writing, _], mut case) = (Instance::within(ir, block, store.op), space.clone());
        case.enter(store.op, writing);
        let Some(written) = case.element(store, writing) else { return Vec::new() };
        case.equate(&element, &written);
        case.orders((store.op, writing), (load.op, reading))
    }))
}

/// Whether a run of `earlier` may reach the element of a later run of `later`, within one run of `block`.
pub fn may_depend(ir: &Ir, earlier: &Access, later: &Access, block: Block) -> bool {
    let ([first, _], [_, second]) = (Instance::within(ir, block, earlier.op), Instance::within(ir, block, later.op));
    let meeting = Space::new(ir).with(|space| space.meet((earlier, first), (later, second)));
    meeting.allows_order((earlier.op, first), (later.op, second))
}
