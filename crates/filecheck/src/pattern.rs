//! The pattern of one check: text mixed with `{{regex}}`, `[[NAME:regex]]`, `[[NAME]]` and `[[#number]]`.

use std::ops::Range;

use crate::numeric::Block;
use crate::regex::{Regex, Regexes};
use crate::search::{Step, search};
use crate::variables::{Value, Variables, checked_name};

pub struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(Regex),
    Definition(String, Regex),
    Use(String),
    /// With the wildcard that it matches if it has no expression.
    Number(Block, Regex),
}

impl Pattern {
    /// Reads a pattern. `line` is the value of `@LINE`.
    pub fn parse(mut text: &str, line: Option<usize>, regexes: &mut Regexes) -> Result<Self, String> {
        if text.is_empty() {
            return Err("this check has no pattern".into());
        }
        let mut pieces = Vec::new();
        while !text.is_empty() {
            let piece;
            (piece, text) = if let Some(inside) = text.strip_prefix("{{") {
                let (regex, rest) = inside.split_once("}}").ok_or("`{{` is not closed by `}}`")?;
                if regex.is_empty() {
                    return Err("there is no regular expression between `{{` and `}}`".into());
                }
                (Piece::Regex(regexes.compile(regex)?), rest)
            } else if opens_block(text) {
                let (block, rest) = split_block(&text[2..])?;
                (Piece::block(block, line, regexes)?, rest)
            } else {
                let mut starts = text.char_indices().map(|(start, _)| start);
                let end = starts.find(|&start| text[start..].starts_with("{{") || opens_block(&text[start..]));
                let (plain, rest) = text.split_at(end.unwrap_or(text.len()));
                (Piece::Text(plain.into()), rest)
            };
            if let Piece::Number(block, _) = &piece
                && let Some(name) = block.uses().find(|name| definition_of(name, &pieces).is_some())
            {
                return Err(format!("the number `{name}` cannot be used by the check that defines it"));
            }
            pieces.push(piece);
        }
        Ok(Self(pieces))
    }

    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    pub fn between(mut self, start: Regex, end: Regex) -> Self {
        self.0.insert(0, Piece::Regex(start));
        self.0.push(Piece::Regex(end));
        self
    }

    /// Whether it defines text or substitutes anything.
    pub fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| match piece {
            Piece::Text(_) | Piece::Regex(_) => false,
            Piece::Definition(..) | Piece::Use(_) => true,
            Piece::Number(block, _) => block.has_expression(),
        })
    }

    /// The variables that it takes from earlier checks, each once.
    pub fn uses(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (index, piece) in self.0.iter().enumerate() {
            match piece {
                Piece::Use(name) if definition_of(name, &self.0[..index]).is_none() => names.push(&**name),
                Piece::Number(block, _) => names.extend(block.uses()),
                _ => {}
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Finds the first match in `input` and sets the variables that it defines.
    pub fn find(&self, input: &[u8], variables: &mut Variables) -> Result<Option<Range<usize>>, String> {
        let steps: Vec<_> = (0..self.0.len()).map(|index| self.step(index, variables)).collect::<Result<_, _>>()?;
        let Some(bounds) = search(&steps, input) else { return Ok(None) };
        let mut captured = Vec::new();
        for (index, piece) in self.0.iter().enumerate() {
            let text = &input[bounds[index]..bounds[index + 1]];
            match piece {
                Piece::Definition(name, _) => captured.push((name, Value::Text(text.into()))),
                Piece::Number(block @ Block { defines: Some(name), .. }, _) => {
                    let (_, format) = block.evaluate(variables)?;
                    captured.push((name, Value::Number(format.read(&String::from_utf8_lossy(text))?)));
                }
                _ => {}
            }
        }
        captured.into_iter().for_each(|(name, value)| variables.set(name, value));
        Ok(Some(bounds[0]..bounds[self.0.len()]))
    }

    fn step<'a>(&'a self, index: usize, variables: &'a Variables) -> Result<Step<'a>, String> {
        Ok(match &self.0[index] {
            Piece::Text(text) => Step::Text(text.as_bytes().into()),
            Piece::Regex(regex) | Piece::Definition(_, regex) => Step::Regex(regex),
            Piece::Use(name) => match definition_of(name, &self.0[..index]) {
                Some(definition) => Step::Again(definition),
                None => Step::Text(variables.text(name)?.into()),
            },
            Piece::Number(block, wildcard) => match block.evaluate(variables)? {
                (Some(value), format) => Step::Text(format.write(value)?.into_bytes().into()),
                (None, _) => Step::Regex(wildcard),
            },
        })
    }
}

impl Piece {
    /// Reads what stands between `[[` and `]]`.
    fn block(text: &str, line: Option<usize>, regexes: &mut Regexes) -> Result<Self, String> {
        if let Some(numeric) = text.strip_prefix('#').or(text.starts_with('@').then_some(text)) {
            let block = Block::parse(numeric, line)?;
            let wildcard = regexes.compile(&block.stated_format().wildcard())?;
            return Ok(Self::Number(block, wildcard));
        }
        Ok(match text.split_once(':') {
            Some((name, regex)) => Self::Definition(checked_name(name)?.into(), regexes.compile(regex)?),
            None => Self::Use(checked_name(text)?.into()),
        })
    }
}

/// The index of the last piece that defines `name`.
fn definition_of(name: &str, pieces: &[Piece]) -> Option<usize> {
    pieces.iter().rposition(|piece| match piece {
        Piece::Definition(defined, _) | Piece::Number(Block { defines: Some(defined), .. }, _) => defined == name,
        _ => false,
    })
}

/// In `[[[NAME]]]` the outer brackets are text.
fn opens_block(text: &str) -> bool {
    text.starts_with("[[") && !text.starts_with("[[[")
}

/// Splits at the `]]` that closes a block, which is the first outside the brackets of a regular expression.
fn split_block(text: &str) -> Result<(&str, &str), String> {
    let (mut depth, mut characters) = (0_usize, text.char_indices());
    while let Some((index, character)) = characters.next() {
        match character {
            ']' if depth == 0 && text[index..].starts_with("]]") => return Ok((&text[..index], &text[index + 2..])),
            ']' if depth == 0 => break,
            ']' => depth -= 1,
            '[' => depth += 1,
            '\\' => _ = characters.next(),
            _ => {}
        }
    }
    Err("`[[` is not closed by `]]`; for two plain brackets write `{{\\[\\[}}`".into())
}
