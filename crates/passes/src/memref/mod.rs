//! Upstream's passes on views of buffers.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Memrefs", passes: &[] };
