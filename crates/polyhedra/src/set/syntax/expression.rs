//! Reads the quasi-affine expressions on each side of a comparison.

use super::value::Value;
use super::{Parsed, Parser, fault};
use crate::{Affine, Term};

/// The most alternatives in one expression. A sum of `min`s multiplies them.
const MOST_ALTERNATIVES: usize = 64;

impl Parser<'_> {
    /// Expressions between commas.
    pub fn expressions(&mut self) -> Parsed<Vec<Value>> {
        let mut values = vec![self.expression()?];
        while self.eat(",") {
            values.push(self.expression()?);
        }
        Ok(values)
    }

    pub fn expression(&mut self) -> Parsed<Value> {
        let start = self.offset();
        let mut sum = self.product()?;
        // The sign is left for the product to read.
        while matches!(self.peek(), "+" | "-") {
            let term = self.product()?;
            sum = self.checked(start, sum.plus(&term))?;
        }
        Ok(sum)
    }

    /// Refuses a value that has overflowed or grown too large.
    pub fn checked(&self, start: usize, value: Value) -> Parsed<Value> {
        match value.size() {
            Some(..=MOST_ALTERNATIVES) => Ok(value),
            _ => fault(start, format!("`{}` is too large to compute with", self.since(start))),
        }
    }

    /// As in isl, a leading sign or number applies to all that follows: `2i mod 3` is `2 * (i mod 3)`.
    fn product(&mut self) -> Parsed<Value> {
        let start = self.offset();
        // A minus sign that touches a number is part of it.
        let rest = &self.text[start..];
        let is_number = rest.strip_prefix('-').unwrap_or(rest).starts_with(|first: char| first.is_ascii_digit());
        let sign = if self.eat("-") { -1 } else { 1 };
        if !is_number && (sign < 0 || self.eat("+")) {
            return Ok(self.nested(Self::product)?.times(sign, 1));
        }
        let mut value = self.atom()?.times(sign, 1);
        if is_number && (self.eat("*") || self.is_at_name() || matches!(self.peek(), "(" | "floor" | "ceil")) {
            let rest = self.nested(Self::product)?;
            return self.multiply(start, &value, &rest);
        }
        while let operator @ ("*" | "/" | "//" | "mod") = self.peek() {
            self.next += 1;
            value = if operator == "*" {
                let factor = if self.peek() == "-" { self.nested(Self::product)? } else { self.atom()? };
                self.multiply(start, &value, &factor)?
            } else {
                let divisor = self.atom()?;
                self.divide(start, operator, &value, &divisor)?
            };
        }
        Ok(value)
    }

    fn multiply(&self, start: usize, a: &Value, b: &Value) -> Parsed<Value> {
        match (a.as_ratio(), b.as_ratio()) {
            (Some((factor, divisor)), _) => self.checked(start, b.times(factor, divisor)),
            (_, Some((factor, divisor))) => self.checked(start, a.times(factor, divisor)),
            _ => self.not_affine(start, "one factor of a product must be a constant"),
        }
    }

    fn divide(&self, start: usize, operator: &str, dividend: &Value, divisor: &Value) -> Parsed<Value> {
        let Some((divisor @ 1.., 1)) = divisor.as_ratio() else {
            return self.not_affine(start, "a divisor must be a positive integer constant");
        };
        let quotient = dividend.times(1, divisor);
        let value = match (operator, dividend) {
            ("/", _) => quotient,
            ("//" | "floord", _) => quotient.round(Affine::floor_div),
            ("ceild", _) => quotient.round(Affine::ceil_div),
            (_, Value::Fraction(..)) => dividend.minus(&quotient.round(Affine::floor_div).times(divisor, 1)),
            _ => return fault(start, "the remainder of a `min` or `max` is not supported"),
        };
        self.checked(start, value)
    }

    fn not_affine<T>(&self, start: usize, reason: &str) -> Parsed<T> {
        fault(start, format!("`{}` is not affine: {reason}", self.since(start)))
    }

    fn atom(&mut self) -> Parsed<Value> {
        let (start, token) = (self.offset(), self.peek());
        let value = if self.is_at_name() {
            self.variable()?
        } else if token.starts_with(|first: char| first.is_ascii_digit()) {
            self.next += 1;
            Value::whole(token.parse().map_or_else(|_| Affine::poison(), Affine::constant))
        } else {
            self.nested(Self::bracketed)?
        };
        if !self.eat("^") {
            return self.checked(start, value);
        }
        let (Some((base, 1)), Some((exponent @ 0.., 1))) = (value.as_ratio(), self.nested(Self::atom)?.as_ratio())
        else {
            return self.not_affine(start, "a power must be of two integer constants");
        };
        let power = exponent.try_into().ok().and_then(|exponent| base.checked_pow(exponent));
        self.checked(start, Value::whole(power.map_or_else(Affine::poison, Affine::constant)))
    }

    fn variable(&mut self) -> Parsed<Value> {
        let (start, name) = (self.offset(), self.name()?);
        if self.peek() == "(" || self.peek() == "[" {
            return fault(start, format!("`{name}{}…` is not affine: a set cannot call or index", self.peek()));
        }
        let variable = match self.bound.iter().rfind(|bound| bound.0 == name) {
            Some(bound) => bound.1.clone(),
            None if self.bound.iter().any(|bound| *bound.1 == *name) => {
                return fault(start, format!("`{name}` is a dimension of an earlier part of the union"));
            }
            None => self.parameter(name),
        };
        Ok(Value::whole(Term::Variable(variable).into()))
    }

    /// An expression in parentheses or in the square brackets of a floor, or a call.
    fn bracketed(&mut self) -> Parsed<Value> {
        let (start, opener) = (self.offset(), self.peek());
        if !matches!(opener, "(" | "[" | "floor" | "ceil" | "floord" | "ceild" | "min" | "max") {
            return self.expected("an expression");
        }
        self.next += 1;
        if opener.len() > 1 {
            self.expect("(")?;
        }
        let arguments = self.expressions()?;
        self.expect(if opener == "[" { "]" } else { ")" })?;
        match (opener, &arguments[..]) {
            ("(", [value]) => Ok(value.clone()),
            ("[" | "floor", [value]) => Ok(value.round(Affine::floor_div)),
            ("ceil", [value]) => Ok(value.round(Affine::ceil_div)),
            ("floord" | "ceild", [dividend, divisor]) => self.divide(start, opener, dividend, divisor),
            ("min" | "max", [value]) => Ok(value.clone()),
            ("min" | "max", _) => Ok(Value::Extreme { is_least: opener == "min", of: arguments }),
            _ => fault(start, format!("`{}` has the wrong number of arguments", self.since(start))),
        }
    }
}
