//! One element of a tensor, which knows its own type, and the conversions between the types.

use std::cmp::Ordering;
use std::fmt;

pub use terrace_dialects::complex::meaning::Parts;
use terrace_dialects::quant::QuantizedType;
use terrace_ir::prelude::*;
use terrace_ir::{Signedness, sign_extend, truncate};

use crate::stop::{Fault, Outcome};

/// An element type. A quantized one counts as the float type that it expresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Signed(u8),
    Unsigned(u8),
    Float(FloatKind),
    Complex(FloatKind),
}

pub type Elements = SmallVec<[Element; 4]>;

#[derive(Clone, Copy)]
pub struct Element {
    pub kind: Kind,
    /// Zero-extended. A complex number has its real part lowest.
    pub bits: u128,
}

impl Kind {
    /// The kind of the elements of `ty`.
    pub fn of(ir: &Ir, ty: Type) -> Outcome<Self> {
        let element = ty.element(ir);
        let element = QuantizedType::of(ir, element).and_then(|quantized| quantized.expressed).unwrap_or(element);
        let part = element.complex_part(ir).unwrap_or(element);
        Ok(match (part.float_kind(ir), part.width(ir), part == element) {
            (Some(format), Some(..=64), true) => Self::Float(format),
            (Some(format), Some(..=64), false) => Self::Complex(format),
            (None, Some(1), true) => Self::Bool,
            (None, Some(width @ 2..=64), true) => match part.signedness(ir) {
                Some(Signedness::Unsigned) => Self::Unsigned(width as u8),
                _ => Self::Signed(width as u8),
            },
            _ => return Err(Fault::unsupported_type(ir, ty)),
        })
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Signed(width) | Self::Unsigned(width) => width.into(),
            Self::Float(format) => format.width(),
            Self::Complex(format) => 2 * format.width(),
        }
    }

    /// The format of a float, or of the parts of a complex number.
    pub fn format(self) -> Option<FloatKind> {
        if let Self::Float(format) | Self::Complex(format) = self { Some(format) } else { None }
    }

    /// The kind in which sums of products are kept: XLA has no arithmetic narrower than `f32`.
    pub fn accumulator(self) -> Self {
        if matches!(self, Self::Float(format) if format.width() < 32) { Self::Float(FloatKind::F32) } else { self }
    }

    pub fn with_bits(self, bits: u128) -> Element {
        Element { kind: self, bits: truncate(bits, self.width()) }
    }

    /// An integer wraps around, and a float is rounded once.
    pub fn integer(self, value: i128) -> Element {
        match self {
            Self::Bool => (value != 0).into(),
            Self::Signed(_) | Self::Unsigned(_) => self.with_bits(value as u128),
            Self::Float(FloatKind::F64) | Self::Complex(FloatKind::F64) => self.float(value as f64),
            _ => self.float(rounded_to_odd(value)),
        }
    }

    /// An integer drops the fraction and saturates, and takes NaN for zero.
    pub fn float(self, value: f64) -> Element {
        match self {
            Self::Bool => (value != 0.0).into(),
            Self::Signed(width) => self.integer((value as i128).clamp(-1 << (width - 1), (1 << (width - 1)) - 1)),
            Self::Unsigned(width) => self.integer((value as i128).clamp(0, (1 << width) - 1)),
            Self::Float(format) | Self::Complex(format) => Element { kind: self, bits: format.encode(value) },
        }
    }

    /// Any other kind than a complex one takes the real part.
    pub fn complex(self, (real, imaginary): Parts) -> Element {
        match self {
            Self::Complex(format) => self.with_bits(format.encode(real) | format.encode(imaginary) << format.width()),
            _ => self.float(real),
        }
    }

    pub fn zero(self) -> Element {
        self.integer(0)
    }
}

impl Element {
    pub fn is_true(self) -> bool {
        self.bits != 0
    }

    /// The value of an integer or a boolean.
    pub fn integer(self) -> i128 {
        if let Kind::Signed(width) = self.kind { sign_extend(self.bits, width.into()) } else { self.bits as i128 }
    }

    /// The value of an integer, or the nearest that an `i64` holds.
    pub fn index(self) -> i64 {
        self.integer().min(i64::MAX.into()) as i64
    }

    /// The value, or its real part.
    pub fn float(self) -> f64 {
        match self.kind.format() {
            Some(format) => format.decode(self.real().bits),
            None => self.integer() as f64,
        }
    }

    pub fn complex(self) -> Parts {
        (self.float(), if let Kind::Complex(_) = self.kind { self.imaginary().float() } else { 0.0 })
    }

    pub fn real(self) -> Self {
        if let Kind::Complex(format) = self.kind { Kind::Float(format).with_bits(self.bits) } else { self }
    }

    pub fn imaginary(self) -> Self {
        match self.kind {
            Kind::Complex(format) => Kind::Float(format).with_bits(self.bits >> format.width()),
            kind => kind.zero(),
        }
    }

    pub fn convert(self, kind: Kind) -> Self {
        match self.kind.format() {
            _ if kind == self.kind => self,
            Some(_) => kind.complex(self.complex()),
            None => kind.integer(self.integer()),
        }
    }

    /// The bit that makes a float negative, or 0 in a format that has no sign.
    pub fn sign_bit(self) -> u128 {
        if self.kind == Kind::Float(FloatKind::F8E8M0FNU) { 0 } else { 1 << (self.kind.width() - 1) }
    }

    /// How many floats lie between zero and this one, with its sign.
    pub fn steps_from_zero(self) -> i128 {
        let magnitude = (self.bits & !self.sign_bit()) as i128;
        if self.bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    /// IEEE 754's total order on floats, from -NaN through -0 and +0 to +NaN; the usual order on the rest.
    pub fn total_order(self, other: Self) -> Option<Ordering> {
        let key = |float: Self| (float.steps_from_zero(), float.bits & float.sign_bit() == 0);
        if let Kind::Float(_) = self.kind { key(self).partial_cmp(&key(other)) } else { self.partial_cmp(&other) }
    }
}

impl From<bool> for Element {
    fn from(value: bool) -> Self {
        Self { kind: Kind::Bool, bits: value.into() }
    }
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

/// Complex numbers are ordered by their real parts first.
impl PartialOrd for Element {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.kind.format() {
            Some(_) => self.complex().partial_cmp(&other.complex()),
            None => self.integer().partial_cmp(&other.integer()),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Bool => self.is_true().fmt(f),
            Kind::Signed(_) | Kind::Unsigned(_) => self.integer().fmt(f),
            Kind::Float(FloatKind::F64) => write!(f, "{:?}", self.float()),
            Kind::Float(_) => write!(f, "{:?}", self.float() as f32),
            Kind::Complex(_) => write!(f, "({}, {})", self.real(), self.imaginary()),
        }
    }
}

/// The first 53 bits, the last of which is set if any later one is, so that rounding again does no harm.
fn rounded_to_odd(value: i128) -> f64 {
    let magnitude = value.unsigned_abs();
    let dropped = (128 - magnitude.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    let kept = magnitude >> dropped | u128::from(truncate(magnitude, dropped) != 0);
    ((kept << dropped) as f64).copysign(value as f64)
}
