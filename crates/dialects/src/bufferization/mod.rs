//! The `bufferization` dialect: the boundary between tensors and the buffers that will hold them.

mod annotations;
mod boundary;
mod builder;
pub(crate) mod canonicalize;
mod ownership;

use terrace_ir::declare::prelude::*;

pub use self::annotations::{ACCESS, BUFFER_LAYOUT, MANUAL_DEALLOCATION, WRITABLE};
pub use self::boundary::{MaterializeInDestinationOp, ToBufferOp, ToTensorOp};
pub use self::builder::{BufferizationBuilder, is_sure_cast};
pub use self::ownership::{AllocTensorOp, CloneOp, DeallocOp, DeallocTensorOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "bufferization",
    summary: "The boundary between tensors and the buffers that will hold them.",
    operations: &[boundary::OPERATIONS, ownership::OPERATIONS],
    materialize: Some(crate::arith::materialize),
    verify_attribute: Some(annotations::verify),
    retired: &[
        ("bufferization.to_memref", "bufferization.to_buffer"),
        ("memref.buffer_cast", "bufferization.to_buffer"),
        ("tensor_to_memref", "bufferization.to_buffer"),
        ("memref.tensor_load", "bufferization.to_tensor"),
        ("tensor_load", "bufferization.to_tensor"),
        ("memref.tensor_store", "bufferization.materialize_in_destination"),
        ("bufferization.copy_tensor", "bufferization.materialize_in_destination"),
        ("memref.clone", "bufferization.clone"),
    ],
    ..Dialect::EMPTY
};
