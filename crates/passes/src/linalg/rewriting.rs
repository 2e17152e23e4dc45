//! Gathering and applying the patterns of a pass on structured operations.

use terrace_dialects::linalg::LinalgOp;
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

/// Adds `pattern` for every kind of structured operation.
pub fn on_structured(patterns: PatternSet, pattern: Pattern) -> PatternSet {
    LinalgOp::declarations().fold(patterns, |patterns, kind| patterns.with(kind, pattern))
}

/// Adds several patterns for one kind of operation.
pub fn with_all(patterns: PatternSet, kind: &'static Declaration, added: &[Pattern]) -> PatternSet {
    added.iter().fold(patterns, |patterns, &pattern| patterns.with(kind, pattern))
}

/// Adds the canonical patterns of some kinds of operation.
pub fn with_canonical(patterns: PatternSet, kinds: &[&'static Declaration]) -> PatternSet {
    kinds.iter().fold(patterns, |patterns, kind| with_all(patterns, kind, kind.canonicalize))
}

/// Applies the patterns from the last operation to the first, until nothing changes.
pub fn apply(pass: &mut PassContext, root: Operation, patterns: &PatternSet) {
    pass.apply_greedily(root, patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
}
