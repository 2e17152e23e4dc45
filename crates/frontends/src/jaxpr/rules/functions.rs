//! The elementary and special functions that StableHLO or CHLO has an operation for.

use terrace_dialects::chlo;
use terrace_dialects::stablehlo::{self as hlo, ElementwiseBuilder};
use terrace_ir::prelude::*;

use super::elementwise::{apply, uniform};
use super::one;
use crate::jaxpr::RuleContext;

rules! {
    "sqrt" => apply::<hlo::SqrtOp, 1>, "`stablehlo.sqrt`.";
    "rsqrt" => apply::<hlo::RsqrtOp, 1>, "`stablehlo.rsqrt`, the reciprocal of the square root.";
    "cbrt" => apply::<hlo::CbrtOp, 1>, "`stablehlo.cbrt`, the cube root.";
    "exp" => apply::<hlo::ExponentialOp, 1>, "`stablehlo.exponential`.";
    "exp2" => exp2, "`stablehlo.exponential` of the operand times the logarithm of 2.";
    "expm1" => apply::<hlo::ExponentialMinusOneOp, 1>, "`stablehlo.exponential_minus_one`, which is accurate near zero.";
    "log" => apply::<hlo::LogOp, 1>, "`stablehlo.log`.";
    "log1p" => apply::<hlo::LogPlusOneOp, 1>, "`stablehlo.log_plus_one`, which is accurate near zero.";
    "logistic" => apply::<hlo::LogisticOp, 1>, "`stablehlo.logistic`, which is `1 / (1 + exp(-x))`.";
    "sin" => apply::<hlo::SineOp, 1>, "`stablehlo.sine`.";
    "cos" => apply::<hlo::CosineOp, 1>, "`stablehlo.cosine`.";
    "tan" => tan, "`stablehlo.tan`; or, for older readers, the sine over the cosine.";
    "tanh" => apply::<hlo::TanhOp, 1>, "`stablehlo.tanh`.";
    "atan2" => apply::<hlo::Atan2Op, 2>, "`stablehlo.atan2`, after broadcasting.";
    "asin" => apply::<chlo::AsinOp, 1>, "`chlo.asin`.";
    "acos" => apply::<chlo::AcosOp, 1>, "`chlo.acos`.";
    "atan" => apply::<chlo::AtanOp, 1>, "`chlo.atan`.";
    "sinh" => apply::<chlo::SinhOp, 1>, "`chlo.sinh`.";
    "cosh" => apply::<chlo::CoshOp, 1>, "`chlo.cosh`.";
    "asinh" => apply::<chlo::AsinhOp, 1>, "`chlo.asinh`.";
    "acosh" => apply::<chlo::AcoshOp, 1>, "`chlo.acosh`.";
    "atanh" => apply::<chlo::AtanhOp, 1>, "`chlo.atanh`.";
    "erf" => apply::<chlo::ErfOp, 1>, "`chlo.erf`, the error function.";
    "erfc" => apply::<chlo::ErfcOp, 1>, "`chlo.erfc`, which is 1 less the error function.";
    "erf_inv" => apply::<chlo::ErfInvOp, 1>, "`chlo.erf_inv`, the inverse of the error function.";
    "lgamma" => apply::<chlo::LgammaOp, 1>, "`chlo.lgamma`, the logarithm of the magnitude of the gamma function.";
    "digamma" => apply::<chlo::DigammaOp, 1>, "`chlo.digamma`, the derivative of `lgamma`.";
    "polygamma" => apply::<chlo::PolygammaOp, 2>, "`chlo.polygamma`, a derivative of `digamma`.";
    "zeta" => apply::<chlo::ZetaOp, 2>, "`chlo.zeta`, Hurwitz's zeta function.";
    "bessel_i1e" => apply::<chlo::BesselI1eOp, 1>, "`chlo.bessel_i1e`, a modified Bessel function scaled by `exp(-abs(x))`.";
}

fn exp2(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = uniform(b, ctx)?;
    let exponent = b.with_constant::<hlo::MultiplyOp>(x, std::f64::consts::LN_2);
    one(b.exponential(exponent))
}

fn tan(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    if !ctx.is_forward_compatible() {
        return apply::<hlo::TanOp, 1>(b, ctx);
    }
    let aval = ctx.result(b)?;
    ctx.expand(
        b,
        &format!("{{ lambda ; x:{aval}. let s:{aval} = sin x; c:{aval} = cos x; t:{aval} = div s c in (t,) }}"),
    )
}
