//! Row-major arrays of numbers, as hosts pass them in and get them back. A scalar has rank 0.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Element;

/// Arrays with more elements than this are shown by their corners.
const MOST_SHOWN: usize = 1000;
const CORNER: usize = 3;

/// An array.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Array {
    /// The type of its elements.
    pub element: Element,
    /// Its sizes.
    pub shape: Vec<usize>,
    /// Its elements, little-endian.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Array {
    /// An array from the bits of each number. A complex element is two numbers.
    pub fn from_bits(element: Element, shape: Vec<usize>, bits: impl IntoIterator<Item = u64>) -> Self {
        let size = element.part().size();
        Self {
            element,
            shape,
            bytes: bits.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect(),
        }
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.bytes.len() / self.element.size()
    }

    /// The bits of the number at a row-major position.
    pub fn bits(&self, position: usize) -> u64 {
        let size = self.element.part().size();
        self.bytes[position * size..][..size].iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// The element at a row-major position, as text that reads back the same.
    pub fn text(&self, position: usize) -> String {
        let text = |number| self.element.part().text(self.bits(number));
        if self.element.parts() == 1 {
            return text(position);
        }
        let (real, imaginary) = (text(2 * position), text(2 * position + 1));
        format!("{real}{}{imaginary}j", if imaginary.starts_with('-') { "" } else { "+" })
    }

    /// Its type, as in `2x3xf32`.
    pub fn type_name(&self) -> String {
        self.shape.iter().map(|size| format!("{size}x")).chain([self.element.to_string()]).collect()
    }

    fn write_rows(&self, f: &mut fmt::Formatter<'_>, dimension: usize, row: usize) -> fmt::Result {
        let Some(&size) = self.shape.get(dimension) else { return f.write_str(&self.text(row)) };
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
