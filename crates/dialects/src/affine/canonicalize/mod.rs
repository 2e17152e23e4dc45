//! The folds and the canonical forms of affine operations.

mod control;
mod digits;
mod maps;
mod memory;

pub(super) use self::control::*;
pub(super) use self::digits::*;
pub(super) use self::maps::*;
pub(super) use self::memory::*;
