//! The `index` dialect: arithmetic on sizes and subscripts, which in Terrace have 64 bits.

mod binary;
mod cast;
mod compare;
mod constant;
mod simplify;

use terrace_ir::declare::prelude::*;

pub use self::binary::*;
pub use self::cast::{CastSOp, CastUOp};
pub use self::compare::{CmpOp, Predicate};
pub use self::constant::{BoolConstantOp, ConstantOp, SizeOfOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "index",
    summary: "Arithmetic, comparisons and casts on `index`, the type of sizes and subscripts.",
    operations: &[constant::OPERATIONS, binary::OPERATIONS, compare::OPERATIONS, cast::OPERATIONS],
    attributes: &[Predicate::SYNTAX],
    materialize: Some(constant::materialize),
    ..Dialect::EMPTY
};
