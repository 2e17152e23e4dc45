//! The languages inside a script's strings: expressions, instructions, and matches of instructions.

mod expression;
mod instructions;
mod matching;

use std::rc::Rc;

use terrace_ir::{Diagnostic, Error};

pub use self::expression::{dtype_named, parse_expression};
pub use self::instructions::{Draft, Statements};
pub use self::matching::Match;
use crate::python::Text;
use crate::tirx::tree::Loc;

/// A string of a script.
#[derive(Clone)]
pub struct Snippet {
    pub text: Text,
    /// The call that it is given to, which stands for it if it was computed.
    pub call: Loc,
}

impl Snippet {
    /// The place of some of its bytes.
    pub fn loc(&self, start: usize, end: usize) -> Loc {
        match (self.call.range(), self.text.place(start), self.text.place(end)) {
            (Some((file, _)), Some(start), Some(end)) => Loc::source(Rc::clone(file), start, end),
            _ => self.call.clone(),
        }
    }

    pub fn error(&self, offset: usize, message: impl std::fmt::Display) -> Error {
        Diagnostic::error(message).at(self.loc(offset, offset).position())
    }
}

/// The items between the commas that are outside all brackets.
pub fn comma_separated(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_letter)
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
