//! The folding that TVM does as an expression is built. It is part of a script's meaning: `x * 0` is 0 even for a NaN.

use num_integer::Integer;
use terrace_ir::Result;

use super::prim::{boolean, float, int};
use super::tree::{BinaryOp, Dtype, Expr, ExprKind};
use crate::bail;

/// What `a op b` comes to, if its operands settle that. They have one type.
pub(super) fn binary(op: BinaryOp, a: &Expr, b: &Expr) -> Result<Option<Expr>> {
    let dtype = a.dtype();
    let value = |expr: &Expr| expr.as_float().or(expr.as_int().map(|value| value as f64));
    let (x, y) = (value(a), value(b));
    if op.is_division() && b.as_int() == Some(0) {
        bail!("division by zero");
    }
    if matches!(op, BinaryOp::LShift | BinaryOp::RShift)
        && b.as_int().is_some_and(|by| !(0..dtype.bits().into()).contains(&by))
    {
        bail!("`{dtype}` can only be shifted by 0 to {} bits", dtype.bits() - 1);
    }
    let constant = match (a.as_int().zip(b.as_int()), a.as_float().zip(b.as_float())) {
        (Some((x, y)), _) => of_integers(op, dtype, x, y),
        (_, Some((x, y))) => of_floats(op, dtype, x, y),
        _ => None,
    };
    let (zero, one) = (Some(0.0), Some(1.0));
    let kept = match op {
        BinaryOp::Add | BinaryOp::Or if x == zero => Some(b),
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::LShift | BinaryOp::RShift if y == zero => Some(a),
        BinaryOp::Mul | BinaryOp::And if x == one => Some(b),
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::FloorDiv if y == one => Some(a),
        BinaryOp::Mul | BinaryOp::And if x == zero => Some(a),
        BinaryOp::Mul if y == zero => Some(b),
        BinaryOp::Or if x == one => Some(a),
        BinaryOp::And | BinaryOp::Or if y.is_some() => Some(if (y == one) == (op == BinaryOp::And) { a } else { b }),
        BinaryOp::Mod | BinaryOp::FloorMod if b.as_int() == Some(1) => return int(dtype, 0).map(Some),
        _ if op.is_division() && x == zero && y != zero => Some(a),
        _ => None,
    };
    Ok(constant.or(kept.cloned()))
}

/// An expression, folded if it is integer arithmetic that constants settle. This never changes a result.
pub(super) fn integers(expr: Expr) -> Expr {
    let folded = match expr.kind() {
        ExprKind::Binary { op, a, b }
            if a.dtype().integers().is_some()
                && (a.as_int().is_some() && b.is_pure() || b.as_int().is_some() && a.is_pure()) =>
        {
            binary(*op, a, b).ok().flatten().filter(|_| !op.is_division() || b.as_int().is_some())
        }
        ExprKind::Cast { value } if expr.dtype().is_integer() => {
            value.as_int().and_then(|value| int(expr.dtype(), value).ok())
        }
        _ => None,
    };
    folded.unwrap_or(expr)
}

fn compared(op: BinaryOp, order: std::cmp::Ordering) -> Option<Expr> {
    Some(boolean(match op {
        BinaryOp::EQ => order.is_eq(),
        BinaryOp::NE => order.is_ne(),
        BinaryOp::LT => order.is_lt(),
        BinaryOp::LE => order.is_le(),
        BinaryOp::GT => order.is_gt(),
        BinaryOp::GE => order.is_ge(),
        _ => return None,
    }))
}

/// A result that the type cannot hold is left to be computed.
fn of_integers(op: BinaryOp, dtype: Dtype, x: i128, y: i128) -> Option<Expr> {
    let value = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.checked_mul(y)?,
        BinaryOp::Div => x / y,
        BinaryOp::Mod => x % y,
        BinaryOp::FloorDiv => Integer::div_floor(&x, &y),
        BinaryOp::FloorMod => x.mod_floor(&y),
        BinaryOp::Min => x.min(y),
        BinaryOp::Max => x.max(y),
        BinaryOp::LShift => x << y,
        BinaryOp::RShift => x >> y,
        BinaryOp::BitwiseAnd | BinaryOp::And => x & y,
        BinaryOp::BitwiseOr | BinaryOp::Or => x | y,
        BinaryOp::BitwiseXor => x ^ y,
        _ => return compared(op, x.cmp(&y)),
    };
    int(dtype, value).ok()
}

fn of_floats(op: BinaryOp, dtype: Dtype, x: f64, y: f64) -> Option<Expr> {
    let rounded = |value: f64| match dtype {
        Dtype::FLOAT32 => Some(f64::from(value as f32)),
        Dtype::FLOAT64 => Some(value),
        _ => None,
    };
    let (x, y) = (rounded(x)?, rounded(y)?);
    let value = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Div => x / y,
        BinaryOp::Min | BinaryOp::Max => {
            if x.partial_cmp(&y)?.is_lt() == (op == BinaryOp::Min) {
                x
            } else {
                y
            }
        }
        _ => return compared(op, x.partial_cmp(&y)?),
    };
    float(dtype, rounded(value)?).ok()
}
