//! `control-flow-sink`: moves a computation into the one branch that uses it.
//!
//! ```mlir
//! %0 = arith.muli %a, %b : i32        scf.if %c {
//! scf.if %c {                    =>     %0 = arith.muli %a, %b : i32
//!   vector.print %0 : i32               vector.print %0 : i32
//! }                                   }
//! ```

use terrace_dialects::{linalg, scf};
use terrace_ir::pass::prelude::*;

/// The pass.
pub static CONTROL_FLOW_SINK: Pass = Pass {
    name: "control-flow-sink",
    summary: "Moves each operation that has no effects into the branch that holds all its uses.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut use_counts = HashMap::default();
    for op in root.postorder(pass) {
        if op.is::<scf::IfOp>(pass) || op.is::<scf::IndexSwitchOp>(pass) {
            for branch in op.regions(pass).iter().filter_map(|region| region.entry(pass)).collect::<Vec<_>>() {
                sink_into(pass, branch, &mut use_counts);
            }
        }
    }
    Ok(())
}

/// Uses are counted and not searched, since a constant may have a great many.
fn sink_into(ir: &mut Ir, branch: Block, use_counts: &mut HashMap<Operation, usize>) {
    let (mut pending, mut uses_inside): (Vec<_>, _) = (branch.operations(ir).collect(), HashMap::default());
    let mut has_affine = false;
    pending.iter().for_each(|&op| has_affine |= count_uses(ir, op, &mut uses_inside));
    while let Some(user) = pending.pop() {
        for op in user.operands(ir).iter().filter_map(|operand| operand.defining_op(ir)).collect::<Vec<_>>() {
            let all_uses = || op.results(ir).map(|result| result.uses(ir).count()).sum();
            let is_local = op.parent_block(ir) != Some(branch)
                && uses_inside[&op] == *use_counts.entry(op).or_insert_with(all_uses);
            // An index may be an affine symbol only by virtue of where it stands.
            let is_tied = op.is::<linalg::IndexOp>(ir)
                || has_affine && !op.has(ir, Traits::CONSTANT) && op.result_types(ir).contains(&Type::INDEX);
            if is_local && !is_tied && op.has_no_effects(ir) {
                ir.move_to(op, InsertionPoint::at_start(ir, branch));
                has_affine |= count_uses(ir, op, &mut uses_inside);
                pending.push(op);
            }
        }
    }
}

/// Adds the uses at or inside `user` to the counts. Returns whether an affine operation is there.
fn count_uses(ir: &Ir, user: Operation, counts: &mut HashMap<Operation, usize>) -> bool {
    user.preorder(ir).fold(false, |has_affine, inner| {
        let used = inner.operands(ir).iter().filter_map(|operand| operand.defining_op(ir));
        used.for_each(|op| *counts.entry(op).or_default() += 1);
        has_affine || super::is_affine(ir, inner)
    })
}
