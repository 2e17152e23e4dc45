//! The floating-point formats: their bit layouts, conversions through `f64`, and decimal text.

use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

/// A floating-point format. `E` and `M` count exponent and mantissa bits; `FN` formats have no
/// infinity, `UZ` formats no negative zero, and `U` formats no sign.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "each variant is named after its type")]
pub enum FloatKind {
    F4E2M1FN,
    F6E2M3FN,
    F6E3M2FN,
    F8E5M2,
    F8E4M3,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E3M4,
    F8E8M0FNU,
    BF16,
    F16,
    TF32,
    F32,
    F64,
    F80,
    F128,
}

/// Which bit patterns are not finite numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The largest exponent holds the infinities and NaNs.
    Ieee,
    /// Only all ones is NaN.
    AllOnesNan,
    /// The pattern of negative zero is NaN.
    NegativeZeroNan,
    None,
}

struct Layout {
    kind: FloatKind,
    name: &'static str,
    exponent: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
}

const fn layout(kind: FloatKind, name: &'static str, exponent: u32, mantissa: u32, specials: Specials) -> Layout {
    let bias = (1 << (exponent - 1)) - !matches!(specials, Specials::NegativeZeroNan) as i32;
    Layout { kind, name, exponent, mantissa, bias, specials }
}

/// In the order of [`FloatKind`].
const LAYOUTS: [Layout; 18] = [
    layout(FloatKind::F4E2M1FN, "f4E2M1FN", 2, 1, Specials::None),
    layout(FloatKind::F6E2M3FN, "f6E2M3FN", 2, 3, Specials::None),
    layout(FloatKind::F6E3M2FN, "f6E3M2FN", 3, 2, Specials::None),
    layout(FloatKind::F8E5M2, "f8E5M2", 5, 2, Specials::Ieee),
    layout(FloatKind::F8E4M3, "f8E4M3", 4, 3, Specials::Ieee),
    layout(FloatKind::F8E4M3FN, "f8E4M3FN", 4, 3, Specials::AllOnesNan),
    layout(FloatKind::F8E5M2FNUZ, "f8E5M2FNUZ", 5, 2, Specials::NegativeZeroNan),
    layout(FloatKind::F8E4M3FNUZ, "f8E4M3FNUZ", 4, 3, Specials::NegativeZeroNan),
    Layout { bias: 11, ..layout(FloatKind::F8E4M3B11FNUZ, "f8E4M3B11FNUZ", 4, 3, Specials::NegativeZeroNan) },
    layout(FloatKind::F8E3M4, "f8E3M4", 3, 4, Specials::Ieee),
    layout(FloatKind::F8E8M0FNU, "f8E8M0FNU", 8, 0, Specials::AllOnesNan),
    layout(FloatKind::BF16, "bf16", 8, 7, Specials::Ieee),
    layout(FloatKind::F16, "f16", 5, 10, Specials::Ieee),
    layout(FloatKind::TF32, "tf32", 8, 10, Specials::Ieee),
    layout(FloatKind::F32, "f32", 8, 23, Specials::Ieee),
    layout(FloatKind::F64, "f64", 11, 52, Specials::Ieee),
    layout(FloatKind::F80, "f80", 15, 63, Specials::Ieee),
    layout(FloatKind::F128, "f128", 15, 112, Specials::Ieee),
];

impl FloatKind {
    /// The format whose type is spelled `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        LAYOUTS.iter().find(|layout| layout.name == name).map(|layout| layout.kind)
    }

    /// The spelling of the type.
    pub fn name(self) -> &'static str {
        self.layout().name
    }

    /// The number of bits in a value.
    pub fn width(self) -> u32 {
        match self {
            Self::F8E8M0FNU => 8,
            Self::F80 => 80,
            _ => 1 + self.layout().exponent + self.layout().mantissa,
        }
    }

    /// The number of significant bits, the implicit one included.
    pub fn precision(self) -> u32 {
        self.layout().mantissa + 1
    }

    /// The smallest and the largest positive number, as far as an `f64` holds them.
    pub fn positive_range(self) -> (f64, f64) {
        let &Layout { exponent, mantissa, specials, .. } = self.layout();
        if self.width() > 64 {
            return Self::F64.positive_range();
        }
        let all_ones = (1_u128 << (exponent + mantissa)) - 1;
        let largest = match specials {
            Specials::Ieee => all_ones - (1 << mantissa),
            Specials::AllOnesNan => all_ones - 1,
            Specials::NegativeZeroNan | Specials::None => all_ones,
        };
        (self.decode((mantissa > 0).into()), self.decode(largest))
    }

    /// The number that `bits` stand for. It is exact for every format but `f80` and `f128`.
    #[inline]
    pub fn decode(self, bits: u128) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits as u64),
            Self::F80 => narrow(X87DoubleExtended::from_bits(bits)),
            Self::F128 => narrow(Quad::from_bits(bits)),
            _ => self.decode_small(bits as u32),
        }
    }

    /// The bits of the number nearest to `value`, ties going to the even one.
    #[inline]
    pub fn encode(self, value: f64) -> u128 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits().into(),
            Self::F80 => widen::<X87DoubleExtended>(value),
            Self::F128 => widen::<Quad>(value),
            _ => self.encode_small(value).into(),
        }
    }

    /// MLIR's text for a value: six digits if they read back the same, else enough digits, else
    /// the bits in hexadecimal.
    pub fn text(self, bits: u128) -> String {
        let decimal = match self {
            // Decimal text is read by way of an `f64`, which would lose the rest.
            Self::F80 | Self::F128 if self.encode(self.decode(bits)) != bits => None,
            Self::F80 => {
                self.decimal(X87DoubleExtended::from_bits(bits), |text| read_wide::<X87DoubleExtended>(text, bits))
            }
            Self::F128 => self.decimal(Quad::from_bits(bits), |text| read_wide::<Quad>(text, bits)),
            _ => self.decimal(Double::from_bits(self.decode(bits).to_bits().into()), |text| {
                text.parse().is_ok_and(|value| self.encode(value) == bits)
            }),
        };
        decimal.unwrap_or_else(|| format!("0x{bits:X}"))
    }

    fn decimal(self, value: impl Float, reads_back: impl Fn(&str) -> bool) -> Option<String> {
        if !value.is_finite() {
            return None;
        }
        let short = format!("{value:#padding$.6}", padding = 0);
        if reads_back(&short) {
            return Some(short);
        }
        let digits = 2 + self.precision() as usize * 59 / 196;
        Some(format!("{value:.digits$}")).filter(|text| text.contains('.'))
    }

    fn layout(self) -> &'static Layout {
        &LAYOUTS[self as usize]
    }

    fn decode_small(self, bits: u32) -> f64 {
        let &Layout { exponent, mantissa, bias, specials, .. } = self.layout();
        let all_ones = (1 << (exponent + mantissa)) - 1;
        let (negative, magnitude) = (bits > all_ones, bits & all_ones);
        let (field, fraction) = (magnitude >> mantissa, magnitude & ((1 << mantissa) - 1));
        let value = match specials {
            Specials::Ieee if field == (1 << exponent) - 1 && fraction == 0 => f64::INFINITY,
            Specials::Ieee if field == (1 << exponent) - 1 => f64::NAN,
            Specials::AllOnesNan if magnitude == all_ones => f64::NAN,
            Specials::NegativeZeroNan if negative && magnitude == 0 => f64::NAN,
            _ if field == 0 && mantissa > 0 => f64::from(fraction) * power_of_two(1 - bias - mantissa as i32),
            _ => f64::from(fraction | 1 << mantissa) * power_of_two(field as i32 - bias - mantissa as i32),
        };
        if negative { -value } else { value }
    }

    fn encode_small(self, value: f64) -> u32 {
        let &Layout { exponent, mantissa, bias, specials, .. } = self.layout();
        let all_ones = (1 << (exponent + mantissa)) - 1;
        let infinity = ((1 << exponent) - 1) << mantissa;
        let sign = if value.is_sign_negative() && mantissa > 0 { all_ones + 1 } else { 0 };
        let (largest, overflow, nan) = match specials {
            Specials::Ieee => (infinity - 1, sign | infinity, sign | infinity | 1 << (mantissa - 1)),
            Specials::AllOnesNan => (all_ones - 1, sign | all_ones, sign | all_ones),
            Specials::NegativeZeroNan => (all_ones, all_ones + 1, all_ones + 1),
            Specials::None => (all_ones, sign | all_ones, 0),
        };
        if !value.is_finite() {
            return if value.is_nan() { nan } else { overflow };
        }
        // A format with no mantissa has no subnormals: its smallest exponent field is a normal one.
        let smallest = i32::from(mantissa > 0) - bias;
        let scale = ((value.abs().to_bits() >> 52) as i32 - 1023).max(smallest);
        let steps = (value.abs() / power_of_two(scale - mantissa as i32)).round_ties_even() as i64;
        let magnitude = ((i64::from(scale + bias - 1) << mantissa) + steps).max(0);
        match magnitude {
            0 if specials == Specials::NegativeZeroNan => 0,
            _ if magnitude > largest.into() => overflow,
            _ => sign | magnitude as u32,
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn narrow(value: impl FloatConvert<Double>) -> f64 {
    f64::from_bits(value.convert(&mut false).value.to_bits() as u64)
}

fn widen<F: Float>(value: f64) -> u128
where
    Double: FloatConvert<F>,
{
    let wide: F = Double::from_bits(value.to_bits().into()).convert(&mut false).value;
    wide.to_bits()
}

fn read_wide<F: Float>(text: &str, bits: u128) -> bool {
    text.parse::<F>().is_ok_and(|value| value.to_bits() == bits)
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::Half;

    use super::*;

    #[test]
    fn every_small_number_survives_a_round_trip() {
        for kind in LAYOUTS.iter().map(|layout| layout.kind).filter(|kind| kind.width() <= 16) {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn halfway_cases_round_as_a_software_float_does() {
        for bits in 0..0x7C00 {
            let middle = (FloatKind::F16.decode(bits) + FloatKind::F16.decode(bits + 1).min(65536.0)) / 2.0;
            for value in [middle.next_down(), middle, middle.next_up(), -middle] {
                assert_eq!(FloatKind::F16.encode(value), widen::<Half>(value), "{value}");
            }
        }
    }

    #[test]
    fn text_is_short_when_that_loses_nothing() {
        let text = |kind: FloatKind, value| kind.text(kind.encode(value));
        assert_eq!(text(FloatKind::F32, 0.1), "1.000000e-01");
        assert_eq!(text(FloatKind::F32, std::f64::consts::PI), "3.14159274");
        assert_eq!(text(FloatKind::F32, f64::INFINITY), "0x7F800000");
        assert_eq!(text(FloatKind::F64, -0.0), "-0.000000e+00");
    }
}
