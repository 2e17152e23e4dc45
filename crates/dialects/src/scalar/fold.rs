//! Folding an elementwise operation by computing it.

use terrace_ir::prelude::*;

use super::{Inputs, Outcome, Scalar};
use crate::ub;

/// Folds an elementwise operation whose operands are all constant, unless an element has no value.
pub fn fold_constants(ir: &mut Ir, op: Operation) -> Option<Folded> {
    fold_constants_if(ir, op, &|_, outcome| outcome.ok())
}

/// Like [`fold_constants`], but `accept` gives the bits for the outcome of each element, or declines.
pub(crate) fn fold_constants_if(
    ir: &Ir,
    op: Operation,
    accept: &dyn Fn(&Inputs, Outcome) -> Option<u128>,
) -> Option<Folded> {
    let constants: SmallVec<[_; 4]> =
        op.operands(ir).iter().map(|operand| operand.constant(ir)).collect::<Option<_>>()?;
    let scalar = op.interface::<Scalar>(ir)?;
    let mut types = op.operands(ir).iter().copied().chain(op.results(ir)).map(|value| value.ty(ir));
    if !types.all(|ty| matches!(ty.element(ir).width(ir), Some(1..=128)) && !ty.is_memref(ir)) {
        return None;
    }
    let is_splat = constants.iter().all(|constant| constant.splat_bits(ir).is_some());
    let fold = |(result, value): (usize, Value)| {
        let element = |index| {
            let read =
                |constant: &Attribute| constant.splat_bits(ir).or_else(|| Some(constant.as_dense(ir)?.bits(index)));
            let bits: SmallVec<[_; 4]> = constants.iter().map(read).collect::<Option<_>>()?;
            let inputs = Inputs { ir, op, bits: &bits, result };
            accept(&inputs, scalar.evaluate(&inputs))
        };
        let ty = value.ty(ir);
        let count = if ty.is_shaped(ir) { ty.element_count(ir)? as usize } else { 1 };
        Some(FoldResult::Constant(match is_splat {
            true => ir.splat_attribute(ty, element(0)?),
            false => ir.dense_attribute(ty, (0..count).map(element).collect::<Option<Vec<_>>>()?),
        }))
    };
    op.results(ir).enumerate().map(fold).collect::<Option<_>>().map(Folded::To)
}

/// What is computed from poison is poison.
pub(crate) fn fold_poison(ir: &Ir, op: Operation) -> Option<Folded> {
    let poison = op.operands(ir).iter().find_map(|&operand| ub::as_poison(ir, operand))?;
    Some(Folded::To(op.results(ir).map(|_| FoldResult::Constant(poison)).collect()))
}
