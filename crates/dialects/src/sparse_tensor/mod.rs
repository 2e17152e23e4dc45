//! The `sparse_tensor` dialect.

use terrace_ir::declare::prelude::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { name: "sparse_tensor", ..Dialect::EMPTY };
