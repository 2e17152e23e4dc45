//! The `affine` dialect: loops, conditions and accesses whose bounds and subscripts are affine
//! functions of loop counters and of values that do not change.

mod access;
mod apply;
mod branch;
mod builder;
mod canonicalize;
mod compose;
mod dma;
mod inputs;
mod linearize;
mod loops;
mod parallel;
mod ranges;
mod reassemble;
mod validity;

use terrace_ir::declare::prelude::*;

pub use self::access::{LoadOp, PrefetchOp, StoreOp, VectorLoadOp, VectorStoreOp};
pub use self::apply::{ApplyOp, MaxOp, MinOp};
pub use self::branch::{IfOp, YieldOp};
pub use self::builder::AffineBuilder;
pub use self::compose::AppliedMap;
pub(crate) use self::compose::is_founded;
pub use self::dma::{DmaPlace, DmaStartOp, DmaWaitOp};
pub use self::linearize::{DelinearizeIndexOp, Extent, LinearizeIndexOp};
pub use self::loops::ForOp;
pub use self::parallel::ParallelOp;
pub use self::validity::{is_induction_variable, is_top_level, is_valid_dimension, is_valid_symbol};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "affine",
    summary: "Loops, conditions and memory accesses that are restricted so that they can be analysed exactly.",
    operations: &[
        loops::OPERATIONS,
        parallel::OPERATIONS,
        branch::OPERATIONS,
        apply::OPERATIONS,
        linearize::OPERATIONS,
        access::OPERATIONS,
        dma::OPERATIONS,
    ],
    materialize: Some(crate::arith::materialize),
    retired: &[("affine.terminator", "affine.yield"), ("affine_apply", "affine.apply")],
    ..Dialect::EMPTY
};
