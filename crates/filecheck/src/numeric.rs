//! Numeric blocks: `[[#%x, NAME: expression]]`, in which each of the three parts may be left out.

use crate::variables::{Variables, checked_name, is_name_character};

pub struct Block {
    format: Option<Format>,
    pub defines: Option<String>,
    /// In postfix order. A block without an expression matches any number.
    expression: Vec<Term>,
}

/// A value, and the format that expressions inherit from it.
#[derive(Clone, Copy)]
pub struct Number {
    pub value: i128,
    pub format: Format,
}

/// How a number is written, as in `printf`.
#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    /// `u`, `d`, `x` or `X`.
    conversion: char,
    /// `0x` or nothing.
    prefix: &'static str,
    minimum_digits: u8,
}

enum Term {
    Constant(i128),
    Variable(String),
    Operator(Operator),
}

type Operator = fn(i128, i128) -> Option<i128>;

impl Block {
    /// Reads what follows the `#`. `line` is the value of `@LINE`.
    pub fn parse(text: &str, line: Option<usize>) -> Result<Self, String> {
        let (format, text) = match text.split_once(',').filter(|(format, _)| !format.contains('(')) {
            Some((format, rest)) => {
                let unknown = || format!("`{format}` is not a format such as `%u`, `%d`, `%x` or `%#.8X`");
                (Some(Format::parse(format.trim()).ok_or_else(unknown)?), rest)
            }
            None => (None, text),
        };
        let (defines, text) = match text.split_once(':') {
            Some((name, rest)) => (Some(checked_name(name.trim())?.into()), rest),
            None => (None, text),
        };
        let mut parser = Parser { rest: text.trim(), line, terms: Vec::new() };
        if parser.eat("==") || !parser.rest.is_empty() {
            parser.sum(0)?;
        }
        if !parser.rest.is_empty() {
            return Err(format!("expected `+` or `-` before `{}`", parser.rest));
        }
        Ok(Self { format, defines, expression: parser.terms })
    }

    pub fn has_expression(&self) -> bool {
        !self.expression.is_empty()
    }

    pub fn uses(&self) -> impl Iterator<Item = &str> {
        self.expression.iter().filter_map(|term| if let Term::Variable(name) = term { Some(&**name) } else { None })
    }

    /// The format that the block states, or else the default.
    pub fn stated_format(&self) -> Format {
        self.format.unwrap_or(Format { conversion: 'u', prefix: "", minimum_digits: 0 })
    }

    /// The value of the expression, if there is one, and the format in which to look for it.
    pub fn evaluate(&self, variables: &Variables) -> Result<(Option<i128>, Format), String> {
        let (mut stack, mut inherited) = (Vec::new(), None);
        for term in &self.expression {
            let value = match term {
                Term::Constant(value) => *value,
                Term::Variable(name) => {
                    let Number { value, format } = variables.number(name)?;
                    if self.format.is_none() && *inherited.get_or_insert(format) != format {
                        return Err("these variables differ in format, so state one, as in `[[#%d, ...]]`".into());
                    }
                    value
                }
                Term::Operator(apply) => {
                    let (right, left) = stack.pop().zip(stack.pop()).expect("operands come before their operator");
                    apply(left, right).ok_or("this expression overflows or divides by zero")?
                }
            };
            stack.push(value);
        }
        Ok((stack.pop(), inherited.unwrap_or(self.stated_format())))
    }
}

impl Format {
    /// A regular expression for any number in this format.
    pub fn wildcard(self) -> String {
        let (sign, letters) = match self.conversion {
            'd' => ("-?", ""),
            'x' => ("", "a-f"),
            'X' => ("", "A-F"),
            _ => ("", ""),
        };
        match self.minimum_digits {
            0 => format!("{sign}{}[0-9{letters}]+", self.prefix),
            digits => format!("{sign}{}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{digits}}}", self.prefix),
        }
    }

    pub fn write(self, value: i128) -> Result<String, String> {
        let (prefix, width, magnitude) = (self.prefix, self.minimum_digits.into(), value.unsigned_abs());
        match self.conversion {
            'd' if value < 0 => Ok(format!("-{magnitude:0width$}")),
            _ if value < 0 => Err(format!("{value} is negative, so it needs the format `%d`")),
            'x' => Ok(format!("{prefix}{magnitude:0width$x}")),
            'X' => Ok(format!("{prefix}{magnitude:0width$X}")),
            _ => Ok(format!("{magnitude:0width$}")),
        }
    }

    pub fn read(self, text: &str) -> Result<Number, String> {
        let radix = if matches!(self.conversion, 'x' | 'X') { 16 } else { 10 };
        let value = i128::from_str_radix(text.strip_prefix(self.prefix).unwrap_or(text), radix);
        Ok(Number { value: value.map_err(|_| format!("{text} does not fit in 128 bits"))?, format: self })
    }

    fn parse(text: &str) -> Option<Self> {
        let (conversion, flags) = (text.chars().last()?, text.strip_prefix('%')?.strip_suffix(['u', 'd', 'x', 'X'])?);
        let (prefix, precision) = match flags.strip_prefix('#') {
            Some(precision) if matches!(conversion, 'x' | 'X') => ("0x", precision),
            _ => ("", flags),
        };
        let minimum_digits = if precision.is_empty() { 0 } else { precision.strip_prefix('.')?.parse().ok()? };
        Some(Self { conversion, prefix, minimum_digits })
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<usize>,
    terms: Vec<Term>,
}

impl Parser<'_> {
    const MAX_DEPTH: usize = 100;

    fn sum(&mut self, depth: usize) -> Result<(), String> {
        if depth > Self::MAX_DEPTH {
            return Err("this expression is nested too deeply".into());
        }
        self.operand(depth)?;
        loop {
            let operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(());
            };
            self.operand(depth)?;
            self.terms.push(Term::Operator(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), String> {
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.expect(")");
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let after = self.rest.trim_start_matches(|next| is_name_character(next) || matches!(next, '$' | '@'));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after.trim_start();
        let term = if word.is_empty() {
            return Err("expected a number or a variable in this expression".into());
        } else if sign < 0 || word.starts_with(|first: char| first.is_ascii_digit()) {
            Term::Constant(sign * literal(word).ok_or_else(|| format!("`{word}` is not a number"))?)
        } else if word == "@LINE" {
            Term::Constant(self.line.ok_or("`@LINE` has no value in a flag")? as i128)
        } else if self.eat("(") {
            for end in [",", ")"] {
                self.sum(depth + 1)?;
                self.expect(end)?;
            }
            Term::Operator(function(word)?)
        } else {
            Term::Variable(checked_name(word)?.into())
        };
        self.terms.push(term);
        Ok(())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        self.eat(token).then_some(()).ok_or_else(|| format!("expected `{token}` in this expression"))
    }
}

fn literal(word: &str) -> Option<i128> {
    let radices = [("0x", 16), ("0X", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)];
    let (digits, radix) = radices.into_iter().find_map(|(prefix, radix)| {
        word.strip_prefix(prefix).filter(|digits| !digits.is_empty()).map(|digits| (digits, radix))
    })?;
    i128::from_str_radix(digits, radix).ok()
}

fn function(name: &str) -> Result<Operator, String> {
    Ok(match name {
        "add" => i128::checked_add,
        "sub" => i128::checked_sub,
        "mul" => i128::checked_mul,
        "div" => i128::checked_div,
        "min" => |left, right| Some(left.min(right)),
        "max" => |left, right| Some(left.max(right)),
        _ => return Err(format!("`{name}` is not one of the functions add, sub, mul, div, min and max")),
    })
}
