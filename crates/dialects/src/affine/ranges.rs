//! Simplifies a map with what the loops around it say about its operands.
//!
//! If `%i` steps by 32 and `%j` runs from 0 to 32, then `(%i + %j) mod 32` is `%j`.

use terrace_ir::affine::Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use terrace_ir::prelude::*;

use super::{AppliedMap, ForOp};

/// The least and the greatest value that something takes.
type Range = (i64, i64);

impl AppliedMap {
    /// The same results, without the divisions that the ranges and steps of loop counters settle.
    pub fn narrowed(&self, ir: &Ir) -> Self {
        let map = self.map.map_results(self.map.dims, self.map.symbols, |result| self.narrow(ir, result));
        Self { map, operands: self.operands.clone() }
    }

    /// Drops the results that can never be the only largest one, or else the only smallest one.
    pub fn pruned(&self, ir: &Ir, wants_largest: bool) -> Self {
        let mut map = self.map.without_duplicates();
        let mut ranges: Vec<_> = map.results.iter().map(|result| self.range(ir, result)).collect();
        for position in (0..ranges.len()).rev() {
            let Some((least, greatest)) = ranges[position].take() else { continue };
            let wins = |other: &Range| if wants_largest { other.0 >= greatest } else { other.1 <= least };
            if ranges.iter().flatten().any(wins) {
                map.results.remove(position);
                continue;
            }
            ranges[position] = Some((least, greatest));
            if least == greatest {
                map.results[position] = least.into();
            }
        }
        Self { map, operands: self.operands.clone() }
    }

    fn narrow(&self, ir: &Ir, expr: &AffineExpr) -> AffineExpr {
        let Some((operator, lhs, rhs)) = expr.as_binary() else { return expr.clone() };
        let expr = AffineExpr::binary(operator, self.narrow(ir, lhs), self.narrow(ir, rhs));
        self.settle_division(ir, &expr).unwrap_or(expr)
    }

    fn settle_division(&self, ir: &Ir, expr: &AffineExpr) -> Option<AffineExpr> {
        let (operator @ (FloorDiv | CeilDiv | Mod), dividend, &AffineExpr::Constant(divisor @ 1..)) =
            expr.as_binary()?
        else {
            return None;
        };
        let is_below = |part, limit: u64| {
            self.range(ir, part).is_some_and(|(least, greatest)| least >= 0 && (greatest as u64) < limit)
        };
        // The dividend as a multiple of some stride, and an offset within one stride.
        let split = dividend.operands_of(Add).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        let split = split
            .map(|(base, offset)| (base, offset, self.divisor(ir, base)))
            .find(|&(_, offset, stride)| is_below(offset, stride));
        let size = divisor.unsigned_abs();
        match (operator, self.range(ir, expr), split) {
            (FloorDiv | CeilDiv, Some((least, greatest)), _) if least == greatest => Some(least.into()),
            (Mod, ..) if is_below(dividend, size) => Some(dividend.clone()),
            (FloorDiv, _, Some((base, _, stride))) if size.is_multiple_of(stride) => Some(base.floor_div(divisor)),
            (Mod, _, Some((_, offset, stride))) if stride.is_multiple_of(size) => Some(offset % divisor),
            (Mod, ..) if self.divisor(ir, dividend).is_multiple_of(size) => Some(0.into()),
            _ => None,
        }
    }

    /// The loop whose counter `expr` stands for.
    fn counting_loop(&self, ir: &Ir, expr: &AffineExpr) -> Option<ForOp> {
        let value = self.operands[self.map.input_position(expr)?];
        value.argument_of(ir)?.parent_op(ir)?.cast::<ForOp>(ir).filter(|op| op.induction_variable(ir) == value)
    }

    /// The largest number known to divide `expr`.
    fn divisor(&self, ir: &Ir, expr: &AffineExpr) -> u64 {
        let Some(op) = self.counting_loop(ir, expr) else { return expr.largest_known_divisor() };
        let mut terms = op.lower_bound_map(ir).clone();
        terms.results.push(op.step(ir).into());
        terms.largest_known_divisor()
    }

    fn range(&self, ir: &Ir, expr: &AffineExpr) -> Option<Range> {
        if let Some(op) = self.counting_loop(ir, expr) {
            let first = op.lower_bound_map(ir).as_constant()?;
            let distance = op.trip_count(ir)?.checked_sub(1)? * op.step(ir).unsigned_abs();
            return Some((first, first.checked_add_unsigned(distance)?));
        }
        let Some((operator, lhs, rhs)) = expr.as_binary() else {
            return expr.as_constant().map(|value| (value, value));
        };
        let ends = match (operator, rhs.as_constant()) {
            (Add, _) => {
                let (left, right) = (self.range(ir, lhs)?, self.range(ir, rhs)?);
                (left.0.checked_add(right.0)?, left.1.checked_add(right.1)?)
            }
            (Mod, Some(modulus @ 1..)) => match self.range(ir, lhs) {
                Some((least, greatest)) if least.div_euclid(modulus) == greatest.div_euclid(modulus) => {
                    (least.rem_euclid(modulus), greatest.rem_euclid(modulus))
                }
                _ => (0, modulus - 1),
            },
            (Mul | FloorDiv | CeilDiv, Some(constant)) => {
                let (least, greatest) = self.range(ir, lhs)?;
                (operator.apply(least, constant)?, operator.apply(greatest, constant)?)
            }
            _ => return None,
        };
        Some((ends.0.min(ends.1), ends.0.max(ends.1)))
    }
}
