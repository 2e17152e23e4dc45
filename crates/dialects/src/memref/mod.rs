//! The `memref` dialect.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { name: "memref", ..Dialect::EMPTY };
