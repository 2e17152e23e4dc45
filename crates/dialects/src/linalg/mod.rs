//! The `linalg` dialect: whole loop nests over tensors or buffers, each as one operation.
//!
//! Nearly every operation here is *structured*: it has loops, a map for each operand from the
//! loops to that operand's subscripts, and a body that works on single elements. [`LinalgOp`] shows
//! any of them in those terms. `linalg.generic` spells all three out, and the others imply them.

pub mod canonicalize;

mod builder;
mod generic;
mod map_reduce;
mod named;
mod pack;
mod rearrange;
mod softmax;
mod structured;
mod syntax;
mod verify;

use terrace_ir::declare::prelude::*;

pub use self::builder::LinalgBuilder;
pub use self::generic::{GenericOp, IndexOp, YieldOp};
pub use self::map_reduce::{MapOp, ReduceOp};
pub use self::named::contraction::*;
pub use self::named::convolution::*;
pub use self::named::pointwise::*;
pub use self::named::pooling::*;
pub use self::named::{Cast, Definition, Formula, Function, Indexing, maps_attribute};
pub use self::pack::{PackOp, Tiling, UnPackOp};
pub use self::rearrange::{BroadcastOp, TransposeOp};
pub use self::softmax::SoftmaxOp;
pub use self::structured::{
    IteratorType, LinalgOp, dim_list, element_type, implied_iterators, projection_without, shape, unused_dims,
};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "linalg",
    summary: "Loop nests over tensors or buffers, such as products and convolutions, each as one operation.",
    operations: &[
        generic::OPERATIONS,
        map_reduce::OPERATIONS,
        rearrange::OPERATIONS,
        named::pointwise::OPERATIONS,
        named::contraction::OPERATIONS,
        named::convolution::OPERATIONS,
        named::pooling::OPERATIONS,
        pack::OPERATIONS,
        softmax::OPERATIONS,
    ],
    attributes: &[
        IteratorType::SYNTAX,
        Function::SYNTAX,
        Cast::SYNTAX,
        named::UNARY_FUNCTION,
        named::BINARY_FUNCTION,
        named::TERNARY_FUNCTION,
    ],
    materialize: Some(crate::arith::materialize),
    verify_attribute: Some(named::verify_dialect_attribute),
    retired: &[
        ("linalg.init_tensor", "tensor.empty"),
        ("linalg.pad_tensor", "tensor.pad"),
        ("linalg.tensor_expand_shape", "tensor.expand_shape"),
        ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
        ("linalg.expand_shape", "memref.expand_shape"),
        ("linalg.collapse_shape", "memref.collapse_shape"),
        ("linalg.indexed_generic", "linalg.generic"),
        ("linalg.tiled_loop", "scf.forall"),
        ("linalg.elemwise_unary", "linalg.elementwise"),
        ("linalg.elemwise_binary", "linalg.elementwise"),
        ("linalg.matmul_unsigned", "linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}"),
        ("linalg.matmul_transpose_a", "linalg.matmul indexing_maps = […]"),
        ("linalg.matmul_transpose_b", "linalg.matmul indexing_maps = […]"),
        ("linalg.batch_matmul_transpose_a", "linalg.batch_matmul indexing_maps = […]"),
        ("linalg.batch_matmul_transpose_b", "linalg.batch_matmul indexing_maps = […]"),
        ("linalg.conv_2d_input_nhwc_filter_hwcf", "linalg.conv_2d_nhwc_hwcf"),
        ("linalg.conv_2d_nchw", "linalg.conv_2d_nchw_fchw"),
        ("tensor.pack", "linalg.pack"),
        ("tensor.unpack", "linalg.unpack"),
    ],
    ..Dialect::EMPTY
};

type_constraints! {
    RANKED = "a ranked tensor or memref", |ctx, ty| matches!(ty.kind(ctx), TypeKind::Tensor { .. } | TypeKind::MemRef { .. });
}
