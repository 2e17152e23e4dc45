//! The `vector` dialect: operations on small arrays of fixed rank that live in registers.

mod element;
mod memory;
mod print;
mod product;
mod rearrange;
mod reduce;
mod shape;

use terrace_ir::declare::prelude::*;

pub use self::element::*;
pub use self::memory::*;
pub use self::print::{PrintOp, Punctuation};
pub use self::product::*;
pub use self::rearrange::*;
pub use self::reduce::*;
pub use self::shape::{Dimension, Dimensions, dimensions, vector_of, vector_or_scalar};
use crate::{arith, ub};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "vector",
    summary: "Moving, rearranging, masking and reducing small arrays that live in registers.",
    operations: &[
        element::OPERATIONS,
        rearrange::OPERATIONS,
        product::OPERATIONS,
        reduce::OPERATIONS,
        memory::OPERATIONS,
        print::OPERATIONS,
    ],
    attributes: &[CombiningKind::SYNTAX, Punctuation::SYNTAX],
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
