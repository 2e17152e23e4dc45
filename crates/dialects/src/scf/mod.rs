//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod branch;
mod builder;
mod canonicalize;
mod loops;

use terrace_ir::declare::prelude::*;

pub use self::branch::{ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp};
pub use self::builder::ScfBuilder;
pub use self::loops::{ConditionOp, ForOp, WhileOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "scf",
    summary: "Structured control flow: loops and conditionals whose bodies are regions.",
    operations: &[loops::OPERATIONS, branch::OPERATIONS],
    materialize: Some(crate::arith::materialize),
    ..Dialect::EMPTY
};
