//! Functions of floats. Each is computed as an `f64` and then rounded to the result's format.

use rustc_apfloat::{Float, Round};
use terrace_ir::declare::prelude::*;

use super::{fold_constants, meaning};
use crate::arith::FastMath;
use crate::scalar::Scalar;

/// Declares `functions`, whose operands and result are floats of one type, then `tests`, which say
/// whether a float is of some class, then any other operations.
macro_rules! float_operations {
    (
        functions { $($(#[doc = $doc:expr])+ $view:ident = $name:literal($first:ident $(, $rest:ident)*), $meaning:expr;)* }
        tests { $($(#[doc = $test_doc:expr])+ $test_view:ident = $test_name:literal, $test:expr;)* }
        $($other:tt)*
    ) => {
        operations! {
            $($(#[doc = $doc])+
            $view = $name($first: one(FLOAT_LIKE) $(, $rest: one(FLOAT_LIKE))*) -> (result: one(FLOAT_LIKE))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE | SAME_TYPE,
                format: concat!(" $", stringify!($first), $(", $", stringify!($rest),)* "{ fastmath$fastmath}$attributes : $type(result)"),
                example: concat!("%0 = ", $name, " %", stringify!($first), $(", %", stringify!($rest),)* " : f32"),
                interfaces: [&Scalar($meaning)],
                fold: fold_constants,
            })*

            $($(#[doc = $test_doc])+
            $test_view = $test_name(operand: one(FLOAT_LIKE)) -> (result: one(BOOL_LIKE))
                attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
            {
                traits: PURE | ELEMENTWISE,
                types: [Derived("result", "operand", bool_like)],
                format: " $operand$attributes : $type(operand)",
                example: concat!("%0 = ", $test_name, " %x : f32"),
                interfaces: [&Scalar($test)],
                fold: fold_constants,
            })*

            $($other)*
        }
    };
}

float_operations! {
    functions {
        /// Clears the sign of a float.
        AbsFOp = "math.absf"(operand), |x| x.with_sign(false);
        /// Gives the first float with the sign of the second.
        CopySignOp = "math.copysign"(lhs, rhs), |x| x.with_sign(x.is_negative(1));
        /// Multiplies two floats and adds a third, rounding only once.
        FmaOp = "math.fma"(a, b, c), meaning::fused_multiply_add;

        /// Rounds up to a whole number.
        CeilOp = "math.ceil"(operand), |x| meaning::whole(x, libm::ceil, Round::TowardPositive);
        /// Rounds down to a whole number.
        FloorOp = "math.floor"(operand), |x| meaning::whole(x, libm::floor, Round::TowardNegative);
        /// Rounds towards zero to a whole number.
        TruncOp = "math.trunc"(operand), |x| meaning::whole(x, libm::trunc, Round::TowardZero);
        /// Rounds to the nearest whole number, ties going away from zero.
        RoundOp = "math.round"(operand), |x| meaning::whole(x, libm::round, Round::NearestTiesToAway);
        /// Rounds to the nearest whole number, ties going to the even one.
        RoundEvenOp = "math.roundeven"(operand), |x| meaning::whole(x, libm::roundeven, Round::NearestTiesToEven);

        /// Gives the square root.
        SqrtOp = "math.sqrt"(operand), |x| x.rounded(libm::sqrt(x.float(0)));
        /// Divides one by the square root.
        RsqrtOp = "math.rsqrt"(operand), meaning::reciprocal_square_root;
        /// Gives the cube root.
        CbrtOp = "math.cbrt"(operand), |x| x.rounded(libm::cbrt(x.float(0)));
        /// Raises the first float to the power of the second.
        PowFOp = "math.powf"(lhs, rhs), |x| x.rounded(libm::pow(x.float(0), x.float(1)));

        /// Raises e to a power.
        ExpOp = "math.exp"(operand), |x| x.rounded(libm::exp(x.float(0)));
        /// Raises 2 to a power.
        Exp2Op = "math.exp2"(operand), |x| x.rounded(libm::exp2(x.float(0)));
        /// Gives `exp(x) - 1`, without losing digits near zero.
        ExpM1Op = "math.expm1"(operand), |x| x.rounded(libm::expm1(x.float(0)));
        /// Gives the natural logarithm.
        LogOp = "math.log"(operand), |x| x.rounded(libm::log(x.float(0)));
        /// Gives the logarithm to base 2.
        Log2Op = "math.log2"(operand), |x| x.rounded(libm::log2(x.float(0)));
        /// Gives the logarithm to base 10.
        Log10Op = "math.log10"(operand), |x| x.rounded(libm::log10(x.float(0)));
        /// Gives `log(1 + x)`, without losing digits near zero.
        Log1pOp = "math.log1p"(operand), |x| x.rounded(libm::log1p(x.float(0)));

        /// Gives the sine of an angle in radians.
        SinOp = "math.sin"(operand), |x| x.rounded(libm::sin(x.float(0)));
        /// Gives the cosine of an angle in radians.
        CosOp = "math.cos"(operand), |x| x.rounded(libm::cos(x.float(0)));
        /// Gives the tangent of an angle in radians.
        TanOp = "math.tan"(operand), |x| x.rounded(libm::tan(x.float(0)));
        /// Gives the angle from -π/2 to π/2 that has this sine.
        AsinOp = "math.asin"(operand), |x| x.rounded(libm::asin(x.float(0)));
        /// Gives the angle from 0 to π that has this cosine.
        AcosOp = "math.acos"(operand), |x| x.rounded(libm::acos(x.float(0)));
        /// Gives the angle from -π/2 to π/2 that has this tangent.
        AtanOp = "math.atan"(operand), |x| x.rounded(libm::atan(x.float(0)));
        /// Gives the angle from -π to π of a point, given as y and then x.
        Atan2Op = "math.atan2"(lhs, rhs), |x| x.rounded(libm::atan2(x.float(0), x.float(1)));

        /// Gives the hyperbolic sine.
        SinhOp = "math.sinh"(operand), |x| x.rounded(libm::sinh(x.float(0)));
        /// Gives the hyperbolic cosine.
        CoshOp = "math.cosh"(operand), |x| x.rounded(libm::cosh(x.float(0)));
        /// Gives the hyperbolic tangent.
        TanhOp = "math.tanh"(operand), |x| x.rounded(libm::tanh(x.float(0)));
        /// Gives the number that has this hyperbolic sine.
        AsinhOp = "math.asinh"(operand), |x| x.rounded(libm::asinh(x.float(0)));
        /// Gives the number, zero or above, that has this hyperbolic cosine.
        AcoshOp = "math.acosh"(operand), |x| x.rounded(meaning::inverse_hyperbolic_cosine(x.float(0)));
        /// Gives the number that has this hyperbolic tangent.
        AtanhOp = "math.atanh"(operand), |x| x.rounded(libm::atanh(x.float(0)));

        /// Gives Gauss's error function.
        ErfOp = "math.erf"(operand), |x| x.rounded(libm::erf(x.float(0)));
        /// Gives `1 - erf(x)`, without losing digits where that is small.
        ErfcOp = "math.erfc"(operand), |x| x.rounded(libm::erfc(x.float(0)));
    }

    tests {
        /// Says whether a float is neither infinite nor NaN.
        IsFiniteOp = "math.isfinite", |x| Ok(x.quad(0).is_finite().into());
        /// Says whether a float is infinite.
        IsInfOp = "math.isinf", |x| Ok(x.quad(0).is_infinite().into());
        /// Says whether a float is NaN.
        IsNaNOp = "math.isnan", |x| Ok(x.is_nan(0).into());
        /// Says whether a float is finite, and neither zero nor subnormal.
        IsNormalOp = "math.isnormal", |x| Ok(meaning::is_normal(x).into());
    }

    /// Brings a float within a lower and an upper bound, or gives NaN if any of the three is NaN.
    ClampFOp = "math.clampf"(value: one(FLOAT_LIKE), min: one(FLOAT_LIKE), max: one(FLOAT_LIKE)) -> (result: one(FLOAT_LIKE))
        attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
    {
        traits: PURE | ELEMENTWISE | SAME_TYPE,
        format: " $value to [$min, $max]{ fastmath$fastmath}$attributes : $type(result)",
        example: "%0 = math.clampf %x to [%low, %high] : f32",
        interfaces: [&Scalar(meaning::clamp)],
        fold: fold_constants,
    }

    /// Raises a float to the power of a signed integer.
    FPowIOp = "math.fpowi"(lhs: one(FLOAT_LIKE), rhs: one(INTEGER_LIKE)) -> (result: one(FLOAT_LIKE))
        attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
    {
        traits: PURE | ELEMENTWISE,
        types: [Same(&["lhs", "result"])],
        format: " $lhs, $rhs{ fastmath$fastmath}$attributes : $type(lhs), $type(rhs)",
        example: "%0 = math.fpowi %x, %n : f32, i32",
        verify: verify_power,
        interfaces: [&Scalar(|x| x.rounded(meaning::float_power(x.float(0), x.signed(1))))],
        fold: fold_constants,
    }

    /// Gives both the sine and the cosine of an angle in radians.
    SincosOp = "math.sincos"(operand: one(FLOAT_LIKE)) -> (sin: one(FLOAT_LIKE), cos: one(FLOAT_LIKE))
        attributes(fastmath: default(FastMath, "#arith.fastmath<none>"))
    {
        traits: PURE | ELEMENTWISE | SAME_TYPE,
        format: " $operand{ fastmath$fastmath}$attributes : $type(operand)",
        example: "%sin, %cos = math.sincos %x : f32",
        result_name: |_, _, position| Some(["sin", "cos"].get(position)?.to_string()),
        interfaces: [&Scalar(|x| x.rounded([libm::sin, libm::cos][x.result](x.float(0))))],
        fold: fold_constants,
    }
}

fn verify_power(ir: &Ir, op: FPowIOp) -> Result {
    let (base, exponent) = (op.lhs(ir).ty(ir), op.rhs(ir).ty(ir));
    ensure!(ir, op, base.has_compatible_shape(ir, exponent), "needs its base and its exponent to have one shape");
    Ok(())
}
