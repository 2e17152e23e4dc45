//! `reduce-strength`: replaces the multiplications in a loop's addresses by pointers that step
//! along, and moves constants into the accesses' offsets.
//!
//! ```mlir
//! scf.for %i = … {                           scf.for %i = … iter_args(%p = %base) {
//!   %0 = %base + (%i + 1) * 4           =>     %1 = machine.load %p + 4
//!   %1 = machine.load %0                       scf.yield %p + 4
//! }                                          }
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::machine::{LoadOp, StoreOp};
use terrace_dialects::scf::ForOp;
use terrace_host::layout::LOWEST_ADDRESS;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::{also_yield, carry};
use crate::analysis::Polynomial;

/// The pass.
pub static REDUCE_STRENGTH: Pass = Pass {
    name: "reduce-strength",
    summary: "Steps pointers through loops in place of computing each address afresh.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// More pointers than this would not stay in registers.
const MAX_POINTERS: usize = 12;

/// Accesses whose addresses differ by small constants.
struct Group {
    /// The lowest of the addresses.
    address: Polynomial,
    members: Vec<(Operation, i64)>,
}

fn run(pass: &mut PassContext, root: Operation) -> Result {
    pass.share_constants();
    let mut by_loop: Vec<(ForOp, Vec<(Polynomial, Operation)>)> = Vec::new();
    let mut positions = HashMap::default();
    for op in root.preorder(pass) {
        let load = op.cast::<LoadOp>(pass).map(|op| (op.address(pass), op.offset(pass)));
        let access = load.or_else(|| op.cast::<StoreOp>(pass).map(|op| (op.address(pass), op.offset(pass))));
        let Some(((address, offset), repeated)) =
            access.and_then(|access| Some((access, op.enclosing::<ForOp>(pass)?)))
        else {
            continue;
        };
        let position = *positions.entry(repeated).or_insert(by_loop.len());
        by_loop.resize(by_loop.len().max(position + 1), (repeated, Vec::new()));
        let mut address = Polynomial::of(pass, address);
        address.constant = terrace_ir::sign_extend(
            address.constant.wrapping_add(offset) as u128,
            address_type(pass, op).width(pass).unwrap_or(64),
        ) as i64;
        by_loop[position].1.push((address, op));
    }
    // Rebuilding a loop replaces its results, so the addresses that use them go first.
    for (repeated, accesses) in by_loop.into_iter().rev() {
        reduce(pass, repeated, groups(accesses));
    }
    Ok(())
}

fn address_type(ir: &Ir, access: Operation) -> Type {
    access.operands(ir).last().expect("the address is the last operand").ty(ir)
}

fn groups(mut accesses: Vec<(Polynomial, Operation)>) -> Vec<Group> {
    accesses.sort_by(|(a, _), (b, _)| (&a.terms, a.constant).cmp(&(&b.terms, b.constant)));
    let mut groups: Vec<Group> = Vec::new();
    for (address, op) in accesses {
        let is_near = |group: &&mut Group| {
            group.address.terms == address.terms && address.constant.abs_diff(group.address.constant) <= LOWEST_ADDRESS
        };
        match groups.last_mut().filter(is_near) {
            Some(group) => group.members.push((op, address.constant - group.address.constant)),
            None => groups.push(Group { address, members: vec![(op, 0)] }),
        }
    }
    groups
}

fn reduce(ir: &mut Ir, mut repeated: ForOp, mut groups: Vec<Group>) {
    let (counter, body) = (repeated.induction_variable(ir), repeated.body(ir));
    groups.retain(|group| {
        let (start, slope) = group.address.split(counter);
        let is_stale = |factor: Value| factor.parent_block(ir).is_none();
        !start.factors().chain(slope.factors()).any(|factor| factor.is_defined_inside(ir, repeated) || is_stale(factor))
    });
    for group in groups.into_iter().take(MAX_POINTERS).filter(|_| !repeated.is_unsigned(ir)).collect::<Vec<_>>() {
        let ((start, slope), ty) = (group.address.split(counter), address_type(ir, group.members[0].0));
        let b = &mut Builder::rewriting(ir, repeated);
        let [lower, step] = [repeated.lower_bound(b), repeated.step(b)].map(|bound| b.resize(bound, ty, true));
        let (start, slope) = (start.build(b, ty), slope.build(b, ty));
        let (skipped, stride) = (b.muli(slope, lower), b.muli(slope, step));
        let mut pointer = b.addi(start, skipped);
        if stride.constant_integer(b) != Some(0) {
            (repeated, pointer) = carry(b, repeated, pointer);
            let next = b.at(InsertionPoint::before_terminator(b, body)).addi(pointer, stride);
            also_yield(b, body, next);
        }
        for (op, offset) in group.members {
            ir.set_operand_group(op, "address", &[pointer]);
            ir.set_attribute(op, "offset", offset as i32);
        }
    }
}
