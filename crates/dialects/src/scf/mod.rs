//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod branch;
mod builder;
mod canonicalize;
mod carried;
mod forall;
mod loops;
mod parallel;

use terrace_ir::declare::prelude::*;

pub use self::branch::{ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp};
pub(crate) use self::branch::{parse_branches, print_branches, verify_else};
pub use self::builder::ScfBuilder;
pub(crate) use self::carried::{Carried, print_carried};
pub use self::forall::{ForallOp, InParallelOp};
pub use self::loops::{ConditionOp, ForOp, WhileOp};
pub use self::parallel::{ParallelOp, ReduceOp, ReduceReturnOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "scf",
    summary: "Structured control flow: loops and conditionals whose bodies are regions.",
    operations: &[loops::OPERATIONS, branch::OPERATIONS, parallel::OPERATIONS, forall::OPERATIONS],
    materialize: Some(crate::arith::materialize),
    retired: &[
        ("loop.for", "scf.for"),
        ("loop.if", "scf.if"),
        ("loop.parallel", "scf.parallel"),
        ("loop.reduce", "scf.reduce"),
        ("loop.reduce.return", "scf.reduce.return"),
        ("loop.yield", "scf.yield"),
        ("loop.terminator", "scf.yield"),
        ("scf.foreach_thread", "scf.forall"),
        ("scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"),
        ("scf.foreach_thread.parallel_insert_slice", "tensor.parallel_insert_slice"),
    ],
    ..Dialect::EMPTY
};
