//! `outline-threads`: lowers the operations that mark a loop as shared.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::machine::{ContextOp, MemoryBuilder, ThreadOp, ThreadsOp, keep_serial};
use terrace_host::layout::HELPERS;
use terrace_ir::pass::prelude::*;

use super::memref::{ADDRESS_BITS, address_type};

/// The pass.
pub static OUTLINE_THREADS: Pass = Pass {
    name: "outline-threads",
    summary: "Moves each loop that threads may share into a function, and adds the scheduler that shares it.",
    options: &[ADDRESS_BITS],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let address = address_type(pass);
    for op in module.find_all::<ThreadsOp>(pass) {
        let b = &mut Builder::rewriting(pass, op);
        let context = ContextOp::build(b).returning(&[address]).value();
        let (helpers, one) = (b.load_at(context, HELPERS, Type::I64), b.integer(Type::I64, 1));
        let threads = b.addi(helpers, one);
        let threads = b.resize(threads, op.result(b).ty(b), false);
        b.replace(op, &[threads]);
    }
    let bodies: Vec<_> = module.find_all::<ThreadOp>(pass).iter().filter_map(|op| op.parent_block(pass)).collect();
    bodies.into_iter().for_each(|body| keep_serial(pass, body));
    Ok(())
}
