//! `replace-scalars`: keeps array elements, and vectors of them, in SSA values. A load takes the value that was last
//! stored or loaded there, and an element that a loop keeps returning to is read before the loop
//! and written after it.
//!
//! ```mlir
//! scf.for %k = … {                        %0 = memref.load %c[%i]
//!   %0 = memref.load %c[%i]               %2 = scf.for %k = … iter_args(%sum = %0) {
//!   %1 = arith.addf %0, %x : f32     =>     %1 = arith.addf %sum, %x : f32
//!   memref.store %1, %c[%i]                 scf.yield %1 : f32
//! }                                       }
//!                                         memref.store %2, %c[%i]
//! ```

use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::scf::ForOp;
use terrace_dialects::vector;
use terrace_ir::declare::Effect;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::{also_yield, carry, extra_result, guard, loops_inside_out};
use super::recurrence::carry_recurrences;
use crate::analysis::{Access, Aliases, accesses_of_any_width};

/// The pass.
pub static REPLACE_SCALARS: Pass = Pass {
    name: "replace-scalars",
    summary: "Keeps array elements in SSA values, within a block and across a loop.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// How many elements a block remembers.
const MAX_REMEMBERED: usize = 32;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let aliases = Aliases::around(pass, module);
    for repeated in loops_inside_out(pass, module) {
        let repeated = promote_elements(pass, &aliases, repeated);
        carry_recurrences(pass, &aliases, repeated);
    }
    let blocks: Vec<_> =
        module.preorder(pass).flat_map(|op| op.regions(pass)).flat_map(|region| region.blocks(pass)).collect();
    blocks.into_iter().for_each(|block| forward_values(pass, &aliases, block));
    Ok(())
}

fn forward_values(ir: &mut Ir, aliases: &Aliases, block: Block) {
    // The last access to each element, with its value and whether a store there may have been read since.
    let mut known: Vec<(Access, Value, bool)> = Vec::new();
    for op in block.body(ir) {
        let Some(access) = Access::of_any_width(ir, op) else {
            if !op.has_no_effects(ir) {
                let spares = |memref, effect, target: Option<Value>| {
                    effect == Effect::Read || target.is_some_and(|target| !aliases.may_alias(ir, target, memref))
                };
                known.retain(|(earlier, ..)| {
                    op.all_effects(ir, &|_, effect, target| spares(earlier.memref, effect, target))
                });
                known.iter_mut().for_each(|(.., is_read)| *is_read = true);
            }
            continue;
        };
        match (known.iter().find(|(earlier, ..)| earlier.is_same_element(ir, &access)), access.stored) {
            (Some(&(_, value, _)), None) => {
                ir.replace(op, &[value]);
                continue;
            }
            (Some((earlier, _, false)), Some(_)) if earlier.stored.is_some() => ir.erase(earlier.op),
            _ => {}
        }
        known.retain_mut(|(earlier, _, is_read)| {
            let overlaps = earlier.stored.or(access.stored).is_some() && earlier.may_overlap(ir, aliases, &access);
            *is_read |= overlaps;
            !overlaps || access.stored.is_none()
        });
        known.drain(..known.len().saturating_sub(MAX_REMEMBERED));
        let value = access.stored.unwrap_or_else(|| op.result(ir));
        known.push((access, value, false));
    }
}

fn promote_elements(ir: &mut Ir, aliases: &Aliases, mut repeated: ForOp) -> ForOp {
    let Ok(accesses) = accesses_of_any_width(ir, repeated) else { return repeated };
    let body = repeated.body(ir);
    let is_fixed = |access: &Access| {
        access.op.parent_block(ir) == Some(body)
            && access.indices.iter().chain([&access.memref]).all(|value| !value.is_defined_inside(ir, repeated))
    };
    let mut groups: Vec<Vec<&Access>> = Vec::new();
    for access in accesses.iter().filter(|access| is_fixed(access)) {
        match groups.iter_mut().find(|group| group[0].is_same_element(ir, access)) {
            Some(group) => group.push(access),
            None => groups.push(vec![access]),
        }
    }
    groups.retain(|group| {
        let strongest = group.iter().find(|access| access.stored.is_some()).unwrap_or(&group[0]);
        let mut others = accesses.iter().filter(|other| group.iter().all(|access| access.op != other.op));
        others.all(|other| match strongest.width(ir).max(other.width(ir)) {
            1 => !strongest.may_depend(ir, aliases, other, repeated, None),
            _ => !strongest.may_conflict(ir, aliases, other) || !strongest.may_overlap(ir, aliases, other),
        })
    });
    if !groups.is_empty() {
        guard(ir, repeated);
    }
    for group in groups {
        let (Access { memref, indices, .. }, last_store) =
            (group[0], group.iter().rfind(|access| access.stored.is_some()));
        let (ty, is_vector) = (group[0].value(ir).ty(ir), Access::of(ir, group[0].op).is_none());
        let mut b = Builder::rewriting(ir, group[0].op);
        let b = &mut b.at(InsertionPoint::before(repeated));
        let mut current = match is_vector {
            true => vector::LoadOp::build(b, *memref, indices).returning(&[ty]).value(),
            false => LoadOp::build(b, *memref, indices).value(),
        };
        if last_store.is_some() {
            (repeated, current) = carry(ir, repeated, current);
        }
        for op in group.iter().map(|access| access.op) {
            // An earlier group may have replaced the value that was stored.
            let stored = Access::of_any_width(ir, op).and_then(|access| access.stored);
            current = stored.unwrap_or(current);
            ir.replace(op, &[current][..stored.is_none().into()]);
        }
        if let Some(store) = last_store {
            also_yield(ir, body, current);
            let (last, after) = (extra_result(ir, *repeated), InsertionPoint::after(ir, repeated));
            let mut b = Builder::rewriting(ir, store.op);
            match is_vector {
                true => _ = vector::StoreOp::build(&mut b.at(after), last, *memref, indices).finish(),
                false => _ = StoreOp::build(&mut b.at(after), last, *memref, indices).finish(),
            }
        }
    }
    repeated
}
