//! Numbers of twice the precision, held as a float and the error of rounding to it (Dekker, "A
//! floating-point technique for extending the available precision").
//!
//! An `f64` on the way to an `f32` is precise enough alone, so there a pair has no second part and
//! its arithmetic is the ordinary one.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::term::{Operand, Term};

/// An unevaluated sum.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The float nearest to the sum, unless the pair is said to be loose.
    pub high: Term<'a>,
    pub low: Option<Term<'a>>,
}

/// A real number, as the nearest `f64` and what is left.
#[derive(Clone, Copy)]
pub struct Real(pub f64, pub f64);

impl Real {
    /// Its first `bits` bits, and the rest.
    pub fn split(self, bits: i64) -> (f64, f64) {
        let head = f64::from_bits(self.0.to_bits() & u64::MAX << (53 - bits));
        (head, (self.0 - head) + self.1)
    }

    /// It as a pair of the type of `other`.
    pub fn beside(self, other: Term) -> Pair {
        let (head, rest) = self.split(other.format().mantissa + 1);
        Pair::ordered_sum(other.constant(head), other.constant(rest))
    }
}

impl<'a> Pair<'a> {
    /// The exact sum.
    pub fn sum(a: Term<'a>, b: impl Operand<'a>) -> Self {
        let b = b.beside(a);
        Self::with_error(a + b, |sum| sum_error(a, b, sum))
    }

    /// The exact sum, where `a` is zero or has the larger exponent.
    pub fn ordered_sum(a: Term<'a>, b: Term<'a>) -> Self {
        Self::with_error(a + b, |sum| b - (sum - a))
    }

    /// The exact product, unless it or its error is out of range.
    pub fn product(a: Term<'a>, b: Term<'a>) -> Self {
        Self::with_error(a * b, |product| {
            let [(a1, a2), (b1, b2)] = [a, b].map(halves);
            a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2
        })
    }

    /// `value`, which was computed from the high part alone, corrected for the low part.
    pub fn correct(self, value: Term<'a>, slope: impl Operand<'a>) -> Term<'a> {
        self.low.map_or(value, |low| value + low * slope)
    }

    /// Applies an exact, linear step to each part.
    pub fn map(self, step: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        Self { high: step(self.high), low: self.low.map(step) }
    }

    /// It, or `special` where the condition holds.
    pub fn unless(self, condition: Term<'a>, special: Self) -> Self {
        let low = self.low.map(|low| low.unless(condition, special.low.unwrap_or_else(|| low.constant(0.0))));
        Self { high: self.high.unless(condition, special.high), low }
    }

    /// It plus something that is smaller than it, and whose last bits do not matter.
    pub fn plus_small(self, small: Term<'a>) -> Self {
        self.absorbing([Some(small), None])
    }

    fn absorbing(self, small: [Option<Term<'a>>; 2]) -> Self {
        let low = small.into_iter().chain([self.low]).flatten().reduce(Add::add);
        low.map_or(self, |low| Self::ordered_sum(self.high, low))
    }

    fn with_error(high: Term<'a>, error: impl FnOnce(Term<'a>) -> Term<'a>) -> Self {
        Self { high, low: (!high.is_widened()).then(|| error(high)) }
    }
}

/// What was lost when `a + b` was rounded to `sum`.
pub fn sum_error<'a>(a: Term<'a>, b: Term<'a>, sum: Term<'a>) -> Term<'a> {
    let from_b = sum - a;
    (a - (sum - from_b)) + (b - from_b)
}

/// Two floats that add up to `x`, each so short that the product of two such is exact.
pub fn halves(x: Term) -> (Term, Term) {
    let head = leading_bits(x, (x.format().mantissa + 1) / 2);
    (head, x - head)
}

/// `x` rounded to so many bits.
pub fn leading_bits(x: Term, count: i64) -> Term {
    let dropped = x.format().mantissa + 1 - count;
    ((x.bits() + (1 << (dropped - 1))) & (-1 << dropped)).as_float()
}

impl<'a> From<Term<'a>> for Pair<'a> {
    fn from(high: Term<'a>) -> Self {
        Self { high, low: None }
    }
}

impl Neg for Pair<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl<T: Into<Self>> Add<T> for Pair<'_> {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        Self::sum(self.high, other.high).absorbing([self.low, other.low])
    }
}

impl<T: Into<Self>> Sub<T> for Pair<'_> {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Pair<'_> {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let across = [self.low.map(|low| low * other.high), other.low.map(|low| low * self.high)];
        Self::product(self.high, other.high).absorbing(across)
    }
}

impl Div for Pair<'_> {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let quotient = self.high / divisor.high;
        let back = Self::product(quotient, divisor.high);
        let Some(error) = back.low else { return quotient.into() };
        let remainder = divisor.correct(self.correct(self.high - back.high - error, 1.0), -quotient);
        Self::ordered_sum(quotient, remainder / divisor.high)
    }
}
