//! Splits MLIR text into tokens.

/// The kind of a token. Keywords are words, and punctuation is told apart by its text.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    /// `affine.for`, `to`, `i32`.
    Word,
    /// `%name`.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#name`.
    Hash,
    /// `!name`.
    Bang,
    /// `42`, `0x2A`.
    Integer,
    /// `4.2e1`.
    Float,
    /// `"text"`.
    String,
    /// `(`, `->`, `{-#` and the like.
    Punctuation,
    /// Something that is no token.
    Invalid,
    /// The end of the text.
    End,
}

/// A token, and the line that it is on.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    pub line: u32,
    pub line_start: usize,
}

impl Token {
    /// The first token at or after `offset`, which is on the line that this one is on.
    #[inline]
    pub fn lex_from(self, text: &[u8], mut offset: usize) -> Token {
        let (mut line, mut line_start) = (self.line, self.line_start);
        loop {
            match text.get(offset) {
                Some(b' ' | b'\t' | b'\r' | b'\0') => offset += 1,
                Some(b'\n') => (offset, line, line_start) = (offset + 1, line + 1, offset + 1),
                Some(b'/') if text.get(offset + 1) == Some(&b'/') => {
                    offset = skip(text, offset, |byte| !matches!(byte, b'\n' | b'\r'))
                }
                // A no-break space, which text copied from a web page is often indented with.
                Some(0xC2) if text.get(offset + 1) == Some(&0xA0) => offset += 2,
                _ => break,
            }
        }
        let (kind, end) = scan(text, offset);
        Token { kind, start: offset, end, line, line_start }
    }
}

#[inline]
fn scan(text: &[u8], start: usize) -> (TokenKind, usize) {
    let next = start + 1;
    match text[start..] {
        [] => (TokenKind::End, start),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, skip(text, next, is_word_byte)),
        [b'%', ..] => suffix(text, next, TokenKind::Value),
        [b'-', b'>', ..] => (TokenKind::Punctuation, start + 2),
        [b'{', b'-', b'#', ..] | [b'#', b'-', b'}', ..] | [b'.', b'.', b'.', ..] => (TokenKind::Punctuation, start + 3),
        [
            b':' | b',' | b'(' | b')' | b'{' | b'}' | b'[' | b']' | b'<' | b'>' | b'=' | b'+' | b'*' | b'-' | b'?'
            | b'|' | b'/',
            ..,
        ] => (TokenKind::Punctuation, next),
        [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            (TokenKind::Integer, skip(text, start + 2, |byte| byte.is_ascii_hexdigit()))
        }
        [b'0'..=b'9', ..] => number(text, next),
        [b'^', ..] => suffix(text, next, TokenKind::Block),
        [b'#', ..] => suffix(text, next, TokenKind::Hash),
        [b'!', ..] => suffix(text, next, TokenKind::Bang),
        [b'"', ..] => string(text, next, TokenKind::String),
        [b'@', b'"', ..] => string(text, next + 1, TokenKind::Symbol),
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Symbol, skip(text, next, is_word_byte)),
        _ => (TokenKind::Invalid, skip(text, next, |byte| byte & 0xC0 == 0x80)),
    }
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

#[inline]
fn skip(text: &[u8], start: usize, test: impl Fn(u8) -> bool) -> usize {
    text[start..].iter().position(|&byte| !test(byte)).map_or(text.len(), |length| start + length)
}

#[inline]
fn suffix(text: &[u8], start: usize, kind: TokenKind) -> (TokenKind, usize) {
    let end = match text.get(start) {
        Some(b'0'..=b'9') => skip(text, start, |byte| byte.is_ascii_digit()),
        _ => skip(text, start, |byte| is_word_byte(byte) || byte == b'-'),
    };
    (if end == start { TokenKind::Invalid } else { kind }, end)
}

fn number(text: &[u8], start: usize) -> (TokenKind, usize) {
    let digits = |from| skip(text, from, |byte| byte.is_ascii_digit());
    let whole = digits(start);
    if text.get(whole) != Some(&b'.') {
        return (TokenKind::Integer, whole);
    }
    let fraction = digits(whole + 1);
    (
        TokenKind::Float,
        match text[fraction..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(fraction + 2),
            _ => fraction,
        },
    )
}

fn string(text: &[u8], mut offset: usize, kind: TokenKind) -> (TokenKind, usize) {
    loop {
        offset = skip(text, offset, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
        match text[offset..] {
            [b'"', ..] => return (kind, offset + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => offset += 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => offset += 3,
            _ => return (TokenKind::Invalid, offset),
        }
    }
}

/// The bytes that a string token stands for.
pub(super) fn unescape(token: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (&token[1..token.len() - 1], Vec::new());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (byte, length) = match escape.as_bytes()[0] {
            b'n' => (b'\n', 1),
            b't' => (b'\t', 1),
            literal @ (b'"' | b'\\') => (literal, 1),
            _ => (u8::from_str_radix(&escape[..2], 16).expect("the lexer checks escapes"), 2),
        };
        bytes.extend(plain.bytes().chain([byte]));
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    bytes
}

/// The bytes of a string token of the form `"0x…"`.
pub(super) fn hex_bytes(token: &str) -> Option<Vec<u8>> {
    let digits = token.strip_prefix("\"0x")?.strip_suffix('"')?.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    digits.chunks(2).map(|pair| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8)).collect()
}
