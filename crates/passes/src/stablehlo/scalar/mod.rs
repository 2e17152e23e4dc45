//! What each elementwise operation of StableHLO and CHLO computes on one element, in `arith`, `math`
//! and `complex`. An integer still has its signedness here, which tells a formula how to read it.

mod arithmetic;
mod bits;
mod compare;
mod convert;
mod functions;
mod inverse;
mod quantization;
mod special;

pub use terrace_dialects::stablehlo::ElementKind as Kind;

pub use self::arithmetic::*;
pub use self::bits::*;
pub use self::compare::*;
pub use self::functions::*;
pub use self::inverse::*;
pub use self::quantization::Scale;
pub use self::special::*;

/// Lists replacements as `SomeOp => formula(operands)`, each of which hands its formula to `$apply`.
macro_rules! formulas {
    ($apply:ident; $($view:ty => $formula:ident($($operand:ident),*),)*) => {
        $crate::conversion::replacements! {$(
            $view => |b, op| $apply(b, *op, &|operands| {
                let &[$($operand),*] = operands else { unreachable!("the operation has been verified") };
                $crate::stablehlo::scalar::$formula($($operand),*)
            })
        ),*}
    };
}
pub(super) use formulas;

/// The formulas of CHLO, which both of its lowerings use.
macro_rules! chlo_formulas {
    ($apply:ident) => {{
        use terrace_dialects::chlo;
        $crate::stablehlo::scalar::formulas! { $apply;
            chlo::AsinOp => asin(x),
            chlo::AcosOp => acos(x),
            chlo::AtanOp => atan(x),
            chlo::TanOp => tan(x),
            chlo::SinhOp => sinh(x),
            chlo::CoshOp => cosh(x),
            chlo::AsinhOp => asinh(x),
            chlo::AcoshOp => acosh(x),
            chlo::AtanhOp => atanh(x),
            chlo::AsinAcosKernelOp => asin_acos_kernel(z),
            chlo::ConjOp => conjugate(x),
            chlo::SquareOp => square(x),
            chlo::ErfOp => erf(x),
            chlo::ErfcOp => erfc(x),
            chlo::ErfInvOp => erf_inv(x),
            chlo::LgammaOp => lgamma(x),
            chlo::DigammaOp => digamma(x),
            chlo::PolygammaOp => polygamma(n, x),
            chlo::ZetaOp => zeta(x, q),
            chlo::BesselI1eOp => bessel_i1e(x),
            chlo::NextAfterOp => next_after(x, y),
            chlo::MulhiOp => mulhi(x, y),
            chlo::IsInfOp => is_inf(x),
            chlo::IsPosInfOp => is_pos_inf(x),
            chlo::IsNegInfOp => is_neg_inf(x),
        }
    }};
}
pub(super) use chlo_formulas;

/// One element of a result from one of each operand.
pub type Formula<'f> = &'f dyn for<'a> Fn(&[crate::term::Term<'a>]) -> crate::term::Term<'a>;
