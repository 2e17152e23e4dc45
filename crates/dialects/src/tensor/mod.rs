//! The `tensor` dialect: making, slicing and reshaping arrays that are values and never change.

mod absorb;
mod cast;
mod constant;
mod create;
mod element;
mod gather;
mod generate;
mod pad;
mod query;
mod reshape;
mod reslice;
mod slice;

use terrace_ir::declare::prelude::*;

pub use self::absorb::{absorb_casts, before_cast, destination_of, fold_casts, knows_as_much};
pub use self::cast::{BitcastOp, CastOp, joined_type};
pub use self::create::{ConcatOp, EmptyOp, FromElementsOp, SplatOp};
pub use self::element::{ExtractOp, InsertOp};
pub use self::gather::{GatherOp, ScatterOp};
pub use self::generate::{GenerateOp, PadOp, YieldOp};
pub use self::query::{DimOp, RankOp};
pub use self::reshape::{CollapseShapeOp, ExpandShapeOp, ReshapeOp};
pub use self::slice::{ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "tensor",
    summary: "Making, slicing and reshaping arrays that are values and never change.",
    operations: &[
        create::OPERATIONS,
        generate::OPERATIONS,
        query::OPERATIONS,
        element::OPERATIONS,
        slice::OPERATIONS,
        gather::OPERATIONS,
        cast::OPERATIONS,
        reshape::OPERATIONS,
    ],
    materialize: Some(crate::complex::materialize),
    retired: &[
        ("linalg.init_tensor", "tensor.empty"),
        ("linalg.pad_tensor", "tensor.pad"),
        ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
        ("linalg.tensor_expand_shape", "tensor.expand_shape"),
        ("tensor.pack", "linalg.pack"),
        ("tensor.unpack", "linalg.unpack"),
        ("extract_element", "tensor.extract"),
        ("subtensor", "tensor.extract_slice"),
        ("subtensor_insert", "tensor.insert_slice"),
        ("tensor_cast", "tensor.cast"),
        ("tensor_from_elements", "tensor.from_elements"),
        ("dynamic_tensor_from_elements", "tensor.generate"),
    ],
    ..Dialect::EMPTY
};

/// A tensor type with the element type and encoding of `like`, and this shape.
pub fn with_shape(ctx: &Context, like: Type, shape: &[i64]) -> Type {
    ctx.ty(TypeKind::Tensor { shape: shape.into(), element: like.element(ctx), encoding: like.encoding(ctx) })
}
