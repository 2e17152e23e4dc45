//! Arithmetic, comparisons and elementary functions.

use terrace_ir::declare::prelude::*;

use super::{COMPLEX_FLOAT, part_of};
use crate::arith::FastMath;

/// Declares the four regular families, and then the operations after `and` as they are written.
macro_rules! families {
    (
        binary { $($(#[doc = $binary_doc:expr])+ $binary:ident = $binary_name:literal;)* }
        unary { $($(#[doc = $unary_doc:expr])+ $unary:ident = $unary_name:literal;)* }
        real_valued { $($(#[doc = $real_doc:expr])+ $real:ident = $real_name:literal -> $result:ident;)* }
        comparisons { $($(#[doc = $comparison_doc:expr])+ $comparison:ident = $comparison_name:literal;)* }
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
            })*

            $($(#[doc = $unary_doc])+
            $unary = $unary_name(complex: one(COMPLEX_FLOAT)) -> (result: one(COMPLEX_FLOAT))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE | SAME_TYPE,
                format: UNARY_FORMAT,
                example: concat!("%0 = ", $unary_name, " %z : complex<f32>"),
            })*

            $($(#[doc = $real_doc])+
            $real = $real_name(complex: one(COMPLEX_FLOAT)) -> ($result: one(FLOAT))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE,
                types: [Derived(stringify!($result), "complex", part_of)],
                format: UNARY_FORMAT,
                example: concat!("%0 = ", $real_name, " %z : complex<f32>"),
            })*

            $($(#[doc = $comparison_doc])+
            $comparison = $comparison_name(lhs: one(COMPLEX_FLOAT), rhs: one(COMPLEX_FLOAT)) -> (result: one(BOOL)) {
                traits: PURE | ELEMENTWISE,
                types: [Same(&["lhs", "rhs"])],
                format: " $lhs, $rhs$attributes : $type(lhs)",
                example: concat!("%0 = ", $comparison_name, " %a, %b : complex<f32>"),
            })*

            $($other)*
        }
    };
}

const UNARY_FORMAT: &str = " $complex{ fastmath$fastmath}$attributes : $type(complex)";

families! {
    binary {
        /// Adds two complex numbers.
        AddOp = "complex.add";
        /// Subtracts the second complex number from the first.
        SubOp = "complex.sub";
        /// Multiplies two complex numbers.
        MulOp = "complex.mul";
        /// Divides the first complex number by the second.
        DivOp = "complex.div";
        /// Raises the first complex number to the power of the second.
        PowOp = "complex.pow";
        /// Extends the arc tangent of a quotient to complex numbers.
        Atan2Op = "complex.atan2";
    }

    unary {
        /// Flips the sign of both parts.
        NegOp = "complex.neg";
        /// Flips the sign of the imaginary part.
        ConjOp = "complex.conj";
        /// Divides a complex number by its magnitude. Zero stays zero.
        SignOp = "complex.sign";
        /// Gives the square root whose real part is not negative.
        SqrtOp = "complex.sqrt";
        /// Gives one over the square root.
        RsqrtOp = "complex.rsqrt";
        /// Raises e to a complex power.
        ExpOp = "complex.exp";
        /// Gives `exp(z) - 1`, accurately even near zero.
        Expm1Op = "complex.expm1";
        /// Gives the natural logarithm whose imaginary part lies between -π and π.
        LogOp = "complex.log";
        /// Gives `log(1 + z)`, accurately even near zero.
        Log1pOp = "complex.log1p";
        /// Gives the sine of a complex number.
        SinOp = "complex.sin";
        /// Gives the cosine of a complex number.
        CosOp = "complex.cos";
        /// Gives the tangent of a complex number.
        TanOp = "complex.tan";
        /// Gives the hyperbolic tangent of a complex number.
        TanhOp = "complex.tanh";
    }

    real_valued {
        /// Gives the real part.
        ReOp = "complex.re" -> real;
        /// Gives the imaginary part.
        ImOp = "complex.im" -> imaginary;
        /// Gives the distance from zero.
        AbsOp = "complex.abs" -> result;
        /// Gives the angle from the positive real axis, between -π and π.
        AngleOp = "complex.angle" -> result;
    }

    comparisons {
        /// Says whether both parts are equal.
        EqualOp = "complex.eq";
        /// Says whether either part differs.
        NotEqualOp = "complex.neq";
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
    }
}
