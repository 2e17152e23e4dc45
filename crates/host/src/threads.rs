//! How a host lends threads to a module that has loops for them to share.
//!
//! The module schedules the work itself. A host only starts *helpers* on the module's memory, each in a
//! call of [`HELP`], and writes their number in each [context](crate::layout::HELPERS). A call never waits for a helper
//! that has not taken work, so they may start late, or not at all.

/// The export that a helper calls, with its number, from 1 up, and a null context. It returns once it is dismissed.
pub const HELP: &str = "terrace help";
/// The export that makes every helper return if it is given 1, and lets them come back if it is given 0, with a null
/// context. A helper that the engine stops must dismiss the others,
/// so that the call in progress stops and does not wait for ever.
pub const DISMISS: &str = "terrace dismiss";
/// The most threads that share a loop.
pub const MAX_THREADS: usize = 255;

/// The symbol that native code calls for `machine.wait`, with its operands.
pub const WAIT: &str = "terrace_wait";
/// The symbol that native code calls for `machine.notify`, with its operand.
pub const NOTIFY: &str = "terrace_notify";
