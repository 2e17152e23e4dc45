//! Floats as they are stored: their signs, exponents and classes, and the exact steps on them.

use std::f64::consts::FRAC_1_SQRT_2;

use terrace_dialects::vector::ShuffleOp;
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
    /// Adding this rounds a number, and leaves it with twice the bias in the lowest bits.
    pub fn exponent_shifter(self) -> f64 {
        self.shifter() + 2.0 * self.bias as f64
    }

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

    /// Two to the power of this whole number, which is the exponent of a normal float.
    pub fn power_of_two(self) -> Self {
        let format @ Format { mantissa, bias } = self.format();
        ((self + (format.shifter() + bias as f64)).bits() << mantissa).as_float()
    }

    /// It times `2ⁿ`, for a whole float `n` of less than twice the largest exponent. The factor is
    /// applied in two halves, so the product may overflow or be subnormal, and is rounded once.
    pub fn scaled(self, n: Self) -> Self {
        if self.is_widened() {
            return self * n.power_of_two();
        }
        self.scaled_by_shifted(n + self.format().exponent_shifter())
    }

    /// The same for an `n` to which [`Format::exponent_shifter`] has been added.
    pub fn scaled_by_shifted(self, shifted: Self) -> Self {
        let (mantissa, both) = (self.format().mantissa, shifted.bits());
        let half = both >> 1;
        self * (half << mantissa).as_float() * ((both - half) << mantissa).as_float()
    }

    /// `m` from `√½` to `√2` and a whole float `n` such that this positive number is `m 2ⁿ`.
    pub fn decomposed(self) -> (Self, Self) {
        let format @ Format { mantissa, bias } = self.format();
        let is_subnormal =
            if self.is_widened() { self.integer(Type::I1, 0) } else { self.below(format.smallest_normal()) };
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

    /// The polynomial's value here. The small terms of a long one are summed in pairs.
    pub fn polynomial(self, polynomial: &Polynomial) -> Self {
        const LONG: usize = 9;
        const LARGE_TERMS: usize = 3;
        let mut terms = self.coefficients(polynomial);
        if terms.len() >= LONG {
            let small = terms.split_off(LARGE_TERMS);
            terms.push(in_pairs(self, &small));
        }
        horner(self, terms.into_iter())
    }

    /// The same with all its terms in pairs, which is sooner done and a little less accurate.
    pub fn quick_polynomial(self, polynomial: &Polynomial) -> Self {
        in_pairs(self, &self.coefficients(polynomial))
    }

    fn coefficients(self, polynomial: &Polynomial) -> Vec<Self> {
        match self.is_single {
            true => polynomial.single.iter().map(|&coefficient| self.constant(f64::from(coefficient))).collect(),
            false => polynomial.double.iter().map(|&coefficient| self.constant(coefficient)).collect(),
        }
    }

    /// `x³ p(x²)`: what an odd function adds to `x` near zero.
    pub fn odd_tail(self, polynomial: &Polynomial) -> Self {
        let square = self * self;
        self * square * square.polynomial(polynomial)
    }
}

/// Computes a formula with `f64` in place of `f32`, and rounds its results. A machine vector is done in two halves,
/// so that each mask is one that a machine has.
pub fn in_double<'a>(operands: &[Term<'a>], formula: &dyn Fn(&[Term<'a>]) -> Vec<Term<'a>>) -> Vec<Term<'a>> {
    let shuffle = |first: Term<'a>, second: Term<'a>, lanes: &[i64]| {
        first.derive(|b| ShuffleOp::build(b, first.value, second.value).with("mask", lanes).value())
    };
    let widened = |part: &dyn Fn(Term<'a>) -> Term<'a>| -> Vec<_> {
        let widen = |&x: &Term<'a>| if x.element() == Type::F32 { part(x).to_float(Type::F64) } else { x };
        formula(&operands.iter().map(widen).collect::<Vec<_>>()).iter().map(|x| x.to_float(Type::F32)).collect()
    };
    if operands[0].element() != Type::F32 {
        formula(operands)
    } else if operands[0].with_builder(|b| operands[0].value.ty(b).is_vector(b)) {
        let [low, high] = [[0, 1], [2, 3]].map(|lanes| widened(&|x| shuffle(x, x, &lanes)));
        low.into_iter().zip(high).map(|(low, high)| shuffle(low, high, &[0, 1, 2, 3])).collect()
    } else {
        widened(&|x| x)
    }
}

/// Horner's rule in `x²`, on pairs of terms that need not wait for each other.
fn in_pairs<'a>(x: Term<'a>, coefficients: &[Term<'a>]) -> Term<'a> {
    horner(x * x, coefficients.chunks(2).map(|pair| horner(x, pair.iter().copied())))
}

/// The sum of each coefficient times the next power of `x`.
fn horner<'a>(x: Term<'a>, coefficients: impl DoubleEndedIterator<Item = Term<'a>>) -> Term<'a> {
    coefficients.rev().reduce(|sum, coefficient| sum * x + coefficient).expect("a polynomial has a term")
}
