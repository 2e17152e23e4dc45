//! Upstream's lowerings of vector operations.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Vectors", passes: &[] };
