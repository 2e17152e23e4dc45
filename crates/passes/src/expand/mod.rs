//! Upstream's passes that write arithmetic in simpler arithmetic.

mod arith;
mod complex;
mod fma;
mod math;
mod quant;
mod small_floats;

use terrace_ir::pass::Family;
use terrace_ir::prelude::*;

pub(crate) use self::arith::{
    ceiling_quotient, floor_quotient, integer_extreme, scale_down, scale_up, unsigned_ceiling_quotient,
};
pub use self::complex::EXPAND_COMPLEX;
pub use self::quant::LOWER_QUANT_OPS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Expansions",
    passes: &[
        &arith::ARITH_EXPAND,
        &math::MATH_EXPAND_OPS,
        &fma::MATH_UPLIFT_TO_FMA,
        &complex::CONVERT_COMPLEX_TO_STANDARD,
        &complex::EXPAND_COMPLEX,
        &quant::LOWER_QUANT_OPS,
    ],
};

/// Whether a formula for `op` can have constants like its operands.
fn can_have_constants(ir: &Ir, op: Operation) -> bool {
    op.operand_types(ir)
        .into_iter()
        .all(|ty| (!ty.is_shaped(ir) || ty.has_static_shape(ir)) && matches!(ty.element(ir).width(ir), Some(1..=128)))
}

const NO_CONSTANTS: &str = "not expanded: its formula needs a static shape, and elements of 1 to 128 bits";
