//! What an editor asks about a text: what is this, where else is it, and what could come here.
//! Places are bytes of the text, which need not be free of errors.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use terrace_ir::declare::Declaration;
use terrace_ir::parse::{Definition, Meaning, Outline, Source, TokenKind};
use terrace_ir::{Context, Ir};

/// The most characters of a type or an attribute that are shown.
const MOST_SHOWN: usize = 400;
/// The dialects whose operations may be written without a prefix.
const PREFIXES: [&str; 3] = ["", "func.", "builtin."];
const TYPES: [&str; 14] =
    ["index", "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "complex", "vector", "memref", "tensor"];

/// Answers questions about one text.
pub struct Assistant<'a, 'c> {
    text: &'a str,
    outline: Outline<'a, 'c>,
}

/// What a token means.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Explanation {
    /// The token.
    pub place: Range<usize>,
    /// Its name, with its type or value, as code.
    pub title: String,
    /// A sentence on it.
    pub summary: String,
    /// For an operation, a use of it.
    pub example: String,
}

/// Something that could be typed.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Completion {
    /// The text.
    pub label: String,
    /// Its type or value.
    pub detail: String,
    /// A sentence on it.
    pub info: String,
}

impl<'a, 'c> Assistant<'a, 'c> {
    /// Reads a text.
    pub fn new(ctx: &'c Context, text: &'a str) -> Self {
        Self { text, outline: Outline::new(ctx, Source::new("", text)) }
    }

    /// The meaning of the name or the operation at `offset`.
    pub fn explain(&self, offset: usize) -> Option<Explanation> {
        let (ir, (kind, place)) = (&self.outline.ir, self.token_at(offset)?);
        let word = self.text.get(place.clone())?;
        if matches!(kind, TokenKind::Word | TokenKind::String) {
            let &Declaration { name, summary, example, .. } = declaration(ir, word.trim_matches('"'))?;
            return Some(Explanation { place, title: name.into(), summary: summary.into(), example: example.into() });
        }
        let definition = Definition::meant(&self.outline.namesakes(&place), place.start)?;
        let title = format!("{word}{}", detail(ir, definition.meaning));
        Some(Explanation { place, title, summary: role(ir, definition.meaning), example: String::new() })
    }

    /// The definition of the name at `offset`, and then each of its uses.
    pub fn references(&self, offset: usize) -> Vec<Range<usize>> {
        let Some((_, place)) = self.token_at(offset) else { return Vec::new() };
        let namesakes = self.outline.namesakes(&place);
        let Some(meant) = Definition::meant(&namesakes, place.start) else { return Vec::new() };
        let is_use = |token: &Range<usize>| {
            meant.scope.contains(&token.start)
                && *token != meant.name
                && self.text.get(token.clone()) == self.text.get(place.clone())
                && Definition::meant(&namesakes, token.start).is_some_and(|other| other.name == meant.name)
        };
        [meant.name.clone()].into_iter().chain(self.outline.tokens().map(|(_, token)| token).filter(is_use)).collect()
    }

    /// What a word that starts at `offset` could be: a name in scope if it has a sigil, and else an operation or a type.
    pub fn complete(&self, offset: usize) -> Vec<Completion> {
        let ir = &self.outline.ir;
        let sigil = self.text.as_bytes().get(offset).filter(|byte| b"%^@#!".contains(byte));
        if sigil.is_none() {
            let operations = ir.declarations().map(|declaration| (declaration.name, declaration.summary));
            let words = operations.chain(TYPES.map(|name| (name, ""))).chain([("return", ""), ("module", "")]);
            // The playground fetches the other dialects once the text names one.
            let is_absent = |prefix: &String| !ir.declarations().any(|known| known.name.starts_with(prefix));
            let dialects = terrace_dialects::EXTRA_NAMES.iter().map(|name| format!("{name}.")).filter(is_absent);
            return (words.map(|(word, info)| (word.into(), info)).chain(dialects.map(|prefix| (prefix, ""))))
                .map(|(label, info)| Completion { label, detail: String::new(), info: info.into() })
                .collect();
        }
        let is_visible = |definition: &&Definition| {
            self.text.as_bytes().get(definition.name.start) == sigil
                && definition.scope.contains(&offset)
                && (definition.name.start < offset || matches!(definition.meaning, Meaning::Block | Meaning::Symbol(_)))
        };
        let completion = |definition: &Definition| Completion {
            label: self.text[definition.name.clone()].into(),
            detail: detail(ir, definition.meaning),
            info: String::new(),
        };
        self.outline.definitions.iter().filter(is_visible).map(completion).collect()
    }

    /// The token that `offset` is in, or else the one that it is just after.
    fn token_at(&self, offset: usize) -> Option<(TokenKind, Range<usize>)> {
        let near = self.outline.tokens().take_while(|(_, token)| token.start <= offset);
        near.filter(|(kind, token)| token.end >= offset && *kind != TokenKind::Punctuation).last()
    }
}

fn declaration(ir: &Ir, word: &str) -> Option<&'static Declaration> {
    let info = PREFIXES.iter().find_map(|prefix| ir.lookup_operation(&format!("{prefix}{word}")));
    info.filter(|info| info.is_registered()).map(|info| info.declaration)
}

/// The type or the value of a name, to be written after it.
fn detail(ir: &Ir, meaning: Meaning) -> String {
    let text = match meaning {
        Meaning::Value(value, count) => {
            let results = value.defining_op(ir).into_iter().flat_map(|op| op.results(ir).skip(value.position(ir) + 1));
            let types = [value].into_iter().chain(results).take(count as usize).map(|value| value.ty(ir).display(ir));
            format!(" : {}", types.collect::<Vec<_>>().join(", "))
        }
        Meaning::Alias(value) => format!(" = {}", value.display(ir)),
        Meaning::Symbol(op) => ["function_type", "type"]
            .iter()
            .find_map(|name| op.attribute(ir, name))
            .map_or(String::new(), |ty| format!(" : {}", ty.display(ir))),
        Meaning::Block => String::new(),
    };
    if text.len() > MOST_SHOWN { format!("{}…", &text[..text.floor_char_boundary(MOST_SHOWN)]) } else { text }
}

fn role(ir: &Ir, meaning: Meaning) -> String {
    match meaning {
        Meaning::Value(value, _) => {
            let owner = value.argument_of(ir).and_then(|block| block.parent_op(ir).filter(|_| block.is_entry(ir)));
            match (value.defining_op(ir), owner) {
                (Some(op), _) => format!("A result of {}.", op.name(ir)),
                (_, Some(op)) => format!("An argument of the body of {}.", op.name(ir)),
                _ => "An argument of a block.".into(),
            }
        }
        Meaning::Symbol(op) => format!("The symbol of a {}.", op.name(ir)),
        Meaning::Alias(_) => "An alias.".into(),
        Meaning::Block => "A block.".into(),
    }
}
