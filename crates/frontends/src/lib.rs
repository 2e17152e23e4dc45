//! Translates other languages to Terrace's IR. A front end only translates: optimising is for the passes.

mod history;
pub mod jaxpr;
mod limits;
pub mod loopy;
mod python;
pub mod tirx;

use std::ops::Range;

use terrace_ir::{Error, Ir, Operation, Position};

pub use self::history::{Form, History, Step};
use self::limits::{Bulk, too_deep};
pub use self::limits::{MAX_DEPTH, MAX_SIZE};

/// A program that has been translated and verified.
pub struct Translation<'c> {
    /// The storage.
    pub ir: Ir<'c>,
    /// The `builtin.module` in it.
    pub root: Operation,
    /// What each statement became, if that was asked for. One comes after those inside it.
    pub statements: Vec<Statement>,
    /// What the user should know about how it was read.
    pub remarks: Vec<Error>,
}

/// A statement of the source, and how it was translated.
pub struct Statement {
    /// Its lines, from 1.
    pub lines: Range<u32>,
    /// The indices of the operations that were made for it.
    pub operations: Range<usize>,
    /// What a reader may want to know about that, as headings and texts.
    pub facts: Vec<(String, String)>,
}

impl Statement {
    /// The statement at a place in a script, which for an inlined one is that of its own text.
    fn at(loc: &tirx::tree::Loc, operations: Range<usize>) -> Option<Self> {
        let &(_, [first, _, last, _]) = loc.range().filter(|_| !operations.is_empty())?;
        Some(Self { lines: first..last.max(first).saturating_add(1), operations, facts: Vec::new() })
    }
}

/// Text that was made from a script, and the line of the script that each of its own comes from.
#[derive(Clone, Default, Debug)]
pub struct Traced {
    /// The text.
    pub text: String,
    /// The lines, from 1.
    pub origins: Vec<Option<u32>>,
}

impl Traced {
    fn push(&mut self, line: &str, origin: Option<u32>) {
        self.text.extend([line, "\n"]);
        self.origins.push(origin);
    }
}

/// Gives an error a position, unless it has one.
fn locate(mut error: Error, position: impl FnOnce() -> Option<Position>) -> Error {
    error.position = error.position.take().or_else(position);
    error
}

/// Returns an error that has no position yet.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err(terrace_ir::Diagnostic::error(format_args!($($message)+)))
    };
}
use bail;
