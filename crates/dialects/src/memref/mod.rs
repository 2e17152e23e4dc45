//! The `memref` dialect: allocating buffers, reading and writing them, and taking views of them.

mod absorb;
mod access;
mod allocation;
mod atomic;
mod cast;
mod dma;
mod global;
mod layout;
mod metadata;
mod query;
mod reshape;
mod scope;
mod subview;

use terrace_ir::declare::prelude::*;

pub use self::absorb::{before_cast, fold_casts};
pub use self::access::{Access, Cache, CopyOp, LoadOp, Locality, PrefetchOp, StoreOp};
pub use self::allocation::{AllocOp, AllocaOp, AllocaScopeOp, AllocaScopeReturnOp, DeallocOp, ReallocOp};
pub use self::atomic::{AtomicRMWOp, AtomicYieldOp, GenericAtomicRMWOp};
pub use self::cast::{AssumeAlignmentOp, CastOp, DistinctObjectsOp, MemorySpaceCastOp, ReinterpretCastOp, ViewOp};
pub use self::dma::{DmaEnd, DmaStartOp, DmaWaitOp, Transfer};
pub use self::global::{GetGlobalOp, GlobalOp};
pub use self::layout::{
    collapsed_type, expanded_type, has_identity_layout, is_cast_compatible, is_fully_static, row_major, strided,
    subview_type, transposed_type,
};
pub use self::query::{DimOp, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, RankOp};
pub use self::reshape::{CollapseShapeOp, ExpandShapeOp, ReshapeOp, TransposeOp};
pub use self::subview::SubViewOp;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "memref",
    summary: "Buffers: allocating them, reading and writing them, and taking views of them.",
    operations: &[
        allocation::OPERATIONS,
        global::OPERATIONS,
        access::OPERATIONS,
        atomic::OPERATIONS,
        dma::OPERATIONS,
        query::OPERATIONS,
        cast::OPERATIONS,
        subview::OPERATIONS,
        reshape::OPERATIONS,
    ],
    materialize: Some(crate::arith::materialize),
    retired: &[
        ("alloc", "memref.alloc"),
        ("alloca", "memref.alloca"),
        ("dealloc", "memref.dealloc"),
        ("load", "memref.load"),
        ("store", "memref.store"),
        ("dim", "memref.dim"),
        ("view", "memref.view"),
        ("subview", "memref.subview"),
        ("memref_cast", "memref.cast"),
        ("memref_reshape", "memref.reshape"),
        ("memref_reinterpret_cast", "memref.reinterpret_cast"),
        ("global_memref", "memref.global"),
        ("get_global_memref", "memref.get_global"),
        ("linalg.collapse_shape", "memref.collapse_shape"),
        ("linalg.expand_shape", "memref.expand_shape"),
    ],
    ..Dialect::EMPTY
};

/// Marks an operation whose first result is a view of the buffer of its first operand.
pub struct ViewLike;

/// The memref that `view` is a view of, through any number of others; or else itself.
pub fn viewed(ir: &Ir, mut view: Value) -> Value {
    while let Some(op) = view.defining_op(ir).filter(|op| op.interface::<ViewLike>(ir).is_some()) {
        view = op.operands(ir)[0];
    }
    view
}

attribute_classes! {
    Alignment: i64 = "an `i64` that is a power of two", |ctx, attribute| I64::get(ctx, attribute).filter(is_power_of_two);
}

fn is_power_of_two(&number: &i64) -> bool {
    u64::try_from(number).is_ok_and(u64::is_power_of_two)
}
