//! Reads MLIR text.
//!
//! [`parse_module`] is the way in. [`Parser`] is what a dialect's hand-written syntax is given.

mod affine;
mod attributes;
mod elements;
mod extended;
mod file;
mod lexer;
mod location;
mod operation;
mod outline;
mod recovery;
mod region;
mod resources;
mod scope;
mod template;
mod types;

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

pub use self::file::{Source, parse_module, undefined_values};
use self::lexer::Token;
pub use self::lexer::TokenKind;
pub(crate) use self::lexer::is_word_byte;
pub use self::outline::{Definition, Meaning, Outline};
pub use self::region::Argument;
use self::scope::Scopes;
pub use self::scope::{Operand, Operands};
pub use self::template::Fields;
use crate::{
    Attribute, Context, Diagnostic, Error, HashMap, Identifier, Ir, Location, MAX_NESTING, Result, SmallVec, Type,
};

/// Reads an attribute that is the whole of `text`.
pub fn parse_attribute(ctx: &Context, text: &str) -> Result<Attribute> {
    Parser::new(ctx, Source::new("<attribute>", text)).whole(Parser::attribute)
}

/// Reads a type that is the whole of `text`.
pub fn parse_type(ctx: &Context, text: &str) -> Result<Type> {
    Parser::new(ctx, Source::new("<type>", text)).whole(Parser::ty)
}

/// A position in the text, and the IR read so far, to which it dereferences.
pub struct Parser<'a, 'c> {
    /// The IR read so far.
    pub ir: Ir<'c>,
    source: Source<'a>,
    file: Identifier,
    token: Token,
    previous: Token,
    depth: usize,
    /// The greatest depth reached, by which an alias knows how deep its value is.
    deepest: usize,
    /// Each alias by its name with its sigil.
    aliases: HashMap<&'a str, extended::Alias>,
    /// How many bytes of text the aliases used so far stand for, and how many they may.
    expansion: usize,
    allowance: usize,
    distinct: HashMap<i64, Attribute>,
    pending_locations: Vec<location::Pending<'a>>,
    scopes: Scopes<'a>,
    default_dialect: &'static str,
    recovery: recovery::Recovery<'a>,
    outliner: Option<outline::Outliner>,
}

impl<'a, 'c> Parser<'a, 'c> {
    fn new(ctx: &'c Context, source: Source<'a>) -> Self {
        let previous = Token { kind: TokenKind::End, start: 0, end: 0, line: source.first_line, line_start: 0 };
        let start = source.text.len() - source.text.trim_start_matches('\u{FEFF}').len();
        Self {
            ir: Ir::new(ctx),
            source,
            file: ctx.identifier(source.name),
            token: previous.lex_from(source.text.as_bytes(), start),
            previous,
            depth: 0,
            deepest: 0,
            aliases: HashMap::default(),
            expansion: 0,
            allowance: extended::allowance(source.text.len()),
            distinct: HashMap::default(),
            pending_locations: Vec::new(),
            scopes: Scopes::default(),
            default_dialect: "builtin",
            recovery: recovery::Recovery::default(),
            outliner: None,
        }
    }

    /// The kind of the next token.
    #[inline]
    pub fn token_kind(&self) -> TokenKind {
        self.token.kind
    }

    /// The text of the next token.
    #[inline]
    pub fn token_text(&self) -> &'a str {
        &self.source.text[self.token.start..self.token.end]
    }

    /// Where the next token is.
    #[inline]
    pub fn here(&self) -> Location {
        self.location_at(self.token, self.token.start)
    }

    /// Moves past the next token, and returns its text.
    #[inline]
    pub fn advance(&mut self) -> &'a str {
        let text = self.token_text();
        self.resume_at(self.token.end);
        text
    }

    /// Whether the next token is this word or punctuation.
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.token.end - self.token.start == text.len()
            && self.source.text.as_bytes()[self.token.start..].iter().zip(text.bytes()).all(|(&a, b)| a == b)
    }

    /// Moves past the next token if it is `text`.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        if found {
            self.resume_at(self.token.end);
        }
        found
    }

    /// Moves past the next token, which must be `text`.
    #[inline]
    pub fn expect(&mut self, text: &str) -> Result {
        match self.eat(text) {
            true => Ok(()),
            false if text.starts_with(char::is_alphabetic) => Err(self.unexpected(format_args!("`{text}`"))),
            false => Err(self.missing(format_args!("`{text}`"))),
        }
    }

    /// Moves past several tokens, such as `["offset", ":"]`.
    pub fn expect_all(&mut self, texts: &[&str]) -> Result {
        texts.iter().try_for_each(|text| self.expect(text))
    }

    /// Reads any word.
    pub fn word(&mut self) -> Result<&'a str> {
        if self.token.kind == TokenKind::Word { Ok(self.advance()) } else { Err(self.unexpected("a word")) }
    }

    /// Reads an integer with an optional minus sign.
    pub fn integer(&mut self) -> Result<i64> {
        let negative = self.eat("-");
        if self.token.kind != TokenKind::Integer {
            return Err(self.unexpected("an integer"));
        }
        let value = magnitude(self.token_text()).and_then(|value| i128::try_from(value).ok());
        let value = value.and_then(|value| i64::try_from(if negative { -value } else { value }).ok());
        let value = value.ok_or_else(|| self.error("this integer does not fit in 64 bits"))?;
        self.advance();
        Ok(value)
    }

    /// Reads a string literal.
    pub fn string(&mut self) -> Result<String> {
        if self.token.kind != TokenKind::String {
            return Err(self.missing("a string"));
        }
        let text = self.utf8(self.token_text())?;
        self.advance();
        Ok(text)
    }

    /// Reads `@name`, and returns the name.
    pub fn symbol_name(&mut self) -> Result<String> {
        if self.token.kind != TokenKind::Symbol {
            return Err(self.unexpected("a name such as `@main`"));
        }
        let name = &self.token_text()[1..];
        let name = if name.starts_with('"') { self.utf8(name)? } else { name.into() };
        self.advance();
        Ok(name)
    }

    /// Reads `open`, then `inner`, then `close`.
    pub fn between<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }

    /// Reads one or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        let mut items = SmallVec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Reads any number of items with commas between them, from `open` to `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<SmallVec<[T; 4]>> {
        self.expect(open)?;
        let items = if self.is(close) { SmallVec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { Err(self.missing(format_args!("`,` or `{close}`"))) }
    }

    /// Runs `inner` one level deeper, unless that is past [`MAX_NESTING`].
    #[inline]
    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(1)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Display) -> Error {
        self.error_at(self.here(), message)
    }

    /// An error at a location from [`Parser::here`].
    pub fn error_at(&self, location: Location, message: impl Display) -> Error {
        Diagnostic::error_at(self.ir.ctx, location, message)
    }

    /// An error at the next token, which is not what was `expected`.
    #[cold]
    pub fn unexpected(&self, expected: impl Display) -> Error {
        let text = self.token_text();
        match self.token.kind {
            TokenKind::End => {
                self.error_at(self.after_previous(), format_args!("expected {expected}, but the text ends"))
            }
            TokenKind::Invalid if text.contains('"') => {
                self.error("this string is not closed, or has an unknown escape")
            }
            _ => self.error(format_args!("expected {expected}, found `{}`", &text[..text.floor_char_boundary(40)])),
        }
    }

    /// Like [`Parser::unexpected`], but if the next token starts a line, it points to the end of
    /// the line before, where what was expected is missing.
    #[cold]
    pub fn missing(&self, expected: impl Display) -> Error {
        let error = self.unexpected(expected);
        match self.token.line > self.previous.line && self.previous.end > 0 && self.token.kind != TokenKind::Invalid {
            true => error.at(self.after_previous().position(self.ir.ctx)),
            false => error,
        }
    }

    #[inline]
    fn reach(&mut self, levels: usize) -> Result {
        self.deepest = self.deepest.max(self.depth + levels);
        match self.depth + levels > MAX_NESTING {
            true => Err(self.error(format_args!("this is nested more than {MAX_NESTING} deep, which is the limit"))),
            false => Ok(()),
        }
    }

    /// Goes on from `offset`, which is within or just after the next token.
    fn resume_at(&mut self, offset: usize) {
        self.previous = Token { end: offset, ..self.token };
        self.token = self.token.lex_from(self.source.text.as_bytes(), offset);
    }

    #[inline]
    fn location_at(&self, token: Token, offset: usize) -> Location {
        self.ir.ctx.file_location(self.file, token.line, (offset - token.line_start + 1) as u32)
    }

    fn after_previous(&self) -> Location {
        self.location_at(self.previous, self.previous.end)
    }

    fn utf8(&self, literal: &str) -> Result<String> {
        String::from_utf8(lexer::unescape(literal)).map_err(|_| self.error("this name must be valid UTF-8"))
    }

    fn whole<T>(mut self, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        let value = read(&mut self)?;
        if self.token.kind == TokenKind::End { Ok(value) } else { Err(self.unexpected("nothing more")) }
    }
}

/// The value of an integer token.
#[inline]
fn magnitude(text: &str) -> Option<u128> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u128::from_str_radix(digits, 16)).ok()
}

impl<'c> Deref for Parser<'_, 'c> {
    type Target = Ir<'c>;

    #[inline]
    fn deref(&self) -> &Ir<'c> {
        &self.ir
    }
}

impl<'c> DerefMut for Parser<'_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ir<'c> {
        &mut self.ir
    }
}
