//! The folds and canonical forms of `linalg`, including those of `tensor` operations that use its results.

pub mod fill;
pub mod sizes;

pub(super) mod copies;
pub(super) mod packing;
