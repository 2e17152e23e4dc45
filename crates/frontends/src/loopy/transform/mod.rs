//! The transformations that a script calls. Each changes how a kernel runs, and keeps what it computes.

mod arrays;
mod calls;
mod footprint;
mod fuse;
mod inames;
mod instructions;
mod precompute;
mod rules;
mod split;
mod storage;
mod unify;

pub use self::footprint::Staging;
pub use self::split::Split;
