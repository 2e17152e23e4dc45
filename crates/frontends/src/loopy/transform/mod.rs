//! The transformations that a script calls. Each changes how a kernel runs, and keeps what it computes.

mod calls;
mod fuse;
mod inames;
mod instructions;
mod rules;
mod split;
mod storage;

pub use self::split::Split;
pub use self::storage::Staging;
