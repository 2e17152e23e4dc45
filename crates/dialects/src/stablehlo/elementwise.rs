//! Operations that work element by element, on operands and a result of one type.

use terrace_ir::declare::prelude::*;

pub(super) use self::arithmetic::OPERATIONS as ARITHMETIC;
pub use self::arithmetic::*;
pub(super) use self::functions::OPERATIONS as FUNCTIONS;
pub use self::functions::*;
use super::ResultAccuracy;
use super::rules::{self, rule};
use super::simplify::algebra;
use super::syntax::ONE_TYPE;
use super::types::*;

/// Declares operations from their operands, the constraint on all their types, an element type for the
/// example, and the laws by which they fold.
macro_rules! elementwise {
    ($rule:ident $attributes:tt $($(#[doc = $doc:expr])+ $view:ident = $name:literal ($first:ident $(, $second:ident)?) $constraint:ident $element:literal $(| $traits:ident)? $(, $laws:ident)?;)*) => {
        operations! {$(
            $(#[doc = $doc])+
            $view = $name($first: one($constraint) $(, $second: one($constraint))?) -> (result: one($constraint)) attributes $attributes {
                traits: PURE $(| $traits)?,
                format: concat!(" $", stringify!($first), $(", $", stringify!($second),)? "$attributes : $one_type()"),
                directives: [ONE_TYPE],
                example: concat!("%0 = ", $name, " %", stringify!($first), $(", %", stringify!($second),)? " : tensor<4x", $element, ">"),
                infer: |ir, state| Some(smallvec![state.operands.first()?.ty(ir)]),
                $(fold: |ir: &mut Ir, op| algebra::$laws.fold(ir, op),)?
                verify: rules::verify,
                interfaces: [rule!(rules::elementwise::$rule)],
            }
        )*}
    };
}

mod arithmetic {
    use super::*;

    elementwise! {
        arithmetic ()
        /// Adds. For booleans it is their disjunction.
        AddOp = "stablehlo.add"(lhs, rhs) ARRAY "f32" | COMMUTATIVE, ADD;
        /// Subtracts.
        SubtractOp = "stablehlo.subtract"(lhs, rhs) NUMBERS "f32", SUBTRACT;
        /// Multiplies. For booleans it is their conjunction.
        MultiplyOp = "stablehlo.multiply"(lhs, rhs) UNIFORM "f32" | COMMUTATIVE, MULTIPLY;
        /// Divides. A quotient of integers is rounded towards zero.
        DivideOp = "stablehlo.divide"(lhs, rhs) NUMBERS "f32", DIVIDE;
        /// Gives the remainder of a division, with the sign of the dividend.
        RemainderOp = "stablehlo.remainder"(lhs, rhs) NUMBERS "i32", REMAINDER;
        /// Raises to a power.
        PowerOp = "stablehlo.power"(lhs, rhs) NUMBERS "f32", POWER;
        /// Gives the greater operand, or NaN if either is.
        MaximumOp = "stablehlo.maximum"(lhs, rhs) UNIFORM "f32" | COMMUTATIVE, MAXIMUM;
        /// Gives the lesser operand, or NaN if either is.
        MinimumOp = "stablehlo.minimum"(lhs, rhs) UNIFORM "f32" | COMMUTATIVE, MINIMUM;
        /// Gives the angle of the point whose ordinate and abscissa are its operands.
        Atan2Op = "stablehlo.atan2"(lhs, rhs) INEXACT "f32";
        /// Negates.
        NegateOp = "stablehlo.negate"(operand) NUMBERS "f32", NEGATE;
        /// Divides a number by its magnitude. Zeros and NaN stay as they are.
        SignOp = "stablehlo.sign"(operand) SIGNED_NUMBERS "f32", SIGN;
        /// Rounds down.
        FloorOp = "stablehlo.floor"(operand) FLOATS "f32";
        /// Rounds up.
        CeilOp = "stablehlo.ceil"(operand) FLOATS "f32";
        /// Rounds to the nearest integer, and a tie away from zero.
        RoundNearestAfzOp = "stablehlo.round_nearest_afz"(operand) FLOATS "f32";
        /// Rounds to the nearest integer, and a tie to the even one.
        RoundNearestEvenOp = "stablehlo.round_nearest_even"(operand) FLOATS "f32";
        /// Gives the bits that are set in both operands.
        AndOp = "stablehlo.and"(lhs, rhs) BITS "i32" | COMMUTATIVE, AND;
        /// Gives the bits that are set in either operand.
        OrOp = "stablehlo.or"(lhs, rhs) BITS "i32" | COMMUTATIVE, OR;
        /// Gives the bits in which the operands differ.
        XorOp = "stablehlo.xor"(lhs, rhs) BITS "i32" | COMMUTATIVE, XOR;
        /// Flips every bit.
        NotOp = "stablehlo.not"(operand) BITS "i1", NOT;
        /// Shifts bits to the left.
        ShiftLeftOp = "stablehlo.shift_left"(lhs, rhs) INTEGERS "i32", SHIFT;
        /// Shifts bits to the right, repeating the highest.
        ShiftRightArithmeticOp = "stablehlo.shift_right_arithmetic"(lhs, rhs) INTEGERS "i32", SHIFT;
        /// Shifts bits to the right, filling with zeros.
        ShiftRightLogicalOp = "stablehlo.shift_right_logical"(lhs, rhs) INTEGERS "ui32", SHIFT;
        /// Counts the bits that are set.
        PopcntOp = "stablehlo.popcnt"(operand) INTEGERS "i32";
        /// Counts the zeros above the highest bit that is set.
        CountLeadingZerosOp = "stablehlo.count_leading_zeros"(operand) INTEGERS "i32";
    }
}

mod functions {
    use super::*;

    elementwise! {
        function (result_accuracy: assumed(ResultAccuracy, "#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>"))
        /// Gives the square root.
        SqrtOp = "stablehlo.sqrt"(operand) INEXACT "f32";
        /// Gives the reciprocal of the square root.
        RsqrtOp = "stablehlo.rsqrt"(operand) INEXACT "f32";
        /// Gives the cube root.
        CbrtOp = "stablehlo.cbrt"(operand) INEXACT "f32";
        /// Raises e to a power.
        ExponentialOp = "stablehlo.exponential"(operand) INEXACT "f32";
        /// Raises e to a power and subtracts 1, accurately near zero.
        ExponentialMinusOneOp = "stablehlo.exponential_minus_one"(operand) INEXACT "f32";
        /// Gives the natural logarithm.
        LogOp = "stablehlo.log"(operand) INEXACT "f32";
        /// Gives the natural logarithm of 1 more than a number, accurately near zero.
        LogPlusOneOp = "stablehlo.log_plus_one"(operand) INEXACT "f32";
        /// Gives `1 / (1 + exp(-x))`.
        LogisticOp = "stablehlo.logistic"(operand) INEXACT "f32";
        /// Gives the sine.
        SineOp = "stablehlo.sine"(operand) INEXACT "f32";
        /// Gives the cosine.
        CosineOp = "stablehlo.cosine"(operand) INEXACT "f32";
        /// Gives the tangent.
        TanOp = "stablehlo.tan"(operand) INEXACT "f32";
        /// Gives the hyperbolic tangent.
        TanhOp = "stablehlo.tanh"(operand) INEXACT "f32";
    }
}
