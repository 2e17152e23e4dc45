//! The `machine` dialect: what machine form needs beyond `func`, `cf`, `arith` and `vector`.
//!
//! Machine form is the last stage, which both emitters encode. An address is an `i32` for
//! WebAssembly and an `i64` natively.

mod check;
mod memory;

use terrace_ir::declare::prelude::*;

pub use self::check::{CheckAccessOp, CheckBuilder, CheckOp};
pub use self::memory::{AddressOp, ContextOp, CopyOp, DataOp, GrowOp, LoadOp, MemoryBuilder, StoreOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "machine",
    summary: "Terrace's own operations for run-time checks and flat memory.",
    operations: &[check::OPERATIONS, memory::OPERATIONS],
    ..Dialect::EMPTY
};
