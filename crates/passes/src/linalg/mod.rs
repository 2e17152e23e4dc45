//! The passes on structured operations.

mod decompose;
mod elementwise;
mod generalize;
mod loops;
mod pad;
mod rewriting;

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Linalg",
    passes: &[
        &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
        &pad::CONVERT_TENSOR_TO_LINALG,
        &decompose::DECOMPOSE_LINALG,
        &generalize::LINALG_GENERALIZE_NAMED_OPS,
        &loops::CONVERT_LINALG_TO_LOOPS,
        &loops::CONVERT_LINALG_TO_AFFINE_LOOPS,
        &loops::CONVERT_LINALG_TO_PARALLEL_LOOPS,
    ],
};
