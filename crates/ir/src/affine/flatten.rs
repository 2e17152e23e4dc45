//! Writes an expression as a sum of multiples of variables, which makes equal terms meet.
//!
//! Each part that is not linear becomes a *local* variable. `e mod 4` is `e - 4 * q`, where `q`
//! stands for `e floordiv 4`, so remainders and quotients of the same thing can cancel.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::{AffineExpr, Operator};

/// How many terms the locals of one expression may have in all. A remainder mentions its dividend
/// twice, so each level of nesting can double them.
const MAX_LOCAL_TERMS: usize = 2000;

/// What a coefficient multiplies. Terms are written back in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Dim(u32),
    Symbol(u32),
    Local(usize),
    One,
}

/// The coefficients that are not zero.
pub(super) type Sum = BTreeMap<Variable, i64>;

/// Flattens expressions, and remembers what each local stands for.
#[derive(Default)]
pub(super) struct Flattener {
    locals: Vec<AffineExpr>,
    local_terms: usize,
}

impl AffineExpr {
    /// The coefficient of each of `dims` dimensions and `symbols` symbols, and then the constant
    /// term; `None` if the expression is not linear in those.
    pub fn linear_coefficients(&self, dims: usize, symbols: usize) -> Option<Vec<i64>> {
        let mut row = vec![0; dims + symbols + 1];
        for (variable, coefficient) in Flattener::default().flatten(self)? {
            let column = match variable {
                Variable::Dim(position) if (position as usize) < dims => position as usize,
                Variable::Symbol(position) if (position as usize) < symbols => dims + position as usize,
                Variable::One => dims + symbols,
                _ => return None,
            };
            row[column] = coefficient;
        }
        Some(row)
    }
}

impl Flattener {
    /// `None` on overflow, on a constant divisor below 1, or if the locals grow too large.
    pub fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let (operator, lhs, rhs) = match *expr {
            AffineExpr::Dim(position) => return Some(single(Variable::Dim(position))),
            AffineExpr::Symbol(position) => return Some(single(Variable::Symbol(position))),
            AffineExpr::Constant(value) => return add_multiple(Sum::new(), single(Variable::One), value),
            AffineExpr::Binary(..) => expr.as_binary()?,
        };
        let (left, right) = (self.flatten(lhs)?, self.flatten(rhs)?);
        self.combine(operator, left, right, rhs.as_constant())
    }

    /// The expression that a variable stands for.
    pub fn meaning(&self, variable: Variable) -> AffineExpr {
        match variable {
            Variable::Dim(position) => AffineExpr::Dim(position),
            Variable::Symbol(position) => AffineExpr::Symbol(position),
            Variable::Local(index) => self.locals[index].clone(),
            Variable::One => 1.into(),
        }
    }

    /// The sum of `terms`, in the order given.
    pub fn expression<'a>(&self, terms: impl IntoIterator<Item = (&'a Variable, &'a i64)>) -> AffineExpr {
        terms.into_iter().fold(0.into(), |sum, (&variable, &coefficient)| sum + self.meaning(variable) * coefficient)
    }

    fn combine(&mut self, operator: Operator, left: Sum, right: Sum, constant: Option<i64>) -> Option<Sum> {
        match (operator, constant) {
            (Operator::Add, _) => add_multiple(left, right, 1),
            (_, None) => self.local(AffineExpr::binary(operator, self.expression(&left), self.expression(&right))),
            (Operator::Mul, Some(factor)) => add_multiple(Sum::new(), left, factor),
            (_, Some(..=0)) => None,
            (Operator::Mod, Some(modulus)) => {
                let quotient = self.quotient(Operator::FloorDiv, left.clone(), modulus)?;
                add_multiple(left, quotient, -modulus)
            }
            (_, Some(divisor)) => self.quotient(operator, left, divisor),
        }
    }

    fn quotient(&mut self, operator: Operator, mut dividend: Sum, divisor: i64) -> Option<Sum> {
        let common = dividend.values().fold(divisor, |common, coefficient| common.gcd(&(coefficient % common)));
        dividend.values_mut().for_each(|coefficient| *coefficient /= common);
        match divisor / common {
            1 => Some(dividend),
            divisor => self.local(AffineExpr::binary(operator, self.expression(&dividend), divisor.into())),
        }
    }

    fn local(&mut self, meaning: AffineExpr) -> Option<Sum> {
        let index = self.locals.iter().position(|known| *known == meaning).unwrap_or_else(|| {
            self.local_terms += meaning.term_count();
            self.locals.push(meaning);
            self.locals.len() - 1
        });
        (self.local_terms <= MAX_LOCAL_TERMS).then(|| single(Variable::Local(index)))
    }
}

fn single(variable: Variable) -> Sum {
    Sum::from([(variable, 1)])
}

/// `sum + other * factor`.
fn add_multiple(mut sum: Sum, other: Sum, factor: i64) -> Option<Sum> {
    for (variable, coefficient) in other {
        let total = coefficient.checked_mul(factor)?.checked_add(sum.remove(&variable).unwrap_or(0))?;
        if total != 0 {
            sum.insert(variable, total);
        }
    }
    Some(sum)
}
