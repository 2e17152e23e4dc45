//! Affine expressions: their structure, and the questions that can be asked of one.

use std::fmt;
use std::sync::Arc;

use num_integer::Integer;

/// The operator of a binary affine expression. Subtraction is addition of a product with -1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operator {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, whose result is never negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

/// An expression over dimensions and symbols. Build one with `+`, `-`, `*`, `%`,
/// [`AffineExpr::floor_div`] and [`AffineExpr::ceil_div`], which simplify as they go.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    /// `d0`.
    Dim(u32),
    /// `s0`.
    Symbol(u32),
    /// `42`.
    Constant(i64),
    /// An operator and its two operands.
    Binary(Operator, Arc<[AffineExpr; 2]>),
}

impl Operator {
    /// The exact result, or `None` on overflow, division by zero or a modulus below 1.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => lhs.checked_div(rhs).map(|_| Integer::div_floor(&lhs, &rhs)),
            Self::CeilDiv => lhs.checked_div(rhs).map(|_| Integer::div_ceil(&lhs, &rhs)),
        }
    }
}

impl AffineExpr {
    /// How many terms an expression may have in text. Its tree can be as deep as it is long.
    pub const MAX_TERMS: usize = 1000;

    /// The dimension at `position`.
    pub fn dim(position: usize) -> Self {
        Self::Dim(position as u32)
    }

    /// The symbol at `position`.
    pub fn symbol(position: usize) -> Self {
        Self::Symbol(position as u32)
    }

    /// The value of a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Constant(value) = *self { Some(value) } else { None }
    }

    /// The position of a dimension.
    pub fn as_dim(&self) -> Option<usize> {
        if let Self::Dim(position) = *self { Some(position as usize) } else { None }
    }

    /// The position of a symbol.
    pub fn as_symbol(&self) -> Option<usize> {
        if let Self::Symbol(position) = *self { Some(position as usize) } else { None }
    }

    /// The operator and operands of a binary expression.
    pub fn as_binary(&self) -> Option<(Operator, &Self, &Self)> {
        if let Self::Binary(operator, operands) = self { Some((*operator, &operands[0], &operands[1])) } else { None }
    }

    /// The operands, if this applies `operator`.
    pub fn operands_of(&self, operator: Operator) -> Option<(&Self, &Self)> {
        self.as_binary().filter(|&(own, ..)| own == operator).map(|(_, lhs, rhs)| (lhs, rhs))
    }

    /// The left operand and the constant, if this applies `operator` with a constant on the right.
    pub fn with_constant(&self, operator: Operator) -> Option<(&Self, i64)> {
        self.operands_of(operator).and_then(|(lhs, rhs)| Some((lhs, rhs.as_constant()?)))
    }

    /// Whether `test` holds for this expression or any part of it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        self.as_binary().is_some_and(|(_, lhs, rhs)| lhs.any(test) || rhs.any(test)) || test(self)
    }

    /// How many dimensions, symbols and constants are written in it.
    pub fn term_count(&self) -> usize {
        self.as_binary().map_or(1, |(_, lhs, rhs)| lhs.term_count() + rhs.term_count())
    }

    /// Whether the dimension at `position` appears.
    pub fn uses_dim(&self, position: usize) -> bool {
        self.any(&mut |part| part.as_dim() == Some(position))
    }

    /// Whether the symbol at `position` appears.
    pub fn uses_symbol(&self, position: usize) -> bool {
        self.any(&mut |part| part.as_symbol() == Some(position))
    }

    /// Whether no dimension appears.
    pub fn is_symbolic(&self) -> bool {
        !self.any(&mut |part| matches!(part, Self::Dim(_)))
    }

    /// Whether every product has a constant factor and every divisor is a constant.
    pub fn is_pure_affine(&self) -> bool {
        !self.any(&mut |part| match part.as_binary() {
            None | Some((Operator::Add, ..)) => false,
            Some((Operator::Mul, lhs, rhs)) => lhs.as_constant().is_none() && rhs.as_constant().is_none(),
            Some((_, _, rhs)) => rhs.as_constant().is_none(),
        })
    }

    /// The largest number known to divide this expression's value; 0 if the value is 0.
    pub fn largest_known_divisor(&self) -> u64 {
        match (self, self.as_binary()) {
            (Self::Constant(value), _) => value.unsigned_abs(),
            (_, None) => 1,
            (_, Some((Operator::Mul, lhs, rhs))) => {
                lhs.largest_known_divisor().checked_mul(rhs.largest_known_divisor()).unwrap_or(1)
            }
            (_, Some((Operator::Add | Operator::Mod, lhs, rhs))) => {
                lhs.largest_known_divisor().gcd(&rhs.largest_known_divisor())
            }
            (_, Some((_, lhs, rhs))) => match (lhs.largest_known_divisor(), rhs.as_constant().map(i64::unsigned_abs)) {
                (known, Some(divisor @ 1..)) if known.is_multiple_of(divisor) => known / divisor,
                _ => 1,
            },
        }
    }

    /// Whether the value is known to be a multiple of `factor`.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.largest_known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// Rebuilds the expression with each part that `replacement` answers for replaced, outermost first.
    pub fn replace(&self, replacement: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        replacement(self).unwrap_or_else(|| {
            let Some((operator, lhs, rhs)) = self.as_binary() else { return self.clone() };
            let (new_lhs, new_rhs) = (lhs.replace(replacement), rhs.replace(replacement));
            if (&new_lhs, &new_rhs) == (lhs, rhs) { self.clone() } else { Self::binary(operator, new_lhs, new_rhs) }
        })
    }

    /// Replaces dimensions and symbols by position; those past the end of their list stay.
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.replace(&mut |part| match *part {
            Self::Dim(position) => dims.get(position as usize).cloned(),
            Self::Symbol(position) => symbols.get(position as usize).cloned(),
            _ => None,
        })
    }

    /// The value at a point. Sums and products wrap around, as `index` does; a division fails as
    /// [`Operator::apply`] says.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            Self::Dim(position) => dims.get(*position as usize).copied(),
            Self::Symbol(position) => symbols.get(*position as usize).copied(),
            Self::Constant(value) => Some(*value),
            Self::Binary(operator, operands) => {
                let (lhs, rhs) = (operands[0].evaluate(dims, symbols)?, operands[1].evaluate(dims, symbols)?);
                match operator {
                    Operator::Add => Some(lhs.wrapping_add(rhs)),
                    Operator::Mul => Some(lhs.wrapping_mul(rhs)),
                    _ => operator.apply(lhs, rhs),
                }
            }
        }
    }

    /// Writes the expression, with `name` writing each dimension and symbol.
    pub(crate) fn write(&self, out: &mut String, name: &dyn Fn(&mut String, &Self)) {
        self.write_bound(out, false, name);
    }

    /// `tight` says that the surrounding operator binds more strongly than `+`.
    fn write_bound(&self, out: &mut String, tight: bool, name: &dyn Fn(&mut String, &Self)) {
        let Some((operator, lhs, rhs)) = self.as_binary() else {
            return match self.as_constant() {
                Some(value) => out.push_str(itoa::Buffer::new().format(value)),
                None => name(out, self),
            };
        };
        out.push_str(if tight { "(" } else { "" });
        let mut part = |prefix: &str, expr: &Self, tight: bool| {
            out.push_str(prefix);
            expr.write_bound(out, tight, name);
        };
        if operator == Operator::Add {
            part("", lhs, false);
            match (rhs.with_constant(Operator::Mul), rhs.as_constant()) {
                (Some((term, -1)), _) => part(" - ", term, term.operands_of(Operator::Add).is_some()),
                (Some((term, factor @ -0x7FFF_FFFF_FFFF_FFFF..0)), _) => {
                    part(" - ", term, true);
                    part(" * ", &Self::Constant(-factor), true);
                }
                (_, Some(value @ -0x7FFF_FFFF_FFFF_FFFF..0)) => part(" - ", &Self::Constant(-value), false),
                _ => part(" + ", rhs, false),
            }
        } else if (operator, rhs.as_constant()) == (Operator::Mul, Some(-1)) {
            part("-", lhs, true);
        } else {
            part("", lhs, true);
            let spelling = match operator {
                Operator::Mod => " mod ",
                Operator::FloorDiv => " floordiv ",
                Operator::CeilDiv => " ceildiv ",
                _ => " * ",
            };
            part(spelling, rhs, true);
        }
        out.push_str(if tight { ")" } else { "" });
    }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text, &|out, leaf| {
            let (Self::Dim(position) | Self::Symbol(position)) = *leaf else { return };
            out.push(if leaf.as_dim().is_some() { 'd' } else { 's' });
            out.push_str(itoa::Buffer::new().format(position));
        });
        f.write_str(&text)
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::Constant(value)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> Self {
        expr.clone()
    }
}
