//! The `cf` dialect: branches between the blocks of a region.

mod branch;
mod builder;
mod canonicalize;
mod switch;

use terrace_ir::declare::prelude::*;

pub use self::branch::{AssertOp, BranchOp, CondBranchOp};
pub use self::builder::CfBuilder;
pub(crate) use self::canonicalize::assume_in;
pub use self::switch::SwitchOp;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "cf",
    summary: "Branches between blocks, and assertions.",
    operations: &[branch::OPERATIONS, switch::OPERATIONS],
    retired: &[("assert", "cf.assert"), ("br", "cf.br"), ("cond_br", "cf.cond_br"), ("switch", "cf.switch")],
    ..Dialect::EMPTY
};
