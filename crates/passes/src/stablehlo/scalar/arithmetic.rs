//! Arithmetic on every kind of element. Where `arith` leaves a result undefined, StableHLO has one.

use terrace_dialects::{arith, complex, math};
use terrace_ir::prelude::*;

use super::Kind;
use super::compare::is_less;
use crate::term::Term;

pub fn add<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    if x.kind() == Kind::Boolean { x | y } else { x + y }
}

pub fn subtract<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    x - y
}

pub fn multiply<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    if x.kind() == Kind::Boolean { x & y } else { x * y }
}

pub fn negate(x: Term) -> Term {
    -x
}

/// An integer over zero has every bit set, and the most negative one over -1 is itself.
pub fn divide<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match x.kind() {
        Kind::Float | Kind::Complex => x / y,
        Kind::Signed => x.combine::<arith::DivSIOp>(safe_divisor(x, y)).unless(y.equals(0), -1),
        _ => (x / safe_divisor(x, y)).unless(y.equals(0), -1),
    }
}

/// Dividing an integer by zero leaves all of it.
pub fn remainder<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match x.kind() {
        Kind::Float => x.combine::<arith::RemFOp>(y),
        Kind::Complex => x - y * (x / y).re().trunc().plus_i((x / y).im().trunc()),
        Kind::Signed => x.combine::<arith::RemSIOp>(safe_divisor(x, y)).unless(y.equals(0), x),
        _ => (x % safe_divisor(x, y)).unless(y.equals(0), x),
    }
}

/// `y`, or 1 where dividing by it would stop the run.
fn safe_divisor<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let mut stops = y.equals(0);
    if x.kind() == Kind::Signed {
        stops = stops | x.equals(x.with_bits(1 << (x.width() - 1))) & y.equals(-1);
    }
    y.unless(stops, 1)
}

/// A negative power of an integer is the whole part of the fraction, and 0 where there is none.
pub fn power<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match x.kind() {
        Kind::Float => x.combine::<math::PowFOp>(y),
        Kind::Complex => super::functions::complex_power(x, y),
        Kind::Signed => x.combine::<math::IPowIOp>(y.unless(x.equals(0) & y.below(0), 1)),
        // Modulo 2⁶⁴ every power repeats after 2⁶² steps, so the exponent need not look negative.
        _ => {
            let [base, exponent] = [x, y].map(|operand| operand.to(Type::I64));
            let exponent = exponent.unless(exponent.below(0), exponent & i64::MAX | 1 << 62);
            base.combine::<math::IPowIOp>(exponent).to(x.element())
        }
    }
}

pub fn maximum<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match x.kind() {
        Kind::Float => x.combine::<arith::MaximumFOp>(y),
        Kind::Complex => is_less(y, x).select(x, y),
        Kind::Signed => x.max(y),
        Kind::Unsigned => x.combine::<arith::MaxUIOp>(y),
        _ => x | y,
    }
}

pub fn minimum<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    match x.kind() {
        Kind::Float => x.combine::<arith::MinimumFOp>(y),
        Kind::Complex => is_less(x, y).select(x, y),
        Kind::Signed => x.min(y),
        Kind::Unsigned => x.combine::<arith::MinUIOp>(y),
        _ => x & y,
    }
}

pub fn clamp<'a>(min: Term<'a>, x: Term<'a>, max: Term<'a>) -> Term<'a> {
    minimum(maximum(x, min), max)
}

pub fn abs(x: Term) -> Term {
    match x.kind() {
        Kind::Float => x.abs(),
        Kind::Complex => x.to(x.double_type()).convert::<complex::AbsOp>(Type::F64).to(x.re().element()),
        Kind::Signed => x.max(-x),
        _ => x,
    }
}

/// A zero or a NaN is its own sign.
pub fn sign(x: Term) -> Term {
    match x.kind() {
        Kind::Float => {
            let wide = x.widened();
            wide.unless(wide.above(0.0), 1.0).unless(wide.below(0.0), -1.0).to(x.element())
        }
        Kind::Complex => x.to(x.double_type()).map::<complex::SignOp>().to(x.element()),
        Kind::Signed => x.max(-1).min(1),
        _ => x.combine::<arith::MinUIOp>(1),
    }
}

pub fn real(x: Term) -> Term {
    if x.is_complex() { x.re() } else { x }
}

pub fn imag(x: Term) -> Term {
    if x.is_complex() { x.im() } else { x.zero(x.element()) }
}

pub fn conjugate(x: Term) -> Term {
    if x.is_complex() { x.re().plus_i(-x.im()) } else { x }
}

pub fn make_complex<'a>(real: Term<'a>, imaginary: Term<'a>) -> Term<'a> {
    real.plus_i(imaginary)
}

pub fn square(x: Term) -> Term {
    if !x.is_complex() {
        return x * x;
    }
    // The difference of the squares would cancel.
    let (a, b) = x.parts();
    ((a - b) * (a + b)).unless(a.abs().equals(b.abs()) & a.is_finite(), 0.0).plus_i(a * b * 2.0)
}

/// The upper half of a product, from the products of the halves of its factors.
pub fn mulhi<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let half = i64::from(x.width() / 2);
    let split = |whole: Term<'a>| (whole >> half, whole & ((1 << half) - 1));
    let [(a, b), (c, d)] = [x, y].map(split);
    let (carry, middle) = split(a * d + ((b * d) >> half));
    let unsigned = a * c + carry + ((b * c + middle) >> half);
    // Reading a negative factor as unsigned adds the other one to the upper half.
    let excess = |factor: Term<'a>, other: Term<'a>| other.unless(factor.at_least(0), 0);
    if x.kind() == Kind::Signed { unsigned - excess(x, y) - excess(y, x) } else { unsigned }
}
