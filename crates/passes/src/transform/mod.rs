//! Upstream's transforms that work on any dialect.

mod canonicalize;
mod casts;
mod cse;
mod duplicates;
mod hoist;
mod inline;
mod locations;
mod sink;
mod structure;
mod symbols;

use terrace_ir::pass::prelude::*;

pub use self::canonicalize::CANONICALIZE;
pub use self::casts::RECONCILE_UNREALIZED_CASTS;
pub use self::cse::CSE;
pub use self::duplicates::DUPLICATE_FUNCTION_ELIMINATION;
pub use self::hoist::LOOP_INVARIANT_CODE_MOTION;
pub(crate) use self::hoist::may_overreach;
pub use self::inline::INLINE;
pub use self::locations::STRIP_DEBUGINFO;
pub use self::sink::CONTROL_FLOW_SINK;
pub use self::structure::Structure;
pub use self::symbols::{SYMBOL_DCE, SYMBOL_PRIVATIZE};

/// The passes.
pub const FAMILY: Family = Family {
    title: "Any dialect",
    passes: &[
        &CANONICALIZE,
        &CSE,
        &LOOP_INVARIANT_CODE_MOTION,
        &CONTROL_FLOW_SINK,
        &INLINE,
        &DUPLICATE_FUNCTION_ELIMINATION,
        &SYMBOL_DCE,
        &SYMBOL_PRIVATIZE,
        &RECONCILE_UNREALIZED_CASTS,
        &STRIP_DEBUGINFO,
    ],
};

/// Whether `op` is of the `affine` dialect, whose rules restrict where its operands may be defined.
fn is_affine(ir: &Ir, op: Operation) -> bool {
    op.name(ir).starts_with("affine.")
}
