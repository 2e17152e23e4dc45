//! The `func` dialect: functions and calls.

mod call;
mod function;

use terrace_ir::declare::prelude::*;

pub use self::call::{CallIndirectOp, CallOp, ConstantOp};
pub use self::function::{FuncBuilder, FuncOp, ReturnOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "func",
    summary: "Functions and calls.",
    operations: &[function::OPERATIONS, call::OPERATIONS],
    retired: &[
        ("func", "func.func"),
        ("builtin.func", "func.func"),
        ("std.call", "func.call"),
        ("std.call_indirect", "func.call_indirect"),
        ("std.return", "func.return"),
    ],
    ..Dialect::EMPTY
};
