//! Floats as they are stored: their signs, exponents and classes, and the exact steps on them.

use std::f64::consts::FRAC_1_SQRT_2;

use terrace_dialects::{arith, math};
use terrace_ir::prelude::*;

use super::polynomials::Polynomial;
use super::term::Term;

/// The layout of `f32` or `f64`.
#[derive(Clone, Copy)]
pub struct Format {
    /// The bits after the point.
    pub mantissa: i64,
    /// What is added to an exponent to store it.
    pub bias: i64,
}

impl Format {
    pub fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.bias)
    }

    /// Adding this to a small whole number leaves that number in the low bits of the sum.
    fn shifter(self) -> f64 {
        1.5 * power_of_two(self.mantissa)
    }
}

/// For the exponent of a normal `f64`.
pub const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl<'a> Term<'a> {
    pub fn format(self) -> Format {
        match self.element() {
            Type::F32 => Format { mantissa: 23, bias: 127 },
            _ => Format { mantissa: 52, bias: 1023 },
        }
    }

    /// Whether it is an `f64` on the way to an `f32`, and so has digits to spare.
    pub fn is_widened(self) -> bool {
        self.is_single && self.element() == Type::F64
    }

    /// The float that has these bits.
    pub fn as_float(self) -> Self {
        self.convert::<arith::BitcastOp>(if self.element() == Type::I32 { Type::F32 } else { Type::F64 })
    }

    /// An integer whose low bits are those of this small whole number.
    pub fn low_bits(self) -> Self {
        (self + self.format().shifter()).bits()
    }

    pub fn trunc(self) -> Self {
        self.convert::<math::TruncOp>(self.element())
    }

    pub fn round_even(self) -> Self {
        self.convert::<math::RoundEvenOp>(self.element())
    }

    /// It, negated if the sign bit of `other` is set.
    pub fn times_sign_of(self, other: Self) -> Self {
        (self.bits() ^ (other.bits() & other.constant(-0.0).bits())).as_float()
    }

    pub fn has_sign_bit(self) -> Self {
        self.bits().below(0)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().equals(f64::INFINITY)
    }

    pub fn is_finite(self) -> Self {
        self.abs().below(f64::INFINITY)
    }

    pub fn is_normal(self) -> Self {
        self.is_finite() & self.abs().at_least(self.format().smallest_normal())
    }

    /// Whether it is zero, infinite or NaN, and so has no exponent.
    pub fn is_special(self) -> Self {
        self.equals(0.0) | !self.is_finite()
    }

    /// It times `2ⁿ`, for a whole float `n` of less than twice the largest exponent. The factor is
    /// applied in two halves, so the product may overflow or be subnormal, and is rounded once.
    pub fn scaled(self, n: Self) -> Self {
        let Format { mantissa, bias } = self.format();
        let both = (n + (self.format().shifter() + 2.0 * bias as f64)).bits();
        let half = both >> 1;
        self * (half << mantissa).as_float() * ((both - half) << mantissa).as_float()
    }

    /// `m` from `√½` to `√2` and a whole float `n` such that this positive number is `m 2ⁿ`.
    pub fn decomposed(self) -> (Self, Self) {
        let format @ Format { mantissa, bias } = self.format();
        let is_subnormal = self.below(format.smallest_normal());
        let normal = self.unless(is_subnormal, self * power_of_two(mantissa));
        // This carries into the exponent just when the mantissa is at least that of the root.
        let root = self.constant(FRAC_1_SQRT_2).bits();
        let moved = normal.bits() + (self.constant(1.0).bits() - root);
        let m = ((moved & ((1 << mantissa) - 1)) + root).as_float();
        let (shifter, zero) = (self.constant(format.shifter()), format.shifter() + bias as f64);
        let n = ((moved >> mantissa) | shifter.bits()).as_float()
            - self.constant(zero).unless(is_subnormal, zero + mantissa as f64);
        (m, n)
    }

    /// The polynomial's value here. The small terms of a long one are summed as an even and an odd
    /// half, which need not wait for each other.
    pub fn polynomial(self, polynomial: &Polynomial) -> Self {
        const LONG: usize = 9;
        const LARGE_TERMS: usize = 3;
        let mut terms: Vec<_> = match self.is_single {
            true => polynomial.single.iter().map(|&coefficient| self.constant(f64::from(coefficient))).collect(),
            false => polynomial.double.iter().map(|&coefficient| self.constant(coefficient)).collect(),
        };
        if terms.len() >= LONG {
            let (small, square) = (terms.split_off(LARGE_TERMS), self * self);
            let [even, odd] = [0, 1].map(|first| horner(square, small[first..].iter().copied().step_by(2)));
            terms.push(odd * self + even);
        }
        horner(self, terms.into_iter())
    }

    /// `x³ p(x²)`: what an odd function adds to `x` near zero.
    pub fn odd_tail(self, polynomial: &Polynomial) -> Self {
        let square = self * self;
        self * square * square.polynomial(polynomial)
    }
}

/// The sum of each coefficient times the next power of `x`.
fn horner<'a>(x: Term<'a>, coefficients: impl DoubleEndedIterator<Item = Term<'a>>) -> Term<'a> {
    coefficients.rev().reduce(|sum, coefficient| sum * x + coefficient).expect("a polynomial has a term")
}
