//! The messages with which a run stops, so that every engine gives the same. Each `{}` is a number.

/// A scalar access outside its dimension.
pub const INDEX_OUT_OF_BOUNDS: &str = "index {} is out of bounds for a dimension of size {}";
/// A vector access outside its buffer.
pub const VECTOR_OUT_OF_BOUNDS: &str = "this vector access reaches outside its buffer";
/// A DMA outside its buffer.
pub const TRANSFER_OUT_OF_BOUNDS: &str = "this transfer reaches outside its buffer";
/// A view that is not within what it is a view of.
pub const VIEW_OUT_OF_BOUNDS: &str = "this view reaches outside its source";
/// A cast, copy or reshape between shapes or layouts that turn out to differ.
pub const SHAPE_MISMATCH: &str = "a size, stride or offset is {}, but must be {}";
/// An integer division by zero.
pub const DIVISION_BY_ZERO: &str = "integer division by zero";
/// The smallest integer divided by -1.
pub const DIVISION_OVERFLOW: &str = "integer division overflows";
/// A loop that would never advance.
pub const STEP_NOT_POSITIVE: &str = "a loop's step must be positive";
/// A negative size, or more memory than there is.
pub const ALLOCATION_FAILED: &str = "this buffer cannot be allocated: a size is negative or too large";
/// Freeing twice.
pub const DOUBLE_FREE: &str = "this buffer has been freed already";
/// Too many calls in progress.
pub const CALLS_TOO_DEEP: &str = "recursion is more than {} calls deep";
/// `ub.unreachable`.
pub const UNREACHABLE: &str = "reached code that is marked unreachable";
/// An access outside the sandbox on a helper thread.
pub const HELPER_STOPPED: &str = "the engine stopped a thread that shares this loop";
