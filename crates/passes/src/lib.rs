//! Terrace's analyses, transforms and lowerings.
//!
//! A pass with an upstream name does what upstream's does. [`lowering`] is the pipeline that takes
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

use terrace_ir::pass::{Pipeline, Registry};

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

/// What machine form is made for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// WebAssembly, with 32-bit addresses.
    Wasm,
    /// This machine, with 64-bit addresses.
    Native,
}

/// The passes that optimise a module and take it down to machine form.
pub fn lowering(target: Target) -> Pipeline {
    let address_bits = if target == Target::Wasm { 32 } else { 64 };
    // Checks go in before anything is folded, so that an access whose value is unused still has one.
    let text = format!(
        "symbol-dce, lower-affine, serialize-loops, insert-checks, simplify, promote-allocas,
         loop-invariant-code-motion, cse, prove-bounds, simplify, replace-scalars, vectorize-loops,
         export-entries, lower-prints, expand-math, expand-operations, lower-memrefs{{address-bits={address_bits}}},
         split-vectors, expand-operations, widen-integers, simplify, reduce-strength, simplify,
         loop-invariant-code-motion, cse, rotate-loops, convert-scf-to-cf, lower-checks{{address-bits={address_bits}}},
         simplify"
    );
    Pipeline::parse(&text, &REGISTRY).expect("every pass of the lowering is listed")
}
