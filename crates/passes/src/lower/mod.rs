//! The lowerings, from loops over memrefs down to machine form.

mod affine;
mod branches;
mod checks;
mod complex;
mod entries;
mod expand;
mod gemm;
mod integers;
mod math;
mod memref;
mod plan;
mod print;
mod refuse;
pub(crate) mod runtime;
mod serialize;
mod shorthands;
mod slices;
mod threads;
mod traps;
pub(crate) mod vector;
mod wide;

use terrace_ir::pass::Family;

pub use self::affine::LOWER_AFFINE;
pub use self::branches::CONVERT_SCF_TO_CF;
pub use self::checks::INSERT_CHECKS;
pub use self::complex::SPLIT_COMPLEX;
pub use self::entries::EXPORT_ENTRIES;
pub use self::expand::EXPAND_OPERATIONS;
pub use self::gemm::CALL_GEMM;
pub use self::integers::WIDEN_INTEGERS;
pub use self::math::{EMULATE_FLOATS, EXPAND_MATH};
pub(crate) use self::math::{expand_in_place, has_vector_formula};
pub use self::memref::LOWER_MEMREFS;
pub use self::plan::lower;
pub use self::print::LOWER_PRINTS;
pub use self::refuse::REFUSE_UNRUNNABLE;
pub use self::runtime::LINK_RUNTIME;
pub use self::serialize::SERIALIZE_LOOPS;
pub(crate) use self::serialize::{bound_values, serialize_forall};
pub use self::shorthands::EXPAND_SHORTHANDS;
pub use self::threads::OUTLINE_THREADS;
pub use self::traps::LOWER_CHECKS;
pub use self::vector::{EXPAND_VECTORS, SPLIT_VECTORS};
pub use self::wide::SPLIT_INTEGERS;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Lowering",
    passes: &[
        &LOWER_AFFINE,
        &SERIALIZE_LOOPS,
        &CONVERT_SCF_TO_CF,
        &LINK_RUNTIME,
        &REFUSE_UNRUNNABLE,
        &EXPAND_SHORTHANDS,
        &EXPAND_VECTORS,
        &INSERT_CHECKS,
        &EXPORT_ENTRIES,
        &LOWER_PRINTS,
        &LOWER_MEMREFS,
        &CALL_GEMM,
        &SPLIT_COMPLEX,
        &EMULATE_FLOATS,
        &EXPAND_MATH,
        &SPLIT_VECTORS,
        &EXPAND_OPERATIONS,
        &SPLIT_INTEGERS,
        &WIDEN_INTEGERS,
        &OUTLINE_THREADS,
        &LOWER_CHECKS,
    ],
};
