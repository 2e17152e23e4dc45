//! `convert-complex-to-standard`: writes operations on complex numbers as operations on their parts.
//!
//! ```mlir
//! %0 = complex.conj %z : complex<f32>   =>   %0 = complex.re %z : complex<f32>
//!                                            %1 = complex.im %z : complex<f32>
//!                                            %2 = arith.negf %1 : f32
//!                                            %3 = complex.create %0, %2 : complex<f32>
//! ```
//!
//! A formula may use another operation on complex numbers, which is converted in its turn.

mod arithmetic;
mod exponential;
mod roots;
mod trigonometry;

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::complex::*;
use terrace_dialects::math;
use terrace_ir::pass::prelude::*;

use crate::conversion::{Replacement, legalize, replacements};
use crate::term::{Term, expand};

/// The pass, with upstream's formulas.
pub static CONVERT_COMPLEX_TO_STANDARD: Pass = Pass {
    name: "convert-complex-to-standard",
    summary: "Writes operations on complex numbers as `arith` and `math` operations on their parts.",
    options: &[PassOption::new(
        "complex-range",
        OptionKind::Choice(&["improved", "basic", "none"]),
        "improved",
        "`improved` divides without needless overflow, and recovers infinities; the others use the textbook formula.",
    )],
    scope: Scope::Local,
    run: |pass, root| {
        let preferred = if pass.option("complex-range") == "improved" { &[] } else { TEXTBOOK };
        convert(pass, root, preferred)
    },
};

/// The pass, with better formulas where upstream's lose digits.
pub static EXPAND_COMPLEX: Pass = Pass {
    name: "expand-complex",
    summary: "Like `convert-complex-to-standard`, but sines and cosines keep their digits near the real axis, \
              logarithms keep theirs near the unit circle, and the square root of a negative number has no real part.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| convert(pass, root, ACCURATE),
};

const REPLACEMENTS: &[Replacement] = replacements! {
    AddOp => |b, op| expand(b, *op, &|[z, w]| create(z.re() + w.re(), z.im() + w.im())),
    SubOp => |b, op| expand(b, *op, &|[z, w]| create(z.re() - w.re(), z.im() - w.im())),
    MulOp => |b, op| expand(b, *op, &arithmetic::multiply),
    DivOp => |b, op| expand(b, *op, &arithmetic::divide),
    NegOp => |b, op| expand(b, *op, &arithmetic::negate),
    ConjOp => |b, op| expand(b, *op, &arithmetic::conjugate),
    EqualOp => |b, op| expand(b, *op, &arithmetic::equal),
    NotEqualOp => |b, op| expand(b, *op, &arithmetic::differ),
    AngleOp => |b, op| expand(b, *op, &|[z]| angle(z.parts())),
    AbsOp => |b, op| expand(b, *op, &roots::abs),
    SignOp => |b, op| expand(b, *op, &roots::sign),
    SqrtOp => |b, op| expand(b, *op, &roots::polar_sqrt),
    RsqrtOp => |b, op| expand(b, *op, &roots::rsqrt),
    ExpOp => |b, op| expand(b, *op, &exponential::exp),
    Expm1Op => |b, op| expand(b, *op, &exponential::expm1),
    LogOp => |b, op| expand(b, *op, &exponential::log),
    Log1pOp => |b, op| expand(b, *op, &exponential::log1p),
    PowOp => |b, op| expand(b, *op, &exponential::pow),
    PowiOp => |b, op| expand(b, *op, &exponential::powi),
    SinOp => |b, op| expand(b, *op, &trigonometry::sin_by_exp),
    CosOp => |b, op| expand(b, *op, &trigonometry::cos_by_exp),
    TanOp => |b, op| expand(b, *op, &trigonometry::tan),
    TanhOp => |b, op| expand(b, *op, &trigonometry::tanh),
    Atan2Op => |b, op| expand(b, *op, &trigonometry::atan2),
};

const TEXTBOOK: &[Replacement] = replacements! { DivOp => |b, op| expand(b, *op, &arithmetic::divide_naively) };

const ACCURATE: &[Replacement] = replacements! {
    SqrtOp => |b, op| expand(b, *op, &roots::sqrt),
    LogOp => |b, op| expand(b, *op, &exponential::log_near_one),
    SinOp => |b, op| expand(b, *op, &trigonometry::sin),
    CosOp => |b, op| expand(b, *op, &trigonometry::cos),
};

/// Of two entries for one operation, the later counts.
fn convert(ir: &mut Ir, root: Operation, preferred: &[Replacement]) -> Result {
    legalize(ir, root, &[REPLACEMENTS, preferred].concat(), &|_, _| false)
}

/// A real and an imaginary part.
type Parts<'a> = (Term<'a>, Term<'a>);

fn create<'a>(real: Term<'a>, imaginary: Term<'a>) -> Term<'a> {
    real.plus_i(imaginary)
}

/// Constants of the type of a part of `z`.
fn constants<const N: usize>(z: Term, values: [f64; N]) -> [Term; N] {
    values.map(|value| z.derive(|b| b.float(z.value.ty(b).complex_part(b).unwrap_or(z.value.ty(b)), value)))
}

fn angle((a, b): Parts) -> Term {
    b.combine::<math::Atan2Op>(a)
}
