//! Functions that apply element by element.

use terrace_ir::declare::prelude::*;

use crate::stablehlo::rules::elementwise::{one_type, predicate};
use crate::stablehlo::rules::{rule, verify};
use crate::stablehlo::types::*;

/// Declares operations from their operands, the constraints on those and on the result, and element types for the example.
macro_rules! functions {
    ($($(#[doc = $doc:expr])+ $view:ident = $name:literal ($first:ident $(, $second:ident)?) $input:ident $from:literal -> $output:ident $to:literal;)*) => {
        operations! {$(
            $(#[doc = $doc])+
            $view = $name($first: one($input) $(, $second: one($input))?) -> (result: one($output)) {
                traits: PURE,
                format: concat!(
                    " $", stringify!($first), $(", $", stringify!($second),)? "$attributes : $type(", stringify!($first), ")",
                    $(", $type(", stringify!($second), ")",)? " -> $type(result)",
                ),
                example: concat!(
                    "%0 = ", $name, " %", stringify!($first), $(", %", stringify!($second),)? " : tensor<4x", $from, ">",
                    $(functions!(@again $second $from),)? " -> tensor<4x", $to, ">",
                ),
                infer: |ir, state| {
                    let ty = state.operands.first()?.ty(ir);
                    Some(smallvec![if $to == "i1" { ty.with_element(ir, Type::I1) } else { ty }])
                },
                verify: verify,
                interfaces: [rule!(if $to == "i1" { predicate } else { one_type })],
            }
        )*}
    };
    (@again $operand:ident $element:literal) => { concat!(", tensor<4x", $element, ">") };
}

functions! {
    /// Gives the inverse sine.
    AsinOp = "chlo.asin"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the inverse cosine.
    AcosOp = "chlo.acos"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the inverse tangent.
    AtanOp = "chlo.atan"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the tangent.
    TanOp = "chlo.tan"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the hyperbolic sine.
    SinhOp = "chlo.sinh"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the hyperbolic cosine.
    CoshOp = "chlo.cosh"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the inverse hyperbolic sine.
    AsinhOp = "chlo.asinh"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the inverse hyperbolic cosine.
    AcoshOp = "chlo.acosh"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the inverse hyperbolic tangent.
    AtanhOp = "chlo.atanh"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the value from which the complex inverse sine and cosine, and their hyperbolic kin, are all put together.
    AsinAcosKernelOp = "chlo._asin_acos_kernel"(operand) COMPLEX_NUMBERS "complex<f32>" -> COMPLEX_NUMBERS "complex<f32>";
    /// Gives the complex conjugate.
    ConjOp = "chlo.conj"(operand) PLAIN_INEXACT "complex<f32>" -> PLAIN_INEXACT "complex<f32>";
    /// Multiplies a number by itself.
    SquareOp = "chlo.square"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the error function.
    ErfOp = "chlo.erf"(operand) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives 1 less the error function, accurately where that is small.
    ErfcOp = "chlo.erfc"(operand) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the inverse of the error function.
    ErfInvOp = "chlo.erf_inv"(operand) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the logarithm of the magnitude of the gamma function.
    LgammaOp = "chlo.lgamma"(operand) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the derivative of the logarithm of the gamma function.
    DigammaOp = "chlo.digamma"(operand) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the `n`th derivative of the digamma function.
    PolygammaOp = "chlo.polygamma"(n, x) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the Hurwitz zeta function: the sum of `(q + k)^-x` over every `k` from 0.
    ZetaOp = "chlo.zeta"(x, q) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the modified Bessel function of order 1, scaled by `exp(-|x|)`.
    BesselI1eOp = "chlo.bessel_i1e"(operand) PLAIN_INEXACT "f32" -> PLAIN_INEXACT "f32";
    /// Gives the float that follows `x` in the direction of `y`.
    NextAfterOp = "chlo.next_after"(x, y) PLAIN_FLOATS "f32" -> PLAIN_FLOATS "f32";
    /// Gives the high half of the full product of two integers.
    MulhiOp = "chlo.mulhi"(lhs, rhs) INTEGERS "ui32" -> INTEGERS "ui32";
    /// Tells which elements are infinite.
    IsInfOp = "chlo.is_inf"(operand) PLAIN_FLOATS "f32" -> BOOLEANS "i1";
    /// Tells which elements are positive infinity.
    IsPosInfOp = "chlo.is_pos_inf"(operand) PLAIN_FLOATS "f32" -> BOOLEANS "i1";
    /// Tells which elements are negative infinity.
    IsNegInfOp = "chlo.is_neg_inf"(operand) PLAIN_FLOATS "f32" -> BOOLEANS "i1";
}

/// The Bernoulli numbers B₂, B₄, … B₁₆, of which the series of the gamma and zeta functions are made.
pub const BERNOULLI: [f64; 8] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0, -3617.0 / 510.0];
