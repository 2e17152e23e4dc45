//! Reads affine expressions, maps and integer sets.

use super::{Operand, Operands, Parser, TokenKind};
use crate::Result;
use crate::affine::{AffineExpr, AffineMap, Constraint, IntegerSet, Operator};

/// How many dimensions and symbols one map may have. Each name is searched for among the others.
const MAX_INPUTS: usize = 4096;

/// Reads a dimension or a symbol if one comes next.
type Leaf<'f, 'a, 'c> = dyn FnMut(&mut Parser<'a, 'c>) -> Result<Option<AffineExpr>> + 'f;

impl<'a, 'c> Parser<'a, 'c> {
    /// Reads `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let (names, dims) = self.affine_inputs()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| p.named_expr(&names, dims))?;
        Ok(AffineMap::new(dims, names.len() - dims, results))
    }

    /// Reads `(d0)[s0] : (d0 >= s0)`.
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let (names, dims) = self.affine_inputs()?;
        self.expect(":")?;
        let constraint = |p: &mut Self| {
            let (lhs, relation) = (p.named_expr(&names, dims)?, p.token_text());
            if !(p.eat(">") || p.eat("<") || p.eat("=")) || !p.eat("=") {
                return Err(p.unexpected("`>=`, `<=` or `==`"));
            }
            let rhs = p.named_expr(&names, dims)?;
            Ok(Constraint { expr: if relation == "<" { rhs - lhs } else { lhs - rhs }, is_equality: relation == "=" })
        };
        let mut constraints = self.list("(", ")", constraint)?.into_vec();
        if constraints.is_empty() {
            constraints.push(Constraint { expr: 0.into(), is_equality: true });
        }
        Ok(IntegerSet { dims, symbols: names.len() - dims, constraints })
    }

    /// Reads `[%i + 1, symbol(%n)]` between `open` and `close`: a map, and its dimensions and symbols.
    pub fn affine_subscripts(&mut self, open: &str, close: &str) -> Result<(AffineMap, Operands)> {
        let (mut dims, mut symbols) = (Operands::new(), Operands::new());
        let results = self.list(open, close, |p| p.affine_expr_of_values(&mut dims, &mut symbols))?;
        Ok((AffineMap::new(dims.len(), symbols.len(), results), dims.into_iter().chain(symbols).collect()))
    }

    /// Reads an expression over values, adding each new one to `dims` or `symbols`.
    pub fn affine_expr_of_values(&mut self, dims: &mut Operands, symbols: &mut Operands) -> Result<AffineExpr> {
        self.affine_expr(&mut |p| {
            let is_symbol = p.eat("symbol");
            if !is_symbol && !p.at_operand() {
                return Ok(None);
            }
            let operand = if is_symbol { p.between("(", ")", Self::operand)? } else { p.operand()? };
            let find = |known: &[Operand]| {
                known.iter().position(|&other| p.is_same_value(other, operand)).map(|index| index as u32)
            };
            if find(dims).or(find(symbols)).is_none() {
                if is_symbol { symbols.push(operand) } else { dims.push(operand) }
            }
            Ok(find(dims).map(AffineExpr::Dim).or(find(symbols).map(AffineExpr::Symbol)))
        })
    }

    /// Reads an expression whose dimensions and symbols `leaf` reads.
    pub fn affine_expr(&mut self, leaf: &mut Leaf<'_, 'a, 'c>) -> Result<AffineExpr> {
        self.sum(leaf, &mut 0)
    }

    fn affine_inputs(&mut self) -> Result<(Vec<&'a str>, usize)> {
        let mut names = Vec::new();
        let mut declare = |p: &mut Self| match p.token_text() {
            name if names.contains(&name) => Err(p.error(format_args!("`{name}` is declared twice"))),
            _ if names.len() == MAX_INPUTS => {
                Err(p.error(format_args!("a map has at most {MAX_INPUTS} dimensions and symbols")))
            }
            _ => p.word().map(|name| names.push(name)),
        };
        let dims = self.list("(", ")", &mut declare)?.len();
        if self.is("[") {
            self.list("[", "]", declare)?;
        }
        Ok((names, dims))
    }

    fn named_expr(&mut self, names: &[&str], dims: usize) -> Result<AffineExpr> {
        self.affine_expr(&mut |p| match names.iter().position(|&name| p.is(name)) {
            Some(index) => {
                p.advance();
                Ok(Some(if index < dims {
                    AffineExpr::Dim(index as u32)
                } else {
                    AffineExpr::Symbol((index - dims) as u32)
                }))
            }
            None if p.token.kind == TokenKind::Word => {
                Err(p.error(format_args!("`{}` is not a dimension or a symbol here", p.token_text())))
            }
            None => Ok(None),
        })
    }

    fn sum(&mut self, leaf: &mut Leaf<'_, 'a, 'c>, count: &mut usize) -> Result<AffineExpr> {
        let mut sum = self.product(leaf, count)?;
        while self.is("+") || self.is("-") {
            sum = if self.advance() == "+" {
                sum + self.product(leaf, count)?
            } else {
                sum - self.product(leaf, count)?
            };
        }
        Ok(sum)
    }

    fn product(&mut self, leaf: &mut Leaf<'_, 'a, 'c>, count: &mut usize) -> Result<AffineExpr> {
        let mut lhs = self.factor(leaf, count)?;
        loop {
            let operator = match self.token_text() {
                "*" => Operator::Mul,
                "mod" => Operator::Mod,
                "floordiv" => Operator::FloorDiv,
                "ceildiv" => Operator::CeilDiv,
                _ => return Ok(lhs),
            };
            let (location, word, rhs) = (self.here(), self.advance(), self.factor(leaf, count)?);
            if !(rhs.is_symbolic() || operator == Operator::Mul && lhs.is_symbolic()) {
                let side = if operator == Operator::Mul { "one side" } else { "the right side" };
                return Err(self.error_at(
                    location,
                    format_args!("this is not affine: {side} of `{word}` must have no dimension"),
                ));
            }
            lhs = AffineExpr::binary(operator, lhs, rhs);
        }
    }

    fn factor(&mut self, leaf: &mut Leaf<'_, 'a, 'c>, count: &mut usize) -> Result<AffineExpr> {
        *count += 1;
        match self.token_kind() {
            _ if *count > AffineExpr::MAX_TERMS => {
                Err(self.error(format_args!("an affine expression has at most {} terms", AffineExpr::MAX_TERMS)))
            }
            TokenKind::Integer => Ok(self.integer()?.into()),
            _ if self.is("(") => self.nested(|p| p.between("(", ")", |p| p.sum(leaf, count))),
            _ if self.eat("-") => match self.eat("9223372036854775808") {
                true => Ok(i64::MIN.into()),
                false => Ok(-self.nested(|p| p.factor(leaf, count))?),
            },
            _ => leaf(self)?.ok_or_else(|| self.unexpected("an affine expression")),
        }
    }
}
