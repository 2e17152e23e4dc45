//! The `vector` dialect: operations on small arrays of fixed rank that live in registers.

mod builder;
mod canonical;
mod cast;
mod contract;
mod element;
mod mask;
mod memory;
mod print;
mod product;
mod rearrange;
mod reduce;
mod shape;
mod slice;
mod transfer;

use terrace_ir::declare::prelude::*;

pub use self::builder::VectorBuilder;
pub use self::cast::*;
pub use self::contract::{ContractionOp, IteratorType};
pub use self::element::*;
pub use self::mask::*;
pub use self::memory::*;
pub use self::print::{PrintOp, Printed, Punctuation};
pub use self::product::*;
pub use self::rearrange::*;
pub use self::reduce::*;
pub use self::shape::{Dimension, Dimensions, broadcast_sources, dimensions, vector_of, vector_or_scalar};
pub use self::slice::*;
pub use self::transfer::{Transfer, TransferReadOp, TransferWriteOp, default_permutation_map, in_bounds_attribute};
use crate::{arith, ub};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "vector",
    summary: "Moving, rearranging, masking and reducing small arrays that live in registers.",
    operations: &[
        element::OPERATIONS,
        slice::OPERATIONS,
        rearrange::OPERATIONS,
        cast::OPERATIONS,
        product::OPERATIONS,
        contract::OPERATIONS,
        reduce::OPERATIONS,
        memory::OPERATIONS,
        transfer::OPERATIONS,
        mask::OPERATIONS,
        print::OPERATIONS,
    ],
    attributes: &[CombiningKind::SYNTAX, IteratorType::SYNTAX, Punctuation::SYNTAX],
    materialize: Some(|b, value, ty| ub::materialize(b, value, ty).or_else(|| arith::materialize(b, value, ty))),
    retired: &[
        ("vector.splat", "vector.broadcast"),
        ("splat", "vector.broadcast"),
        ("vector.extractelement", "vector.extract"),
        ("vector.insertelement", "vector.insert"),
        ("vector.extract_slices", "vector.extract_strided_slice"),
        ("vector.insert_slices", "vector.insert_strided_slice"),
        ("vector.strided_slice", "vector.extract_strided_slice"),
        ("vector.reshape", "vector.shape_cast"),
        ("vector.matrix_multiply", "vector.contract"),
        ("vector.flat_transpose", "vector.transpose"),
    ],
    ..Dialect::EMPTY
};

/// The position, in an extraction, an insertion or a shuffle, that gives poison.
pub const POISON_POSITION: i64 = -1;
