//! Upstream's passes on buffers and on views of them, and on slices of tensors.

mod alias;
mod dims;
mod expand;
mod mem2reg;
mod metadata;
mod normalize;
mod sroa;
mod subset;
mod window;

use terrace_ir::pass::prelude::*;

pub use self::alias::FOLD_MEMREF_ALIAS_OPS;
pub use self::dims::{RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS, RESOLVE_SHAPED_TYPE_RESULT_DIMS};
pub use self::expand::{EXPAND_REALLOC, MEMREF_EXPAND};
pub use self::mem2reg::MEM2REG;
pub use self::metadata::EXPAND_STRIDED_METADATA;
pub use self::normalize::NORMALIZE_MEMREFS;
pub use self::sroa::SROA;
pub use self::subset::FOLD_TENSOR_SUBSET_OPS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Memrefs and tensors",
    passes: &[
        &EXPAND_STRIDED_METADATA,
        &FOLD_MEMREF_ALIAS_OPS,
        &MEMREF_EXPAND,
        &EXPAND_REALLOC,
        &NORMALIZE_MEMREFS,
        &MEM2REG,
        &SROA,
        &FOLD_TENSOR_SUBSET_OPS,
        &RESOLVE_SHAPED_TYPE_RESULT_DIMS,
        &RESOLVE_RANKED_SHAPED_TYPE_RESULT_DIMS,
    ],
};

/// Applies patterns from the last operation to the first, so that a view's users are seen before it is.
fn rewrite_upwards(pass: &mut PassContext, root: Operation, patterns: &PatternSet) -> Result {
    pass.apply_greedily(root, patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
    Ok(())
}
