//! Folding a `memref.cast` into the operation that uses it.

use terrace_ir::prelude::*;

use super::CastOp;
use crate::shaped::{refines, replace_operands};

/// The source of `value`, if that is a cast between strided types that only forgets.
pub fn before_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<CastOp>(ir)?.source(ir);
    let (from, to) = (source.ty(ir), value.ty(ir));
    let ((strides, offset), (new_strides, new_offset)) = (from.strides_and_offset(ir)?, to.strides_and_offset(ir)?);
    let forgets =
        refines(from.shape(ir), to.shape(ir)) && refines(&strides, &new_strides) && refines(&[offset], &[new_offset]);
    forgets.then_some(source)
}

/// The fold that looks through every cast of a ranked memref, for an operation that takes any
/// shape and layout. A memref that is stored as an element of another keeps its type.
pub fn fold_casts(ir: &mut Ir, op: Operation) -> Option<Folded> {
    replace_operands(ir, op, |ir, operand| {
        let source = operand.defined_by::<CastOp>(ir)?.source(ir);
        let is_element = op.operands(ir).iter().any(|other| other.ty(ir).element(ir) == operand.ty(ir));
        (!is_element && !source.ty(ir).is_unranked(ir)).then_some(source)
    })
}
