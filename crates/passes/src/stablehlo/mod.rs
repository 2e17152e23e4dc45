//! The passes on StableHLO and CHLO.

mod chlo;
mod composites;
mod prints;
mod quantized;
mod refine;
mod scalar;
mod simplify;
mod to_linalg;
mod tuples;

use terrace_ir::pass::Family;

pub use self::chlo::CHLO_LEGALIZE_TO_STABLEHLO;
pub use self::composites::STABLEHLO_LEGALIZE_COMPOSITE_TO_CALL;
pub use self::prints::STABLEHLO_EXPAND_PRINTS;
pub use self::quantized::STABLEHLO_LEGALIZE_QUANTIZED_OP_TO_QDQ;
pub use self::refine::{STABLEHLO_REFINE_ARGUMENTS, STABLEHLO_REFINE_SHAPES};
pub use self::simplify::{STABLEHLO_AGGRESSIVE_SIMPLIFICATION, STABLEHLO_CANONICALIZE_DYNAMISM};
pub use self::to_linalg::STABLEHLO_LEGALIZE_TO_LINALG;
pub use self::tuples::STABLEHLO_FLATTEN_TUPLES;

/// The passes.
pub const FAMILY: Family = Family {
    title: "StableHLO",
    passes: &[
        &STABLEHLO_AGGRESSIVE_SIMPLIFICATION,
        &STABLEHLO_REFINE_ARGUMENTS,
        &STABLEHLO_REFINE_SHAPES,
        &STABLEHLO_CANONICALIZE_DYNAMISM,
        &CHLO_LEGALIZE_TO_STABLEHLO,
        &STABLEHLO_LEGALIZE_COMPOSITE_TO_CALL,
        &STABLEHLO_EXPAND_PRINTS,
        &STABLEHLO_FLATTEN_TUPLES,
        &STABLEHLO_LEGALIZE_QUANTIZED_OP_TO_QDQ,
        &STABLEHLO_LEGALIZE_TO_LINALG,
    ],
};
