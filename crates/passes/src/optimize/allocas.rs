//! `promote-allocas`: keeps a stack variable in SSA values, carried through loops and conditionals.
//!
//! ```mlir
//! %sum = memref.alloca() : memref<f32>
//! memref.store %zero, %sum[]                   %1 = scf.for %i = … iter_args(%0 = %zero) {
//! scf.for %i = … {                        =>     %next = arith.addf %0, %x : f32
//!   %0 = memref.load %sum[]                      scf.yield %next : f32
//!   %next = arith.addf %0, %x : f32            }
//!   memref.store %next, %sum[]
//! }
//! ```

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::memref::AllocaOp;
use terrace_dialects::scalar::Scalar;
use terrace_dialects::scf::{ForOp, IfOp, YieldOp};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use super::loops::{also_yield, carry, extra_result, with_extra_result};
use crate::analysis::Access;

/// The pass.
pub static PROMOTE_ALLOCAS: Pass = Pass {
    name: "promote-allocas",
    summary: "Keeps one-element stack buffers in SSA values.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// For each block, its operations that use the variable or hold one that does, in order.
type Uses = HashMap<Block, Vec<Operation>>;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    for alloca in root.find_all::<AllocaOp>(pass) {
        let Some((home, mut uses)) = alloca.parent_block(pass).and_then(|home| Some((home, uses(pass, alloca, home)?)))
        else {
            continue;
        };
        let ty = alloca.result(pass).ty(pass).element(pass);
        let unset = Builder::rewriting(pass, alloca).splat(ty, 0);
        promote(pass, home, &mut uses, unset, false);
        pass.erase(alloca);
    }
    Ok(())
}

fn uses(ir: &Ir, alloca: AllocaOp, home: Block) -> Option<Uses> {
    let (variable, mut uses) = (alloca.result(ir), Uses::default());
    let element = variable.ty(ir).element(ir);
    let is_number = Scalar::supports(ir, element) && (!element.is_integer(ir) || element.is_signless_integer(ir));
    (variable.ty(ir).element_count(ir)? == 1 && is_number).then_some(())?;
    for mut op in variable.users(ir) {
        Access::of(ir, op).filter(|access| access.memref == variable)?;
        loop {
            uses.entry(op.parent_block(ir)?).or_default().push(op);
            if op.parent_block(ir) == Some(home) {
                break;
            }
            op = op.parent_op(ir).filter(|parent| parent.is::<ForOp>(ir) || parent.is::<IfOp>(ir))?;
        }
    }
    for users in uses.values_mut() {
        users.sort_by(|&a, &b| b.is_before(ir, a).cmp(&a.is_before(ir, b)));
        users.dedup();
    }
    Some(uses)
}

/// Whether the value that the variable has before an operation may be read by it, and whether it is sure to be lost.
fn effect(ir: &Ir, op: Operation, uses: &Uses) -> (bool, bool) {
    if let Some(access) = Access::of(ir, op) {
        return (access.stored.is_none(), access.stored.is_some());
    }
    let blocks = op.regions(ir).iter().filter_map(|region| uses.get(&region.entry(ir)?));
    let reads = |users: &Vec<Operation>| {
        users.iter().map(|&user| effect(ir, user, uses)).find(|&(reads, loses)| reads || loses)
    };
    (blocks.filter_map(reads).any(|(reads, _)| reads), false)
}

/// Rewrites a block in which the variable starts as `current`, and returns what it ends as if that is needed. Nothing
/// carries a value that is never read, so that a loop which only uses the variable for scratch has independent iterations.
fn promote(ir: &mut Ir, block: Block, uses: &mut Uses, mut current: Value, mut is_needed: bool) -> Value {
    let users = uses.remove(&block).unwrap_or_default();
    let needs = users.iter().rev().map(|&op| {
        let ((reads, loses), is_needed_after) = (effect(ir, op, uses), is_needed);
        is_needed = reads || is_needed && !loses;
        is_needed_after || reads && op.is::<ForOp>(ir)
    });
    let needs: Vec<_> = needs.collect();
    for (op, is_needed) in users.into_iter().zip(needs.into_iter().rev()) {
        if let Some(access) = Access::of(ir, op) {
            current = access.stored.unwrap_or(current);
            ir.replace(op, &[current][..access.stored.is_none().into()]);
        } else if !is_needed {
            for inner in op.regions(ir).iter().filter_map(|region| region.entry(ir)).collect::<Vec<_>>() {
                promote(ir, inner, uses, current, false);
            }
        } else if let Some(repeated) = op.cast::<ForOp>(ir) {
            let (repeated, carried) = carry(ir, repeated, current);
            let body = repeated.body(ir);
            let next = promote(ir, body, uses, carried, true);
            also_yield(ir, body, next);
            current = extra_result(ir, *repeated);
        } else {
            let ty = current.ty(ir);
            let branch = with_extra_result(ir, op, None, ty);
            for region in branch.regions(ir).to_vec() {
                let arm = region.entry(ir).unwrap_or_else(|| empty_arm(ir, branch, region));
                let last = promote(ir, arm, uses, current, true);
                also_yield(ir, arm, last);
            }
            current = extra_result(ir, branch);
        }
    }
    current
}

fn empty_arm(ir: &mut Ir, branch: Operation, region: Region) -> Block {
    let arm = ir.append_block(region, &[], Location::UNKNOWN);
    YieldOp::build(&mut Builder::rewriting(ir, branch).at(InsertionPoint::at_end(arm)), &[]).finish();
    arm
}
