//! A script's syntax tree, and the places in its text.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{self as ast, StringFlags};
use ruff_python_parser::{Mode, ParseOptions, Parsed, parse_unchecked};
use ruff_text_size::{Ranged, TextRange, TextSize};
use terrace_ir::parse::Source;
use terrace_ir::{Diagnostic, MAX_NESTING, Position, Result};

use crate::bail;

/// A chain such as `a + b + c` is as deep as it is long, and is freed by recursion, on a browser's small stack too.
const MAX_CHAIN: usize = 5_000;

/// A parsed script.
pub struct Script<'a> {
    pub source: Source<'a>,
    body: ast::Suite,
    /// What was put before the text so that an indented paste parses, in bytes.
    lead: usize,
    line_starts: Vec<usize>,
    /// The expressions that were read from strings.
    fragments: boxcar::Vec<Box<ast::Expr>>,
}

impl<'a> Script<'a> {
    pub fn parse(source: Source<'a>) -> Result<Self> {
        let source = Source { text: source.text.trim_start_matches('\u{feff}'), ..source };
        let text = without_prompts(source.text);
        let lead =
            if first_statement(&text).is_some_and(|line| line.starts_with([' ', '\t'])) { "if 1:\n" } else { "" };
        let line_starts = [0].into_iter().chain(source.text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let (body, fragments) = Default::default();
        let mut script = Self { source, body, lead: lead.len(), line_starts, fragments };
        let parsed = parse(&[lead, &text].concat(), Mode::Module, |range| Some(script.position(range)))?;
        script.body = parsed.into_syntax().module().map(|module| module.body).unwrap_or_default();
        Ok(script)
    }

    pub fn body(&self) -> &[ast::Stmt] {
        &self.body
    }

    /// The expression that a string holds.
    pub fn fragment(&self, text: &str) -> Result<&ast::Expr> {
        let Some(parsed) = parse(text.trim(), Mode::Expression, |_| None)?.into_syntax().expression() else {
            bail!("`{text}` is not an expression")
        };
        Ok(&self.fragments[self.fragments.push(parsed.body)])
    }

    pub fn position(&self, range: TextRange) -> Position {
        let (line, column) = self.place(range.start());
        Position { file: self.source.name.into(), line, column }
    }

    /// The line and the column, from 1.
    pub fn place(&self, offset: TextSize) -> (u32, u32) {
        let offset = self.offset(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        (self.source.first_line + line as u32, (offset - self.line_starts[line]) as u32 + 1)
    }

    pub fn text(&self, node: impl Ranged) -> &'a str {
        self.source.text.get(self.offset(node.start())..self.offset(node.end())).unwrap_or_default()
    }

    /// The value of a string literal, which remembers where it was written.
    pub fn literal(&self, text: &str, range: TextRange, flags: impl StringFlags) -> Text {
        let (start, end) = (self.place(range.start() + flags.opener_len()), self.place(range.end()));
        Text { text: text.into(), origin: Some((start, end.0)) }
    }

    fn offset(&self, offset: TextSize) -> usize {
        offset.to_usize().saturating_sub(self.lead).min(self.source.text.len())
    }
}

fn first_statement(text: &str) -> Option<&str> {
    text.lines().find(|line| !matches!(line.trim_start().chars().next(), None | Some('#')))
}

/// A session of the interpreter with blanks for its prompts and for what it printed, so that all else keeps its place.
fn without_prompts(text: &str) -> Cow<'_, str> {
    if !first_statement(text).is_some_and(|line| line.trim_start().starts_with(">>>")) {
        return text.into();
    }
    let mut is_input = false;
    let blanked = text.split_inclusive('\n').map(|line| {
        let (content, rest) = (line.trim_end(), line.trim_start());
        is_input = rest.starts_with(">>>") || is_input && rest.starts_with("...");
        let blanks = if is_input { line.len() - rest.len() + ">>>".len() } else { content.len() };
        " ".repeat(blanks) + &line[blanks..]
    });
    blanked.collect()
}

fn parse(text: &str, mode: Mode, position: impl Fn(TextRange) -> Option<Position>) -> Result<Parsed<ast::Mod>> {
    let parsed = parse_unchecked(text, ParseOptions::from(mode).with_max_recursion_depth(MAX_NESTING as u16));
    let statements = || parsed.tokens().split(|token| token.kind() == TokenKind::Newline);
    let (message, range) = match (parsed.errors().first(), statements().find(|tokens| chain_length(tokens) > MAX_CHAIN))
    {
        (Some(error), _) => (format!("this is not Python: {}", error.error), error.location),
        (_, Some(tokens)) => {
            (format!("this chain of operators is longer than the limit of {MAX_CHAIN} tokens"), tokens[0].range())
        }
        _ => return Ok(parsed),
    };
    if statements().any(|tokens| tokens.len() > MAX_CHAIN) {
        std::mem::forget(parsed);
    }
    Err(Diagnostic::error(message).at(position(range)))
}

/// A bound on the depth of a statement's tree. What lies between commas, or in brackets side by side, does not add up.
fn chain_length(tokens: &[Token]) -> usize {
    /// Within some brackets: the tokens since the last comma, the deepest brackets among them, and the bound before it.
    #[derive(Default)]
    struct Level {
        run: usize,
        inner: usize,
        earlier: usize,
    }
    let depth = |level: &Level| level.earlier.max(level.run + level.inner);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    for token in tokens {
        match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => outer.push(std::mem::take(&mut level)),
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace if let Some(parent) = outer.pop() => {
                level = Level { run: parent.run + 1, inner: parent.inner.max(depth(&level)), ..parent };
            }
            TokenKind::Comma => level = Level { earlier: depth(&level), ..Level::default() },
            kind => level.run += usize::from(!kind.is_trivia()),
        }
    }
    depth(&level)
}

/// A string. It may hold a language of its own, whose errors should point into the script.
#[derive(Clone, Default)]
pub struct Text {
    pub text: Rc<str>,
    /// The line and column of its first character, and its last line.
    pub origin: Option<((u32, u32), u32)>,
}

impl Text {
    /// The line and column of a byte. Escapes and formatting make the column approximate.
    pub fn place(&self, offset: usize) -> Option<(u32, u32)> {
        let ((line, column), last_line) = self.origin?;
        let before = self.text.get(..offset)?;
        Some(match before.rfind('\n') {
            None => (line, column + offset as u32),
            Some(_) if line == last_line => (line, column),
            Some(end) => (last_line.min(line + before.matches('\n').count() as u32), (offset - end) as u32),
        })
    }

    /// Another string that was made from this one.
    pub fn derive(&self, text: impl Into<Rc<str>>) -> Self {
        Self { text: text.into(), origin: self.origin }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), origin: None }
    }
}
