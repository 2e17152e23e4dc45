//! Compiles POSIX extended regular expressions to automata, by way of the syntax of Rust's `regex`.

use std::rc::Rc;

use regex_automata::MatchKind;
use regex_automata::dfa::{StartKind, dense};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_automata::util::syntax;
use rustc_hash::FxHashMap;

/// An anchored automaton that reports every place where a match can end.
pub type Regex = Rc<dense::DFA<Vec<u32>>>;

/// The expressions compiled so far: a check file repeats the same few many times.
#[derive(Default)]
pub struct Regexes(FxHashMap<String, Regex>);

const MAX_AUTOMATON_BYTES: usize = 1 << 22;

impl Regexes {
    pub fn compile(&mut self, posix: &str) -> Result<Regex, String> {
        if let Some(regex) = self.0.get(posix) {
            return Ok(regex.clone());
        }
        let regex = translate(posix.as_bytes()).and_then(|translated| build(&translated));
        let regex = regex.map_err(|reason| format!("the regular expression `{posix}` {reason}"))?;
        self.0.insert(posix.into(), regex.clone());
        Ok(regex)
    }
}

fn build(translated: &str) -> Result<Regex, &'static str> {
    const TOO_LARGE: &str = "is too large";
    let limit = Some(MAX_AUTOMATON_BYTES);
    let tree = syntax::parse_with(translated, &syntax::Config::new().unicode(false).utf8(false).multi_line(true));
    let tree = tree.map_err(|_| "has unbalanced parentheses, or a malformed range or count")?;
    let config = Config::new().utf8(false).which_captures(WhichCaptures::None).nfa_size_limit(limit);
    let nfa = Compiler::new().configure(config).build_from_hir(&tree).map_err(|_| TOO_LARGE)?;
    let config = dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored);
    let config = config.dfa_size_limit(limit).determinize_size_limit(limit);
    dense::Builder::new().configure(config).build_from_nfa(&nfa).map(Rc::new).map_err(|_| TOO_LARGE)
}

fn translate(mut posix: &[u8]) -> Result<String, &'static str> {
    let (mut translated, mut can_repeat) = (String::new(), false);
    while let Some(&byte) = posix.split_off_first() {
        // A brace is an ordinary character unless a count follows it.
        let repeats = b"*+?".contains(&byte) || byte == b'{' && posix.first().is_some_and(u8::is_ascii_digit);
        match byte {
            _ if repeats && !can_repeat => return Err("has a `*`, `+`, `?` or count with nothing to repeat"),
            b'|' if translated.is_empty() || translated.ends_with(['(', '|']) || matches!(posix, [] | [b')', ..]) => {
                return Err("has an empty alternative");
            }
            b'{' if repeats => translated += &format!("{{{}", through(&mut posix, b'}').ok_or("lacks a `}`")?),
            b'*' | b'+' | b'?' | b'(' | b')' | b'|' | b'.' | b'^' | b'$' => translated.push(byte.into()),
            b'[' => translated += &bracket(&mut posix)?,
            b'\\' => match posix.split_off_first().ok_or("ends in a backslash")? {
                b'1'..=b'9' => return Err("refers back to a group by number; use a variable instead"),
                &escaped => translated += &literal(escaped),
            },
            _ => translated += &literal(byte),
        }
        can_repeat = !repeats && !b"(|^".contains(&byte);
    }
    Ok(translated)
}

/// Translates what follows a `[`. A backslash is ordinary here, as is a `]` that comes first.
fn bracket(posix: &mut &[u8]) -> Result<String, &'static str> {
    const CLASSES: [&str; 12] =
        ["alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "xdigit"];
    let is_negated = posix.strip_prefix(b"^").map(|rest| *posix = rest).is_some();
    let mut members = String::new();
    loop {
        let (member, rest) = match **posix {
            [] => return Err("lacks a `]`"),
            [b']', ref rest @ ..] if !members.is_empty() => {
                *posix = rest;
                return Ok(if is_negated { format!(r"[^\n{members}]") } else { format!("[{members}]") });
            }
            [b'[', b':', ..] => {
                let class =
                    through(posix, b']').filter(|class| CLASSES.iter().any(|name| *class == format!("[:{name}:]")));
                (class.ok_or("names an unknown class of characters")?, *posix)
            }
            [low, b'-', high, ref rest @ ..] if high != b']' => (format!("{}-{}", literal(low), literal(high)), rest),
            [byte, ref rest @ ..] => (literal(byte), rest),
        };
        members += &member;
        *posix = rest;
    }
}

/// Takes everything up to and including `end`.
fn through(posix: &mut &[u8], end: u8) -> Option<String> {
    let last = posix.iter().position(|&byte| byte == end)?;
    Some(String::from_utf8_lossy(posix.split_off(..=last)?).into())
}

fn literal(byte: u8) -> String {
    format!(r"\x{byte:02X}")
}
