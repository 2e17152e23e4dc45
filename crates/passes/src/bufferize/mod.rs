//! From tensors to buffers, and the passes that place and free those.

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family { title: "Bufferization", passes: &[] };
