//! Recognises a sum that puts the digits of `affine.delinearize_index` back together.
//!
//! After `%row, %column = affine.delinearize_index %i into (4, 8)`, `%row * 8 + %column` is `%i`.

use terrace_ir::affine::Operator::Add;
use terrace_ir::prelude::*;

use super::compose::is_founded;
use super::{AppliedMap, DelinearizeIndexOp};

impl AppliedMap {
    /// Puts the index in place of each such sum, if the operand at `position` is the last digit.
    pub(super) fn with_digits_joined(&self, ir: &Ir, position: usize) -> Option<Self> {
        let last = self.operands[position];
        let split = last.defined_by::<DelinearizeIndexOp>(ir).filter(|&op| is_founded(ir, *op))?;
        let digits = Some(split.results(ir).to_values()).filter(|digits| digits.last() == Some(&last))?;
        let (mut terms, mut stride, mut are_dims) = (Vec::new(), Some(1_i64), true);
        for (digit, extent) in digits.iter().zip(split.extents(ir)).rev() {
            let position = self.operands.iter().position(|operand| operand == digit)?;
            terms.push(self.input(position) * stride?);
            stride = extent.and_then(|extent| stride?.checked_mul(extent.as_integer(ir)?));
            are_dims &= position < self.map.dims;
        }
        let index = if are_dims { AffineMap::identity(1) } else { AffineMap::new(0, 1, [AffineExpr::symbol(0)]) };
        let mut all = self.clone();
        let index = all.import(&Self::new(&index, &[split.linear_index(ir)])).pop()?;
        let joined = all.map.map_results(all.map.dims, all.map.symbols, |result| join(result, &terms, &index));
        (joined != all.map).then_some(Self { map: joined, ..all })
    }
}

fn join(expr: &AffineExpr, terms: &[AffineExpr], index: &AffineExpr) -> AffineExpr {
    expr.replace(&mut |part| {
        let (mut rest, mut summands) = (part, Vec::new());
        while let Some((lhs, rhs)) = rest.operands_of(Add) {
            summands.push(rhs);
            rest = lhs;
        }
        summands.push(rest);
        for term in terms {
            summands.remove(summands.iter().position(|&summand| summand == term)?);
        }
        Some(summands.into_iter().rev().fold(index.clone(), |sum, summand| sum + join(summand, terms, index)))
    })
}
