//! The `vector` dialect.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { name: "vector", ..Dialect::EMPTY };
