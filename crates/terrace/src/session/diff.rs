//! Compares two stages line by line.
//!
//! The printer numbers values in order, so removing one operation renames every value after it. To keep
//! that noise out, lines are matched with their value names blanked. A matched line then counts as changed
//! only if it uses different values, given how the definitions above it were renamed.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use terrace_ir::HashMap;

use super::Listing;

/// The lines of `new`, with those that only `old` has among them.
pub fn compare(old: &Listing, new: &Listing) -> Listing {
    let (old, new) = (lines(old, Line::new), lines(new, Line::new));
    let (mut merger, mut old_rest, mut new_rest) = (Merger::default(), &old[..], &new[..]);
    // The cost of matching grows with the square of what has changed, so each function is matched on its own.
    let starts: HashMap<_, _> =
        new.iter().enumerate().filter_map(|(index, line)| Some((line.start()?, index))).collect();
    for (old_index, line) in old.iter().enumerate() {
        let taken = [old.len() - old_rest.len(), new.len() - new_rest.len()];
        if let Some(new_index) = line.start().and_then(|start| starts.get(&start)).filter(|&&index| index >= taken[1]) {
            merger.merge(&old_rest[..old_index - taken[0]], &new_rest[..new_index - taken[1]]);
            (old_rest, new_rest) = (&old[old_index..], &new[*new_index..]);
        }
    }
    merger.merge(old_rest, new_rest);
    merger.finish()
}

/// The same for texts that are not IR. A line that is only indented differently is no change.
pub fn compare_plainly(old: &Listing, new: &Listing) -> Listing {
    let (old, new, mut merger) = (lines(old, Line::plain), lines(new, Line::plain), Merger::default());
    merger.merge(&old, &new);
    merger.finish()
}

fn lines<'a>(listing: &'a Listing, line: fn(&'a str, Option<u32>) -> Line<'a>) -> Vec<Line<'a>> {
    listing.text.lines().zip(&listing.operations).map(|(text, &operation)| line(text, operation)).collect()
}

struct Line<'a> {
    text: &'a str,
    operation: Option<u32>,
    /// The text without the names of its values and blocks, or its comment.
    shape: String,
    definitions: Vec<&'a str>,
    uses: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new(text: &'a str, operation: Option<u32>) -> Self {
        let is_label = text.trim_start().starts_with('^');
        let mut pieces =
            text.split_once("  //").filter(|_| is_label).map_or(text, |(label, _)| label).split(['%', '^']);
        let shape = pieces.next().unwrap_or("").to_owned();
        let mut among_results = shape.trim().is_empty();
        let mut line = Line { text, operation, shape, definitions: Vec::new(), uses: Vec::new() };
        for piece in pieces {
            let end = piece.find(|character: char| !character.is_alphanumeric() && !"_$.-".contains(character));
            let (name, rest) = piece.split_at(end.unwrap_or(piece.len()));
            // Besides results, `%i = 0 to 8` and `%argument: f32` define values.
            let defines = among_results || rest.starts_with(" = ") || rest.starts_with(": ");
            // A branch may name a block before its label has been matched, so blocks are left out.
            if name.strip_prefix("bb").is_none_or(|number| number.parse::<u32>().is_err()) {
                if defines { &mut line.definitions } else { &mut line.uses }.push(name);
            }
            among_results &= !rest.contains('=');
            line.shape.push('%');
            line.shape.push_str(rest);
        }
        line
    }

    fn plain(text: &'a str, operation: Option<u32>) -> Self {
        Line { text, operation, shape: text.trim_start().into(), definitions: Vec::new(), uses: Vec::new() }
    }

    /// The operation that this line starts, if that is directly in the module.
    fn start(&self) -> Option<u32> {
        self.operation
            .filter(|_| self.text.strip_prefix("  ").is_some_and(|rest| rest.starts_with(char::is_alphabetic)))
    }
}

/// Builds a comparison from the top down, keeping track of what each value is now called.
#[derive(Default)]
struct Merger<'a> {
    lines: Vec<&'a Line<'a>>,
    added: Vec<u32>,
    removed: Vec<u32>,
    /// Added lines wait here, so that a run of changes reads as its removals and then its additions.
    waiting: Vec<&'a Line<'a>>,
    /// The new name of each old value whose definition was matched.
    renamed: HashMap<&'a str, &'a str>,
}

impl<'a> Merger<'a> {
    fn merge(&mut self, old: &'a [Line], new: &'a [Line]) {
        let shapes = |lines: &'a [Line]| lines.iter().map(|line| line.shape.as_str()).collect::<Vec<_>>();
        for operation in capture_diff_slices(Algorithm::Myers, &shapes(old), &shapes(new)) {
            let (tag, old_range, new_range) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                old[old_range].iter().zip(&new[new_range]).for_each(|(old, new)| self.pair(old, new));
            } else {
                old[old_range].iter().for_each(|line| self.remove(line));
                self.waiting.extend(&new[new_range]);
            }
        }
    }

    fn pair(&mut self, old: &'a Line, new: &'a Line) {
        let same_uses = old.uses.iter().zip(&new.uses).all(|(old, new)| self.renamed.get(old).unwrap_or(old) == new);
        if same_uses {
            self.flush();
            self.lines.push(new);
        } else {
            self.remove(old);
            self.waiting.push(new);
        }
        self.renamed.extend(old.definitions.iter().copied().zip(new.definitions.iter().copied()));
    }

    fn remove(&mut self, line: &'a Line) {
        for name in &line.definitions {
            // A value that moves, or is replaced under the same name, leaves its uses as they were.
            self.renamed.remove(name);
        }
        self.removed.push(self.lines.len() as u32);
        self.lines.push(line);
    }

    fn flush(&mut self) {
        self.added.extend((self.lines.len() as u32..).take(self.waiting.len()));
        self.lines.append(&mut self.waiting);
    }

    fn finish(mut self) -> Listing {
        self.flush();
        let listing = self.lines.iter().map(|line| (line.text.into(), line.operation)).collect();
        Listing { added: self.added, removed: self.removed, ..listing }
    }
}

#[cfg(test)]
mod tests {
    use super::compare;

    /// Checks a diff, written with a sign before each line.
    fn check(old: &[&str], new: &[&str], expected: &[&str]) {
        let listing = |lines: &[&str]| lines.iter().map(|&line| (line.into(), None)).collect();
        let diff = compare(&listing(old), &listing(new));
        let sign = |index| match (diff.added.contains(&index), diff.removed.contains(&index)) {
            (true, _) => '+',
            (_, true) => '-',
            _ => ' ',
        };
        let lines: Vec<_> =
            diff.text.lines().enumerate().map(|(index, line)| format!("{}{line}", sign(index as u32))).collect();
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
    fn renumbered_blocks_are_not_a_change() {
        check(
            &["br ^bb2", "^bb1:  // no predecessors", "dead", "^bb2:  // 2 preds: ^bb0, ^bb1", "return"],
            &["br ^bb1", "^bb1:  // pred: ^bb0", "return"],
            &[" br ^bb1", " ^bb1:  // pred: ^bb0", "-dead", "-^bb2:  // 2 preds: ^bb0, ^bb1", " return"],
        );
    }

    #[test]
    fn equal_texts_have_no_changes() {
        let text = ["br ^b", "^a:", "return %late", "^b:", "%late = one"];
        check(&text, &text, &[" br ^b", " ^a:", " return %late", " ^b:", " %late = one"]);
    }
}
