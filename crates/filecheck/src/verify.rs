//! Matches directives against an input. Labels cut the input into blocks; within a block each ordered
//! check starts where the last one ended, and `DAG` and `NOT` checks apply to the gaps between them.

use std::ops::Range;

use crate::directive::{Checks, Directive, Kind};
use crate::error::Error;
use crate::variables::Variables;

impl Checks {
    /// Explains the first check that does not hold on `input`, if there is one.
    pub fn verify(&self, input: &str) -> Result<(), Error> {
        let canonical = self.options.canonical(input);
        let variables = self.predefined.clone();
        let mut run =
            Run { original: input, input: canonical.as_bytes(), implicit_nots: &self.implicit_nots, variables };
        let mut rest = 0..canonical.len();
        for (index, block) in self.directives.split_inclusive(|check| check.kind == Kind::Label).enumerate() {
            let mut region = rest.clone();
            if let Some(label) = block.last().filter(|check| check.kind == Kind::Label) {
                region.end = run.require(label, rest.clone())?.end;
            }
            if index > 0 && self.options.enable_var_scope {
                run.variables.forget_locals();
            }
            for group in block.split_inclusive(|check| check.kind.is_ordered()) {
                region.start = run.group(group, region.clone())?;
            }
            rest.start = region.start;
        }
        // Only the implicit checks apply to what follows the last match.
        run.group(&[], rest).map(drop)
    }
}

struct Run<'a> {
    original: &'a str,
    /// The canonical form of `original`, which has the same lines. Positions refer to this one.
    input: &'a [u8],
    implicit_nots: &'a [Directive],
    variables: Variables,
}

impl Run<'_> {
    /// Matches unordered checks and the ordered one after them, or else the end of the input.
    /// Returns where the last match ends.
    fn group(&mut self, checks: &[Directive], Range { mut start, end }: Range<usize>) -> Result<usize, Error> {
        let mut nots: Vec<_> = self.implicit_nots.iter().collect();
        for alike in checks.chunk_by(|a, b| a.kind == b.kind) {
            let matched = match alike[0].kind {
                Kind::Not => {
                    nots.extend(alike);
                    continue;
                }
                Kind::Dag => self.unordered(alike, start..end)?,
                _ => self.ordered(&alike[0], start..end)?,
            };
            self.forbid(&std::mem::take(&mut nots), start..matched.start)?;
            start = matched.end;
        }
        if checks.last().is_some_and(|check| check.kind.is_ordered()) {
            return Ok(start);
        }
        self.forbid(&nots, start..end).map(|()| end)
    }

    fn ordered(&mut self, check: &Directive, region: Range<usize>) -> Result<Range<usize>, Error> {
        let mut matched = self.require(check, region.clone())?;
        let expected_breaks = match check.kind {
            Kind::Count(count) => return self.repeat(check, count, matched, region.end),
            Kind::Same => 0,
            Kind::Next => 1,
            Kind::Empty => {
                // Its pattern starts with the line break before the empty line.
                matched.start += 1;
                1
            }
            Kind::Label | Kind::Not | Kind::Dag => return Ok(matched),
        };
        if line_breaks(&self.input[region.start..matched.start]) == expected_breaks {
            return Ok(matched);
        }
        let (expected, found) = (self.line_at(region.start) + expected_breaks, self.line_at(matched.start));
        let message = format!("this should match on line {expected} of the input, but first matches on line {found}");
        Err(self.mismatch(check, message, "the previous match ended", region.start))
    }

    /// Extends a first match to `count` matches.
    fn repeat(
        &mut self,
        check: &Directive,
        count: u32,
        mut all: Range<usize>,
        end: usize,
    ) -> Result<Range<usize>, Error> {
        for done in 1..count {
            match self.find(check, all.end..end)? {
                // An empty match would be found again for ever.
                Some(next) if next.end == all.end => break,
                Some(next) => all.end = next.end,
                None => {
                    let message = format!("the input has only {done} of the {count} matches for this check");
                    return Err(self.mismatch(check, message, "the last of them ended", all.end));
                }
            }
        }
        Ok(all)
    }

    /// Gives each check its first match that overlaps no earlier one's, and returns the span of them all.
    fn unordered(&mut self, checks: &[Directive], region: Range<usize>) -> Result<Range<usize>, Error> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in checks {
            let mut matched = self.require(check, region.clone())?;
            while let Some(other) = taken.iter().find(|other| matched.start < other.end && other.start < matched.end) {
                matched = self.find(check, other.end..region.end)?.ok_or_else(|| {
                    let message = "every match for this check overlaps that of an earlier DAG check";
                    self.mismatch(check, message, "the last overlap is", matched.start)
                })?;
            }
            taken.insert(taken.partition_point(|other| other.end <= matched.start), matched);
        }
        Ok(taken[0].start..taken[taken.len() - 1].end)
    }

    fn forbid(&mut self, checks: &[&Directive], region: Range<usize>) -> Result<(), Error> {
        checks.iter().try_for_each(|check| match self.find(check, region.clone())? {
            Some(found) => Err(self.mismatch(check, "the input has what this check forbids", "it is", found.start)),
            None => Ok(()),
        })
    }

    fn require(&mut self, check: &Directive, region: Range<usize>) -> Result<Range<usize>, Error> {
        self.find(check, region.clone())?.ok_or_else(|| {
            let scope = if region.end < self.input.len() {
                format!("up to the next label, on line {} of the input,", self.line_at(region.end))
            } else {
                "in the rest of the input".into()
            };
            self.mismatch(check, format!("nothing {scope} matches this check"), "the search started", region.start)
        })
    }

    fn find(&mut self, check: &Directive, region: Range<usize>) -> Result<Option<Range<usize>>, Error> {
        let found = check.pattern.find(&self.input[region.clone()], &mut self.variables);
        let found = found.map_err(|message| check.origin.error(message))?;
        Ok(found.map(|found| region.start + found.start..region.start + found.end))
    }

    /// An error that shows the variables of the check and the input around `position`, where `event` happened.
    fn mismatch(&self, check: &Directive, message: impl Into<String>, event: &str, position: usize) -> Error {
        const LINES_BEFORE: usize = 3;
        const LINES_SHOWN: usize = 14;
        let line = self.line_at(position);
        let shown = (1..).zip(self.original.lines()).skip(line.saturating_sub(LINES_BEFORE + 1)).take(LINES_SHOWN);
        let shown =
            shown.map(|(number, text)| format!("\n{} {number:4} | {text}", if number == line { '>' } else { ' ' }));
        let mut error = check.origin.error(message);
        error.notes.extend(check.pattern.uses().into_iter().filter_map(|name| self.variables.describe(name)));
        error.notes.push(format!("{event} on line {line} of the input{}", shown.collect::<String>()));
        error
    }

    fn line_at(&self, position: usize) -> usize {
        line_breaks(&self.input[..position]) + 1
    }
}

fn line_breaks(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}
