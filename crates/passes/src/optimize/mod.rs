//! The optimiser. It works on `scf`, `memref` and `arith`, which every front end comes down to,
//! and never changes a result.

mod allocas;
mod bounds;
mod buffers;
mod contraction;
mod fusion;
mod loops;
mod nests;
mod recurrence;
mod rotate;
mod scalars;
mod share;
mod simplify;
mod strength;
mod tighten;
mod vectorize;
mod workspace;

use terrace_ir::pass::Family;

pub use self::allocas::PROMOTE_ALLOCAS;
pub use self::bounds::PROVE_BOUNDS;
pub use self::contraction::TILE_CONTRACTIONS;
pub use self::fusion::{FOLD_VIEWS, INLINE_PRODUCERS, TILE_AND_FUSE};
pub(crate) use self::loops::INDEPENDENT;
pub use self::nests::{BLOCK_LOOPS, DISTRIBUTE_LOOPS, JAM_LOOPS, MARK_INDEPENDENT_LOOPS, ORDER_LOOPS, SPLIT_LOOPS};
pub use self::rotate::ROTATE_LOOPS;
pub use self::scalars::REPLACE_SCALARS;
pub use self::share::SHARE_LOOPS;
pub use self::simplify::SIMPLIFY;
pub use self::strength::REDUCE_STRENGTH;
pub use self::tighten::TIGHTEN_LOOPS;
pub use self::vectorize::VECTORIZE_LOOPS;
pub use self::workspace::PLAN_BUFFERS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Terrace's optimiser",
    passes: &[
        &SIMPLIFY,
        &PROMOTE_ALLOCAS,
        &TIGHTEN_LOOPS,
        &PROVE_BOUNDS,
        &FOLD_VIEWS,
        &INLINE_PRODUCERS,
        &DISTRIBUTE_LOOPS,
        &TILE_AND_FUSE,
        &MARK_INDEPENDENT_LOOPS,
        &TILE_CONTRACTIONS,
        &ORDER_LOOPS,
        &BLOCK_LOOPS,
        &SPLIT_LOOPS,
        &JAM_LOOPS,
        &REPLACE_SCALARS,
        &VECTORIZE_LOOPS,
        &SHARE_LOOPS,
        &PLAN_BUFFERS,
        &REDUCE_STRENGTH,
        &ROTATE_LOOPS,
    ],
};
