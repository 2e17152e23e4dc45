//! The text of a pipeline: `builtin.module(cse, func.func(canonicalize{top-down=false}))`, or just
//! the list inside.

use std::fmt;

use super::{OptionKind, Pass, Registry, Scope};
use crate::{Diagnostic, Error, MAX_NESTING, Position, Result, did_you_mean};

const MODULE: &str = "builtin.module";

/// Passes to run in order. Each runs over the whole module before the next starts, so that each
/// gives a stage that can be shown.
#[derive(Clone, Default)]
pub struct Pipeline {
    /// The passes.
    pub steps: Vec<Step>,
}

/// A pass, with its options and the operations that it runs on.
#[derive(Clone)]
pub struct Step {
    /// The pass.
    pub pass: &'static Pass,
    /// The options that were given.
    pub options: Vec<(&'static str, String)>,
    /// The names of the operations to descend through from the module; `any` matches all.
    pub nesting: Vec<String>,
}

impl Pipeline {
    /// What diagnostics call a pipeline's text.
    pub const FILE: &str = "<pipeline>";

    /// Reads a pipeline whose passes are among `known`. A pass may also be written as a flag of
    /// `mlir-opt`, with spaces or line breaks in place of the commas. One with `!` before it is switched off.
    pub fn parse(text: &str, known: &Registry) -> Result<Self> {
        let steps = Self::parse_all(text, known)?.into_iter().filter_map(|(step, is_on)| is_on.then_some(step));
        Ok(Self { steps: steps.collect() })
    }

    /// Every pass of a pipeline's text, and whether it is switched on.
    pub fn parse_all(text: &str, known: &Registry) -> Result<Vec<(Step, bool)>> {
        let mut reader = Reader { text, rest: text, known, nesting: Vec::new(), steps: Vec::new() };
        reader.list(true)?;
        if reader.rest.is_empty() {
            Ok(reader.steps)
        } else {
            Err(reader.error(reader.rest, "expected the name of a pass"))
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    known: &'a Registry,
    nesting: Vec<&'a str>,
    steps: Vec<(Step, bool)>,
}

impl<'a> Reader<'a> {
    fn list(&mut self, is_on: bool) -> Result {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == '-');
            let (start, is_on, name) = (self.rest, !self.eat('!') && is_on, self.word());
            if name.is_empty() {
                self.rest = start;
                return Ok(());
            }
            if !self.eat('(') {
                let step = self.step(start, name)?;
                self.steps.push((step, is_on));
                continue;
            }
            if self.nesting.len() == MAX_NESTING || name != "any" && !name.contains('.') {
                return Err(
                    self.error(start, format_args!("passes cannot be nested in `{name}`; options go in braces"))
                );
            }
            self.nesting.push(name);
            self.list(is_on)?;
            self.nesting.pop();
            if !self.eat(')') {
                return Err(self.error(self.rest, format_args!("expected a pass, or the `)` that closes `{name}(`")));
            }
        }
    }

    fn step(&mut self, start: &str, name: &str) -> Result<Step> {
        let Some(pass) = self.known.passes().find(|pass| pass.name == name) else {
            return Err(self.error(start, format_args!("unknown pass `{name}`")).hint(self.known.advice(name)));
        };
        let mut options = Vec::new();
        if self.eat('{') {
            while !self.eat('}') {
                options.push(self.option(pass)?);
            }
        }
        let mut nesting = self.nesting.strip_prefix(&[MODULE]).unwrap_or(&self.nesting).to_vec();
        match (pass.scope, nesting.last().copied().unwrap_or(MODULE)) {
            (Scope::On(wanted), given) if wanted != given && given == MODULE => nesting.push(wanted),
            (Scope::On(wanted), given) if wanted != given => {
                return Err(self.error(start, format_args!("`{name}` runs on `{wanted}`, not on `{given}`")));
            }
            _ => {}
        }
        Ok(Step { pass, options, nesting: nesting.into_iter().map(String::from).collect() })
    }

    fn option(&mut self, pass: &Pass) -> Result<(&'static str, String)> {
        self.rest = self.rest.trim_start();
        let (start, name) = (self.rest, self.word());
        let names = || pass.options.iter().map(|option| option.name);
        let Some(option) = pass.options.iter().find(|option| option.name == name) else {
            let message = if name.is_empty() {
                "expected an option or `}`".into()
            } else {
                format!("`{}` has no option `{name}`", pass.name)
            };
            let all = names().next().map(|_| format!("its options are `{}`", names().collect::<Vec<_>>().join("`, `")));
            return Err(self.error(start, message).hint(did_you_mean(name, names()).or(all)));
        };
        let is_at_least = |text: &str, least| text.parse::<i64>().is_ok_and(|number| number >= least);
        let (value, expected) = match (option.kind, if self.eat('=') { self.value() } else { "true" }) {
            (OptionKind::Flag, "true" | "1") => ("true", None),
            (OptionKind::Flag, "false" | "0") => ("false", None),
            (OptionKind::Flag, value) => (value, Some("`true` or `false`".into())),
            (OptionKind::Integer, value) => (value, value.parse::<i64>().err().map(|_| "an integer".into())),
            (OptionKind::AtLeast(least), value) => {
                (value, (!is_at_least(value, least)).then(|| format!("an integer of at least {least}")))
            }
            (OptionKind::Integers(least), value) => {
                let is_right = value.is_empty() || value.split(',').all(|item| is_at_least(item.trim(), least));
                (value, (!is_right).then(|| format!("integers of at least {least}, with commas between them")))
            }
            (OptionKind::Number, value) => (value, value.parse::<f64>().err().map(|_| "a number".into())),
            (OptionKind::Choice(words), value) => {
                (value, (!words.contains(&value)).then(|| format!("`{}`", words.join("` or `"))))
            }
            (OptionKind::Text, value) => (value, None),
        };
        match expected {
            Some(expected) => Err(self.error(start, format_args!("`{name}` must be {expected}, not `{value}`"))),
            None => Ok((option.name, value.into())),
        }
    }

    /// A value runs to the next space or closing brace that is outside quotes and braces.
    fn value(&mut self) -> &'a str {
        let (mut depth, mut is_quoted) = (0, false);
        let value = self.take_while(|c| {
            is_quoted ^= c == '"' || c == '\'';
            depth += if is_quoted { 0 } else { i32::from(c == '{') - i32::from(c == '}') };
            is_quoted || depth > 0 || depth == 0 && !c.is_whitespace()
        });
        value.strip_prefix(['"', '\'', '{']).and_then(|value| value.strip_suffix(['"', '\'', '}'])).unwrap_or(value)
    }

    fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || "-_.".contains(c))
    }

    fn take_while(&mut self, mut test: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn eat(&mut self, punctuation: char) -> bool {
        self.rest.trim_start().strip_prefix(punctuation).map(|rest| self.rest = rest).is_some()
    }

    fn error(&self, at: &str, message: impl fmt::Display) -> Error {
        let before = &self.text[..self.text.len() - at.len()];
        let (line, column) =
            (before.matches('\n').count() + 1, before.len() - before.rfind('\n').map_or(0, |newline| newline + 1) + 1);
        Diagnostic::error(message).at(Some(Position {
            file: Pipeline::FILE.into(),
            line: line as u32,
            column: column as u32,
        }))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_step(f, &self.nesting, self.pass.name, &self.options)
    }
}

/// Writes a pass as a pipeline has it, for those who know it only by name.
pub fn write_step(
    f: &mut fmt::Formatter<'_>,
    nesting: &[String],
    name: &str,
    options: &[(impl fmt::Display, String)],
) -> fmt::Result {
    nesting.iter().try_for_each(|name| write!(f, "{name}("))?;
    f.write_str(name)?;
    for (index, (name, value)) in options.iter().enumerate() {
        let quote = if value.contains([' ', '{', '}']) { "\"" } else { "" };
        write!(f, "{}{name}={quote}{value}{quote}", if index == 0 { "{" } else { " " })?;
    }
    write!(f, "{}{}", if options.is_empty() { "" } else { "}" }, ")".repeat(nesting.len()))
}
