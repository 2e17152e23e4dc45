//! Trigonometric and hyperbolic functions.

use terrace_dialects::arith::FloatPredicate::Uno;
use terrace_dialects::complex;
use terrace_dialects::math::{CopySignOp, CosOp, CoshOp, ExpM1Op, ExpOp, SinOp, SinhOp};

use super::roots::may_be_special;
use super::{Parts, constants, create};
use crate::term::Term;

pub(super) fn sin([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    create(a.map::<SinOp>() * b.map::<CoshOp>(), a.map::<CosOp>() * b.map::<SinhOp>())
}

pub(super) fn cos([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    create(a.map::<CosOp>() * b.map::<CoshOp>(), -a.map::<SinOp>() * b.map::<SinhOp>())
}

pub(super) fn sin_by_exp([z]: [Term; 1]) -> Term {
    let [rising, falling, sin, cos] = waves(z);
    create((rising + falling) * sin, (rising - falling) * cos)
}

pub(super) fn cos_by_exp([z]: [Term; 1]) -> Term {
    let [rising, falling, sin, cos] = waves(z);
    create((falling + rising) * cos, (falling - rising) * sin)
}

/// `exp(b) / 2`, `exp(-b) / 2`, `sin a` and `cos a`.
fn waves(z: Term) -> [Term; 4] {
    let ((a, b), [half]) = (z.parts(), constants(z, [0.5]));
    let growth = b.map::<ExpOp>();
    [half * growth, half / growth, a.map::<SinOp>(), a.map::<CosOp>()]
}

/// `tan z = -i tanh(iz)`.
pub(super) fn tan([z]: [Term; 1]) -> Term {
    let ((a, b), [minus_one]) = (z.parts(), constants(z, [-1.0]));
    let (real, imaginary) = hyperbolic_tangent((b * minus_one, a), minus_one);
    create(imaginary, real * minus_one)
}

pub(super) fn tanh([z]: [Term; 1]) -> Term {
    let (real, imaginary) = hyperbolic_tangent(z.parts(), constants(z, [-1.0])[0]);
    create(real, imaginary)
}

/// `(sinh 2a + i sin 2b) / (cosh 2a + cos 2b)`, doubled above and below and written with `expm1`.
fn hyperbolic_tangent<'a>((a, b): Parts<'a>, minus_one: Term<'a>) -> Parts<'a> {
    let ([infinity, four], twice) = (constants(a, [f64::INFINITY, 4.0]), a + a);
    let [rising, falling] = [twice, minus_one * twice].map(Term::map::<ExpM1Op>);
    let (sinh, cos) = (rising - falling, b.map::<CosOp>());
    let (wave, sin, growth) = (cos * cos * four, four * (cos * b.map::<SinOp>()), rising + falling);
    let scale = growth + wave;
    let real = growth.equals(infinity).select(minus_one.combine::<CopySignOp>(a), sinh / scale);
    let imaginary = sin / scale;
    if !may_be_special(a) {
        return (real, imaginary);
    }
    let (width, [zero, nan]) = (a.abs(), constants(a, [0.0, f64::NAN]));
    let (is_wide, is_real) = (width.equals(infinity), b.equals(zero));
    let (is_narrow, is_unknown) = (!is_wide, sin.compare(Uno, sin));
    let (is_nan, is_flat) = (is_unknown & is_narrow, is_real | is_wide & is_unknown);
    (is_nan.select(nan, real), is_flat.select(zero, imaginary))
}

/// `-i log((x + iy) / sqrt(x² + y²))`.
pub(super) fn atan2([y, x]: [Term; 2]) -> Term {
    let (add, multiply) = (Term::combine::<complex::AddOp>, Term::combine::<complex::MulOp>);
    let radius = add(multiply(x, x), multiply(y, y)).map::<complex::SqrtOp>();
    let [zero, one] = constants(x, [0.0, 1.0]);
    let logarithm = add(x, multiply(create(zero, one), y)).combine::<complex::DivOp>(radius).map::<complex::LogOp>();
    multiply(create(zero, zero.constant(-1.0)), logarithm)
}
