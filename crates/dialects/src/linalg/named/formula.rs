//! The body of a named operation.

use terrace_ir::prelude::*;

use super::Cast;
use super::Function::{self, Add, MaxUnsigned, MinUnsigned, Mul, Sub};
use crate::arith::ArithBuilder;
use crate::linalg::LinalgBuilder;

/// How a named operation computes an output element from the old one, `out`, and from an element
/// of each input. Where a formula converts, it is to the type of `out`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Formula {
    /// The input as it is.
    Fill,
    /// The input, converted.
    Convert,
    /// A function of the inputs.
    Apply(Function),
    /// The function of the inputs that the operation's `kind` names.
    ApplyKind,
    /// `out + a * b`, converting first.
    MultiplyAdd,
    /// `out + (a - a_zero) * (b - b_zero)`, converting first.
    QuantizedMultiplyAdd,
    /// A function of `out` and the first input, converted. The second only gives the window's shape.
    Pool(Function),
    /// A number between the first two inputs, mixed from the third and the element's place.
    Random,
}

impl Formula {
    /// How many inputs it takes, where that does not depend on a `kind`.
    pub fn input_count(self) -> Option<usize> {
        Some(match self {
            Self::Fill | Self::Convert => 1,
            Self::MultiplyAdd | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::QuantizedMultiplyAdd => 4,
            Self::Apply(function) => function.arity(),
            Self::ApplyKind => return None,
        })
    }

    /// This formula, for an operation that has this `kind`.
    pub(super) fn choose(self, kind: Option<Function>) -> Self {
        kind.filter(|_| self == Self::ApplyKind).map_or(self, Self::Apply)
    }

    /// Builds it from an element of each operand, or says why it does not apply to them.
    pub(super) fn build(self, b: &mut Builder, cast: Cast, elements: &[Value]) -> Result<Value, String> {
        let split = elements.split_last().filter(|(_, inputs)| Some(inputs.len()) == self.input_count());
        let (&out, inputs) = split.ok_or("has the wrong number of operands")?;
        let ty = out.ty(b);
        let (lhs, rhs) = match (self, inputs) {
            (Self::Apply(function), _) => return function.build(b, inputs),
            (Self::Fill, &[value]) => return Ok(value),
            (Self::Convert, &[value]) => return cast.build(b, value, ty),
            (Self::Random, &[low, high, seed]) => return random(b, low, high, seed, ty),
            (Self::Pool(function), &[value, _]) => {
                let cast = if matches!(function, MaxUnsigned | MinUnsigned) { Cast::Unsigned } else { cast };
                let value = cast.build(b, value, ty)?;
                return function.build(b, &[out, value]);
            }
            (Self::MultiplyAdd, &[lhs, rhs]) => (cast.build(b, lhs, ty)?, cast.build(b, rhs, ty)?),
            (Self::QuantizedMultiplyAdd, &[lhs, rhs, lhs_zero, rhs_zero]) => {
                let mut centred = |value, zero| {
                    let operands = [cast.build(b, value, ty)?, cast.build(b, zero, ty)?];
                    Sub.build(b, &operands)
                };
                (centred(lhs, lhs_zero)?, centred(rhs, rhs_zero)?)
            }
            _ => unreachable!("the inputs have been counted"),
        };
        let product = Mul.build(b, &[lhs, rhs])?;
        Add.build(b, &[out, product])
    }
}

/// A linear congruential generator, stepped once for the row and once for the column.
fn random(b: &mut Builder, low: Value, high: Value, seed: Value, ty: Type) -> Result<Value, String> {
    const MULTIPLIER: i64 = 1_103_515_245;
    const INCREMENT: i64 = 12_345;
    /// Roughly one over 2³², the number of states.
    const SCALE: f64 = 2.328_306_4e-10;

    let integer = |b: &mut Builder, value, ty| {
        let constant = b.integer(Type::I64, value);
        Cast::Signed.build(b, constant, ty)
    };
    let counter = |b: &mut Builder, position| {
        let index = b.loop_index(position);
        Cast::Signed.build(b, index, Type::I32)
    };
    let offset = integer(b, i32::MAX.into(), Type::F64)?;
    let (column, row) = (counter(b, 1)?, counter(b, 0)?);
    let mut state = seed;
    for place in [row, column] {
        state = Add.build(b, &[place, state])?;
        for (function, constant) in [(Mul, MULTIPLIER), (Add, INCREMENT)] {
            let constant = integer(b, constant, Type::I32)?;
            state = function.build(b, &[state, constant])?;
        }
    }
    let state = Cast::Signed.build(b, state, Type::F64)?;
    let steps = Add.build(b, &[offset, state])?;
    let (range, scale) = (Sub.build(b, &[high, low])?, b.float(Type::F64, SCALE));
    let step = Mul.build(b, &[range, scale])?;
    let distance = Mul.build(b, &[steps, step])?;
    let value = Add.build(b, &[distance, low])?;
    Cast::Signed.build(b, value, ty)
}
