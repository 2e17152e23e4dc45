//! Upstream's passes on affine loops and accesses.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Affine loops", passes: &[] };
