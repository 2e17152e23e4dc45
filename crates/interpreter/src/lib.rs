//! The reference meaning of every operation that Terrace runs.
//!
//! The interpreter depends on no lowering, so it is what passes and compiled engines are compared
//! with. It is written to be plainly right rather than fast.
//!
//! Poison and uninitialised values pass freely through arithmetic and memory. One stops the run
//! only when it is observed: printed, branched on, used as an index, a size or a divisor, or
//! returned to the host. `vector.vscale` is 1, and reductions go in ascending order.

mod datum;
mod entry;
mod evaluator;
mod meaning;
mod memory;
mod pause;
mod stop;
mod trace;

pub use self::entry::{Finished, Options, run, run_with};
pub use self::memory::Access;
pub use self::pause::{LiveValue, Pause, pause};
pub use self::stop::{Cause, Stop};
pub use self::trace::{Event, trace};

/// The stack that [`run`] needs to reach the deepest recursion that it allows.
pub const STACK_BYTES: usize = 1 << 30;
