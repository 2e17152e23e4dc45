//! Functions of integers.

use terrace_ir::declare::prelude::*;

use super::{fold_constants, meaning};
use crate::scalar::Scalar;

/// Declares operations that take an integer and give another of its type, then any other operations.
macro_rules! unary {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal, $meaning:expr;)* and $($other:tt)*) => {
        operations! {
            $($(#[doc = $doc])+
            $view = $name(operand: one(INTEGER_LIKE)) -> (result: one(INTEGER_LIKE)) {
                traits: PURE | ELEMENTWISE | SAME_TYPE,
                format: " $operand$attributes : $type(result)",
                example: concat!("%0 = ", $name, " %x : i32"),
                interfaces: [&Scalar($meaning)],
                fold: fold_constants,
            })*
            $($other)*
        }
    };
}

unary! {
    /// Gives the magnitude of a signed integer. That of the smallest one wraps around to itself.
    AbsIOp = "math.absi", |x| Ok(x.signed(0).unsigned_abs());
    /// Counts the zeros above the highest set bit, which for 0 is the width.
    CountLeadingZerosOp = "math.ctlz", |x| Ok((x.bits[0].leading_zeros() + x.width() - u128::BITS).into());
    /// Counts the zeros below the lowest set bit, which for 0 is the width.
    CountTrailingZerosOp = "math.cttz", |x| Ok(x.bits[0].trailing_zeros().min(x.width()).into());
    /// Counts the bits that are set.
    CtPopOp = "math.ctpop", |x| Ok(x.bits[0].count_ones().into());

    and

    /// Raises a signed integer to the power of another. A negative power divides, rounding towards zero.
    IPowIOp = "math.ipowi"(lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE)) -> (result: one(INTEGER_LIKE)) {
        traits: NO_EFFECTS | ELEMENTWISE | SAME_TYPE,
        format: " $lhs, $rhs$attributes : $type(result)",
        example: "%0 = math.ipowi %x, %n : i32",
        is_speculatable: never_divides,
        interfaces: [&Scalar(|x| meaning::integer_power(x.signed(0), x.signed(1)))],
        fold: fold_constants,
    }
}

fn never_divides(ir: &Ir, op: IPowIOp) -> bool {
    op.rhs(ir).constant_integer(ir).is_some_and(|exponent| exponent >= 0)
}
