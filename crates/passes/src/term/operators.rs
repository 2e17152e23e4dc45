//! The operators and comparisons of terms.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use terrace_dialects::arith::{self, FloatPredicate, IntegerPredicate};
use terrace_dialects::complex;

use super::{Operand, Term};

/// Integers are compared as signed. Of floats, only `differs` holds for NaN.
macro_rules! comparisons {
    ($($method:ident: $float:ident, $integer:ident;)*) => {
        impl<'a> Term<'a> {
            $(pub fn $method(self, other: impl Operand<'a>) -> Self {
                match self.is_float() {
                    true => self.compare(FloatPredicate::$float, other),
                    false => self.compare(IntegerPredicate::$integer, other),
                }
            })*
        }
    };
}

comparisons! {
    equals: Oeq, Eq;
    differs: Une, Ne;
    below: Olt, Slt;
    above: Ogt, Sgt;
    at_least: Oge, Sge;
}

/// Each operator is one operation on integers, which it takes as unsigned, and perhaps others on floats and complex numbers.
macro_rules! operators {
    ($($trait:ident $method:ident: $integer:ident $(| $float:ident | $complex:ident)?;)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Term<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                $(if self.is_float() {
                    return self.combine::<arith::$float>(other);
                } else if self.is_complex() {
                    return self.combine::<complex::$complex>(other);
                })?
                self.combine::<arith::$integer>(other)
            }
        }

        $(impl<'a> $trait<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                match other.constant(self) {
                    constant if other.is_complex() => constant.combine::<complex::$complex>(other),
                    constant => constant.combine::<arith::$float>(other),
                }
            }
        })?
    )*};
}

operators! {
    Add add: AddIOp | AddFOp | AddOp;
    Sub sub: SubIOp | SubFOp | SubOp;
    Mul mul: MulIOp | MulFOp | MulOp;
    Div div: DivUIOp | DivFOp | DivOp;
    Rem rem: RemUIOp;
    BitAnd bitand: AndIOp;
    BitOr bitor: OrIOp;
    BitXor bitxor: XOrIOp;
    Shl shl: ShLIOp;
    Shr shr: ShRUIOp;
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        match self.is_float() {
            true => self.map::<arith::NegFOp>(),
            false if self.is_complex() => self.map::<complex::NegOp>(),
            false => self.constant(0) - self,
        }
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}
