//! `outline-threads`: moves each loop that threads may share into a function over a range of its
//! iterations, and adds the [`scheduler`] that hands such ranges out.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {        machine.store %x, %record
//!   %t = machine.thread %count        =>   scf.if (%count > 1 and %n > 1) { call @"terrace share"(0, %n, %count) }
//!   … %x …                                 else { call @"terrace loop 0"(0, %n, 0) }
//! }
//! ```
//!
//! A helper has no context, so a loop that may stop, allocate or print stays on the calling thread.

mod outline;
mod scheduler;

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::{CallOp, FuncOp};
use terrace_dialects::machine::{CheckOp, ContextOp, GrowOp, MemoryBuilder, ThreadOp, ThreadsOp, keep_serial};
use terrace_dialects::scf::ForOp;
use terrace_host::layout::HELPERS;
use terrace_ir::pass::prelude::*;

use self::outline::Outliner;
use super::memref::{ADDRESS_BITS, address_type};
use super::traps::{Callee, classify};

/// The pass.
pub static OUTLINE_THREADS: Pass = Pass {
    name: "outline-threads",
    summary: "Moves each loop that threads may share into a function, and adds the scheduler that shares it.",
    options: &[ADDRESS_BITS],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let (address, functions) = (address_type(pass), module.children(pass).filter_map(|op| op.cast::<FuncOp>(pass)));
    let functions: Vec<_> = functions.filter(|function| !function.is_external(pass)).collect();
    functions.iter().for_each(|&function| count_threads(pass, function, address));

    let defined: HashSet<_> = functions.iter().map(|function| function.sym_name(pass)).collect();
    let is_import = |op: Operation| op.cast::<CallOp>(pass).is_some_and(|call| !defined.contains(call.callee(pass)));
    let callees = classify(pass, &functions, &|op| needs_context(pass, op) || is_import(op) || op.is::<ThreadOp>(pass));
    let marks = functions.iter().flat_map(|function| function.find_all::<ThreadOp>(pass));
    let (marks, mut outliner): (Vec<_>, _) = (marks.collect(), Outliner::new(module, address));
    // Outer loops come first, wherever their marks stand.
    let bodies: HashSet<_> = marks.iter().filter_map(|mark| mark.parent_block(pass)).collect();
    let mut loops = module.find_all::<ForOp>(pass);
    loops.retain(|repeated| bodies.contains(&repeated.body(pass)));
    for repeated in loops {
        let Some(count) = thread_count(pass, repeated) else { continue };
        let is_bound = |op: &Operation| match op.cast::<CallOp>(pass) {
            Some(call) => callees.get(call.callee(pass)) != Some(&Callee::Returns),
            None => needs_context(pass, *op),
        };
        let obstacle = repeated.preorder(pass).find(is_bound);
        match obstacle {
            Some(_) => pass.remark(repeated, "this loop stays on one thread, because it may stop, allocate or print"),
            None => outliner.outline(pass, repeated, count),
        }
    }
    let left: Vec<_> = marks.iter().filter_map(|mark| mark.parent_block(pass)).collect();
    left.into_iter().for_each(|body| keep_serial(pass, body));
    outliner.finish(pass)
}

/// Reads the number of threads where a function starts, which is outside all its loops.
fn count_threads(ir: &mut Ir, function: FuncOp, address: Type) {
    let (entry, mut threads) = (function.body(ir).entry(ir).expect("it has a body"), None);
    for op in function.find_all::<ThreadsOp>(ir) {
        let b = &mut Builder::rewriting(ir, op);
        let threads = *threads.get_or_insert_with(|| {
            let b = &mut b.at(InsertionPoint::at_start(b, entry));
            let context = ContextOp::build(b).returning(&[address]).value();
            let (helpers, one) = (b.load_at(context, HELPERS, Type::I64), b.integer(Type::I64, 1));
            b.addi(helpers, one)
        });
        let threads = b.resize(threads, op.result(b).ty(b), false);
        b.replace(op, &[threads]);
    }
}

fn needs_context(ir: &Ir, op: Operation) -> bool {
    op.is::<CheckOp>(ir) || op.is::<ContextOp>(ir) || op.is::<GrowOp>(ir)
}

/// How many threads may share a loop, if its marks agree on that before it starts, and it may be more than one.
fn thread_count(ir: &Ir, repeated: ForOp) -> Option<Value> {
    repeated.parent_block(ir).filter(|_| repeated.initial(ir).is_empty())?;
    let mut counts = repeated.body(ir).operations(ir).filter_map(|op| Some(op.cast::<ThreadOp>(ir)?.count(ir)));
    let count = counts.next().filter(|&count| counts.all(|other| other == count))?;
    let is_several = count.constant_integer(ir).is_none_or(|count| count > 1);
    (is_several && !count.is_defined_inside(ir, repeated)).then_some(count)
}
