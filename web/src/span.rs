//! The compiler counts bytes, and the editor counts UTF-16 code units. This goes between the two.

use serde::{Deserialize, Serialize};

/// A token of the source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The line, from 1.
    pub line: u32,
    /// Where the token starts within the line, in UTF-16 code units.
    pub from: usize,
    /// Where it ends.
    pub to: usize,
}

impl Span {
    /// The token at a line and a byte within it, both from 1. Past the end of the line it is empty.
    pub fn of_token(source: &str, (line, column): (u32, u32)) -> Span {
        let text = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or("");
        let start = text.floor_char_boundary(column.saturating_sub(1) as usize);
        let rest = &text[start..];
        let in_word = |character: char| character.is_alphanumeric() || "_.$%@^#!".contains(character);
        let length = rest.find(|character| !in_word(character)).unwrap_or(rest.len()).max(rest.ceil_char_boundary(1));
        let mut units = Units::new(text);
        Span { line, from: units.before(start), to: units.before(start + length) }
    }
}

/// Counts the code units before bytes of a text. It is quick if they are asked for in about ascending order.
pub struct Units<'a> {
    text: &'a str,
    byte: usize,
    units: usize,
}

impl<'a> Units<'a> {
    /// A count at the start of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, units: 0 }
    }

    /// How many code units come before a byte.
    pub fn before(&mut self, byte: usize) -> usize {
        let byte = self.text.floor_char_boundary(byte);
        let count = |text: &str| text.encode_utf16().count();
        self.units = match byte >= self.byte {
            true => self.units + count(&self.text[self.byte..byte]),
            false => self.units - count(&self.text[byte..self.byte]),
        };
        self.byte = byte;
        self.units
    }
}

/// The byte that comes after some code units of a text.
pub fn byte_after(text: &str, mut units: usize) -> usize {
    let is_past = |character: char| units.checked_sub(character.len_utf16()).map(|left| units = left).is_none();
    text.find(is_past).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(source: &str, line: u32, column: u32) -> (usize, usize) {
        let span = Span::of_token(source, (line, column));
        (span.from, span.to)
    }

    #[test]
    fn covers_a_word_or_one_sign() {
        assert_eq!(range("x\n  arith.addi %a, %b", 2, 3), (2, 12));
        assert_eq!(range("f((", 1, 2), (1, 2));
    }

    #[test]
    fn counts_utf16_code_units_both_ways() {
        assert_eq!(range("// x\n\"🦀é\" %a", 2, 10), (6, 8));
        let mut units = Units::new("🦀é%a");
        assert_eq!([6, 4, 99].map(|byte| units.before(byte)), [3, 2, 5]);
        assert_eq!([0, 2, 3, 99].map(|units| byte_after("🦀é%a", units)), [0, 4, 6, 8]);
    }

    #[test]
    fn stays_inside_the_line() {
        assert_eq!(range("ab\ncd", 1, 9), (2, 2));
        assert_eq!(range("ab\ncd", 7, 1), (0, 0));
        assert_eq!(range("", 0, 0), (0, 0));
    }
}
