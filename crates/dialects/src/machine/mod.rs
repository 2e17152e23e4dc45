//! The `machine` dialect.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { name: "machine", ..Dialect::EMPTY };
