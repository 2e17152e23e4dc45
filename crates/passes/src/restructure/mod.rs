//! Upstream's passes that reshape affine loops and simplify their arithmetic.

mod coalesce;
pub(crate) mod digits;
mod jam;
mod normalize;
mod simplify;
pub(crate) mod trips;
mod unroll;

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Reshaping affine loops",
    passes: &[
        &unroll::UNROLL,
        &jam::UNROLL_AND_JAM,
        &normalize::NORMALIZE,
        &coalesce::COALESCE,
        &simplify::SIMPLIFY_STRUCTURES,
        &digits::EXPAND_INDEX_OPS,
        &digits::EXPAND_INDEX_OPS_AS_AFFINE,
    ],
};
