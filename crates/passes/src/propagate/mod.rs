//! Dataflow analyses, and the passes that act on what they find.

mod calls;
mod constants;
mod dead_values;
mod forward;
mod liveness;
mod range;
mod range_rules;
mod ranges;

use terrace_ir::pass::Family;

pub use self::forward::{Fact, Facts};
pub use self::range::Range;

/// The passes.
pub const FAMILY: Family = Family {
    title: "Dataflow",
    passes: &[
        &constants::SCCP,
        &ranges::INT_RANGE_OPTIMIZATIONS,
        &ranges::ARITH_UNSIGNED_WHEN_EQUIVALENT,
        &dead_values::REMOVE_DEAD_VALUES,
    ],
};
