//! The language that picks instructions, as in `id:fetch* and not writes:out`.

use terrace_ir::{MAX_NESTING, Result};
use wildmatch::WildMatch;

use crate::bail;
use crate::loopy::kernel::{Instruction, Kernel};

/// A test of instructions.
#[derive(Clone, Debug)]
pub enum Match {
    /// Whether any name of some kind fits a pattern.
    Name(Field, WildMatch),
    Not(Box<Self>),
    /// With no parts, it passes every instruction.
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Field {
    Id,
    Tag,
    Iname,
    Reads,
    Writes,
    Kernel,
}

impl Default for Match {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

type Words<'t> = std::iter::Peekable<std::str::SplitWhitespace<'t>>;

impl Match {
    pub fn id(pattern: &str) -> Self {
        Self::Name(Field::Id, WildMatch::new(pattern))
    }

    pub fn parse(text: &str) -> Result<Self> {
        // In a stack of rules, only the instruction at the bottom can be chosen.
        let text = text.trim().trim_start_matches("... <").trim_end_matches("> ...");
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace().peekable();
        let whole = if words.peek().is_none() { Self::default() } else { Self::either(&mut words, 0)? };
        words.next().map_or(Ok(whole), |word| bail!("expected `and` or `or` in this match, found `{word}`"))
    }

    fn either(words: &mut Words, depth: usize) -> Result<Self> {
        let mut choices = Vec::new();
        while choices.is_empty() || words.next_if_eq(&"or").is_some() {
            let mut all = vec![Self::single(words, depth)?];
            while words.next_if_eq(&"and").is_some() {
                all.push(Self::single(words, depth)?);
            }
            choices.push(Self::All(all));
        }
        Ok(Self::Any(choices))
    }

    fn single(words: &mut Words, depth: usize) -> Result<Self> {
        let word = words.next().unwrap_or_default();
        let (field, pattern) = match word.split_once(':') {
            _ if depth > MAX_NESTING => bail!("this match is nested deeper than the limit of {MAX_NESTING} levels"),
            _ if word == "not" => return Ok(Self::Not(Box::new(Self::single(words, depth + 1)?))),
            _ if word == "(" => {
                let inner = Self::either(words, depth + 1)?;
                return words
                    .next_if_eq(&")")
                    .map_or_else(|| bail!("a `(` in this match is not closed"), |_| Ok(inner));
            }
            Some(("id", pattern)) => (Field::Id, pattern),
            Some(("tag", pattern)) => (Field::Tag, pattern),
            Some(("iname", pattern)) => (Field::Iname, pattern),
            Some(("reads", pattern)) => (Field::Reads, pattern),
            Some(("writes", pattern)) => (Field::Writes, pattern),
            Some(("in_kernel", pattern)) => (Field::Kernel, pattern),
            _ => bail!("expected id:, tag:, iname:, reads:, writes: or in_kernel: in this match, found `{word}`"),
        };
        Ok(Self::Name(field, WildMatch::new(pattern)))
    }

    /// The id, if it is the test for just that one.
    pub fn as_id(&self) -> Option<String> {
        let Self::Name(Field::Id, pattern) = self else { return None };
        Some(pattern.to_string()).filter(|id| !id.contains(['*', '?']))
    }

    pub fn accepts(&self, kernel: &Kernel, instruction: &Instruction) -> bool {
        match self {
            Self::Name(field, pattern) => {
                let fits = |name: &crate::loopy::expr::Name| pattern.matches(name);
                match field {
                    Field::Id => fits(&instruction.id),
                    Field::Tag => instruction.tags.iter().any(fits),
                    Field::Iname => instruction.inames.iter().any(fits),
                    Field::Reads => instruction.read().iter().any(fits),
                    Field::Writes => instruction.written().any(fits),
                    Field::Kernel => fits(&kernel.name),
                }
            }
            Self::Not(inner) => !inner.accepts(kernel, instruction),
            Self::All(parts) => parts.iter().all(|part| part.accepts(kernel, instruction)),
            Self::Any(parts) => parts.iter().any(|part| part.accepts(kernel, instruction)),
        }
    }

    /// The positions of the instructions that pass.
    pub fn select(&self, kernel: &Kernel) -> Vec<usize> {
        (0..kernel.instructions.len())
            .filter(|&position| self.accepts(kernel, &kernel.instructions[position]))
            .collect()
    }
}
