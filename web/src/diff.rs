//! Compares two stages line by line.
//!
//! The printer numbers values in order, so removing one operation renames every value after it. To keep
//! that noise out, lines are matched with their value names blanked. A matched line then counts as changed
//! only if it uses different values, given how the definitions above it were renamed.

use std::collections::HashMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Two texts merged into one.
#[derive(Debug, Default, PartialEq)]
pub struct Diff {
    /// The lines of the new text, with the removed lines of the old among them.
    pub text: String,
    /// The zero-based lines of `text` that only the new text has.
    pub added: Vec<usize>,
    /// The zero-based lines of `text` that only the old text has.
    pub removed: Vec<usize>,
}

/// Compares the text of a stage with that of the stage before.
pub fn compare(old: &str, new: &str) -> Diff {
    let old: Vec<Line> = old.lines().map(Line::new).collect();
    let new: Vec<Line> = new.lines().map(Line::new).collect();
    let mut merger = Merger::default();
    for operation in capture_diff_slices(Algorithm::Myers, &shapes(&old), &shapes(&new)) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            old[old_range].iter().zip(&new[new_range]).for_each(|(old, new)| merger.pair(old, new));
        } else {
            old[old_range].iter().for_each(|line| merger.remove(line));
            new[new_range].iter().for_each(|line| merger.add(line));
        }
    }
    merger.finish()
}

fn shapes<'a>(lines: &'a [Line]) -> Vec<&'a str> {
    lines.iter().map(|line| line.shape.as_str()).collect()
}

struct Line<'a> {
    text: &'a str,
    /// The text without its value names.
    shape: String,
    definitions: Vec<&'a str>,
    uses: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str) -> Self {
        let mut pieces = text.split('%');
        let shape = pieces.next().unwrap_or("").to_owned();
        let mut among_results = shape.trim().is_empty();
        let mut line = Line { text, shape, definitions: Vec::new(), uses: Vec::new() };
        for piece in pieces {
            let end = piece.find(|character: char| !character.is_alphanumeric() && !"_$.-".contains(character));
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            // Besides results, `%i = 0 to 8` and `%argument: f32` define values.
            let defines = among_results || rest.starts_with(" = ") || rest.starts_with(": ");
            if defines { &mut line.definitions } else { &mut line.uses }.push(name);
            among_results &= !rest.contains('=');
            line.shape.push('%');
            line.shape.push_str(rest);
        }
        line
    }
}

/// Builds a [`Diff`] from the top down, keeping track of what each value is now called.
#[derive(Default)]
struct Merger<'a> {
    diff: Diff,
    lines: Vec<&'a str>,
    /// Added lines wait here, so that a run of changes reads as its removals and then its additions.
    waiting: Vec<&'a str>,
    /// The new name of each old value whose definition was matched.
    renamed: HashMap<&'a str, &'a str>,
}

impl<'a> Merger<'a> {
    fn pair(&mut self, old: &Line<'a>, new: &Line<'a>) {
        let same_uses = old.uses.iter().zip(&new.uses).all(|(old, new)| self.renamed.get(old).unwrap_or(old) == new);
        if same_uses {
            self.flush();
            self.lines.push(new.text);
        } else {
            self.remove(old);
            self.add(new);
        }
        self.renamed.extend(old.definitions.iter().copied().zip(new.definitions.iter().copied()));
    }

    fn remove(&mut self, line: &Line<'a>) {
        for name in &line.definitions {
            // A value that moves, or is replaced under the same name, leaves its uses as they were.
            self.renamed.remove(name);
        }
        self.diff.removed.push(self.lines.len());
        self.lines.push(line.text);
    }

    fn add(&mut self, line: &Line<'a>) {
        self.waiting.push(line.text);
    }

    fn flush(&mut self) {
        self.diff.added.extend(self.lines.len()..self.lines.len() + self.waiting.len());
        self.lines.append(&mut self.waiting);
    }

    fn finish(mut self) -> Diff {
        self.flush();
        Diff { text: self.lines.join("\n"), ..self.diff }
    }
}

#[cfg(test)]
mod tests {
    use super::compare;

    /// Checks a diff, written with a sign before each line.
    fn check(old: &[&str], new: &[&str], expected: &[&str]) {
        let diff = compare(&old.join("\n"), &new.join("\n"));
        let sign = |index| match (diff.added.contains(&index), diff.removed.contains(&index)) {
            (true, _) => '+',
            (_, true) => '-',
            _ => ' ',
        };
        let lines: Vec<_> =
            diff.text.lines().enumerate().map(|(index, line)| format!("{}{line}", sign(index))).collect();
        assert_eq!(lines, expected);
    }

    #[test]
    fn renumbering_is_not_a_change() {
        check(
            &["f(%a: i8)", "%0 = dead %a", "%1 = neg %a", "return %1"],
            &["f(%a: i8)", "%0 = neg %a", "return %0"],
            &[" f(%a: i8)", "-%0 = dead %a", " %0 = neg %a", " return %0"],
        );
    }

    #[test]
    fn using_another_value_is_a_change() {
        check(
            &["f(%a: i8, %b: i8)", "%0 = add %a, %b", "%1 = neg %a", "return %0"],
            &["f(%a: i8, %b: i8)", "%0 = add %b, %a", "%1 = neg %b", "return %0"],
            &[
                " f(%a: i8, %b: i8)",
                "-%0 = add %a, %b",
                "-%1 = neg %a",
                "+%0 = add %b, %a",
                "+%1 = neg %b",
                " return %0",
            ],
        );
    }

    #[test]
    fn hoisting_moves_the_operation_and_not_its_loop() {
        check(
            &["for {", "  %0 = one", "  use %0", "}"],
            &["%0 = one", "for {", "  use %0", "}"],
            &["+%0 = one", " for {", "-  %0 = one", "   use %0", " }"],
        );
    }

    #[test]
    fn equal_texts_have_no_changes() {
        let text = ["br ^b", "^a:", "return %late", "^b:", "%late = one"];
        check(&text, &text, &[" br ^b", " ^a:", " return %late", " ^b:", " %late = one"]);
    }
}
