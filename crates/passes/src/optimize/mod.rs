//! The optimiser. It works on `scf`, `memref` and `arith`, which every front end comes down to,
//! and never changes a result.

mod allocas;
mod bounds;
mod loops;
mod recurrence;
mod rotate;
mod scalars;
mod simplify;
mod stated;
mod strength;
mod tighten;
mod vectorize;
mod widen;

use terrace_ir::pass::Family;

pub use self::allocas::PROMOTE_ALLOCAS;
pub use self::bounds::PROVE_BOUNDS;
pub(crate) use self::rotate::EXACT;
pub use self::rotate::ROTATE_LOOPS;
pub use self::scalars::REPLACE_SCALARS;
pub use self::simplify::SIMPLIFY;
pub use self::strength::REDUCE_STRENGTH;
pub use self::tighten::TIGHTEN_LOOPS;
pub use self::vectorize::VECTORIZE_LOOPS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Terrace's optimiser",
    passes: &[
        &SIMPLIFY,
        &PROMOTE_ALLOCAS,
        &TIGHTEN_LOOPS,
        &PROVE_BOUNDS,
        &REPLACE_SCALARS,
        &VECTORIZE_LOOPS,
        &REDUCE_STRENGTH,
        &ROTATE_LOOPS,
    ],
};
