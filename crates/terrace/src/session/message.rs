//! Diagnostics as plain data.

use serde::{Deserialize, Serialize};
use terrace_ir::Diagnostic;
use terrace_ir::pass::Pipeline;

/// A diagnostic.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Message {
    /// `error`, `warning` or `remark`.
    pub severity: String,
    /// What is wrong, and then a line for each note.
    pub message: String,
    /// Whether it is about the pipeline, and not the source.
    pub is_in_pipeline: bool,
    /// The line and the byte within it, both from 1.
    pub position: Option<(u32, u32)>,
}

impl Message {
    /// How many a session keeps. A large module can have a remark for each of thousands of loops.
    pub const MOST: usize = 100;

    /// A diagnostic about the source that is called `file`. A place in another file becomes part of the text.
    pub fn new(diagnostic: &Diagnostic, file: &str) -> Self {
        let position = diagnostic.position.as_ref().filter(|position| position.line > 0);
        let is_in_pipeline = position.is_some_and(|position| position.file == Pipeline::FILE);
        let (own, foreign) = match position {
            Some(position) if !is_in_pipeline && position.file != file => (None, format!("{position}: ")),
            _ => (position, String::new()),
        };
        let mut message = foreign + &diagnostic.message;
        for note in &diagnostic.notes {
            let place = note.position.as_ref().map(|position| format!("{}:{}: ", position.line, position.column));
            message += &format!("\n{}{}", place.unwrap_or_default(), note.message);
        }
        let position = own.map(|position| (position.line, position.column));
        Self { severity: diagnostic.severity.name().into(), message, is_in_pipeline, position }
    }
}
