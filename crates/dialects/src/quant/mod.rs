//! The `quant` dialect: types that stand for real numbers stored as small integers, and the casts
//! to and from them.

mod cast;
mod meaning;
mod syntax;
mod types;

use terrace_ir::declare::prelude::*;

pub use self::cast::{DequantizeCastOp, QuantizeCastOp, StorageCastOp};
pub use self::types::{Grid, QuantizedType, Scheme, StorageType};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "quant",
    summary: "Real numbers stored as small integers, and the casts to and from them.",
    operations: &[cast::OPERATIONS],
    types: &syntax::TYPES,
    ..Dialect::EMPTY
};
