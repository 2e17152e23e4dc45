//! The `bufferization` dialect.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { name: "bufferization", ..Dialect::EMPTY };
