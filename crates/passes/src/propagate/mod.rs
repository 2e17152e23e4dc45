//! The passes that act on what a dataflow analysis finds.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Dataflow", passes: &[] };
