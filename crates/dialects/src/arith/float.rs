//! Floating-point arithmetic.

use std::cmp::Ordering::{Greater, Less};

use rustc_apfloat::Float;
use terrace_ir::declare::prelude::*;

use super::FastMath;
use super::meaning::float_extreme;
use super::simplify::*;
use crate::scalar::Scalar;

/// Declares operations whose operands and result are floats of one type.
macro_rules! float_operations {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal($first:ident $(, $second:ident)?), $traits:expr, $meaning:expr, $fold:expr $(, $pattern:ident)?;)*) => {
        operations! {$(
            $(#[doc = $doc])+
            $view = $name($first: one(FLOAT_LIKE) $(, $second: one(FLOAT_LIKE))?) -> (result: one(FLOAT_LIKE))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE | SAME_TYPE | $traits,
                format: concat!(" $", stringify!($first), $(", $", stringify!($second),)? "{ fastmath$fastmath}$attributes : $type(result)"),
                example: concat!("%0 = ", $name, " %", stringify!($first), $(", %", stringify!($second),)? " : f32"),
                interfaces: [&Scalar($meaning)],
                fold: |ir, op| fold::<Operation>(ir, op, $fold),
                canonicalize: [$(pattern!($pattern))?],
            }
        )*}
    };
}

float_operations! {
    /// Adds two floats.
    AddFOp = "arith.addf"(lhs, rhs), COMMUTATIVE, |x| x.rounded_or(x.float(0) + x.float(1), |round| x.quad(0).add_r(x.quad(1), round)),
        |ir, op| fold_neutral(ir, op, -0.0);
    /// Subtracts the second float from the first.
    SubFOp = "arith.subf"(lhs, rhs), 0, |x| x.rounded_or(x.float(0) - x.float(1), |round| x.quad(0).sub_r(x.quad(1), round)),
        |ir, op| fold_neutral(ir, op, 0.0);
    /// Multiplies two floats.
    MulFOp = "arith.mulf"(lhs, rhs), COMMUTATIVE, |x| x.rounded_or(x.float(0) * x.float(1), |round| x.quad(0).mul_r(x.quad(1), round)),
        fold_float_product, cancel_negations;
    /// Divides the first float by the second.
    DivFOp = "arith.divf"(lhs, rhs), 0, |x| x.rounded_or(x.float(0) / x.float(1), |round| x.quad(0).div_r(x.quad(1), round)),
        |ir, op| fold_neutral(ir, op, 1.0), cancel_negations;
    /// Gives the remainder of a division, which has the sign of the dividend.
    RemFOp = "arith.remf"(lhs, rhs), 0, |x| x.rounded_or(x.float(0) % x.float(1), |_| x.quad(0).c_fmod(x.quad(1))), |_, _| None;
    /// Flips the sign of a float.
    NegFOp = "arith.negf"(operand), 0, |x| x.with_sign(!x.is_negative(0)), fold_negation;
    /// Gives the larger of two floats, or NaN if either is NaN. -0 is below +0.
    MaximumFOp = "arith.maximumf"(lhs, rhs), COMMUTATIVE, |x| float_extreme(x, Greater, true),
        |ir, op| fold_float_extreme(ir, op, f64::NEG_INFINITY);
    /// Gives the smaller of two floats, or NaN if either is NaN. -0 is below +0.
    MinimumFOp = "arith.minimumf"(lhs, rhs), COMMUTATIVE, |x| float_extreme(x, Less, true),
        |ir, op| fold_float_extreme(ir, op, f64::INFINITY);
    /// Gives the larger of two floats, or the other one if one is NaN.
    MaxNumFOp = "arith.maxnumf"(lhs, rhs), COMMUTATIVE, |x| float_extreme(x, Greater, false),
        |ir, op| fold_float_extreme(ir, op, f64::NAN);
    /// Gives the smaller of two floats, or the other one if one is NaN.
    MinNumFOp = "arith.minnumf"(lhs, rhs), COMMUTATIVE, |x| float_extreme(x, Less, false),
        |ir, op| fold_float_extreme(ir, op, f64::NAN);
}
