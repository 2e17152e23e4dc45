//! Upstream's passes on structured operations.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Linalg", passes: &[] };
