//! Splits a text into tokens, and steps through them.

use super::{Parsed, Parser, fault};

const MOST_TOKENS: usize = 4096;
const MOST_DEPTH: usize = 48;

/// Longer symbols come before their prefixes.
const SYMBOLS: &str = "-> <= >= == != && || /\\ \\/ // ** < > = ! & | + - * / % ^ ( ) [ ] { } , : ;";
const KEYWORDS: &str = "and or not implies exists true false mod min max floor ceil floord ceild";

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
        while let Some(first) = rest.chars().next() {
            let offset = text.len() - rest.len();
            let run = |test: fn(char) -> bool| &rest[..rest.find(|each| !test(each)).unwrap_or(rest.len())];
            let token = match first {
                '#' => run(|each| each != '\n'),
                '0'..='9' => run(|each| each.is_ascii_digit()),
                _ if starts_name(first) => run(|each| each.is_alphanumeric() || each == '_' || each == '\''),
                _ => match SYMBOLS.split(' ').find(|symbol| rest.starts_with(symbol)) {
                    Some(symbol) => symbol,
                    None => return fault(offset, format!("`{first}` has no meaning in a set")),
                },
            };
            if tokens.len() == MOST_TOKENS {
                return fault(offset, format!("a set may have at most {MOST_TOKENS} tokens"));
            }
            if first != '#' {
                tokens.push((offset, spelling(token)));
            }
            rest = rest[token.len()..].trim_start();
        }
        tokens.push((text.len(), ""));
        Ok(Self { text, tokens, next: 0, depth: 0, comparisons: 0, bound: Vec::new(), parameters: Vec::new() })
    }

    pub fn peek(&self) -> &'a str {
        self.tokens[self.next].1
    }

    pub fn offset(&self) -> usize {
        self.tokens[self.next].0
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next && !token.is_empty());
        is_next
    }

    /// Takes a token. The empty one is the end of the text.
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&describe(token)) }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        fault(self.offset(), format!("expected {what}, but found {}", describe(self.peek())))
    }

    pub fn is_at_name(&self) -> bool {
        self.peek().starts_with(starts_name) && !KEYWORDS.split(' ').any(|keyword| keyword == self.peek())
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        if !self.is_at_name() {
            return self.expected("a name");
        }
        self.next += 1;
        Ok(self.tokens[self.next - 1].1)
    }

    /// The text from an offset up to the next token.
    pub fn since(&self, start: usize) -> &'a str {
        self.text[start..self.offset()].trim_end()
    }

    /// Reads a construct that may hold itself.
    pub fn nested<T>(&mut self, read: fn(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MOST_DEPTH {
            return fault(self.offset(), format!("a set may nest at most {MOST_DEPTH} deep"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

fn starts_name(first: char) -> bool {
    first.is_alphabetic() || first == '_'
}

/// The one spelling that the parser knows a token by. isl ignores the case of keywords.
fn spelling(token: &str) -> &str {
    match token {
        "&&" | "&" | "/\\" => "and",
        "||" | "|" | "\\/" => "or",
        "!" => "not",
        "==" => "=",
        "%" => "mod",
        "**" => "^",
        _ => KEYWORDS.split(' ').find(|keyword| keyword.eq_ignore_ascii_case(token)).unwrap_or(token),
    }
}

fn describe(token: &str) -> String {
    if token.is_empty() { "the end of the text".into() } else { format!("`{token}`") }
}
