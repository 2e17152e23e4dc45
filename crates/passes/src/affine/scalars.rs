//! `affine-scalrep`: uses the value that an element is known to hold in place of loading it, and
//! erases the stores and buffers that nothing reads any more.
//!
//! ```mlir
//! affine.store %x, %m[%i + 1]
//! %0 = affine.load %m[%i + 1]        =>   %1 = arith.addf %x, %x : f32
//! %1 = arith.addf %0, %0 : f32            affine.store %1, %m[%i + 1]
//! affine.store %1, %m[%i + 1]
//! ```

use terrace_dialects::memref::DeallocOp;
use terrace_ir::pass::prelude::*;

use super::polyhedral::{Access, Instance, Memory, Space, Verdict, ancestor_in, dependence, may_depend};
use crate::analysis::Aliases;

/// The pass.
pub static SCALAR_REPLACEMENT: Pass = Pass {
    name: "affine-scalrep",
    summary: "Forwards affine stores to loads, and erases repeated loads, overwritten stores and buffers that are never read.",
    options: &[],
    scope: Scope::On("func.func"),
    run,
};

/// How many accesses may lie between two that are compared.
const MAX_DISTANCE: usize = 1024;

/// How many of those may need a dependence test.
const MAX_TESTS: usize = 32;

fn run(pass: &mut PassContext, function: Operation) -> Result {
    let memory = Memory::around(pass, function);
    let forwarded = remove_redundant(pass, function, &memory, Redundancy::LoadAfterStore);
    remove_redundant(pass, function, &memory, Redundancy::StoreBeforeStore);
    forwarded.iter().for_each(|load| _ = erase_unread_buffer(pass, load));
    remove_redundant(pass, function, &memory, Redundancy::LoadAfterLoad);
    Ok(())
}

/// Two accesses to the same elements, of which the one named first is not needed.
#[derive(Clone, Copy, PartialEq)]
enum Redundancy {
    LoadAfterStore,
    StoreBeforeStore,
    LoadAfterLoad,
}

/// Erases the accesses that are redundant in one way, and gives them.
fn remove_redundant(pass: &mut PassContext, function: Operation, memory: &Memory, kind: Redundancy) -> Vec<Access> {
    let accesses = Access::within(pass, function);
    let (starts_with_store, ends_with_store) =
        (kind != Redundancy::LoadAfterLoad, kind == Redundancy::StoreBeforeStore);
    let mut seen: HashMap<_, Vec<usize>> = HashMap::default();
    let (offsets, mut redundant) = (constant_offsets(pass, &accesses), Vec::new());
    for (position, later) in accesses.iter().enumerate() {
        let Some(place) = later.place(pass) else { continue };
        let starts = seen.entry(place).or_default();
        let mut near = starts.iter().rev().take_while(|&&start| position - start <= MAX_DISTANCE);
        let nearest = near.find_map(|&start| {
            let block = accesses[start].op.parent_block(pass)?;
            Some((start, block, ancestor_in(pass, block, later.op)?))
        });
        if later.is_write == starts_with_store {
            starts.push(position);
        }
        let Some((start, block, outer)) = nearest.filter(|_| later.is_write == ends_with_store) else { continue };
        let earlier = &accesses[start];
        if ends_with_store && outer != later.op || kind == Redundancy::LoadAfterStore && never_runs(pass, later.op) {
            continue;
        }
        // What follows in a loop around the later access may run before it, in an earlier iteration.
        let end = position + accesses[position..].partition_point(|access| outer.contains(pass, access.op));
        if end - start > MAX_DISTANCE {
            continue;
        }
        let is_beside = |at: usize| match (&offsets[at], &offsets[position]) {
            (Some(ours), Some(theirs)) => {
                ours.0 == theirs.0 && ours.1 != theirs.1 && !outer.contains(pass, accesses[at].op)
            }
            _ => false,
        };
        let opposite = (start + 1..end).filter(|&at| accesses[at].is_write != later.is_write && !is_beside(at));
        match check_between(pass, memory, opposite.map(|at| &accesses[at]), later, block) {
            Err(reason) if ends_with_store => {
                pass.remark(earlier.op, format_args!("this store is kept, because {reason}"))
            }
            Err(reason) => pass.remark(later.op, format_args!("this load is kept, because {reason}")),
            Ok(()) if ends_with_store => redundant.push(earlier.clone()),
            Ok(()) => {
                let (loaded, known) = (later.value(pass), earlier.value(pass));
                pass.replace_uses(loaded, known);
                starts.pop_if(|last| *last == position);
                redundant.push(later.clone());
            }
        }
    }
    redundant.iter().for_each(|access| pass.erase(access.op));
    redundant
}

/// For each access to one element, a number that it shares with those whose subscripts differ from
/// its own only by constants, and those constants. That tells most of an unrolled loop apart quickly.
fn constant_offsets(ir: &Ir, accesses: &[Access]) -> Vec<Option<(usize, Vec<i64>)>> {
    let mut families = HashMap::default();
    let split = |access: &Access| {
        let (memref, _, operands, map) = access.place(ir)?;
        (access.lanes(ir).is_empty() && Aliases::is_injective(ir, memref)).then_some(())?;
        let mut rows: Vec<_> =
            map.results.iter().map(|result| result.linear_coefficients(0, map.symbols)).collect::<Option<_>>()?;
        let (constants, next) = (rows.iter_mut().filter_map(Vec::pop).collect(), families.len());
        Some((*families.entry((memref, operands, rows)).or_insert(next), constants))
    };
    accesses.iter().map(split).collect()
}

fn never_runs(ir: &Ir, op: Operation) -> bool {
    Space::new(ir).with(|space| space.enter(op, Instance::pair(op)[0])).is_empty()
}

/// Checks that none of `between` comes before `access` and writes what it loads, or reads what it
/// overwrites, within one run of `block`.
fn check_between<'a>(
    ir: &Ir,
    memory: &Memory,
    between: impl Iterator<Item = &'a Access>,
    access: &Access,
    block: Block,
) -> Verdict {
    let mut aliased = between.filter(|other| other.memref.is_none() || memory.may_conflict(ir, other, access));
    let interfering = aliased.by_ref().take(MAX_TESTS).find(|other| may_depend(ir, other, access, block));
    match interfering {
        Some(other) => Err(dependence(ir, other, access, "comes in between")),
        None if aliased.next().is_some() => {
            Err(format!("more than {MAX_TESTS} accesses in between would have to be tested"))
        }
        None => Ok(()),
    }
}

/// Erases the buffer that `load` used to read, if it is now only written and freed.
fn erase_unread_buffer(ir: &mut Ir, load: &Access) -> Option<()> {
    let memref = load.memref?;
    let allocation =
        memref.defining_op(ir).filter(|&op| op.parent_block(ir).is_some() && Some(op) == load.allocation(ir))?;
    let is_store = |op| Access::affine(ir, op).is_some_and(|store| store.is_write && store.value(ir) != memref);
    let is_unread = memref.users(ir).all(|user| user.is::<DeallocOp>(ir) || is_store(user));
    let doomed: Vec<_> = is_unread.then(|| memref.users(ir).chain([allocation]).collect())?;
    doomed.into_iter().for_each(|op| ir.erase(op));
    Some(())
}
