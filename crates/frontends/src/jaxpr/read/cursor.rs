//! A place in the text, which is always at a token. It is copied to look ahead.

use std::fmt::Display;

use terrace_ir::parse::Source;
use terrace_ir::{Diagnostic, Error, Position, Result};

/// How deeply jaxprs, tuples and sizes may nest. Reading and lowering both recurse.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: Source<'a>,
    offset: usize,
    line: u32,
    line_start: usize,
    /// The line and the offset at which the token before ended.
    last_line: u32,
    last_end: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let mut cursor =
            Self { source, offset: 0, line: source.first_line, line_start: 0, last_line: 0, last_end: 0, depth: 0 };
        cursor.advance(if source.text.starts_with('\u{feff}') { 3 } else { 0 });
        cursor
    }

    pub fn rest(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    /// The line and the byte within it, from 1.
    pub fn place(&self) -> (u32, u32) {
        (self.line, (self.offset - self.line_start + 1) as u32)
    }

    pub fn last_line(&self) -> u32 {
        self.last_line
    }

    /// The text from here to a later place, without the space and the comments before that.
    pub fn up_to(&self, end: &Self) -> &'a str {
        &self.source.text[self.offset..end.last_end.max(self.offset)]
    }

    /// Moves past some bytes, which it returns, and past the space and the comments after them.
    pub fn advance(&mut self, length: usize) -> &'a str {
        let taken = self.skip(length);
        if length > 0 {
            (self.last_line, self.last_end) = (self.line, self.offset);
        }
        loop {
            self.skip(self.rest().len() - self.rest().trim_start().len());
            // JAX writes the place in the Python source as a comment, if it is asked to.
            let is_apart = self.source.text[..self.offset]
                .chars()
                .next_back()
                .is_none_or(|before| before.is_whitespace() || before == '\u{feff}');
            if !is_apart || !self.rest().starts_with('#') && !self.rest().starts_with("//") {
                return taken;
            }
            self.skip(self.rest().find('\n').unwrap_or(self.rest().len()));
        }
    }

    pub fn take(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest().find(|character| !test(character)).unwrap_or(self.rest().len()))
    }

    pub fn word(&mut self) -> &'a str {
        self.take(|character| character.is_alphanumeric() || character == '_')
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest().starts_with(text) && !self.advance(text.len()).is_empty()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        ({ *self }).word() == word && self.eat(word)
    }

    pub fn expect(&mut self, text: &str) -> Result {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format_args!("`{text}`"))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Result {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(format_args!("`{word}`"))) }
    }

    /// Moves past braces that hold nothing of use, if they come next.
    pub fn skip_braces(&mut self) -> Result {
        if !self.eat("{") {
            return Ok(());
        }
        self.take(|character| character != '}' && character != '\n');
        self.expect("}")
    }

    pub fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.error(format_args!("this is nested more than {MAX_DEPTH} deep, which is the limit")))
        } else {
            Ok(())
        }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn error(&self, message: impl Display) -> Error {
        let (line, column) = self.place();
        Diagnostic::error(message).at(Some(Position { file: self.source.name.into(), line, column }))
    }

    pub fn unexpected(&self, expected: impl Display) -> Error {
        match self.rest()[..self.rest().floor_char_boundary(40)].split_whitespace().next() {
            Some(found) => self.error(format_args!("expected {expected}, found `{found}`")),
            None => self.error(format_args!("expected {expected}, but the text ends")),
        }
    }

    fn skip(&mut self, length: usize) -> &'a str {
        let skipped = &self.rest()[..length];
        for (index, _) in skipped.match_indices('\n') {
            (self.line, self.line_start) = (self.line + 1, self.offset + index + 1);
        }
        self.offset += length;
        skipped
    }
}
