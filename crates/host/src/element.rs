//! The types of number that hosts and kernels exchange.

use std::fmt;

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

/// The type of an array's elements. A complex type is named, as in NumPy, after the bits of both its parts.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each variant is named after its type")]
pub enum Element {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
    Complex64,
    Complex128,
}

impl Element {
    /// Every type.
    pub const ALL: [Self; 15] = {
        use Element::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, Complex64, Complex128]
    };

    /// The bytes that one takes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Complex64 => 8,
            Self::Complex128 => 16,
        }
    }

    /// The type of the parts of a complex type. Any other is its own part.
    pub fn part(self) -> Self {
        match self {
            Self::Complex64 => Self::F32,
            Self::Complex128 => Self::F64,
            _ => self,
        }
    }

    /// How many numbers make one element.
    pub fn parts(self) -> usize {
        self.size() / self.part().size()
    }

    /// Whether it is a real float.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// Whether it is an integer, which a boolean is not.
    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.part().is_float()
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The number that a float's bits stand for, or `None` if this is not a type of float.
    pub fn decode(self, bits: u64) -> Option<f64> {
        Some(match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::BF16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => return None,
        })
    }

    /// The bits of the float nearest to `value`, or `None` if this is not a type of float.
    pub fn encode(self, value: f64) -> Option<u64> {
        Some(match self {
            Self::F16 => f16::from_f64(value).to_bits().into(),
            Self::BF16 => bf16::from_f64(value).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            _ => return None,
        })
    }

    /// Short text that reads back as the real number with these bits.
    pub fn text(self, bits: u64) -> String {
        let unused = 64 - 8 * self.part().size();
        match (self, self.decode(bits)) {
            (Self::Bool, _) => (bits != 0).to_string(),
            (Self::F64, Some(value)) => format!("{value:?}"),
            (_, Some(value)) => format!("{:?}", value as f32),
            _ if self.is_signed() => ((bits << unused) as i64 >> unused).to_string(),
            _ => bits.to_string(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_ascii_lowercase())
    }
}
