//! Builds affine expressions in normal form: constants folded and to the right, like terms merged.
//!
//! Text is read through these rules too, so they decide how a map is printed back.

use std::ops;
use std::sync::Arc;

use super::AffineExpr::{self, Constant, Dim, Symbol};
use super::Operator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};

impl AffineExpr {
    /// `lhs operator rhs`, simplified.
    pub fn binary(operator: Operator, lhs: Self, rhs: Self) -> Self {
        simplify(operator, &lhs, &rhs).unwrap_or_else(|| {
            let out_of_order = match (&lhs, &rhs) {
                (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
                _ => false,
            };
            let operands = if out_of_order && matches!(operator, Add | Mul) { [rhs, lhs] } else { [lhs, rhs] };
            Self::Binary(operator, Arc::new(operands))
        })
    }

    /// The quotient, rounded down.
    pub fn floor_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self.clone(), divisor.into())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$lhs:ident, $rhs:ident| $result:expr;)*) => {$(
        impl<Rhs: Into<AffineExpr>> ops::$trait<Rhs> for AffineExpr {
            type Output = AffineExpr;
            fn $method(self, rhs: Rhs) -> AffineExpr {
                let ($lhs, $rhs): (_, AffineExpr) = (self, rhs.into());
                $result
            }
        }
        impl<Rhs: Into<AffineExpr>> ops::$trait<Rhs> for &AffineExpr {
            type Output = AffineExpr;
            fn $method(self, rhs: Rhs) -> AffineExpr {
                ops::$trait::$method(self.clone(), rhs)
            }
        }
    )*};
}

operators! {
    Add add |lhs, rhs| AffineExpr::binary(Add, lhs, rhs);
    Sub sub |lhs, rhs| AffineExpr::binary(Add, lhs, -rhs);
    Mul mul |lhs, rhs| AffineExpr::binary(Mul, lhs, rhs);
    Rem rem |lhs, rhs| AffineExpr::binary(Mod, lhs, rhs);
}

impl ops::Neg for AffineExpr {
    type Output = AffineExpr;
    fn neg(self) -> AffineExpr {
        self * -1
    }
}

fn simplify(operator: Operator, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (&Constant(lhs), &Constant(rhs)) = (lhs, rhs) {
        return operator.apply(lhs, rhs).map(Constant);
    }
    if matches!(operator, Add | Mul) && (lhs.as_constant().is_some() || lhs.is_symbolic() && !rhs.is_symbolic()) {
        return Some(AffineExpr::binary(operator, rhs.clone(), lhs.clone()));
    }
    match (operator, rhs.as_constant()) {
        (Add, _) => simplify_sum(lhs, rhs),
        (Mul, _) => simplify_product(lhs, rhs),
        (Mod, Some(modulus @ 1..)) => simplify_remainder(lhs, modulus),
        (FloorDiv | CeilDiv, Some(divisor)) if divisor != 0 => simplify_quotient(operator, lhs, divisor),
        _ => None,
    }
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Add), rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((term, first)), Some(second)) => return Some(term + first.checked_add(second)?),
        _ => {}
    }
    let (left_term, left_factor) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (right_term, right_factor) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if left_term == right_term {
        return Some(left_term * left_factor.checked_add(right_factor)?);
    }
    if let Some((term, constant)) = lhs.with_constant(Add) {
        return Some(term + rhs + constant);
    }
    // What is left is `e - (e floordiv q) * q`, which is `e mod q`.
    let (scaled, factor) = rhs.operands_of(Mul)?;
    if let (Some((quotient, multiplier)), Constant(-1)) = (scaled.operands_of(Mul), factor) {
        return (quotient.operands_of(FloorDiv)? == (lhs, multiplier)).then(|| lhs % multiplier);
    }
    let (dividend, divisor) = scaled.operands_of(FloorDiv)?;
    if dividend == lhs && divisor.as_constant().is_some_and(|divisor| divisor > 0 && *factor == Constant(-divisor)) {
        return Some(lhs % divisor);
    }
    let (rest, last) = lhs.operands_of(Add)?;
    Some(rest + simplify(Add, last, rhs)?)
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Mul), rhs.as_constant()) {
        _ if !rhs.is_symbolic() => None,
        (_, Some(1)) => Some(lhs.clone()),
        (_, Some(0)) => Some(Constant(0)),
        (Some((term, first)), Some(second)) => Some(term * first.checked_mul(second)?),
        (Some((term, factor)), None) => Some(term * rhs * factor),
        (None, _) => None,
    }
}

fn simplify_quotient(operator: Operator, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((term, factor)) = lhs.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| term * (factor / divisor));
    }
    let (first, second) = lhs.operands_of(Add).filter(|_| operator == FloorDiv)?;
    let splits = first.is_multiple_of(divisor) || second.is_multiple_of(divisor);
    splits.then(|| first.floor_div(divisor) + second.floor_div(divisor))
}

fn simplify_remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    match lhs.as_binary() {
        _ if lhs.is_multiple_of(modulus) => Some(Constant(0)),
        Some((Add, first, second)) if first.is_multiple_of(modulus) => Some(second % modulus),
        Some((Add, first, second)) if second.is_multiple_of(modulus) => Some(first % modulus),
        Some((Mod, inner, &Constant(outer @ 1..))) if outer % modulus == 0 => Some(inner % modulus),
        _ => None,
    }
}
