//! Upstream's passes that write arithmetic in simpler arithmetic.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Expansions", passes: &[] };
