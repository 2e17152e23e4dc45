//! Goes on reading after an error, so that independent errors are all reported, and their echoes
//! are not.

use super::{Parser, TokenKind};
use crate::{Error, HashSet, Result};

/// After this many errors, more would only be noise.
pub(super) const MAX_ERRORS: usize = 20;

#[derive(Default)]
pub(super) struct Recovery<'a> {
    pub errors: Vec<Error>,
    /// Errors about undefined values. They come last, as they do upstream.
    pub undefined: Vec<Error>,
    /// Aliases whose definition had an error.
    pub broken_aliases: HashSet<&'a str>,
    /// Whether the error on its way out only repeats one that is recorded.
    is_echo: bool,
    /// Where the line of the operation around the current item starts.
    outer_line: Option<usize>,
}

impl Parser<'_, '_> {
    /// Runs `item`. If that fails, records the error and skips to where the next item seems to start.
    #[inline]
    pub(super) fn recovering(&mut self, item: impl FnOnce(&mut Self) -> Result) {
        let start = self.token;
        let outer = self.recovery.outer_line.replace(start.line_start);
        let outcome = item(self);
        self.recovery.outer_line = outer;
        if let Err(error) = outcome {
            self.record(error);
            self.token = start;
            self.skip_item();
        }
    }

    /// An error that is not reported, because it follows from an earlier one.
    #[cold]
    pub(super) fn echo(&mut self) -> Error {
        self.recovery.is_echo = true;
        crate::Diagnostic::error("this follows from an earlier error")
    }

    #[inline]
    pub(super) fn has_given_up(&self) -> bool {
        self.recovery.errors.len() >= MAX_ERRORS
    }

    #[cold]
    pub(super) fn record(&mut self, error: Error) {
        // Once something is skipped, a text that ends early has most likely lost a brace with it.
        let ends_early = self.token.kind == TokenKind::End && !self.recovery.errors.is_empty();
        if !std::mem::take(&mut self.recovery.is_echo) && !ends_early && !self.has_given_up() {
            self.recovery.errors.push(error);
        }
    }

    fn indent_of(&self, line_start: usize) -> usize {
        self.source.text[line_start..].chars().take_while(|&c| c != '\n' && c.is_whitespace()).count()
    }

    /// What is left over on a line suggests that the operation before it was misread, and so its results too.
    fn excuse_line(&mut self) {
        let text = self.source.text;
        let mut token = self.token.lex_from(text.as_bytes(), self.token.line_start);
        while token.start < self.token.start && !matches!(token.kind, TokenKind::Word | TokenKind::String) {
            self.scopes.excuse(&text[token.start..token.end]);
            token = token.lex_from(text.as_bytes(), token.end);
        }
    }

    /// An item ends before the first line outside its braces that is indented no deeper than the
    /// item and starts with a name, or at the brace that closes the region around it.
    #[cold]
    fn skip_item(&mut self) {
        let indent = self.indent_of(self.token.line_start);
        // Where the text is indented, that is a better guide than braces, one of which may be the error.
        let is_indented = self.recovery.outer_line.is_some_and(|outer| self.indent_of(outer) < indent);
        self.excuse_line();
        if matches!(self.token.kind, TokenKind::Hash | TokenKind::Bang) {
            self.recovery.broken_aliases.insert(self.token_text());
        }
        let (mut braces, mut is_naming) = (0_usize, true);
        loop {
            match (self.token.kind, self.advance()) {
                (TokenKind::Value, name) if is_naming => self.scopes.excuse(name),
                (TokenKind::Block, name) => self.scopes.excuse(name),
                (_, "{" | "{-#") => braces += 1,
                (_, "}" | "#-}") => braces = braces.saturating_sub(1),
                (TokenKind::Word | TokenKind::String, _) => is_naming = false,
                _ => {}
            }
            let starts_line =
                self.token.line > self.previous.line && !self.source.text[..self.previous.end].ends_with('=');
            let depth = if starts_line { self.indent_of(self.token.line_start) } else { usize::MAX };
            is_naming |= starts_line && braces == 0;
            let ends = match self.token.kind {
                TokenKind::End => true,
                _ if self.is("}") && starts_line && is_indented => depth < indent,
                _ if self.is("}") => braces == 0 && self.depth > 0,
                TokenKind::Punctuation => braces == 0 && starts_line && self.is("{-#"),
                _ if depth > indent => false,
                TokenKind::Block => braces == 0 && (!is_indented || depth < indent),
                TokenKind::Word if !self.at_operation() => false,
                _ => braces == 0 || is_indented,
            };
            if ends {
                return;
            }
        }
    }

    /// Whether the next word could name an operation, unlike the `else` or `ins` that continues one.
    fn at_operation(&self) -> bool {
        let word = self.token_text();
        word.contains('.') || self.lookup_operation(&[self.default_dialect, word].join(".")).is_some()
    }
}
