//! Errors, warnings and remarks, with their notes and source excerpts.

use std::fmt::{self, Display, Write};

use crate::{Context, Location};

/// A failure, boxed so that a `Result` stays small.
pub type Error = Box<Diagnostic>;

/// The outcome of anything that can refuse its input.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// How serious a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// Something is probably not what was meant.
    Warning,
    /// An explanation, such as why a pass left something alone.
    Remark,
}

/// A place in a file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Position {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The byte within the line, from 1.
    pub column: u32,
}

/// More about a diagnostic.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Note {
    /// What there is to add.
    pub message: String,
    /// Where, if it is about another place.
    pub position: Option<Position>,
}

/// A message for the user. It holds no handle, so it outlives its context.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub position: Option<Position>,
    /// Related places, and hints.
    pub notes: Vec<Note>,
}

/// Returns an error about an operation unless a condition holds.
///
/// `ensure!(ir, op, count == rank, "needs {rank} indices")` reads "`memref.load` needs 2 indices".
#[macro_export]
macro_rules! ensure {
    ($ir:expr, $op:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($op.error($ir, format_args!($($message)+)));
        }
    };
}

impl Diagnostic {
    /// An error that belongs to no place in a file.
    #[cold]
    pub fn error(message: impl Display) -> Error {
        Box::new(Self { severity: Severity::Error, message: message.to_string(), position: None, notes: Vec::new() })
    }

    /// An error at `location`.
    #[cold]
    pub fn error_at(ctx: &Context, location: Location, message: impl Display) -> Error {
        Self::error(message).at(location.position(ctx))
    }

    /// Moves this diagnostic to `position`.
    pub fn at(mut self: Box<Self>, position: Option<Position>) -> Error {
        self.position = position;
        self
    }

    /// Adds a note about another place.
    pub fn note(mut self: Box<Self>, ctx: &Context, location: Location, message: impl Display) -> Error {
        self.notes.push(Note { message: message.to_string(), position: location.position(ctx) });
        self
    }

    /// Adds a note that says what to do, if there is one.
    pub fn hint(mut self: Box<Self>, message: impl Into<Option<String>>) -> Error {
        self.notes.extend(message.into().map(|message| Note { message, position: None }));
        self
    }

    /// The message and its notes, each followed by its line if it points into `source`, the text
    /// of `file`.
    pub fn render(&self, file: &str, source: &str) -> String {
        let mut out = String::new();
        let notes = self.notes.iter().map(|note| ("note", &note.message, &note.position));
        for (label, message, position) in
            [(self.severity.name(), &self.message, &self.position)].into_iter().chain(notes)
        {
            let Some(position) = position else {
                _ = writeln!(out, "{label}: {message}");
                continue;
            };
            _ = writeln!(out, "{position}: {label}: {message}");
            let line = position.line.checked_sub(1).and_then(|index| source.lines().nth(index as usize));
            if let Some(line) = line.filter(|_| position.file == file) {
                out += &excerpt(line, position);
            }
        }
        out
    }
}

impl Severity {
    /// The word that introduces such a diagnostic.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        }
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render("", "").trim_end())
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let allowed = (word.len() / 3).clamp(1, 4);
    let near = candidates.into_iter().filter(|other| other.as_ref().len().abs_diff(word.len()) <= allowed);
    let distance = |other: &S| if word.len() > 100 { usize::MAX } else { strsim::osa_distance(word, other.as_ref()) };
    let scored = near.map(|other| (distance(&other), other)).filter(|(distance, _)| (1..=allowed).contains(distance));
    scored.min_by(|(a, x), (b, y)| (a, x.as_ref()).cmp(&(b, y.as_ref()))).map(|(_, other)| other)
}

/// A hint that names the [`closest`] candidate.
pub fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    closest(word, candidates).map(|other| format!("did you mean `{}`?", other.as_ref()))
}

/// A count with its noun: "1 operand", "2 operands", "2 indices".
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("index")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(adjective)) => format!("{count} {adjective}indices"),
        _ => format!("{count} {noun}s"),
    }
}

/// The line, cut to a window around the column if it is long, over a mark under the word there.
fn excerpt(line: &str, position: &Position) -> String {
    const WINDOW: usize = 100;
    let at = line.floor_char_boundary(position.column.saturating_sub(1) as usize);
    let (start, end) = (line.floor_char_boundary(at.saturating_sub(WINDOW)), line.floor_char_boundary(at + WINDOW));
    let (before, after) = (if start > 0 { "…" } else { "" }, if end < line.len() { "…" } else { "" });
    let visible = |c: char| if c.is_control() { ' ' } else { c };
    let text: String = line[start..end].chars().map(visible).collect();
    let indent = before.chars().count() + line[start..at].chars().count();
    let word = line[at..end].chars().skip(1).take_while(|&c| c.is_alphanumeric() || "_.$".contains(c)).count() + 1;
    let number = position.line.to_string();
    let gutter = " ".repeat(number.len());
    format!(" {number} | {before}{text}{after}\n {gutter} | {}{}\n", " ".repeat(indent), "^".repeat(word))
}
