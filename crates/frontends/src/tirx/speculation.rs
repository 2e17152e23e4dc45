//! What may be computed although a condition might not need it. In TVM an idle read out of bounds does no harm,
//! but here it would stop the run, so anything that could fail is computed only where it is needed.

use super::linear::alike;
use super::operators::IF_THEN_ELSE;
use super::tree::{BinaryOp, Child, Expr, ExprKind};

/// Whether `expr` can neither fail nor have an effect, given that `before` has been computed.
pub fn is_safe_after(expr: &Expr, before: &Expr) -> bool {
    !expr.any(|part| match part.kind() {
        ExprKind::Load { source, indices } => {
            let shape = source.tensor_type().map_or(&[][..], |tensor| &tensor.shape);
            let is_inside = |(index, size): (&Expr, &Expr)| {
                index.as_int().zip(size.as_int()).is_some_and(|(index, size)| (0..size).contains(&index))
            };
            !indices.iter().zip(shape).all(is_inside) && !always_computes(before, part)
        }
        ExprKind::Binary { op, b, .. } => {
            op.is_division() && !b.dtype().is_float() && b.as_int().is_none_or(|by| by <= 0)
        }
        ExprKind::Call { op, .. } => !op.as_operator().is_some_and(|operator| operator.is_pure),
        _ => false,
    })
}

fn always_computes(expr: &Expr, part: &Expr) -> bool {
    match expr.kind() {
        _ if alike(expr, part) => true,
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, a: first, .. }
        | ExprKind::Select { condition: first, .. } => always_computes(first, part),
        _ if let Some(args) = expr.as_call_of(&IF_THEN_ELSE) => always_computes(&args[0], part),
        _ => {
            let mut found = false;
            Child::Expr(expr).children(&mut |child| {
                found = found || matches!(child, Child::Expr(inner) if always_computes(inner, part))
            });
            found
        }
    }
}
