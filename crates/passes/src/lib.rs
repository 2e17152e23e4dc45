//! Terrace's analyses, transforms and lowerings.
//!
//! A pass with an upstream name does what upstream's does. [`lower()`] takes
//! whatever the user's passes leave down to machine form.

pub mod affine;
pub mod analysis;
pub mod bufferize;
pub mod conversion;
pub mod expand;
pub mod interface;
pub mod linalg;
pub mod lower;
pub mod memref;
pub mod optimize;
pub mod propagate;
pub mod restructure;
pub mod scf;
pub mod transform;
pub mod vector;

mod retired;
mod term;

use terrace_ir::pass::Registry;

pub use self::lower::{Target, lower};

/// Every pass.
pub static REGISTRY: Registry = Registry {
    families: &[
        transform::FAMILY,
        propagate::FAMILY,
        affine::FAMILY,
        restructure::FAMILY,
        scf::FAMILY,
        linalg::FAMILY,
        bufferize::FAMILY,
        memref::FAMILY,
        vector::FAMILY,
        expand::FAMILY,
        optimize::FAMILY,
        lower::FAMILY,
    ],
    retired: retired::NAMES,
};
