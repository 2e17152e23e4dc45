//! Dependences: pairs of runs of accesses that reach one element, at least one of them to write it.

use terrace_dialects::affine::ForOp;
use terrace_ir::prelude::*;

use super::{Access, Instance, Memory, Space, loops_around};

/// Dependences are tested in pairs, so a nest with more accesses than this is left alone.
const MAX_ACCESSES: usize = 256;

/// A test grows quickly with the loops around its accesses, so a nest with more than this is left alone.
const MAX_DEPTH: usize = 16;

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

/// Declines a nest that is too large to test.
///
/// # Errors
/// If it is.
pub fn check_size(ir: &Ir, accesses: &[Access]) -> Verdict {
    let is_small =
        accesses.len() <= MAX_ACCESSES && accesses.iter().all(|access| loops_around(ir, access.op).len() <= MAX_DEPTH);
    is_small
        .then_some(())
        .ok_or_else(|| format!("it has more than {MAX_ACCESSES} accesses, or more than {MAX_DEPTH} levels"))
}

/// The pairs of one of `ours` and one of `theirs` that pass `test`, and whether they are in the
/// order of the text if those are one list. Of pairs that differ only by twins, just the first is given.
pub fn distinct_pairs<'a>(
    ir: &Ir,
    [ours, theirs]: [&[&'a Access]; 2],
    test: &dyn Fn(&Access, &Access) -> bool,
) -> Vec<(&'a Access, &'a Access, bool)> {
    let first_twin =
        |list: &[&Access], at: usize| list.iter().position(|other| other.is_twin(ir, list[at])).unwrap_or(at);
    let [our_twins, their_twins]: [Vec<_>; 2] =
        [ours, theirs].map(|list| (0..list.len()).map(|at| first_twin(list, at)).collect());
    let mut seen = HashSet::default();
    let positions = (0..ours.len()).flat_map(|a| (0..theirs.len()).map(move |b| (a, b)));
    let new =
        positions.filter(|&(a, b)| seen.insert((our_twins[a], their_twins[b], a < b)) && test(ours[a], theirs[b]));
    new.map(|(a, b)| (ours[a], theirs[b], a < b)).collect()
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
    check_size(ir, accesses)?;
    let instances @ [first, second] = Instance::pair(carrier);
    // Each iteration has its own copy of what it allocates.
    let shared: Vec<_> =
        accesses.iter().filter(|access| !access.allocation(ir).is_some_and(|op| carrier.contains(ir, op))).collect();
    for (earlier, later, _) in distinct_pairs(ir, [&shared; 2], &|a, b| memory.may_conflict(ir, a, b)) {
        let mut space = Space::new(ir);
        space.meet((earlier, first), (later, second));
        let distance = space.counter(carrier, second) - space.counter(carrier, first);
        space.polyhedron.add_inequality(distance - 1);
        if test(&mut space, instances) {
            return Err(dependence(ir, earlier, later, fault));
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
    let is_just_before = |store: &Access| {
        store.op.parent_block(ir) == load.op.parent_block(ir)
            && store.op.is_before(ir, load.op)
            && store.place(ir) == load.place(ir)
    };
    stores.clone().any(is_just_before)
        || space.is_covered_by(stores.flat_map(|store| {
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
