//! The passes on structured operations.

mod decompose;
mod elementwise;
mod fusion;
mod generalize;
mod loops;
mod nest;
mod pad;
mod rewriting;
mod shapes;
mod specialize;
mod unit_dims;

use terrace_ir::pass::Family;

pub use self::decompose::DECOMPOSE_LINALG;
pub use self::elementwise::CONVERT_ELEMENTWISE_TO_LINALG;
pub use self::loops::CONVERT_LINALG_TO_LOOPS;
pub(crate) use self::rewriting::with_all;
pub(crate) use self::shapes::resolve_size;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Linalg",
    passes: &[
        &elementwise::CONVERT_ELEMENTWISE_TO_LINALG,
        &pad::CONVERT_TENSOR_TO_LINALG,
        &decompose::DECOMPOSE_LINALG,
        &generalize::LINALG_GENERALIZE_NAMED_OPS,
        &specialize::LINALG_SPECIALIZE_GENERIC_OPS,
        &unit_dims::LINALG_FOLD_UNIT_EXTENT_DIMS,
        &fusion::LINALG_FUSE_ELEMENTWISE_OPS,
        &loops::CONVERT_LINALG_TO_LOOPS,
        &loops::CONVERT_LINALG_TO_AFFINE_LOOPS,
        &loops::CONVERT_LINALG_TO_PARALLEL_LOOPS,
    ],
};
