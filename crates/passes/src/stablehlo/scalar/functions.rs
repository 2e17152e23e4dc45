//! The elementary functions, each of which is one operation of `math` or `complex`. A complex
//! number is computed with `f64` parts, because those formulas lose a few digits.

use terrace_dialects::arith::FastMath;
use terrace_dialects::{complex, math};
use terrace_ir::prelude::*;

use crate::term::Term;

/// Lists functions of one operand as `name: RealOp | ComplexOp`. StableHLO leaves their accuracy open, so the
/// formulas of those with the flag `CONTRACT` may use fused multiply-adds.
macro_rules! functions {
    ($($name:ident: $real:ident $(| $complex:ident)? $(, $flags:ident)?;)*) => {$(
        pub fn $name(x: Term) -> Term {
            $(if x.is_complex() {
                return in_double(x, Term::map::<complex::$complex>);
            })?
            let real = || x.map::<math::$real>();
            $(let real = || x.under(FastMath::$flags, real);)?
            real()
        }
    )*};
}

functions! {
    exponential: ExpOp | ExpOp, CONTRACT;
    exponential_minus_one: ExpM1Op | Expm1Op;
    log: LogOp | LogOp, CONTRACT;
    sqrt: SqrtOp | SqrtOp;
    rsqrt: RsqrtOp | RsqrtOp;
    sine: SinOp | SinOp;
    cosine: CosOp | CosOp;
    tan: TanOp | TanOp;
    tanh: TanhOp | TanhOp, CONTRACT;
    floor: FloorOp;
    ceil: CeilOp;
    round_nearest_afz: RoundOp;
    round_nearest_even: RoundEvenOp;
    erf: ErfOp, CONTRACT;
    erfc: ErfcOp;
}

/// Computes a function of a float or a complex number with `f64`, and rounds its result.
pub fn in_double<'a>(x: Term<'a>, function: impl FnOnce(Term<'a>) -> Term<'a>) -> Term<'a> {
    function(x.to(x.double_type())).to(x.element())
}

/// The formula for `complex.log1p` gives 0 at the pole.
pub fn log_plus_one(x: Term) -> Term {
    if !x.is_complex() {
        return x.map::<math::Log1pOp>();
    }
    let (logarithm, is_pole) = (in_double(x, Term::map::<complex::Log1pOp>), x.re().equals(-1.0) & x.im().equals(0.0));
    logarithm.re().unless(is_pole, f64::NEG_INFINITY).plus_i(logarithm.im())
}

pub fn is_finite(x: Term) -> Term {
    x.convert::<math::IsFiniteOp>(Type::I1)
}

pub fn cbrt(x: Term) -> Term {
    if !x.is_complex() {
        return x.map::<math::CbrtOp>();
    }
    in_double(x, |z| {
        let (size, angle) = (cbrt(z.convert::<complex::AbsOp>(Type::F64)), atan2(z.im(), z.re()) / 3.0);
        (size * cosine(angle)).plus_i(size * sine(angle))
    })
}

/// The power is of a number that is not positive, so it cannot overflow where the result is subnormal.
pub fn logistic(x: Term) -> Term {
    if x.is_complex() {
        return in_double(x, |z| 1.0 / (exponential(-z) + 1.0));
    }
    let wide = x.widened();
    let power = exponential(-wide.abs());
    (wide.constant(1.0).unless(wide.below(0.0), power) / (power + 1.0)).to(x.element())
}

pub fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    match y.is_complex() {
        true => in_double(y, |y| y.combine::<complex::Atan2Op>(x.to(y.element()))),
        false => y.combine::<math::Atan2Op>(x),
    }
}

pub fn complex_power<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    in_double(x, |x| x.combine::<complex::PowOp>(y.to(x.element())))
}
