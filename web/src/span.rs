//! Turns the compiler's positions, which are a line and a byte column, into ranges that the editor can mark.

use serde::{Deserialize, Serialize};

/// A token of the source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The one-based line.
    pub line: u32,
    /// The one-based column.
    pub column: u32,
    /// Where the token starts, in UTF-16 code units.
    pub from: usize,
    /// Where the token ends, in UTF-16 code units.
    pub to: usize,
}

impl Span {
    /// The token at a one-based line and byte column. A position past the end of its line, or of the
    /// source, gives an empty span there.
    pub fn of_token(source: &str, line: u32, column: u32) -> Span {
        let mut lines = source.split_inclusive('\n');
        let earlier: usize = lines.by_ref().take(line.saturating_sub(1) as usize).map(utf16_length).sum();
        let text = lines.next().unwrap_or("").trim_end_matches('\n');
        let (before, rest) = text.split_at(text.floor_char_boundary(column.saturating_sub(1) as usize));
        let in_word = |character: char| character.is_alphanumeric() || "_.$%@^#!".contains(character);
        let token = match rest.find(|character| !in_word(character)) {
            Some(0) => &rest[..rest.ceil_char_boundary(1)],
            Some(end) => &rest[..end],
            None => rest,
        };
        let from = earlier + utf16_length(before);
        Span { line, column, from, to: from + utf16_length(token) }
    }
}

fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

#[cfg(test)]
mod tests {
    use super::Span;

    fn range(source: &str, line: u32, column: u32) -> (usize, usize) {
        let span = Span::of_token(source, line, column);
        (span.from, span.to)
    }

    #[test]
    fn covers_a_word_or_one_sign() {
        assert_eq!(range("x\n  arith.addi %a, %b", 2, 3), (4, 14));
        assert_eq!(range("f((", 1, 2), (1, 2));
    }

    #[test]
    fn counts_utf16_code_units() {
        assert_eq!(range("// 🦀\n\"é\" %a", 2, 6), (10, 12));
    }

    #[test]
    fn stays_inside_the_source() {
        assert_eq!(range("ab\ncd", 1, 9), (2, 2));
        assert_eq!(range("ab\ncd", 7, 1), (5, 5));
        assert_eq!(range("", 0, 0), (0, 0));
    }
}
