//! Reads types, the sizes in them, and literals.

use terrace_ir::Result;

use super::cursor::Cursor;
use crate::jaxpr::dimension::{Factor, Function};
use crate::jaxpr::{Atom, Aval, Dimension, Dtype};

/// The most dimensions that NumPy lets an array have.
const MAX_RANK: usize = 64;
/// With at most this many elements, a rule can multiply any of an array's sizes without overflow.
const MAX_ELEMENTS: i64 = 1 << 48;
/// The most terms and factors in a size. Powers are spelled out, so nested ones would multiply.
const MAX_WEIGHT: usize = 256;
const MAX_POWER: usize = 16;
/// The most bytes of a literal's value. A complex one has two floats of 24.
const MAX_LITERAL: usize = 64;

impl<'a> Cursor<'a> {
    /// Reads `f32[2,n]`, `key<fry>[]` or `Tok`.
    pub fn aval(&mut self) -> Result<Aval> {
        let (start, name) = (*self, self.take(|character| character.is_alphanumeric() || "_<>".contains(character)));
        if name == "Tok" {
            return Ok(Aval::new(Dtype::Token, &[]));
        }
        // A type may say where the array is kept, how it is sharded and over which axes it varies. On one device, none matters.
        let name = ["<host>", "<any>"].iter().find_map(|space| name.strip_suffix(space)).unwrap_or(name);
        let dtype = Dtype::named(name).ok_or_else(|| match name {
            "Ref" => start.error("mutable references are not supported"),
            _ => start.unexpected("a type such as `f32[2,3]`"),
        })?;
        self.expect("[")?;
        let mut shape = Vec::new();
        while !self.eat("]") {
            shape.push(self.dimension()?);
            if self.eat("@") && self.word().is_empty() {
                self.take(|character| character != ')' && character != '\n');
                self.expect(")")?;
            }
            if !self.rest().starts_with(']') {
                self.expect(",")?;
            }
        }
        self.skip_braces()?;
        let mut known = shape.iter().filter_map(Dimension::constant);
        let count = known.try_fold(1_i64, |count, size| count.checked_mul(size.max(1)).filter(|_| size >= 0));
        if shape.len() > MAX_RANK || count.is_none_or(|count| count > MAX_ELEMENTS) {
            return Err(
                start.error(format_args!("an array has at most {MAX_RANK} sizes, none negative, and 2^48 elements"))
            );
        }
        Ok(Aval { dtype, shape })
    }

    /// Reads a sum of products: `2*n^2 - mod(n, 3) + 1`.
    pub fn dimension(&mut self) -> Result<Dimension> {
        self.descend()?;
        let (start, mut terms, mut is_negative) = (*self, Vec::new(), self.eat("-"));
        loop {
            let mut term = (Vec::new(), if is_negative { -1 } else { 1 });
            self.factor(&mut term)?;
            while self.eat("*") {
                self.factor(&mut term)?;
            }
            terms.push(term);
            is_negative = self.eat("-");
            if !is_negative && !self.eat("+") {
                self.ascend();
                let size = Some(Dimension::from_terms(terms)).filter(|size| size.weight() <= MAX_WEIGHT);
                return size
                    .ok_or_else(|| start.error(format_args!("a size has at most {MAX_WEIGHT} terms and factors")));
            }
        }
    }

    fn factor(&mut self, (factors, coefficient): &mut (Vec<Factor>, i64)) -> Result {
        let (start, word) = (*self, self.word());
        if !word.starts_with(|character: char| character.is_alphabetic() || character == '_') {
            let product = word.parse().ok().and_then(|number| coefficient.checked_mul(number));
            *coefficient = product.ok_or_else(|| start.unexpected("a size"))?;
            return Ok(());
        }
        let factor = match Function::NAMES.iter().find(|&&(name, _)| name == word).filter(|_| self.eat("(")) {
            Some(&(_, function)) => {
                let arguments = [self.dimension()?, self.expect(",").and_then(|()| self.dimension())?];
                self.expect(")")?;
                function.of(arguments)
            }
            None => Factor::Variable(word.into()),
        };
        let power = if self.eat("^") { self.word().parse().ok() } else { Some(1) };
        let power = power.filter(|&power| power <= MAX_POWER && factors.len() <= MAX_WEIGHT);
        let power = power.ok_or_else(|| start.error("this power of a size is too high"))?;
        factors.extend(std::iter::repeat_n(factor, power));
        Ok(())
    }

    /// Whether a value and its type come next.
    pub fn at_literal(&self) -> bool {
        self.literal_text().is_some_and(|value| {
            matches!(value, "True" | "False" | "inf" | "nan" | "infj" | "nanj")
                || !value.starts_with(|first: char| first.is_alphabetic() || first == '_')
        })
    }

    pub fn literal(&mut self) -> Result<Atom> {
        let (start, value) = (*self, self.literal_text().unwrap_or_default());
        self.advance(value.len() + 1);
        let aval = self.aval()?;
        if value == "[...]" {
            let advice = "pass the array to the function as an argument, or paste the StableHLO, which has its values";
            return Err(start
                .error(format_args!("the text leaves out the values of this {aval}"))
                .hint(advice.to_string()));
        }
        let bits = aval.dtype.literal(value).filter(|_| aval.shape.is_empty());
        Ok(Atom::Literal(
            bits.ok_or_else(|| start.error(format_args!("`{value}` is not a value of type {aval}")))?,
            aval,
        ))
    }

    fn literal_text(&self) -> Option<&'a str> {
        let near = &self.rest()[..self.rest().floor_char_boundary(MAX_LITERAL)];
        let (value, _) = near.split_once(':')?;
        let is_complex = value.strip_prefix('(').is_some_and(|inner| inner.ends_with("j)") && !inner.contains('('));
        let is_one_token = !value.is_empty()
            && !value.contains(|character: char| character.is_whitespace() || ",;=".contains(character));
        (is_one_token && (is_complex || value == "[...]" || !value.contains(['(', ')', '[', ']']))).then_some(value)
    }
}
