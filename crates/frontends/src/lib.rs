//! Translates other languages to Terrace's IR. A front end only translates: optimising is for the passes.

pub mod jaxpr;

use std::ops::Range;

use terrace_ir::{Ir, Operation};

/// A program that has been translated and verified.
pub struct Translation<'c> {
    /// The storage.
    pub ir: Ir<'c>,
    /// The `builtin.module` in it.
    pub root: Operation,
    /// What each statement became, if that was asked for. One comes after those inside it.
    pub statements: Vec<Statement>,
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
