//! Upstream's transforms that work on any dialect.

mod canonicalize;
mod cse;
mod hoist;
mod symbol_dce;

use terrace_ir::pass::Family;

pub use self::canonicalize::CANONICALIZE;
pub use self::cse::CSE;
pub use self::hoist::LOOP_INVARIANT_CODE_MOTION;
pub use self::symbol_dce::SYMBOL_DCE;

/// The passes.
pub const FAMILY: Family =
    Family { title: "Any dialect", passes: &[&CANONICALIZE, &CSE, &LOOP_INVARIANT_CODE_MOTION, &SYMBOL_DCE] };
