//! Arithmetic on `f80` and `f128`, which an `f64` cannot hold. It is done in a software `f128`.

use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use terrace_ir::FloatKind;

use super::{Inputs, Outcome};

impl Inputs<'_, '_> {
    /// Whether the first operand, a float, has more than 64 bits.
    pub(crate) fn is_wide(&self) -> bool {
        self.width() > 64
    }

    /// A float operand of any format, exactly.
    pub(crate) fn quad(&self, operand: usize) -> Quad {
        match self.kind(operand) {
            FloatKind::F128 => Quad::from_bits(self.bits[operand]),
            FloatKind::F80 => X87DoubleExtended::from_bits(self.bits[operand]).convert(&mut false).value,
            _ => Double::from_bits(self.float(operand).to_bits().into()).convert(&mut false).value,
        }
    }

    /// The result nearest to `narrow`, or if it is too wide for that, to what `wide` computes.
    pub(crate) fn rounded_or(&self, narrow: f64, wide: impl Fn(Round) -> StatusAnd<Quad>) -> Outcome {
        self.rounded(narrow).or_else(|_| {
            Ok(match self.result_kind() {
                FloatKind::F128 => wide(Round::NearestTiesToEven).value.to_bits(),
                _ => bits_as::<X87DoubleExtended>(to_odd(wide(Round::TowardZero)), Round::NearestTiesToEven),
            })
        })
    }

    /// The first operand rounded to a narrower result, if that has 64 bits or more.
    pub(crate) fn narrowed(&self, round: Round) -> Option<u128> {
        match self.result_kind() {
            FloatKind::F80 => Some(bits_as::<X87DoubleExtended>(self.quad(0), round)),
            FloatKind::F64 => Some(bits_as::<Double>(self.quad(0), round)),
            _ => None,
        }
    }

    /// An `f64` that rounds to every narrower format as the first operand does.
    pub(crate) fn stand_in(&self) -> f64 {
        match self.is_wide() {
            true => {
                f64::from_bits(to_odd::<Double>(self.quad(0).convert_r(Round::TowardZero, &mut false)).to_bits() as u64)
            }
            false => self.float(0),
        }
    }
}

fn bits_as<F: Float>(value: Quad, round: Round) -> u128
where
    Quad: FloatConvert<F>,
{
    value.convert_r(round, &mut false).value.to_bits()
}

/// Sets the last bit of a result that was cut short, so that rounding it again is as good as
/// rounding only once.
fn to_odd<F: Float>(cut: StatusAnd<F>) -> F {
    F::from_bits(cut.value.to_bits() | u128::from(cut.status.contains(Status::INEXACT)))
}
