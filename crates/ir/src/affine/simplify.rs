//! Simplifies a whole expression, to the same form as upstream does.
//!
//! A divisor that is not a constant is taken to be positive, as MLIR requires.

use std::cmp::Reverse;

use super::AffineExpr::{self, Constant, Dim, Symbol};
use super::AffineMap;
use super::Operator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::flatten::{Flattener, Sum, Variable};

impl AffineExpr {
    /// An equal expression in which like terms are gathered and common factors of a division are
    /// cancelled: `(d0 * 4 + 8) floordiv 8 + d1 - d1` becomes `(d0 + 2) floordiv 2`.
    pub fn simplified(&self) -> Self {
        let expr = if self.is_pure_affine() { self.clone() } else { cancel_symbols(self) };
        let mut flattener = Flattener::default();
        let Some(sum) = flattener.flatten(&expr) else { return expr };
        let mut simplified = flattener.expression(&sum);
        if simplified != expr && !expr.is_pure_affine() {
            simplified = in_semi_affine_order(&flattener, &sum);
        }
        if simplified.term_count() <= Self::MAX_TERMS { simplified } else { expr }
    }
}

impl AffineMap {
    /// The map with each result [simplified](AffineExpr::simplified).
    pub fn simplified(&self) -> Self {
        self.map_results(self.dims, self.symbols, AffineExpr::simplified)
    }
}

/// Where a term goes among those whose first input has the same position.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Dim,
    DimWithConstant(Reverse<Variable>),
    DimWithSymbol(u32),
    StartsWithSymbol(Variable),
}

/// Writes the terms in order of the position of their first input, and more deeply nested ones last.
fn in_semi_affine_order(flattener: &Flattener, sum: &Sum) -> AffineExpr {
    let place = |variable| match flattener.meaning(variable) {
        Dim(position) if variable == Variable::Dim(position) => Some((position, Rank::Dim)),
        Symbol(position) if variable == Variable::Symbol(position) => {
            Some((position, Rank::StartsWithSymbol(variable)))
        }
        local => match local.as_binary()? {
            (_, &Dim(position), Constant(_)) => Some((position, Rank::DimWithConstant(Reverse(variable)))),
            (_, &Dim(position), &Symbol(other)) => Some((position, Rank::DimWithSymbol(other))),
            (_, &Symbol(position), Symbol(_) | Constant(_)) => Some((position, Rank::StartsWithSymbol(variable))),
            _ => None,
        },
    };
    let mut terms: Vec<_> = sum.iter().collect();
    crate::sort_by_key(&mut terms, |&(&variable, _)| place(variable).ok_or(variable));
    flattener.expression(terms)
}

/// Carries out the divisions by a symbol that leave no remainder.
fn cancel_symbols(expr: &AffineExpr) -> AffineExpr {
    let Some((operator, lhs, rhs)) = expr.as_binary() else { return expr.clone() };
    let (lhs, rhs) = (cancel_symbols(lhs), cancel_symbols(rhs));
    let cancelled = match (operator, &rhs) {
        (Mod, _) if is_rounded_down_to(&lhs, &rhs) => Some(Constant(0)),
        (Mod, Symbol(_)) => divide(&lhs, &rhs, None).map(|_| Constant(0)),
        (FloorDiv | CeilDiv, Symbol(_)) => divide(&lhs, &rhs, Some(operator)),
        _ => None,
    };
    cancelled.unwrap_or_else(|| AffineExpr::binary(operator, lhs, rhs))
}

/// Whether `expr` is `e - e mod modulus`.
fn is_rounded_down_to(expr: &AffineExpr, modulus: &AffineExpr) -> bool {
    let Some((whole, last)) = expr.operands_of(Add) else { return false };
    let subtracted = last.with_constant(Mul).filter(|&(_, factor)| factor == -1);
    subtracted.and_then(|(remainder, _)| remainder.operands_of(Mod)) == Some((whole, modulus))
}

/// `expr` divided by `symbol`, if that can be done term by term. The quotient is exact unless a
/// `rounding` is given. Two divisions that round the same way can then change places, but only in
/// one term of a sum, since the fractions of two could add up to a whole.
fn divide(expr: &AffineExpr, symbol: &AffineExpr, rounding: Option<Operator>) -> Option<AffineExpr> {
    let Some((operator, lhs, rhs)) = expr.as_binary() else {
        return if expr == symbol { Some(Constant(1)) } else { (*expr == Constant(0)).then_some(Constant(0)) };
    };
    let exactly = |part| divide(part, symbol, None);
    match operator {
        Add => match exactly(rhs) {
            Some(right) => Some(divide(lhs, symbol, rounding)? + right),
            None => Some(rounding.and_then(|_| exactly(lhs))? + divide(rhs, symbol, rounding)?),
        },
        Mul => exactly(lhs).map(|left| left * rhs).or_else(|| Some(lhs * exactly(rhs)?)),
        Mod => Some(exactly(lhs)? % exactly(rhs)?),
        _ if rounding == Some(operator) => {
            Some(AffineExpr::binary(operator, divide(lhs, symbol, rounding)?, rhs.clone()))
        }
        _ => None,
    }
}
