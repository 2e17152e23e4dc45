//! Integer expressions as sums of terms, which is how subscripts are compared and simplified.

use terrace_ir::Result;

use super::prim;
use super::tree::{BinaryOp, Dtype, Expr, ExprKind};

/// A constant, plus multiples of expressions that are not sums themselves.
#[derive(Clone, Default)]
pub struct Linear {
    pub terms: Vec<(Expr, i128)>,
    pub constant: i128,
}

impl Linear {
    pub fn of(expr: &Expr) -> Self {
        let mut sum = Self::default();
        sum.add(expr, 1);
        sum
    }

    /// `left - right`, if that is a constant.
    pub fn difference(left: &Expr, right: &Expr) -> Option<i128> {
        let mut sum = Self::of(left);
        sum.add(right, -1);
        sum.terms.is_empty().then_some(sum.constant)
    }

    /// An integer with its like terms gathered.
    pub fn simplify(expr: &Expr) -> Result<Expr> {
        if expr.dtype().is_index() { Self::of(expr).expr(expr.dtype()) } else { Ok(expr.clone()) }
    }

    pub fn add(&mut self, expr: &Expr, factor: i128) {
        // Factors stay small enough for their sums not to overflow.
        let times =
            |other: &Expr| other.as_int()?.checked_mul(factor).filter(|product| i64::try_from(*product).is_ok());
        match expr.kind() {
            _ if let Some(value) = times(expr) => self.constant += value,
            _ if !expr.dtype().is_index() => self.add_term(expr, factor),
            ExprKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), a, b } => {
                self.add(a, factor);
                self.add(b, if *op == BinaryOp::Add { factor } else { -factor });
            }
            ExprKind::Binary { op: BinaryOp::Mul, a, b } if let Some(factor) = times(b) => self.add(a, factor),
            ExprKind::Binary { op: BinaryOp::Mul, a, b } if let Some(factor) = times(a) => self.add(b, factor),
            ExprKind::Cast { value } if value.dtype() == Dtype::INT32 => self.add(value, factor),
            _ => self.add_term(expr, factor),
        }
    }

    fn add_term(&mut self, term: &Expr, factor: i128) {
        match self.terms.iter_mut().find(|(own, _)| alike(own, term)) {
            Some((_, own)) => *own += factor,
            None => self.terms.push((term.clone(), factor)),
        }
        self.terms.retain(|(_, factor)| *factor != 0);
    }

    pub fn expr(&self, dtype: Dtype) -> Result<Expr> {
        let mut sum = None;
        let one = prim::index(1);
        for (term, factor) in self.terms.iter().map(|(term, factor)| (term, *factor)).chain([(&one, self.constant)]) {
            let times = |factor| prim::mul(prim::cast(term.clone(), dtype)?, prim::int(dtype, factor)?);
            sum = Some(match sum {
                None => times(factor)?,
                Some(sum) if factor < 0 => prim::sub(sum, times(-factor)?)?,
                Some(sum) => prim::add(sum, times(factor)?)?,
            });
        }
        Ok(sum.unwrap_or(one))
    }
}

/// Whether two expressions are written the same.
pub fn alike(left: &Expr, right: &Expr) -> bool {
    let all = |left: &[Expr], right: &[Expr]| {
        left.len() == right.len() && left.iter().zip(right).all(|(left, right)| alike(left, right))
    };
    left.is(right)
        || left.dtype() == right.dtype()
            && match (left.kind(), right.kind()) {
                (ExprKind::Int { value }, ExprKind::Int { value: other }) => value == other,
                (ExprKind::Binary { op, a, b }, ExprKind::Binary { op: other, a: c, b: d }) => {
                    op == other && alike(a, c) && alike(b, d)
                }
                (ExprKind::Cast { value }, ExprKind::Cast { value: other }) => alike(value, other),
                (ExprKind::Ramp { base, stride, .. }, ExprKind::Ramp { base: other, stride: step, .. }) => {
                    alike(base, other) && alike(stride, step)
                }
                (ExprKind::Load { source, indices }, ExprKind::Load { source: other, indices: others }) => {
                    source == other && all(indices, others)
                }
                _ => false,
            }
}
