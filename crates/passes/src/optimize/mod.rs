//! The optimiser. It works on `scf`, `memref` and `arith`, which every front end comes down to,
//! and never changes a result.

mod allocas;
mod bounds;
mod loops;
mod recurrence;
mod rotate;
mod scalars;
mod strength;
mod vectorize;
mod widen;

pub use self::allocas::PROMOTE_ALLOCAS;
pub use self::bounds::PROVE_BOUNDS;
pub use self::rotate::ROTATE_LOOPS;
pub use self::scalars::REPLACE_SCALARS;
pub use self::strength::REDUCE_STRENGTH;
pub use self::vectorize::VECTORIZE_LOOPS;
