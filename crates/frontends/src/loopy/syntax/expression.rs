//! Reads expressions. They look like Python's but do not bind like them: `a*b//c` is `a*(b//c)`, `not a > b` is
//! `(not a) > b`, and the bitwise operators are weaker than the comparisons.

use terrace_ir::{FloatKind, MAX_NESTING, Result};

use super::{Snippet, is_name, is_name_letter};
use crate::loopy::expr::{Expr, Head, Name, Reducer};
use crate::loopy::print::Level;
use crate::tirx::tree::{BinaryOp, Dtype, Scalar};

/// Reads a whole string as an expression, or several with commas between them.
pub fn parse_expression(snippet: &Snippet) -> Result<Expr> {
    let mut parser = Parser::new(snippet, 0..snippet.text.len());
    let expr = parser.tuple()?;
    parser.expect("").map(|()| expr)
}

/// The type with a name of NumPy's, Python's or C's. `int` and `float` are Python's.
pub fn dtype_named(name: &str) -> Option<Dtype> {
    let name = match name.trim_start_matches("numpy.").trim_start_matches("np.") {
        "single" | "f4" => "float32",
        "float" | "double" | "f8" => "float64",
        "complex" | "cdouble" => "complex128",
        "half" => "float16",
        "intc" | "i4" => "int32",
        "int" | "long" | "intp" | "int_" | "i8" => "int64",
        "short" => "int16",
        "char" => "int8",
        "uintc" | "unsigned" => "uint32",
        "uint" | "ulong" => "uint64",
        "bool_" => "bool",
        name => name,
    };
    Dtype::parse(name).filter(|dtype| dtype.lanes == 1 && *dtype != Dtype::VOID)
}

/// Reads a part of a string, a token at a time.
pub(super) struct Parser<'s> {
    snippet: &'s Snippet,
    /// Where the next token starts, and where the part ends.
    pub offset: usize,
    end: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    pub fn new(snippet: &'s Snippet, part: std::ops::Range<usize>) -> Self {
        let mut parser = Self { snippet, offset: part.start, end: part.end, depth: 0 };
        parser.skip(0);
        parser
    }

    pub fn rest(&self) -> &'s str {
        &self.snippet.text[self.offset..self.end]
    }

    /// Passes some bytes, and then any blanks and comments.
    pub fn skip(&mut self, length: usize) {
        let mut rest = self.rest()[length..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once(['\n', '\r']).map_or("", |(_, rest)| rest.trim_start());
        }
        self.offset = self.end - rest.len();
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'s str {
        let rest = self.rest();
        let is_number = rest.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit());
        let mut previous = ' ';
        let length = rest.find(|letter| {
            let is_sign = matches!((std::mem::replace(&mut previous, letter), letter), ('e' | 'E', '+' | '-'));
            !(is_name_letter(letter) || is_number && (letter == '.' || is_sign))
        });
        let symbols = ["...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", ":="];
        match (length.unwrap_or(rest.len()), symbols.into_iter().find(|symbol| rest.starts_with(symbol))) {
            (_, Some(symbol)) => symbol,
            (0, None) => &rest[..rest.chars().next().map_or(0, char::len_utf8)],
            (length, None) => &rest[..length],
        }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.skip(token.len());
        }
        is_next
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let found = if self.peek().is_empty() { "nothing more".into() } else { format!("`{}`", self.peek()) };
        Err(self.snippet.error(self.offset, format_args!("expected {wanted}, found {found}")))
    }

    pub fn expect(&mut self, token: &str) -> Result {
        match token {
            _ if self.eat(token) => Ok(()),
            "" => self.unexpected("an operator or the end"),
            _ => self.unexpected(&format!("`{token}`")),
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        let name = self.peek();
        if !is_name(name) {
            return self.unexpected("a name");
        }
        self.skip(name.len());
        Ok(name.into())
    }

    /// Items with commas between them, up to a closing token.
    pub fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek() != close {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    pub fn tuple(&mut self) -> Result<Expr> {
        let mut items = vec![self.expression()?];
        while self.eat(",") && !self.peek().is_empty() {
            items.push(self.expression()?);
        }
        Ok(Expr::several(items))
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.above(Level::Lowest)
    }

    /// An expression whose operators all bind more tightly than some level.
    fn above(&mut self, level: Level) -> Result<Expr> {
        let (snippet, start) = (self.snippet, self.offset);
        let blame = |error| crate::locate(error, || snippet.loc(start, start).position());
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(
                snippet.error(start, format_args!("this is nested deeper than the limit of {MAX_NESTING} levels"))
            );
        }
        let mut left = self.prefixed()?;
        while let Some(head) = infix(self.peek()).filter(|head| Level::of(head) > level) {
            self.skip(self.peek().len());
            left = match head {
                Head::Choice => {
                    let condition = self.expression()?;
                    self.expect("else")?;
                    Expr::new(head, [condition, left, self.expression()?])
                }
                Head::Binary(BinaryOp::Mul) => self.product(left)?,
                Head::Power => Expr::new(head, [left, self.above(Level::Product)?]),
                _ => Expr::new(head.clone(), [left, self.above(Level::of(&head))?]),
            };
            left = left.checked().map_err(blame)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// All that follows a `*`, up to the next sum, is its right side. Only a run of factors is flat.
    fn product(&mut self, left: Expr) -> Result<Expr> {
        let mut right = self.above(Level::Product)?;
        while let Some(head @ Head::Binary(op)) = infix(self.peek()).filter(|head| Level::of(head) == Level::Product)
            && op != BinaryOp::Mul
        {
            self.skip(self.peek().len());
            right = Expr::new(head, [right, self.above(Level::Product)?]).checked()?;
        }
        Ok(left.binary(BinaryOp::Mul, right))
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let token = self.peek();
        let head = match token {
            "-" | "+" => Head::Negate,
            "not" => Head::Not,
            "~" => Head::Invert,
            _ => return self.primary(),
        };
        self.skip(token.len());
        let operand = self.above(Level::Prefix)?;
        Ok(match (token, operand.head()) {
            ("+", _) => operand,
            ("-", &Head::Int(value)) => Expr::int(-value),
            ("-", &Head::Float(value, dtype)) => Expr::new(Head::Float(-value, dtype), []),
            _ => Expr::new(head, [operand]),
        })
    }

    fn primary(&mut self) -> Result<Expr> {
        let (start, token) = (self.offset, self.peek());
        if let Some(literal) = literal(token) {
            self.skip(token.len());
            return Ok(Expr::new(literal, []));
        }
        if self.eat("(") {
            return self.list(")", Self::expression).map(Expr::several);
        }
        if self.eat("[") {
            let inames = self.list("]", Self::name)?;
            self.expect(":")?;
            let element = self.above(Level::Prefix)?;
            if !matches!(element.head(), Head::Variable(_)) {
                return Err(self.snippet.error(start, "a sub-array is written as in `[j]: a[i, j]`"));
            }
            return Ok(Expr::new(Head::SubArray(inames), [element]));
        }
        if !is_name(token) {
            return self.unexpected("an expression");
        }
        let mut name = self.name()?;
        if matches!(&*name, "np" | "numpy") && self.eat(".") {
            name = self.name()?;
        }
        let tag = if self.eat("$") { Some(self.name()?) } else { None };
        let expr = if self.eat("(") {
            call(name, self.list(")", Self::expression)?).map_err(|message| self.snippet.error(start, message))?
        } else if self.rest().starts_with("[[") {
            self.skip(2);
            let place = self.expression()?;
            self.expect("]").and_then(|()| self.expect("]"))?;
            Expr::new(Head::Linear(name), [place])
        } else if self.eat("[") {
            Expr::element(&name, self.list("]", Self::subscript)?.iter().flat_map(Expr::items).cloned())
        } else {
            Expr::name(&name)
        };
        Ok(tag.map_or(expr.clone(), |tag| Expr::new(Head::Tagged(tag), [expr])))
    }

    fn subscript(&mut self) -> Result<Expr> {
        let start = match self.peek() {
            ":" => None,
            _ => Some(self.expression()?),
        };
        if let Some(index) = start.clone().filter(|_| self.peek() != ":") {
            return Ok(index);
        }
        let mut next =
            || (self.eat(":") && !matches!(self.peek(), "," | "]" | ":")).then(|| self.expression()).transpose();
        let (stop, step) = (next()?, next()?);
        let Some(step) = step.map_or(Some(1), |step| step.as_int()).filter(|&step| step != 0) else {
            return Err(self.snippet.error(self.offset, "the step of a slice is an integer other than zero"));
        };
        let start = start.unwrap_or(Expr::int(if step > 0 { 0 } else { -1 }));
        Ok(Expr::new(Head::Slice(step), [start].into_iter().chain(stop)))
    }
}

fn infix(token: &str) -> Option<Head> {
    use BinaryOp::*;
    let all = [Add, Sub, Mul, Div, FloorDiv, FloorMod, LShift, RShift, BitwiseAnd, BitwiseOr, BitwiseXor];
    match token {
        "if" => Some(Head::Choice),
        "**" => Some(Head::Power),
        _ => all.into_iter().chain([EQ, NE, LT, LE, GT, GE, And, Or]).find(|op| op.symbol() == token).map(Head::Binary),
    }
}

fn literal(token: &str) -> Option<Head> {
    if let "True" | "False" = token {
        return Some(Head::Bool(token == "True"));
    }
    let digits = token.trim_end_matches(char::is_alphabetic);
    let value = digits.parse().ok().filter(|_| !is_name(digits))?;
    let complex = |kind| Some(Dtype::of(Scalar::Complex(kind)));
    Some(match &token[digits.len()..] {
        "" if digits.bytes().all(|digit| digit.is_ascii_digit()) => Head::Int(digits.parse().ok()?),
        "" => Head::Float(value, None),
        "f" => Head::Float(value, Some(Dtype::FLOAT32)),
        "d" => Head::Float(value, Some(Dtype::FLOAT64)),
        "j" => Head::Imaginary(value, None),
        "jf" | "fj" => Head::Imaginary(value, complex(FloatKind::F32)),
        "jd" | "dj" => Head::Imaginary(value, complex(FloatKind::F64)),
        _ => return None,
    })
}

/// A call, or what is only written as one. `min` and `max` of two values are told from reductions when the inames are known.
fn call(name: Name, arguments: Vec<Expr>) -> Result<Expr, String> {
    let reduction = |reducer: Option<Reducer>, inames: &Expr, values: &[Expr]| {
        let inames: Option<Vec<_>> = inames.items().iter().map(|iname| iname.as_name().cloned()).collect();
        let values: Vec<_> = values.iter().flat_map(Expr::items).cloned().collect();
        let (reducer, inames) = reducer.zip(inames).filter(|(reducer, _)| reducer.arity() == values.len())?;
        Some(Expr::new(Head::Reduce(reducer, inames), values))
    };
    let made = match (&*name, &arguments[..]) {
        ("reduce" | "simul_reduce", [reducer, inames, values @ ..]) => {
            reduction(reducer.as_name().and_then(|name| Reducer::named(name)), inames, values)
        }
        ("min" | "max", [first, ..]) if first.as_name().is_none() && *first.head() != Head::Tuple => {
            return Ok(Expr::new(Head::Call(name), arguments));
        }
        (_, [inames, values @ ..]) if let Some(reducer) = Reducer::named(&name) => {
            reduction(Some(reducer), inames, values)
        }
        ("if", [_, _, _]) => Some(Expr::new(Head::Choice, arguments)),
        ("minimum", [_, _]) => Some(Expr::new(Head::Binary(BinaryOp::Min), arguments)),
        ("maximum", [_, _]) => Some(Expr::new(Head::Binary(BinaryOp::Max), arguments)),
        ("make_tuple", _) => Some(Expr::several(arguments)),
        ("cse", [value]) => Some(Expr::new(Head::Common(name.clone(), None), [value.clone()])),
        ("cse", [value, tag]) => tag.as_name().map(|tag| Expr::new(Head::Common(tag.clone(), None), [value.clone()])),
        (_, [_]) if let Some(dtype) = Dtype::parse(&name).and(dtype_named(&name)) => {
            Some(Expr::new(Head::Cast(dtype), arguments))
        }
        _ => return Ok(Expr::new(Head::Call(name), arguments)),
    };
    made.ok_or_else(|| match &*name {
        "cse" => "a common subexpression is written as in `cse(a + b, name)`".into(),
        _ => {
            "a reduction is written as in `sum(k, a[k])`, `reduce(max, (j, k), a[j, k])` or `argmax(k, a[k], k)`".into()
        }
    })
}
