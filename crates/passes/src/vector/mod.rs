//! Upstream's lowerings of vector operations.

mod mask;
mod multi_reduction;
mod to_scf;

use terrace_ir::pass::prelude::*;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Vectors",
    passes: &[&to_scf::CONVERT_VECTOR_TO_SCF, &mask::LOWER_VECTOR_MASK, &multi_reduction::LOWER_VECTOR_MULTI_REDUCTION],
};

/// The most rows that one operation is unrolled into.
const MAX_UNROLLED: i64 = 1 << 14;

/// Applies `patterns` from the last operation to the first, and folds and erases what it can on the way.
fn simplify(pass: &mut PassContext, root: Operation, patterns: &PatternSet) {
    pass.apply_greedily(root, patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
}
