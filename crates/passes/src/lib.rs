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
pub mod stablehlo;
pub mod transform;
pub mod vector;

mod retired;
mod target;
mod term;

use terrace_ir::pass::{Family, Registry};

pub use self::lower::lower;
pub use self::target::Target;

/// Every pass.
pub static REGISTRY: Registry = Registry {
    families: &[
        transform::FAMILY,
        propagate::FAMILY,
        affine::FAMILY,
        restructure::FAMILY,
        scf::FAMILY,
        stablehlo::FAMILY,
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

/// The passes that [`lower()`] runs on the [essential dialects](terrace_dialects::ESSENTIALS), and the commonest
/// others. A program that names only these is far smaller, which lets the playground start sooner.
pub static ESSENTIALS: Registry = Registry {
    families: &[
        Family {
            title: "Transforms",
            passes: &[
                &transform::CANONICALIZE,
                &transform::CSE,
                &transform::LOOP_INVARIANT_CODE_MOTION,
                &transform::SYMBOL_DCE,
                &transform::RECONCILE_UNREALIZED_CASTS,
                &memref::NORMALIZE_MEMREFS,
            ],
        },
        optimize::FAMILY,
        lower::FAMILY,
    ],
    retired: &[],
};
