//! Row-major arrays of numbers, as hosts pass them in and get them back. A scalar has rank 0.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Arrays with more elements than this are shown by their corners.
const MOST_SHOWN: usize = 1000;
const CORNER: usize = 3;

/// The type of an array's elements.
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
    F32,
    F64,
}

/// An array.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Array {
    /// The type of its elements.
    pub element: Element,
    /// Its sizes.
    pub shape: Vec<usize>,
    /// Its elements, little-endian.
    pub bytes: Vec<u8>,
}

impl Element {
    /// Every type.
    pub const ALL: [Self; 11] = [
        Self::Bool,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::F32,
        Self::F64,
    ];

    /// The bytes that one takes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether it is a float.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The shortest text that reads back as the element with these bits.
    pub fn text(self, bits: u64) -> String {
        let unused = 64 - 8 * self.size();
        match self {
            Self::Bool => (bits != 0).to_string(),
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
            _ if self.is_signed() => ((bits << unused) as i64 >> unused).to_string(),
            _ => bits.to_string(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Array {
    /// An array from the bits of each element.
    pub fn from_bits(element: Element, shape: Vec<usize>, bits: impl IntoIterator<Item = u64>) -> Self {
        let bytes = bits.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(element.size())).collect();
        Self { element, shape, bytes }
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.element.size()
    }

    /// The bits of the element at a row-major position.
    pub fn bits(&self, position: usize) -> u64 {
        let size = self.element.size();
        self.bytes[position * size..][..size].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// Its type, as in `2x3xf32`.
    pub fn type_name(&self) -> String {
        self.shape.iter().map(|size| format!("{size}x")).chain([self.element.to_string()]).collect()
    }

    fn write_rows(&self, f: &mut fmt::Formatter<'_>, dimension: usize, row: usize) -> fmt::Result {
        let Some(&size) = self.shape.get(dimension) else { return f.write_str(&self.element.text(self.bits(row))) };
        let separator =
            if dimension + 1 == self.shape.len() { ", ".into() } else { format!(",\n{}", " ".repeat(dimension + 1)) };
        let is_cut = self.count() > MOST_SHOWN && size > 2 * CORNER;
        f.write_str("[")?;
        for index in (0..size).filter(|&index| !is_cut || index < CORNER || index >= size - CORNER) {
            f.write_str(if index > 0 { &separator } else { "" })?;
            if is_cut && index == size - CORNER {
                write!(f, "...{separator}")?;
            }
            self.write_rows(f, dimension + 1, row * size + index)?;
        }
        f.write_str("]")
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.bytes.is_empty() { f.write_str("[]") } else { self.write_rows(f, 0, 0) }
    }
}
