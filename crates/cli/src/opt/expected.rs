//! `--verify-diagnostics`: comments that say which diagnostics a text should get.
//!
//! `// expected-error {{text}}` is about its own line. `@+1`, `@-2`, `@above`, `@below` or
//! `@unknown` before the braces points elsewhere. Every diagnostic but a note must be expected.

use terrace::ir::Position;
use terrace::{Diagnostic, Error, Source};

struct Expectation<'a> {
    kind: &'a str,
    /// `None` for a diagnostic that has no place.
    line: Option<u32>,
    text: &'a str,
    written_at: Position,
}

/// An error for each diagnostic that was not expected, and for each expectation that was not met.
pub fn mismatches(source: Source, diagnostics: Vec<Error>) -> Vec<Error> {
    let (mut expected, mut errors) = (expectations(source), Vec::new());
    let mut meet = |kind: &str, message: &str, position: &Option<Position>| {
        let line = position.as_ref().map(|position| position.line);
        let found = expected.iter().position(|expectation| {
            (expectation.kind, expectation.line) == (kind, line) && message.contains(expectation.text)
        });
        found.map(|index| expected.remove(index)).is_some()
    };
    for diagnostic in diagnostics {
        let kind = diagnostic.severity.name();
        diagnostic.notes.iter().for_each(|note| {
            _ = meet("note", &note.message, if note.position.is_some() { &note.position } else { &diagnostic.position })
        });
        if !meet(kind, &diagnostic.message, &diagnostic.position) {
            errors.push(
                Diagnostic::error(format_args!("unexpected {kind}: {}", diagnostic.message)).at(diagnostic.position),
            );
        }
    }
    let unmet = |Expectation { kind, text, written_at, .. }| {
        Diagnostic::error(format_args!("the expected {kind} \"{text}\" did not come")).at(Some(written_at))
    };
    errors.into_iter().chain(expected.into_iter().map(unmet)).collect()
}

fn expectations(source: Source<'_>) -> Vec<Expectation<'_>> {
    let lines: Vec<_> = source.text.lines().collect();
    let is_code = |&index: &usize| !lines[index].contains("expected-");
    let read = |index: usize| {
        let line = lines[index];
        let column = line.find("expected-")?;
        let (head, text) = line[column + "expected-".len()..].split_once("{{")?;
        let (kind, target) = head.split_once('@').unwrap_or((head, "0"));
        let target = match target.trim() {
            "unknown" => None,
            "above" => Some((0..index).rev().find(is_code)?),
            "below" => Some((index..lines.len()).find(is_code)?),
            offset => Some(index.checked_add_signed(offset.parse().ok()?)?),
        };
        let written_at =
            Position { file: source.name.into(), line: source.first_line + index as u32, column: column as u32 + 1 };
        Some(Expectation {
            kind: kind.trim(),
            line: target.map(|index| source.first_line + index as u32),
            text: text.rsplit_once("}}")?.0,
            written_at,
        })
    };
    (0..lines.len()).filter_map(read).collect()
}
