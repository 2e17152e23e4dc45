//! Loops that threads share.

use terrace_ir::declare::prelude::*;

use crate::arith::ArithBuilder;

type_constraints! {
    COUNT = "`index`, or the `i64` that holds one", |_, ty| ty == Type::INDEX || ty == Type::I64;
}

operations! {
    /// Gives how many threads this call may use, which is at least 1.
    ThreadsOp = "machine.threads"() -> (result: one(COUNT)) {
        traits: PURE,
        format: "$attributes : $type(result)",
        example: "%n = machine.threads : index",
    }

    /// Promises that the iterations of the `scf.for` that it stands directly in are independent, so that up to `count`
    /// threads may share them, and gives the number of the thread that runs this one. Anywhere else it gives 0.
    ThreadOp = "machine.thread"(count: one(COUNT)) -> (result: one(COUNT)) {
        traits: SAME_TYPE,
        effects: [(Write, "")],
        format: " $count$attributes : $type(result)",
        example: "%t = machine.thread %n : index",
    }
}

/// Takes the marks off a loop's body, which is left to thread 0. That must be done before the body
/// moves out of its loop, or they would make a promise about the loop around it.
pub fn keep_serial(ir: &mut Ir, body: Block) {
    for mark in body.operations(ir).filter(|op| op.is::<ThreadOp>(ir)).collect::<Vec<_>>() {
        let b = &mut Builder::rewriting(ir, mark);
        let zero = b.integer(mark.result(b).ty(b), 0);
        b.replace(mark, &[zero]);
    }
}
