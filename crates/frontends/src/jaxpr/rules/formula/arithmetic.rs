//! What is done to arrays element by element.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use terrace_dialects::chlo;
use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use super::Array;
use crate::jaxpr::Dtype;

/// An array, or a literal that can become one.
pub trait Operand<'a>: Copy {
    /// It as an array. A literal becomes a scalar with the element type of `other`.
    fn like(self, other: Array<'a>) -> Array<'a>;
}

impl<'a> Operand<'a> for Array<'a> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn like(self, other: Array<'a>) -> Array<'a> {
        other.derive(|b| b.scalar_like(other.value, self))
    }
}

type Binary = fn(&mut Builder, Value, Value) -> Value;

macro_rules! functions {
    ($($method:ident $view:ty),*; $($comparison:ident $direction:ident),*) => {
        $(pub fn $method(self) -> Self {
            self.derive(|b| b.apply::<$view>(&[self.value]))
        })*
        $(pub fn $comparison(self, other: impl Operand<'a>) -> Self {
            self.combine(other.like(self), |b, lhs, rhs| b.compare(ComparisonDirection::$direction, lhs, rhs))
        })*
    };
}

impl<'a> Array<'a> {
    functions! {
        abs AbsOp, sqrt SqrtOp, exp ExponentialOp, log LogOp, log1p LogPlusOneOp, re RealOp, im ImagOp, sign SignOp,
        erf_inv chlo::ErfInvOp, lgamma chlo::LgammaOp, digamma chlo::DigammaOp;
        equals Eq, differs Ne, below Lt, at_most Le, above Gt, at_least Ge
    }

    pub fn element(self) -> Type {
        self.with_builder(|b| self.value.ty(b).element(b))
    }

    pub fn is_complex(self) -> bool {
        self.with_builder(|b| self.value.ty(b).element(b).complex_part(b).is_some())
    }

    /// It with elements of another type.
    pub fn to(self, dtype: Dtype) -> Self {
        self.derive(|b| b.convert(self.value, dtype.ty(b)))
    }

    /// It with the element type of another.
    pub fn cast_like(self, other: Self) -> Self {
        self.derive(|b| b.convert(self.value, other.value.ty(b).element(b)))
    }

    /// An array of its type whose every element is this.
    pub fn filled(self, value: f64) -> Self {
        self.derive(|b| b.like(self.value, value))
    }

    pub fn conj(self) -> Self {
        if self.is_complex() { self.derive(|b| b.conj(self.value)) } else { self }
    }

    /// The complex number whose real part it is.
    pub fn plus_i(self, imaginary: impl Operand<'a>) -> Self {
        self.combine(imaginary.like(self), |b, real, imaginary| b.complex(real, imaginary))
    }

    pub fn power(self, exponent: Self) -> Self {
        self.combine(exponent, |b, base, exponent| b.power(base, exponent))
    }

    /// It, or `special` where the condition holds.
    pub fn unless(self, condition: Self, special: impl Operand<'a>) -> Self {
        let [usual, special] = self.agree(special.like(self));
        let (usual, special) = (usual.stretch(condition), special.stretch(condition));
        let condition = condition.stretch(usual);
        self.derive(|b| b.select(condition.value, special.value, usual.value))
    }

    fn combine(self, other: Self, operation: Binary) -> Self {
        let [lhs, rhs] = self.agree(other);
        self.derive(|b| operation(b, lhs.value, rhs.value))
    }

    /// Both, with one shape, and both complex if either is.
    fn agree(self, other: Self) -> [Self; 2] {
        [(self, other), (other, self)]
            .map(|(own, other)| if other.is_complex() { own.cast_like(other) } else { own }.stretch(other))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $view:ty),*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Array<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.combine(other.like(self), |b, lhs, rhs| b.apply::<$view>(&[lhs, rhs]))
            }
        }

        impl<'a> $trait<Array<'a>> for f64 {
            type Output = Array<'a>;

            fn $method(self, other: Array<'a>) -> Array<'a> {
                self.like(other).$method(other)
            }
        }
    )*};
}

operators! {
    Add add AddOp, Sub sub SubtractOp, Mul mul MultiplyOp, Div div DivideOp, Rem rem RemainderOp, BitAnd bitand AndOp, BitOr bitor OrOp,
    BitXor bitxor XorOp, Shl shl ShiftLeftOp, Shr shr ShiftRightLogicalOp
}

impl Neg for Array<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.derive(|b| b.negate(self.value))
    }
}

impl Not for Array<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.derive(|b| b.not(self.value))
    }
}
