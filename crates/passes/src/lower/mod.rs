//! The lowerings, from loops over memrefs down to machine form.

mod affine;
mod branches;
mod checks;
mod entries;
mod expand;
mod integers;
mod math;
mod memref;
mod print;
mod serialize;
mod traps;
pub(crate) mod vectors;

use terrace_ir::pass::Family;

pub use self::affine::LOWER_AFFINE;
pub use self::branches::CONVERT_SCF_TO_CF;
pub use self::checks::INSERT_CHECKS;
pub use self::entries::EXPORT_ENTRIES;
pub use self::expand::EXPAND_OPERATIONS;
pub use self::integers::WIDEN_INTEGERS;
pub use self::math::EXPAND_MATH;
pub use self::memref::LOWER_MEMREFS;
pub use self::print::LOWER_PRINTS;
pub use self::serialize::SERIALIZE_LOOPS;
pub(crate) use self::serialize::{bound_values, serialize_forall};
pub use self::traps::LOWER_CHECKS;
pub use self::vectors::SPLIT_VECTORS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Lowering",
    passes: &[
        &LOWER_AFFINE,
        &SERIALIZE_LOOPS,
        &CONVERT_SCF_TO_CF,
        &INSERT_CHECKS,
        &EXPORT_ENTRIES,
        &LOWER_PRINTS,
        &EXPAND_MATH,
        &LOWER_MEMREFS,
        &SPLIT_VECTORS,
        &EXPAND_OPERATIONS,
        &WIDEN_INTEGERS,
        &LOWER_CHECKS,
    ],
};
