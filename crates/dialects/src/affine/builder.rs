//! Index arithmetic on sizes and offsets that may be constants or values.

use terrace_ir::prelude::*;

use super::{AppliedMap, ApplyOp, DelinearizeIndexOp, Extent, LinearizeIndexOp, MaxOp, MinOp};
use crate::arith::ArithBuilder;
use crate::shaped::{Mixed, split_mixed};

/// Builds affine arithmetic, composed with the `affine.apply`s that feed it. Nothing is left in
/// the IR when the answer is a constant or an operand.
pub trait AffineBuilder {
    /// The one result of `map`.
    fn apply(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult;
    /// An expression whose symbols are `inputs`.
    fn evaluate(&mut self, expr: AffineExpr, inputs: &[FoldResult]) -> FoldResult;
    /// The smallest result of `map`.
    fn minimum(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult;
    /// The largest result of `map`.
    fn maximum(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult;
    /// `affine.linearize_index` of digits with their extents. It is not folded.
    fn linearize(&mut self, digits: &[(Value, Extent)], is_disjoint: bool) -> Value;
    /// `affine.delinearize_index` with a result for each extent. It is not folded.
    fn delinearize(&mut self, index: Value, extents: &[Extent]) -> Values;
}

impl AffineBuilder for Builder<'_, '_> {
    fn apply(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult {
        composed::<ApplyOp>(self, map, inputs)
    }

    fn evaluate(&mut self, expr: AffineExpr, inputs: &[FoldResult]) -> FoldResult {
        self.apply(&AffineMap::new(0, inputs.len(), [expr]), inputs)
    }

    fn minimum(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult {
        composed::<MinOp>(self, map, inputs)
    }

    fn maximum(&mut self, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult {
        composed::<MaxOp>(self, map, inputs)
    }

    fn linearize(&mut self, digits: &[(Value, Extent)], is_disjoint: bool) -> Value {
        let (digits, extents): (Values, Vec<_>) = digits.iter().copied().unzip();
        let (values, numbers) = stored_basis(self, &extents, |extent| extent != DYNAMIC);
        let draft = LinearizeIndexOp::build(self, &digits, &values).with("static_basis", &numbers[..]);
        draft.with_some("disjoint", is_disjoint.then_some(Attribute::UNIT)).value()
    }

    fn delinearize(&mut self, index: Value, extents: &[Extent]) -> Values {
        let (values, numbers) = stored_basis(self, extents, |extent| extent > 0);
        let draft = DelinearizeIndexOp::build(self, index, &values).with("static_basis", &numbers[..]);
        draft.returning(&vec![Type::INDEX; extents.len()]).finish().results(self).collect()
    }
}

/// A constant that a basis may not hold stays a value.
fn stored_basis(b: &mut Builder, extents: &[Extent], is_allowed: fn(i64) -> bool) -> (Values, SmallVec<[i64; 4]>) {
    let entry = |&extent: &FoldResult| match extent.as_integer(b) {
        Some(number) if is_allowed(number) => FoldResult::index(b, number),
        _ => b.index_of(extent).into(),
    };
    let basis: Mixed = extents.iter().flatten().map(entry).collect();
    split_mixed(b, &basis)
}

fn composed<T: View>(b: &mut Builder, map: &AffineMap, inputs: &[FoldResult]) -> FoldResult {
    // Which operands may be symbols depends on where the operation stands, so it is made first.
    let operands: Values = inputs.iter().map(|&input| b.index_of(input)).collect();
    let mut draft = b.draft::<T>().with("map", map.clone());
    draft.state.add_operands(&operands);
    let op: Operation = draft.finish().into();
    let composed = AppliedMap::new(map, &operands).composed(b, op);
    b.set_attribute(op, "map", composed.map);
    b.set_operands(op, &composed.operands);
    for (input, operand) in inputs.iter().zip(operands) {
        if let (FoldResult::Constant(_), Some(constant)) = (input, operand.defining_op(b)) {
            b.erase(constant);
        }
    }
    let value = op.result(b);
    b.fold_result(value)
}
