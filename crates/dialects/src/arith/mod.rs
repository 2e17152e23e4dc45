//! The `arith` dialect: constants, and arithmetic, comparisons and casts on numbers.

mod builder;
mod cast;
mod combine;
mod compare;
mod constant;
mod float;
mod integer;
mod meaning;
mod retired;
mod simplify;

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

pub use self::builder::ArithBuilder;
pub use self::cast::*;
pub use self::compare::{CmpFOp, CmpIOp, FloatPredicate, IntegerPredicate, SelectOp};
pub use self::constant::{ConstantOp, materialize};
pub use self::float::*;
pub use self::integer::*;
pub(crate) use self::meaning::truncate_float;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    name: "arith",
    summary: "Constants, and arithmetic, comparisons and casts on numbers, vectors and tensors.",
    operations: &[constant::OPERATIONS, integer::OPERATIONS, float::OPERATIONS, compare::OPERATIONS, cast::OPERATIONS],
    attributes: &[FastMath::SYNTAX, Overflow::SYNTAX],
    materialize: Some(materialize),
    retired: retired::RETIRED,
    ..Dialect::EMPTY
};

flags! {
    /// The liberties that may be taken with a floating-point operation.
    FastMath in "arith.fastmath" separated by "," {
        NONE = "none" 0,
        FAST = "fast" 127,
        REASSOC = "reassoc" 1,
        NO_NANS = "nnan" 2,
        NO_INFINITIES = "ninf" 4,
        NO_SIGNED_ZEROS = "nsz" 8,
        RECIPROCAL = "arcp" 16,
        CONTRACT = "contract" 32,
        APPROXIMATE = "afn" 64,
    }
}

impl FastMath {
    /// The flags of any operation.
    pub fn of(ir: &Ir, op: Operation) -> Self {
        op.attribute(ir, "fastmath").and_then(|flags| Self::get(ir, flags)).unwrap_or(Self::NONE)
    }
}

flags! {
    /// The kinds of wrap-around that make an integer operation's result poison.
    Overflow in "arith.overflow" separated by ", " { NONE = "none" 0, SIGNED = "nsw" 1, UNSIGNED = "nuw" 2 }
}

enumeration! {
    /// How a float is rounded to a narrower format.
    RoundingMode as I32 {
        NearestEven = "to_nearest_even",
        Downward = "downward",
        Upward = "upward",
        TowardZero = "toward_zero",
        NearestAway = "to_nearest_away",
    }
}

enumeration! {
    /// How an atomic update or a parallel reduction combines two values.
    AtomicKind as I64 {
        AddF = "addf",
        AddI = "addi",
        AndI = "andi",
        Assign = "assign",
        MaximumF = "maximumf",
        MaxNumF = "maxnumf",
        MaxS = "maxs",
        MaxU = "maxu",
        MinimumF = "minimumf",
        MinNumF = "minnumf",
        MinS = "mins",
        MinU = "minu",
        MulF = "mulf",
        MulI = "muli",
        OrI = "ori",
        XOrI = "xori",
    }
}
