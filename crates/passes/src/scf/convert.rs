//! The passes that turn one kind of loop into another.
//!
//! ```mlir
//! scf.forall (%i) in (%n) {   =>   scf.parallel (%i) = (%c0) to (%n) step (%c1) {
//! scf.forall (%i) in (%n) {   =>   scf.for %i = %c0 to %n step %c1 {
//! scf.for %i = %a to %b …     =>   scf.while (%i = %a) { scf.condition(%i < %b) %i } do {
//! ```

use terrace_dialects::arith::{AddIOp, ArithBuilder};
use terrace_dialects::scf::{ForOp, ForallOp, ScfBuilder};
use terrace_ir::pass::prelude::*;

use crate::conversion::{replace_all, replacements};
use crate::lower::{bound_values, serialize_forall};

/// The pass to `scf.while`.
pub static SCF_FOR_TO_WHILE: Pass = Pass {
    name: "scf-for-to-while",
    summary: "Turns each `scf.for` into an `scf.while` that carries its counter.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        replace_all(pass, root, replacements!(ForOp => for_to_while))?;
        pass.apply_greedily(root, &PatternSet::default(), GreedyOptions::default());
        Ok(())
    },
};

/// The pass to `scf.for`.
pub static SCF_FORALL_TO_FOR: Pass = Pass {
    name: "scf-forall-to-for",
    summary: "Turns each `scf.forall` into a nest of `scf.for`, which carries its shared tensors.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| replace_all(pass, root, replacements!(ForallOp => serialize_forall)),
};

/// The pass to `scf.parallel`.
pub static SCF_FORALL_TO_PARALLEL: Pass = Pass {
    name: "scf-forall-to-parallel",
    summary: "Turns each `scf.forall` that works on buffers into an `scf.parallel`.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        for op in root.find_all::<ForallOp>(pass) {
            ensure!(pass, op, op.outputs(pass).is_empty(), "shares tensors, so it must be bufferized first");
        }
        replace_all(pass, root, replacements!(ForallOp => forall_to_parallel))
    },
};

fn for_to_while(b: &mut Builder, op: ForOp) -> Option<Values> {
    let (body, upper, step, predicate) = (op.body(b), op.upper_bound(b), op.step(b), op.predicate(b));
    let initial = [&[op.lower_bound(b)], op.initial(b)].concat();
    let run = |b: &mut Builder, carried: &[Value]| {
        let (next, point) = (AddIOp::build(b, carried[0], step).value(), b.point);
        [next].into_iter().chain(b.inline_body(body, point, carried)).collect()
    };
    let repeated = b.while_loop(&initial, |b, carried| b.cmpi(predicate, carried[0], upper), run);
    b.copy_discardable_attributes(op, repeated);
    Some(repeated.results(b).skip(1).collect())
}

fn forall_to_parallel(b: &mut Builder, op: ForallOp) -> Option<Values> {
    if op.rank(b) == 0 {
        return serialize_forall(b, op);
    }
    let bounds = bound_values(b, op);
    let parallel = b.parallel_loop(&bounds, |b, counters| _ = op.inline_run(b, counters, &[]));
    if let Some(mapping) = op.attribute(b, "mapping") {
        b.set_attribute(parallel, "mapping", mapping);
    }
    Some(Values::new())
}
