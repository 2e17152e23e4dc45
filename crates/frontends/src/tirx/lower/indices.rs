//! Integers as the `index` that subscripts and loops take. TVM takes arithmetic on `int32` and `int64` never to overflow,
//! so it is done in `index` from the start, where the optimiser can follow it.

use terrace_dialects::arith::ArithBuilder;
use terrace_ir::prelude::*;

use super::{Lowered, Lowering};
use crate::tirx::tree::{BinaryOp, Dtype, Expr, ExprKind};

impl Lowering<'_> {
    /// A number, with its index if it is of a type that counts.
    pub(super) fn with_index(&mut self, b: &mut Builder, value: Value, dtype: Dtype) -> Lowered {
        if dtype.is_index() {
            Lowered::Counter(value, b.resize(value, Type::INDEX, true))
        } else {
            Lowered::Number(value)
        }
    }

    pub(super) fn index(&mut self, b: &mut Builder, expr: &Expr) -> Result<Value> {
        match expr.kind() {
            &ExprKind::Int { value } => Ok(self.integer(b, Type::INDEX, value)),
            ExprKind::Var { .. }
                if let Some(&Lowered::Counter(_, index)) = expr.as_var().and_then(|var| self.values.get(&var)) =>
            {
                Ok(index)
            }
            ExprKind::Cast { value } if widens(expr) => self.index(b, value),
            ExprKind::Binary { op, a, b: right } if expr.dtype().is_index() && !op.is_bitwise() => {
                let (lhs, rhs) = (self.index(b, a)?, self.index(b, right)?);
                self.at(b, &expr.loc(), |this, b| Ok(this.arithmetic(b, *op, [a, right], [lhs, rhs])))
            }
            _ => self.number(b, expr).map(|value| b.resize(value, Type::INDEX, expr.dtype().is_signed())),
        }
    }

    /// Whether it is made of loop counters, sizes and small constants, so that it is no more than a position.
    pub(super) fn is_counted(&self, expr: &Expr) -> bool {
        expr.dtype().is_index()
            && match expr.kind() {
                ExprKind::Int { value } => value.abs() < 1 << 24,
                ExprKind::Var { .. } => {
                    matches!(expr.as_var().and_then(|var| self.values.get(&var)), Some(Lowered::Counter(..)))
                }
                ExprKind::Cast { value } => widens(expr) && self.is_counted(value),
                ExprKind::Binary { op, a, b } => !op.is_bitwise() && self.is_counted(a) && self.is_counted(b),
                _ => false,
            }
    }

    /// Whether it is known not to be negative.
    pub(super) fn is_natural(&self, expr: &Expr) -> bool {
        match expr.kind() {
            &ExprKind::Int { value } => value >= 0,
            _ if !expr.dtype().is_index() => false,
            ExprKind::Var { .. } => expr.as_var().is_some_and(|var| self.naturals.contains(&var)),
            ExprKind::Cast { value } => widens(expr) && self.is_natural(value),
            ExprKind::Binary { op: BinaryOp::Max, a, b } => self.is_natural(a) || self.is_natural(b),
            ExprKind::Binary { op: BinaryOp::FloorMod, b, .. } => self.is_natural(b),
            ExprKind::Binary {
                op: BinaryOp::Add | BinaryOp::Mul | BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Min,
                a,
                b,
            } => {
                let is_small = |side: &Expr| side.as_int().is_none_or(|value| value < 1 << 24);
                is_small(a) && is_small(b) && self.is_natural(a) && self.is_natural(b)
            }
            _ => false,
        }
    }
}

fn widens(cast: &Expr) -> bool {
    matches!(cast.kind(), ExprKind::Cast { value } if value.dtype().is_index() && cast.dtype().is_index() && cast.dtype().bits() >= value.dtype().bits())
}
