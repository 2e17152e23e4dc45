//! The `chlo` dialect: special functions, implicit broadcasts and other operations that expand to StableHLO.

mod arrays;
mod attributes;
mod broadcasting;
mod functions;
mod rules;

use terrace_ir::declare::prelude::*;

pub use self::arrays::*;
pub use self::attributes::{ComparisonDirection, ComparisonType, Precision, RaggedDotDimensions};
pub use self::broadcasting::*;
pub use self::functions::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "chlo",
    summary: "Special functions, implicit broadcasts and other operations that expand to StableHLO.",
    operations: &[functions::OPERATIONS, broadcasting::OPERATIONS, arrays::OPERATIONS],
    attributes: attributes::SYNTAX,
    materialize: Some(crate::stablehlo::materialize),
    ..Dialect::EMPTY
};
