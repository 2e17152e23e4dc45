//! Arithmetic, comparisons and elementary functions.

use terrace_ir::declare::prelude::*;

use super::meaning::{self, binary, parts, unary};
use super::simplify::*;
use super::{COMPLEX_FLOAT, part_of};
use crate::arith::FastMath;
use crate::scalar::Scalar;

/// Declares the four regular families, and then the operations after `and` as they are written.
macro_rules! families {
    (
        binary { $($(#[doc = $binary_doc:expr])+ $binary:ident = $binary_name:literal, $binary_meaning:expr $(, $binary_fold:expr)?;)* }
        unary { $($(#[doc = $unary_doc:expr])+ $unary:ident = $unary_name:literal, $unary_meaning:expr $(, $unary_fold:expr)?;)* }
        real_valued { $($(#[doc = $real_doc:expr])+ $real:ident = $real_name:literal -> $result:ident, $real_meaning:expr $(, $real_fold:ident [$pattern:ident])?;)* }
        comparisons { $($(#[doc = $comparison_doc:expr])+ $comparison:ident = $comparison_name:literal, $holds:expr;)* }
        and $($other:tt)*
    ) => {
        operations! {
            $($(#[doc = $binary_doc])+
            $binary = $binary_name(lhs: one(COMPLEX_FLOAT), rhs: one(COMPLEX_FLOAT)) -> (result: one(COMPLEX_FLOAT))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE | SAME_TYPE,
                format: " $lhs, $rhs{ fastmath$fastmath}$attributes : $type(result)",
                example: concat!("%0 = ", $binary_name, " %a, %b : complex<f32>"),
                interfaces: [&Scalar(|x| binary(x, $binary_meaning))],
                $(fold: |ir: &mut Ir, op| $binary_fold(ir, op),)?
            })*

            $($(#[doc = $unary_doc])+
            $unary = $unary_name(complex: one(COMPLEX_FLOAT)) -> (result: one(COMPLEX_FLOAT))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE | SAME_TYPE,
                format: UNARY_FORMAT,
                example: concat!("%0 = ", $unary_name, " %z : complex<f32>"),
                interfaces: [&Scalar(|x| unary(x, $unary_meaning))],
                $(fold: |ir: &mut Ir, op| $unary_fold(ir, op),)?
            })*

            $($(#[doc = $real_doc])+
            $real = $real_name(complex: one(COMPLEX_FLOAT)) -> ($result: one(FLOAT))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE,
                types: [Derived(stringify!($result), "complex", part_of)],
                format: UNARY_FORMAT,
                example: concat!("%0 = ", $real_name, " %z : complex<f32>"),
                interfaces: [&Scalar($real_meaning)],
                $(fold: |ir: &mut Ir, op| $real_fold(ir, op), canonicalize: [pattern!($pattern)],)?
            })*

            $($(#[doc = $comparison_doc])+
            $comparison = $comparison_name(lhs: one(COMPLEX_FLOAT), rhs: one(COMPLEX_FLOAT)) -> (result: one(BOOL)) {
                traits: PURE | ELEMENTWISE,
                types: [Same(&["lhs", "rhs"])],
                format: " $lhs, $rhs$attributes : $type(lhs)",
                example: concat!("%0 = ", $comparison_name, " %a, %b : complex<f32>"),
                interfaces: [&Scalar(|x| Ok($holds(&parts(x, 0), &parts(x, 1)).into()))],
            })*

            $($other)*
        }
    };
}

const UNARY_FORMAT: &str = " $complex{ fastmath$fastmath}$attributes : $type(complex)";

families! {
    binary {
        /// Adds two complex numbers.
        AddOp = "complex.add", |_, (a, b), (c, d)| (a + c, b + d), fold_sum;
        /// Subtracts the second complex number from the first.
        SubOp = "complex.sub", |_, (a, b), (c, d)| (a - c, b - d), fold_difference;
        /// Multiplies two complex numbers.
        MulOp = "complex.mul", meaning::multiply, fold_scaling;
        /// Divides the first complex number by the second.
        DivOp = "complex.div", meaning::divide, fold_scaling;
        /// Raises the first complex number to the power of the second.
        PowOp = "complex.pow", |_, z, w| meaning::power(z, w);
        /// Extends the arc tangent of a quotient to complex numbers.
        Atan2Op = "complex.atan2", meaning::atan2;
    }

    unary {
        /// Flips the sign of both parts.
        NegOp = "complex.neg", |_, (a, b)| (-a, -b), fold_involution::<NegOp>;
        /// Flips the sign of the imaginary part.
        ConjOp = "complex.conj", |_, (a, b)| (a, -b), fold_involution::<ConjOp>;
        /// Divides a complex number by its magnitude. Zero stays zero.
        SignOp = "complex.sign", meaning::sign;
        /// Gives the square root whose real part is not negative.
        SqrtOp = "complex.sqrt", |_, z| meaning::sqrt(z);
        /// Gives one over the square root.
        RsqrtOp = "complex.rsqrt", |_, z| meaning::rsqrt(z);
        /// Raises e to a complex power.
        ExpOp = "complex.exp", |_, z| meaning::exp(z), fold_inverse::<LogOp>;
        /// Gives `exp(z) - 1`, accurately even near zero.
        Expm1Op = "complex.expm1", |_, z| meaning::expm1(z);
        /// Gives the natural logarithm whose imaginary part lies between -π and π.
        LogOp = "complex.log", |_, z| meaning::log(z), fold_inverse::<ExpOp>;
        /// Gives `log(1 + z)`, accurately even near zero.
        Log1pOp = "complex.log1p", |_, z| meaning::log1p(z);
        /// Gives the sine of a complex number.
        SinOp = "complex.sin", |_, z| meaning::sin(z);
        /// Gives the cosine of a complex number.
        CosOp = "complex.cos", |_, z| meaning::cos(z);
        /// Gives the tangent of a complex number.
        TanOp = "complex.tan", |_, z| meaning::tan(z);
        /// Gives the hyperbolic tangent of a complex number.
        TanhOp = "complex.tanh", |_, z| meaning::tanh(z);
    }

    real_valued {
        /// Gives the real part.
        ReOp = "complex.re" -> real, |x| Ok(x.bits[0]), fold_part [negate_part];
        /// Gives the imaginary part.
        ImOp = "complex.im" -> imaginary, |x| Ok(x.bits[0] >> x.result_width()), fold_part [negate_part];
        /// Gives the distance from zero.
        AbsOp = "complex.abs" -> result, |x| x.rounded(meaning::magnitude(meaning::format(x), parts(x, 0)));
        /// Gives the angle from the positive real axis, between -π and π.
        AngleOp = "complex.angle" -> result, |x| x.rounded(meaning::log(parts(x, 0)).1);
    }

    comparisons {
        /// Says whether both parts are equal.
        EqualOp = "complex.eq", PartialEq::eq;
        /// Says whether either part differs.
        NotEqualOp = "complex.neq", PartialEq::ne;
    }

    and

    /// Raises a complex number to the power of a signed integer.
    PowiOp = "complex.powi"(lhs: one(COMPLEX_FLOAT), rhs: one(SIGNLESS_INTEGER)) -> (result: one(COMPLEX_FLOAT))
        attributes(fastmath: optional(FastMath))
    {
        traits: PURE | ELEMENTWISE,
        types: [Same(&["lhs", "result"])],
        format: " $lhs, $rhs{ fastmath$fastmath}$attributes : $type(result), $type(rhs)",
        example: "%0 = complex.powi %z, %n : complex<f32>, i32",
        interfaces: [&Scalar(|x| unary(x, |_, z| meaning::power(z, (x.signed(1) as f64, 0.0))))],
    }
}
