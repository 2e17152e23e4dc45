//! Reads what starts with `!` or `#`: aliases, and the types and attributes of dialects.

use super::{Meaning, Parser, TokenKind};
use crate::declare::Syntax;
use crate::{Attribute, Context, Identifier, IntoAttribute, Location, Result, did_you_mean};

/// How many bytes the aliases in a text of this length may stand for. Each alias can be twice as
/// long as the one before it, and whatever is read may have to be printed.
pub(super) fn allowance(length: usize) -> usize {
    length.saturating_mul(100).saturating_add(1 << 24)
}

/// What `!name…` or `#name…` turned out to be.
pub(super) enum Extended<T> {
    Alias(Attribute),
    Known(T),
    Opaque(Identifier, Box<str>),
}

/// What an alias stands for.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub value: Attribute,
    depth: usize,
    /// The length of its text, with the aliases in that written out.
    length: usize,
}

impl Parser<'_, '_> {
    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn alias_definition(&mut self) -> Result {
        let (name, place) = (self.token_text(), self.token.start..self.token.end);
        if self.aliases.contains_key(name) {
            return Err(self.error(format_args!("the alias `{name}` is defined twice")));
        }
        if name.contains('.') {
            return Err(self.error("an alias cannot have a `.` in its name: such names belong to dialects"));
        }
        self.advance();
        self.expect("=")?;
        let (start, outside) = (self.token.start, std::mem::take(&mut self.expansion));
        self.deepest = 0;
        let value = if name.starts_with('!') { self.ty().map(|ty| ty.into_attribute(self)) } else { self.attribute() };
        let inner = std::mem::replace(&mut self.expansion, outside);
        let alias =
            Alias { value: value?, depth: self.deepest.saturating_sub(1), length: self.previous.end - start + inner };
        self.aliases.insert(name, alias);
        if let Some(outliner) = &mut self.outliner {
            outliner.define(place, Meaning::Alias(alias.value));
        }
        Ok(())
    }

    /// Reads an alias, or a dialect's type or attribute.
    pub(super) fn extended<T: 'static>(
        &mut self,
        lookup: fn(&Context, &str) -> Option<&'static Syntax<T>>,
    ) -> Result<Extended<T>> {
        if self.at_alias() {
            return self.alias().map(Extended::Alias);
        }
        let (ctx, location, text) = (self.ir.ctx, self.here(), self.token_text());
        let (sigil, prefix) = text.split_once('.').map_or(text, |(prefix, _)| prefix).split_at(1);
        // `!dialect<name…>` is another way to write `!dialect.name…`.
        let is_verbose = !text.contains('.');
        let name = if is_verbose { &format!("{text}.{}", self.word_after_next()) } else { text };
        let message = match (lookup(ctx, &name[1..]), ctx.dialect(prefix)) {
            (Some(syntax), _) => {
                self.advance();
                let verbose = |p: &mut Self| p.word().and_then(|_| (syntax.parse)(p));
                return if is_verbose { self.between("<", ">", verbose) } else { (syntax.parse)(self) }
                    .map(Extended::Known);
            }
            (_, Some(dialect)) if dialect.is_opaque.is_some_and(|test| test(name)) => return self.opaque(prefix, true),
            (_, Some(dialect)) => {
                let types = dialect.types.iter().map(|syntax| format!("!{}", syntax.name));
                let attributes = dialect.attributes.iter().map(|syntax| format!("#{}", syntax.name));
                let noun = if sigil == "!" { "type" } else { "attribute" };
                let error = self.error(format_args!("the dialect `{prefix}` has no {noun} `{name}`"));
                return Err(error.hint(did_you_mean(name, types.chain(attributes))));
            }
            _ if !is_dialect_name(prefix) => format!("`{prefix}` cannot be the name of a dialect"),
            _ if ctx.allow_unregistered_dialects => return self.opaque(prefix, false),
            _ => format!("the dialect `{prefix}` is not known; --allow-unregistered-dialect lets it through"),
        };
        Err(self.error_at(location, message))
    }

    #[inline]
    fn at_alias(&self) -> bool {
        !self.has_body() && !self.token_text().contains('.')
    }

    /// Whether a `<` touches the next token.
    #[inline]
    fn has_body(&self) -> bool {
        self.source.text.as_bytes().get(self.token.end) == Some(&b'<')
    }

    fn word_after_next(&self) -> &str {
        let word = self.token.lex_from(self.source.text.as_bytes(), self.token.end + 1);
        &self.source.text[word.start..word.end]
    }

    #[inline]
    fn alias(&mut self) -> Result<Attribute> {
        let name = self.token_text();
        let Some(&Alias { value, depth, length }) = self.aliases.get(name) else {
            if self.recovery.broken_aliases.contains(name) {
                return Err(self.echo());
            }
            let error = self.error(format_args!("the alias `{name}` is not defined"));
            return Err(error.hint(did_you_mean(name, self.aliases.keys())));
        };
        self.reach(depth)?;
        if length > self.allowance.saturating_sub(self.expansion) {
            return Err(self.error(format_args!("with `{name}`, aliases stand for far more text than the file has")));
        }
        self.expansion += length;
        self.advance();
        Ok(value)
    }

    /// Keeps a type or an attribute as the text after its dialect's name.
    fn opaque<T>(&mut self, dialect: &str, is_partly_known: bool) -> Result<Extended<T>> {
        let mnemonic = self.token_text().split_once('.').map(|(_, mnemonic)| mnemonic);
        let (location, has_body) = (self.here(), self.has_body());
        self.advance();
        let body = if has_body { self.bracketed_text(location, is_partly_known)? } else { String::new() };
        let text =
            mnemonic.map_or_else(|| body[1..body.len() - 1].into(), |mnemonic| [mnemonic, &body].concat().into());
        Ok(Extended::Opaque(self.ir.identifier(dialect), text))
    }

    /// Moves past `<…>`, which belongs to what is at `location`, and returns its text.
    ///
    /// The text of a partly known dialect is real MLIR, so it is put on one line, and the aliases in
    /// it are written out: their definitions are not printed.
    pub fn bracketed_text(&mut self, location: Location, is_partly_known: bool) -> Result<String> {
        let (mut body, mut open) = (String::new(), Vec::new());
        loop {
            let gap = &self.source.text[self.previous.end..self.token.start];
            let is_at_edge = body.is_empty()
                || body.ends_with(['<', '(', '[', '{'])
                || [">", ")", "]", "}"].contains(&self.token_text());
            match is_partly_known {
                true => body.extend((!gap.is_empty() && !is_at_edge).then_some(' ')),
                false => body.push_str(&gap.replace("\r\n", "\n")),
            }
            if is_partly_known && matches!(self.token.kind, TokenKind::Hash | TokenKind::Bang) && self.at_alias() {
                let text = self.alias()?.display(self);
                self.allowance = self.allowance.saturating_sub(text.len());
                body.push_str(&text);
                continue;
            }
            let (kind, text) = (self.token.kind, self.advance());
            body.push_str(text);
            match text {
                "<" => open.push(">"),
                "(" => open.push(")"),
                "[" => open.push("]"),
                "{" => open.push("}"),
                ">" | ")" | "]" | "}" if open.pop() != Some(text) => break,
                _ if kind == TokenKind::End || kind == TokenKind::Invalid && text.contains('"') => break,
                _ if open.is_empty() => return Ok(body),
                _ => {}
            }
        }
        Err(self.error_at(location, "the brackets or quotes in this do not balance"))
    }
}

fn is_dialect_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !name.contains('-')
}
