//! The arithmetic of elements, where it is more than one call of a maths library.
//!
//! Where the specification leaves a result to the implementation, it is XLA's.

use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

use terrace_dialects::complex::meaning as complex;
use terrace_dialects::math::integer_power;
use terrace_ir::{FloatKind, sign_extend};

use super::element::{Element, Kind, Parts};
use super::special::turned;

impl Add for Element {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, i128::wrapping_add, f64::add, |_, (a, b), (c, d)| (a + c, b + d))
    }
}

impl Sub for Element {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(other, i128::wrapping_sub, f64::sub, |_, (a, b), (c, d)| (a - c, b - d))
    }
}

impl Mul for Element {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.combine(other, i128::wrapping_mul, f64::mul, complex::multiply)
    }
}

/// An integer divided by zero has all its bits set.
impl Div for Element {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.combine(other, |a, b| a.checked_div(b).unwrap_or(-1), f64::div, complex::divide)
    }
}

impl Neg for Element {
    type Output = Self;

    fn neg(self) -> Self {
        self.combine(self, |a, _| -a, |a, _| -a, |_, (a, b), _| (-a, -b))
    }
}

impl Element {
    /// Computes in the kind of `self`.
    pub fn combine(
        self,
        other: Self,
        integers: fn(i128, i128) -> i128,
        floats: fn(f64, f64) -> f64,
        complex: fn(FloatKind, Parts, Parts) -> Parts,
    ) -> Self {
        match self.kind {
            Kind::Float(_) => self.kind.float(floats(self.float(), other.float())),
            Kind::Complex(format) => self.kind.complex(complex(format, self.complex(), other.complex())),
            _ => self.kind.integer(integers(self.integer(), other.integer())),
        }
    }

    /// Applies a function in `f64`, and rounds once.
    pub fn through(self, real: fn(f64) -> f64, complex: fn(Parts) -> Parts) -> Self {
        self.real_function(&real).unwrap_or_else(|| self.kind.complex(complex(self.complex())))
    }

    /// The same for a function that has no complex form.
    pub fn real_function(self, function: &dyn Fn(f64) -> f64) -> Option<Self> {
        (!matches!(self.kind, Kind::Complex(_))).then(|| self.kind.float(function(self.float())))
    }

    /// It has the sign of the dividend. What remains of an integer divided by zero is all of it.
    pub fn remainder(self, other: Self) -> Option<Self> {
        match self.kind.format() {
            Some(_) => self.real_function(&|dividend| libm::fmod(dividend, other.float())),
            None => Some(self.integer().checked_rem(other.integer()).map_or(self, |rest| self.kind.integer(rest))),
        }
    }

    /// The difference of the squares of two parts would cancel, so it is factored.
    pub fn square(self) -> Self {
        let (a, b) = (self.real(), self.imaginary());
        match self.kind {
            Kind::Complex(_) => {
                let is_diagonal = a.magnitude() == b.magnitude() && a.float().is_finite();
                self.kind.complex((if is_diagonal { 0.0 } else { ((a - b) * (a + b)).float() }, (a * b).float() * 2.0))
            }
            _ => self * self,
        }
    }

    pub fn sqrt(self) -> Self {
        self.through(libm::sqrt, complex::sqrt)
    }

    pub fn cosh(self) -> Self {
        match self.kind {
            Kind::Float(_) => self.half_exponential() + (-self).half_exponential(),
            _ => self.through(libm::cosh, |(a, b)| complex::cos((-b, a))),
        }
    }

    pub fn sinh(self) -> Self {
        match self.kind {
            Kind::Float(_) if self.float().abs() >= 1.0 => self.half_exponential() - (-self).half_exponential(),
            _ => self.through(libm::sinh, |z| turned(complex::sin, z)),
        }
    }

    /// `exp(x - log 2)`. CHLO defines the hyperbolic functions by it, and rounding the exponent moves
    /// them by more than their tests allow.
    fn half_exponential(self) -> Self {
        let wide = self.kind.accumulator();
        (self.convert(wide) - wide.float(LN_2)).through(libm::exp, complex::exp)
    }

    pub fn power(self, other: Self) -> Self {
        let integers = |base, exponent| integer_power(base, exponent).unwrap_or(0) as i128;
        self.combine(other, integers, libm::pow, |_, z, w| complex::power(z, w))
    }

    pub fn maximum(self, other: Self) -> Self {
        match self.kind {
            Kind::Float(_) => self.kind.float(libm::fmaximum(self.float(), other.float())),
            _ if self > other => self,
            _ => other,
        }
    }

    pub fn minimum(self, other: Self) -> Self {
        match self.kind {
            Kind::Float(_) => self.kind.float(libm::fminimum(self.float(), other.float())),
            _ if self < other => self,
            _ => other,
        }
    }

    pub fn magnitude(self) -> Self {
        self.combine(self, |a, _| a.abs(), |a, _| a.abs(), |format, z, _| (complex::magnitude(format, z), 0.0)).real()
    }

    pub fn sign(self) -> Self {
        let floats = |a: f64, _| if a == 0.0 || a.is_nan() { a } else { a.signum() };
        self.combine(self, |a, _| a.signum(), floats, |_, z, _| complex::sign(FloatKind::F64, z))
    }

    pub fn conjugate(self) -> Self {
        self.combine(self, |a, _| a, |a, _| a, |_, (a, b), _| (a, -b))
    }

    /// The distance of a shift counts as unsigned, and may be more than the width.
    pub fn shift_left(self, distance: Self) -> Self {
        self.kind.with_bits(self.bits << distance.bits.min(64))
    }

    pub fn shift_right_logical(self, distance: Self) -> Self {
        self.kind.with_bits(self.bits >> distance.bits.min(64))
    }

    pub fn shift_right_arithmetic(self, distance: Self) -> Self {
        self.kind.with_bits((sign_extend(self.bits, self.kind.width()) >> distance.bits.min(64)) as u128)
    }

    pub fn leading_zeros(self) -> Self {
        self.kind.with_bits((self.bits.leading_zeros() + self.kind.width() - 128).into())
    }

    /// The next float on the way to `target`.
    pub fn next_after(self, target: Self) -> Self {
        let Some(ordering) = target.partial_cmp(&self) else { return self.kind.float(f64::NAN) };
        match self.steps_from_zero() + ordering as i128 {
            _ if ordering.is_eq() => target,
            0 => self.kind.float(0_f64.copysign(self.float())),
            steps => self.kind.with_bits(steps.unsigned_abs() | if steps < 0 { self.sign_bit() } else { 0 }),
        }
    }

    /// Rounds a float to fewer bits of mantissa, ties going to even, and then turns what fewer bits
    /// of exponent cannot hold as a normal number into an infinity or a zero.
    pub fn reduce_precision(self, exponent_bits: u32, mantissa_bits: u32) -> Self {
        let Kind::Float(format) = self.kind else { return self };
        if self.float().is_nan() {
            return if mantissa_bits == 0 { self.kind.float(f64::INFINITY) } else { self };
        }
        let dropped = (format.precision() - 1).saturating_sub(mantissa_bits);
        let carry = if dropped == 0 { 0 } else { (1 << (dropped - 1)) - 1 + (self.bits >> dropped & 1) };
        let mut rounded = self.kind.with_bits((self.bits + carry) >> dropped << dropped);
        // In a format that has no infinity, rounding up may carry into the sign.
        if (rounded.bits ^ self.bits) & self.sign_bit() != 0 {
            rounded = self.kind.float(self.float() * f64::INFINITY);
        }
        if exponent_bits >= format.width() - format.precision() || rounded.float().is_nan() {
            return rounded;
        }
        let (value, bias) = (rounded.float(), (1 << exponent_bits.saturating_sub(1)) - 1);
        match libm::ilogb(value) {
            exponent if exponent > bias => self.kind.float(f64::INFINITY.copysign(value)),
            exponent if exponent <= -bias => self.kind.float(0_f64.copysign(value)),
            _ => rounded,
        }
    }
}
