//! What is reported when a check is malformed or does not hold.

/// A malformed check, or one that does not hold.
#[derive(Debug)]
pub struct Error {
    /// What is wrong.
    pub message: String,
    pub(crate) origin: Option<Origin>,
    pub(crate) notes: Vec<String>,
}

/// Where a check was written.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// The line and column in the check file, from 1. A check that comes from a flag has none.
    pub position: Option<(usize, usize)>,
    /// The whole line, or the flag.
    pub text: String,
}

impl Error {
    /// The explanation, ready to print. `file` is what to call the check file.
    pub fn render(&self, file: &str) -> String {
        let position = self.origin.as_ref().and_then(|origin| origin.position);
        let position = position.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        let mut lines = vec![format!("{file}{position}: error: {}", self.message)];
        lines.extend(self.origin.iter().map(|origin| format!("  {}", origin.text.trim())));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.join("\n") + "\n"
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), origin: None, notes: Vec::new() }
    }
}

impl Origin {
    pub fn flag(text: String) -> Self {
        Self { position: None, text }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error { origin: Some(self.clone()), ..Error::new(message) }
    }
}
