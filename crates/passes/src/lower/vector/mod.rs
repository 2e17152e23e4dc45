//! From vectors of any shape to those of 128 bits, in two steps. `expand-vectors` leaves only
//! operations that move elements or work on each by itself, and `split-vectors` cuts those up.

mod build;
mod expand;
mod memory;
mod pieces;
mod rearrange;
mod reduce;
mod split;

pub(crate) use self::build::{MAX_ELEMENTS, extract_all, joined, ordinal, pick, positions, reinterpret};
pub use self::expand::EXPAND_VECTORS;
pub(crate) use self::pieces::{lanes, piece_types};
pub use self::split::SPLIT_VECTORS;
