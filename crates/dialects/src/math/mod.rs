//! The `math` dialect: the functions of a maths library, on numbers, vectors and tensors.

mod float;
mod integer;
mod meaning;

use terrace_ir::declare::prelude::*;

pub use self::float::*;
pub use self::integer::*;
pub(crate) use self::meaning::fused_multiply_add;
pub use self::meaning::{integer_power, inverse_hyperbolic_cosine};
use crate::arith;
use crate::scalar::{fold_constants_if, fold_poison};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "math",
    summary: "Roots, powers, logarithms, trigonometry, rounding and bit counts, on numbers, vectors and tensors.",
    operations: &[float::OPERATIONS, integer::OPERATIONS],
    materialize: Some(arith::materialize),
    retired: &[("math.abs", "math.absf")],
    ..Dialect::EMPTY
};

/// Computes a function of constants or poison. As upstream has it, a number outside its domain is
/// left for the run, whose NaN may be another than this one.
fn fold_constants(ir: &mut Ir, op: Operation) -> Option<Folded> {
    fold_poison(ir, op)
        .or_else(|| fold_constants_if(ir, op, &|x, outcome| outcome.ok().filter(|&bits| !x.makes_nan(bits))))
}
