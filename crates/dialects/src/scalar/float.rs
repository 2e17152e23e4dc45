//! Reading float operands, and making float results.

use std::cmp::Ordering;

use terrace_ir::{FloatKind, Type};

use super::{Inputs, Outcome, Undefined};

impl Inputs<'_, '_> {
    /// The format of a float operand.
    pub fn kind(&self, operand: usize) -> FloatKind {
        self.ty(operand).float_kind(self.ir).expect("the operand is a float")
    }

    /// The format of a float result.
    pub fn result_kind(&self) -> FloatKind {
        self.result_type().float_kind(self.ir).expect("the result is a float")
    }

    /// A float operand, which is exact unless it is wider than 64 bits.
    pub fn float(&self, operand: usize) -> f64 {
        self.kind(operand).decode(self.bits[operand])
    }

    /// The float result nearest to `value`. An `f64` has more than twice the digits of every
    /// narrower format, so rounding twice changes no sum, product, quotient or square root. It has
    /// too few for a wider result.
    pub fn rounded(&self, value: f64) -> Outcome {
        let kind = self.result_kind();
        if kind.width() <= 64 { Ok(kind.encode(value)) } else { Err(Undefined::Unsupported) }
    }

    /// How one float operand compares with another; `None` if either is NaN.
    pub fn ordering(&self, lhs: usize, rhs: usize) -> Option<Ordering> {
        match self.is_wide() {
            true => self.quad(lhs).partial_cmp(&self.quad(rhs)),
            false => self.float(lhs).partial_cmp(&self.float(rhs)),
        }
    }

    /// Whether a float operand is NaN.
    pub fn is_nan(&self, operand: usize) -> bool {
        self.float(operand).is_nan()
    }

    /// Whether a result with these bits is a NaN that came from no operand.
    pub(crate) fn makes_nan(&self, result: u128) -> bool {
        let is_nan = |ty: Type, bits| ty.float_kind(self.ir).is_some_and(|kind| kind.decode(bits).is_nan());
        is_nan(self.result_type(), result)
            && !self.bits.iter().enumerate().any(|(operand, &bits)| is_nan(self.ty(operand), bits))
    }

    /// Whether the sign of a float operand is set, as that of -0 is.
    pub fn is_negative(&self, operand: usize) -> bool {
        self.bits[operand] & self.kind(operand).encode(-0.0) != 0 || self.float(operand) < 0.0
    }

    /// The first operand with this sign. A NaN keeps its payload.
    pub fn with_sign(&self, is_negative: bool) -> Outcome {
        match self.kind(0).encode(-0.0) {
            0 => self.rounded(if is_negative { -self.float(0).abs() } else { self.float(0).abs() }),
            sign => Ok(if is_negative { self.bits[0] | sign } else { self.bits[0] & !sign }),
        }
    }

    /// Which of two float operands lies on the `side` of the other, counting -0 as below +0. If one
    /// is NaN, that is chosen if `keeps_nan`, and otherwise the other.
    pub fn extreme(&self, [lhs, rhs]: [usize; 2], side: Ordering, keeps_nan: bool) -> usize {
        let is_left = match self.ordering(lhs, rhs) {
            Some(ordering) => ordering.then_with(|| self.is_negative(rhs).cmp(&self.is_negative(lhs))) == side,
            None => self.is_nan(lhs) == keeps_nan,
        };
        if is_left { lhs } else { rhs }
    }
}
