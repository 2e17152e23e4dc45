//! Where a text defines its names and its operations, which is what an editor needs to know.
//!
//! Errors do not matter here: text is half written most of the time, and the outline has all that the
//! parser could make out.

use std::ops::Range;

use super::lexer::Token;
use super::{Parser, Source, TokenKind};
use crate::{Attribute, Context, Ir, Operation, Value};

/// The outline of a text. Its operations have the handles that [`parse_module`](super::parse_module) gives them.
pub struct Outline<'a, 'c> {
    /// What was read. It may be invalid.
    pub ir: Ir<'c>,
    /// Every definition of a name.
    pub definitions: Vec<Definition>,
    /// The lines of each operation, from 1. An operation comes after those inside it.
    pub operations: Vec<(Operation, Range<u32>)>,
    text: &'a str,
}

/// The place where a name gets its meaning.
pub struct Definition {
    /// The bytes of the name, with its sigil.
    pub name: Range<usize>,
    /// The bytes of the region in which it may be used.
    pub scope: Range<usize>,
    /// What it stands for.
    pub meaning: Meaning,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// This many values, from this one on.
    Value(Value, u32),
    /// A block.
    Block,
    /// An attribute, or a type as one.
    Alias(Attribute),
    /// A function, a global or the like.
    Symbol(Operation),
}

impl<'a, 'c> Outline<'a, 'c> {
    /// Reads a text.
    pub fn new(ctx: &'c Context, source: Source<'a>) -> Self {
        let mut p = Parser::new(ctx, source);
        p.outliner = Some(Outliner::default());
        _ = p.top_level();
        let Outliner { definitions, operations, .. } = p.outliner.unwrap_or_default();
        Self { ir: p.ir, definitions, operations, text: source.text }
    }

    /// The kind and the bytes of each token.
    pub fn tokens(&self) -> impl Iterator<Item = (TokenKind, Range<usize>)> {
        let start = Token { kind: TokenKind::End, start: 0, end: 0, line: 1, line_start: 0 };
        let next = |token: &Token| Some(token.lex_from(self.text.as_bytes(), token.end));
        let tokens = std::iter::successors(Some(start.lex_from(self.text.as_bytes(), 0)), next);
        tokens.take_while(|token| token.kind != TokenKind::End).map(|token| (token.kind, token.start..token.end))
    }

    /// The definitions of the name that has these bytes, wherever they are.
    pub fn namesakes(&self, name: &Range<usize>) -> Vec<&Definition> {
        let bytes = |range: &Range<usize>| &self.text.as_bytes()[range.clone()];
        self.definitions.iter().filter(|definition| bytes(&definition.name) == bytes(name)).collect()
    }
}

impl Definition {
    /// Which of some definitions of a name is meant where it stands at `offset`.
    pub fn meant<'d>(namesakes: &[&'d Self], offset: usize) -> Option<&'d Self> {
        let own = namesakes.iter().find(|definition| definition.name.start == offset);
        let around = namesakes.iter().filter(|definition| definition.scope.contains(&offset));
        own.or_else(|| around.max_by_key(|definition| definition.scope.start)).copied()
    }
}

/// The parser's notes for an [`Outline`].
#[derive(Default)]
pub(super) struct Outliner {
    definitions: Vec<Definition>,
    operations: Vec<(Operation, Range<u32>)>,
    /// Where each open region starts, and its definitions, whose scope has no end yet.
    regions: Vec<(usize, Vec<Definition>)>,
}

impl Outliner {
    pub fn enter(&mut self, start: usize) {
        self.regions.push((start, Vec::new()));
    }

    pub fn leave(&mut self, end: usize) {
        let (start, names) = self.regions.pop().expect("a region is open");
        self.definitions.extend(names.into_iter().map(|definition| Definition { scope: start..end + 1, ..definition }));
    }

    pub fn define(&mut self, name: Range<usize>, meaning: Meaning) {
        self.regions.last_mut().expect("a region is open").1.push(Definition { name, scope: 0..0, meaning });
    }

    /// Notes an operation that has been read from the token `first` to the token `last`.
    pub fn operation(&mut self, ir: &Ir, op: Operation, text: &[u8], first: Token, last: Token) {
        self.operations.push((op, first.line..last.line + 1));
        if op.symbol_name(ir).is_some() {
            let tokens = std::iter::successors(Some(first), |token| Some(token.lex_from(text, token.end)));
            let mut header = tokens.take(SYMBOL_REACH).take_while(|token| token.start <= last.start);
            if let Some(name) = header.find(|token| token.kind == TokenKind::Symbol) {
                self.define(name.start..name.end, Meaning::Symbol(op));
            }
        }
    }
}

/// How many tokens into an operation its own name may be, as in `memref.global "private" constant @name`.
const SYMBOL_REACH: usize = 5;
