//! Gathering and applying the patterns of a pass on structured operations.

use terrace_dialects::linalg::LinalgOp;
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

/// Adds `pattern` for every kind of structured operation.
pub fn on_structured(patterns: PatternSet, pattern: Pattern) -> PatternSet {
    LinalgOp::declarations().fold(patterns, |patterns, kind| patterns.with(kind, pattern))
}

/// Adds the canonical patterns of some kinds of operation.
pub fn with_canonical(patterns: PatternSet, kinds: &[&'static Declaration]) -> PatternSet {
    let listed = kinds.iter().flat_map(|&kind| kind.canonicalize.iter().map(move |&pattern| (kind, pattern)));
    listed.fold(patterns, |patterns, (kind, pattern)| patterns.with(kind, pattern))
}

/// Applies the patterns from the last operation to the first, until nothing changes.
pub fn apply(pass: &mut PassContext, root: Operation, patterns: &PatternSet) {
    pass.apply_greedily(root, patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
}
