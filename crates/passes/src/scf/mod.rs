//! Upstream's passes on `scf` loops.

mod convert;
mod fuse;
mod peel;
mod tile;

use terrace_ir::pass::Family;

pub use self::convert::{SCF_FOR_TO_WHILE, SCF_FORALL_TO_FOR, SCF_FORALL_TO_PARALLEL};
pub use self::fuse::SCF_PARALLEL_LOOP_FUSION;
pub use self::peel::SCF_FOR_LOOP_PEELING;
pub use self::tile::SCF_PARALLEL_LOOP_TILING;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Structured control flow",
    passes: &[
        &SCF_FOR_LOOP_PEELING,
        &SCF_PARALLEL_LOOP_FUSION,
        &SCF_PARALLEL_LOOP_TILING,
        &SCF_FOR_TO_WHILE,
        &SCF_FORALL_TO_FOR,
        &SCF_FORALL_TO_PARALLEL,
    ],
};
