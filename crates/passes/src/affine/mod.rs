//! Passes on affine loops and accesses.

mod fuse;
mod hoist;
mod interchange;
mod parallelize;
pub(crate) mod polyhedral;
mod scalars;
mod tile;
mod vectorize;

use terrace_ir::pass::Family;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Affine loops",
    passes: &[
        &hoist::LOOP_INVARIANT_CODE_MOTION,
        &scalars::SCALAR_REPLACEMENT,
        &parallelize::PARALLELIZE,
        &interchange::INTERCHANGE,
        &tile::TILE,
        &fuse::FUSE,
        &vectorize::SUPER_VECTORIZE,
    ],
};
