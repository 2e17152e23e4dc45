//! Folding a `tensor.cast` that only forgets sizes into the operation that uses it.
//!
//! ```mlir
//! %0 = tensor.cast %t : tensor<8xf32> to tensor<?xf32>        %0 = tensor.insert %x into %t[%i] : tensor<8xf32>
//! %1 = tensor.insert %x into %0[%i] : tensor<?xf32>      =>   %1 = tensor.cast %0 : tensor<8xf32> to tensor<?xf32>
//! ```

use terrace_ir::prelude::*;

use super::{CastOp, InsertOp, InsertSliceOp};
use crate::shaped::{refines, replace_operands, set_result_type};
use crate::{bufferization, linalg, scf, vector};

/// Whether both are ranked tensor types, alike but that `specific` may know more sizes than `general`.
pub fn knows_as_much(ctx: &Context, specific: Type, general: Type) -> bool {
    let kind = |ty: Type| Some((ty.ranked_shape(ctx)?.len(), ty.element(ctx), ty.encoding(ctx)));
    kind(specific).is_some() && kind(specific) == kind(general) && refines(specific.shape(ctx), general.shape(ctx))
}

/// The source of `value`, if that is a cast that only forgets sizes.
pub fn before_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<CastOp>(ir)?.source(ir);
    knows_as_much(ir, source.ty(ir), value.ty(ir)).then_some(source)
}

/// The fold that looks through such casts, for an operation whose results do not depend on its operands' types.
pub fn fold_casts(ir: &mut Ir, op: Operation) -> Option<Folded> {
    replace_operands(ir, op, before_cast)
}

/// The pattern that does so for an operation whose results have the types of its last tensor operands.
pub fn absorb_casts(b: &mut Builder, op: Operation) -> Option<()> {
    fold_casts(b, op)?;
    for result in op.results(b) {
        let ty = matching_operand(b, op, result).map_or(result.ty(b), |dest| dest.ty(b));
        set_result_type(b, result, ty);
    }
    Some(())
}

/// The operand of which `result` is an updated copy, if its operation is in destination-passing style.
pub fn destination_of(ir: &Ir, result: Value) -> Option<Value> {
    let op = result.defining_op(ir)?;
    let others = [
        InsertOp::DECLARATION,
        InsertSliceOp::DECLARATION,
        linalg::PackOp::DECLARATION,
        linalg::UnPackOp::DECLARATION,
        linalg::SoftmaxOp::DECLARATION,
        scf::ForallOp::DECLARATION,
        vector::TransferWriteOp::DECLARATION,
        bufferization::MaterializeInDestinationOp::DECLARATION,
    ];
    let is_other = others.into_iter().any(|kind| std::ptr::eq(kind, op.declaration(ir)));
    (is_other || linalg::LinalgOp::of(ir, op).is_some()).then(|| matching_operand(ir, op, result))?
}

fn matching_operand(ir: &Ir, op: Operation, result: Value) -> Option<Value> {
    let tensors = op.operands(ir).iter().filter(|operand| operand.ty(ir).is_tensor(ir));
    tensors.copied().nth_back(op.results(ir).len() - 1 - result.position(ir))
}
