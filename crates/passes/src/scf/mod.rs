//! Upstream's passes on `scf` loops.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Structured control flow", passes: &[] };
