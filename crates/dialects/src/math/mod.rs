//! The `math` dialect: the functions of a maths library, on numbers, vectors and tensors.

mod float;
mod integer;
mod meaning;

use terrace_ir::declare::prelude::*;

pub use self::float::*;
pub use self::integer::*;
pub(crate) use self::meaning::fused_multiply_add;
use crate::arith;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "math",
    summary: "Roots, powers, logarithms, trigonometry, rounding and bit counts, on numbers, vectors and tensors.",
    operations: &[float::OPERATIONS, integer::OPERATIONS],
    materialize: Some(arith::materialize),
    retired: &[("math.abs", "math.absf")],
    ..Dialect::EMPTY
};
