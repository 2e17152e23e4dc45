//! Reductions of a single element, and sums that a contraction can start from.

use terrace_ir::prelude::*;

use super::replace_by;
use crate::arith::{AddFOp, AddIOp, ArithBuilder, FastMath};
use crate::vector::*;

/// Reducing one element only combines it with the accumulator.
pub fn reduction_of_one_element(b: &mut Builder, op: ReductionOp) -> Option<()> {
    let ((root, mask), source, acc) = (MaskOp::root_and_mask(b, *op), op.vector(b), op.acc(b));
    let is_single = dimensions(b, source.ty(b)).iter().all(|&dimension| dimension == Dimension::UNIT);
    // With no accumulator there would be nothing to give for an element that is masked off.
    let can_combine = if acc.is_some() { op.kind(b).is_arithmetic(b, op.dest(b).ty(b)) } else { mask.is_none() };
    (is_single && can_combine).then_some(())?;
    replace_by(&mut b.at(InsertionPoint::before(root)), root, |b, ty| {
        let (mask, element) = (mask.map(|mask| without_units(b, mask, ty)), without_units(b, source, ty));
        let Some(acc) = acc else { return element };
        let combined = op.kind(b).build(b, element, acc, op.fastmath(b));
        mask.map_or(combined, |mask| b.select(mask, combined, acc))
    })
}

/// Reducing only dimensions of size 1 combines each element with the accumulator.
pub fn reduction_of_unit_dimensions(b: &mut Builder, op: MultiDimReductionOp) -> Option<()> {
    let ((root, mask), source, acc) = (MaskOp::root_and_mask(b, *op), op.source(b), op.acc(b));
    let mut own = (0..).zip(dimensions(b, source.ty(b)));
    let are_units =
        own.all(|(place, dimension)| dimension == Dimension::UNIT || !op.reduction_dims(b).contains(&place));
    (are_units && op.kind(b).is_arithmetic(b, acc.ty(b).element(b))).then_some(())?;
    replace_by(&mut b.at(InsertionPoint::before(root)), root, |b, ty| {
        let (mask, elements) = (mask.map(|mask| without_units(b, mask, ty)), without_units(b, source, ty));
        let combined = op.kind(b).build(b, acc, elements, FastMath::NONE);
        mask.map_or(combined, |mask| b.select(mask, combined, acc))
    })
}

/// `source` in the shape of `like`, a vector or a scalar with as many elements.
fn without_units(b: &mut Builder, source: Value, like: Type) -> Value {
    match like.is_vector(b) {
        true => b.shape_cast(source, &dimensions(b, like)),
        false => b.extract_at(source, &vec![0; source.ty(b).rank(b)]),
    }
}

/// Adding to a sum of products that starts from zero is starting from what is added.
pub fn add_into_contraction(b: &mut Builder, op: ContractionOp) -> Option<()> {
    let (product, zero) = (op.result(b), op.acc(b));
    (op.kind(b) == CombiningKind::Add && zero.constant(b)?.splat_bits(b)? == 0).then_some(())?;
    let sum = product.users(b).find(|user| user.is::<AddFOp>(b) || user.is::<AddIOp>(b))?;
    let [lhs, rhs] = sum.operand_array(b);
    replace_by(&mut b.at(InsertionPoint::before(sum)), sum, |b, _| {
        let fused = b.copy(*op, &mut Mapping::default());
        b.set_operand_group(fused, "acc", &[if lhs == product { rhs } else { lhs }]);
        fused.result(b)
    })
}
