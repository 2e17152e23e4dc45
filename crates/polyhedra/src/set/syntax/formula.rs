//! Reads a domain's tuples, and the logic and comparisons that constrain them.

use super::value::Value;
use super::{Domain, Parsed, Parser, fault};
use crate::{Affine, Answer, Set};
use std::rc::Rc;

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "=", "!="];
const MOST_COMPARISONS: usize = 512;
const MOST_PIECES: usize = 256;

impl<'a> Parser<'a> {
    pub fn domain(mut self) -> Parsed<Domain> {
        if self.eat("[") {
            while !self.eat("]") {
                let name = self.name()?;
                self.parameter(name);
                if self.peek() != "]" {
                    self.expect(",")?;
                }
            }
            self.expect("->")?;
        }
        self.expect("{")?;
        let (mut dimensions, mut set) = (None, Set::empty());
        while self.peek() != "}" {
            let start = self.offset();
            let mut part = self.tuple(&mut dimensions)?;
            if self.peek() == "->" {
                return fault(self.offset(), "expected a set, but this is a map");
            }
            if self.eat(":") && !matches!(self.peek(), "}" | ";") {
                part = solved(start, part.intersect(&self.formula()?))?;
            }
            set = solved(start, Ok(set.union(&part)))?;
            if !self.eat(";") {
                break;
            }
        }
        self.expect("}")?;
        self.expect("")?;
        Ok(Domain { parameters: self.parameters, dimensions: dimensions.unwrap_or_default(), set })
    }

    pub fn formula(&mut self) -> Parsed<Set> {
        let start = self.offset();
        let mut set = self.conjunction()?;
        while self.eat("or") {
            set = solved(start, Ok(set.union(&self.conjunction()?)))?;
        }
        if self.eat("implies") {
            let conclusion = self.nested(Self::formula)?;
            set = solved(start, Set::universe().subtract(&set).map(|outside| outside.union(&conclusion)))?;
        }
        Ok(set)
    }

    /// The variable of a free name.
    pub fn parameter(&mut self, name: &str) -> Rc<str> {
        self.parameters.iter().find(|known| ***known == *name).cloned().unwrap_or_else(|| {
            self.parameters.push(name.into());
            self.parameters[self.parameters.len() - 1].clone()
        })
    }

    /// Binds the names of a tuple, if there is one, and gives what its definitions require. The first
    /// tuple of a union names the dimensions of all.
    fn tuple(&mut self, dimensions: &mut Option<Vec<Rc<str>>>) -> Parsed<Set> {
        let (start, mut set) = (self.offset(), Set::universe());
        self.bound.clear();
        if self.peek() != ":" {
            self.next += usize::from(self.is_at_name());
            self.expect("[")?;
            while !self.eat("]") {
                let (offset, name) = (self.offset(), self.name()?);
                let earlier = dimensions.as_ref().and_then(|names| names.get(self.bound.len()).cloned());
                if self.bound.iter().any(|bound| bound.0 == name) || self.parameters.iter().any(|own| **own == *name) {
                    return fault(offset, format!("`{name}` already names a parameter or a dimension"));
                }
                set = self.bind(name, earlier.unwrap_or_else(|| name.into()), &set)?;
                if self.peek() != "]" {
                    self.expect(",")?;
                }
            }
        }
        let own = || self.bound.iter().map(|bound| bound.1.clone()).collect();
        if dimensions.get_or_insert_with(own).len() != self.bound.len() {
            return fault(start, "the parts of a union must have the same number of dimensions");
        }
        Ok(set)
    }

    fn conjunction(&mut self) -> Parsed<Set> {
        let start = self.offset();
        let mut set = self.nested(Self::literal)?;
        while self.eat("and") {
            set = solved(start, set.intersect(&self.nested(Self::literal)?))?;
        }
        Ok(set)
    }

    fn literal(&mut self) -> Parsed<Set> {
        let start = self.offset();
        if self.eat("true") {
            Ok(Set::universe())
        } else if self.eat("false") {
            Ok(Set::empty())
        } else if self.eat("not") {
            solved(start, Set::universe().subtract(&self.nested(Self::literal)?))
        } else if self.eat("exists") {
            self.exists(start)
        } else if self.opens_formula() {
            self.next += 1;
            let set = self.formula()?;
            self.expect(")").map(|()| set)
        } else {
            self.comparisons()
        }
    }

    /// Whether the next token is a parenthesis around a formula rather than an expression.
    fn opens_formula(&self) -> bool {
        let mut depth = 0;
        let mut inside = self.tokens[self.next..].iter().map(|token| token.1).take_while(|&token| {
            depth += i32::from(token == "(") - i32::from(token == ")");
            depth > 0
        });
        inside.any(|token| COMPARISONS.contains(&token) || token == "true" || token == "false")
    }

    fn exists(&mut self, start: usize) -> Parsed<Set> {
        let (is_enclosed, outer, mut set) = (self.eat("("), self.bound.len(), Set::universe());
        while self.bound.len() == outer || self.eat(",") {
            let name = self.name()?;
            set = self.bind(name, format!("#{}", self.bound.len()).into(), &set)?;
        }
        self.expect(":")?;
        let body = self.formula()?;
        if is_enclosed {
            self.expect(")")?;
        }
        let hidden = self.bound.split_off(outer);
        let is_hidden = |name: &str| hidden.iter().any(|bound| *bound.1 == *name);
        solved(start, set.intersect(&body).and_then(|set| set.project_out(&is_hidden)))
    }

    /// A chain such as `0 <= i, j < n`.
    fn comparisons(&mut self) -> Parsed<Set> {
        let (start, mut set) = (self.offset(), Set::universe());
        let mut left = self.expressions()?;
        if !COMPARISONS.contains(&self.peek()) {
            return self.expected("a comparison");
        }
        while let Some(operator) = COMPARISONS.into_iter().find(|operator| self.eat(operator)) {
            let right = self.expressions()?;
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                set = self.compare(start, &set, operator, a.minus(b))?;
            }
            left = right;
        }
        Ok(set)
    }

    /// The part of a set where a difference compares so with zero.
    fn compare(&mut self, start: usize, set: &Set, operator: &str, difference: Value) -> Parsed<Set> {
        self.comparisons += 1;
        if self.comparisons > MOST_COMPARISONS {
            return fault(start, format!("a set may have at most {MOST_COMPARISONS} comparisons"));
        }
        let difference = self.checked(start, difference)?;
        let side = |sign, is_strict| solved(start, difference.times(sign, 1).above_zero(is_strict));
        let part = match operator {
            "=" => solved(start, side(1, false)?.intersect(&side(-1, false)?))?,
            "!=" => side(-1, true)?.union(&side(1, true)?),
            _ => side(if operator.starts_with('<') { -1 } else { 1 }, operator.len() == 1)?,
        };
        solved(start, set.intersect(&part))
    }

    /// Brings a name into scope, and narrows a set by its definition if one follows.
    fn bind(&mut self, name: &'a str, variable: Rc<str>, set: &Set) -> Parsed<Set> {
        let (start, value) = (self.offset(), Value::whole(Affine::variable(&variable)));
        self.bound.push((name, variable));
        if !self.eat("=") {
            return Ok(set.clone());
        }
        let definition = self.expression()?;
        self.compare(start, set, "=", value.minus(&definition))
    }
}

fn solved(start: usize, answer: Answer<Set>) -> Parsed<Set> {
    match answer {
        Ok(set) if set.pieces.len() > MOST_PIECES => {
            fault(start, format!("a set may have at most {MOST_PIECES} cases"))
        }
        Ok(set) => Ok(set),
        Err(undecided) => fault(start, undecided),
    }
}
