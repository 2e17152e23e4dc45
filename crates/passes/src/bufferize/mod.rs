//! From tensors to buffers, and the passes that place and free those.

mod contracts;
mod deallocation;
mod one_shot;
mod partition;
mod passing;
mod placement;
mod results;
mod sharing;

use terrace_ir::pass::Family;

pub use self::deallocation::*;
pub use self::one_shot::{ELIMINATE_EMPTY_TENSORS, EMPTY_TENSOR_TO_ALLOC_TENSOR, ONE_SHOT_BUFFERIZE};
pub use self::placement::{BUFFER_HOISTING, BUFFER_LOOP_HOISTING, PROMOTE_BUFFERS_TO_STACK};
pub use self::results::{BUFFER_RESULTS_TO_OUT_PARAMS, DROP_EQUIVALENT_BUFFER_RESULTS};

/// The passes.
pub const FAMILY: Family = Family {
    title: "Bufferization",
    passes: &[
        &ELIMINATE_EMPTY_TENSORS,
        &EMPTY_TENSOR_TO_ALLOC_TENSOR,
        &ONE_SHOT_BUFFERIZE,
        &DROP_EQUIVALENT_BUFFER_RESULTS,
        &BUFFER_RESULTS_TO_OUT_PARAMS,
        &BUFFER_HOISTING,
        &BUFFER_LOOP_HOISTING,
        &PROMOTE_BUFFERS_TO_STACK,
        &FREE_BUFFERS,
        &BUFFER_DEALLOCATION_PIPELINE,
        &OWNERSHIP_BASED_BUFFER_DEALLOCATION,
        &BUFFER_DEALLOCATION_SIMPLIFICATION,
        &LOWER_DEALLOCATIONS,
        &CONVERT_BUFFERIZATION_TO_MEMREF,
    ],
};
