//! isl's notation for sets, read and written.

mod expression;
mod formula;
mod print;
mod tokens;
mod value;

use super::Set;
use std::fmt;
use std::rc::Rc;

/// A set with the names of its dimensions and parameters: `[n] -> { [i] : 0 <= i < n }`.
#[derive(Clone, Debug)]
pub struct Domain {
    /// The declared parameters, then any other free names in the order of their appearance.
    pub parameters: Vec<Rc<str>>,
    /// The names in the tuple.
    pub dimensions: Vec<Rc<str>>,
    /// The constraints on both.
    pub set: Set,
}

/// Why a text is not a set.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct SyntaxError {
    /// The place of the fault, in bytes.
    pub offset: usize,
    /// What is wrong there.
    pub message: String,
}

impl Domain {
    /// Reads a set in braces, which a list of parameters may precede.
    pub fn parse(text: &str) -> Parsed<Domain> {
        Parser::new(text)?.domain()
    }
}

impl Set {
    /// Reads bare constraints, such as `n, m >= 1 and n mod 4 = 0`, or a whole domain.
    pub fn parse(text: &str) -> Parsed<Set> {
        if text.contains('{') {
            return Domain::parse(text).map(|domain| domain.set);
        }
        let mut parser = Parser::new(text)?;
        let set = if parser.peek().is_empty() { Set::universe() } else { parser.formula()? };
        parser.expect("").map(|()| set)
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

type Parsed<T> = Result<T, SyntaxError>;

/// A recursive descent that builds the set as it reads.
struct Parser<'a> {
    text: &'a str,
    /// Each token with its offset. The last is empty.
    tokens: Vec<(usize, &'a str)>,
    next: usize,
    depth: usize,
    comparisons: usize,
    /// The dimensions and quantified names in scope, each with the variable that it stands for.
    bound: Vec<(&'a str, Rc<str>)>,
    parameters: Vec<Rc<str>>,
}

fn fault<T>(offset: usize, message: impl ToString) -> Parsed<T> {
    Err(SyntaxError { offset, message: message.to_string() })
}
