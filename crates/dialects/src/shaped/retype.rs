//! Giving an operation operands or a result whose types know more, while its users keep theirs.

use terrace_ir::prelude::*;

use super::ShapeBuilder;

/// Replaces `op` by `value`, cast to the type of its result.
pub fn replace_with_cast(b: &mut Builder, op: impl Into<Operation>, value: Value) -> Option<()> {
    let op = op.into();
    let cast = b.cast_to(value, op.result(b).ty(b));
    b.replace(op, &[cast]);
    Some(())
}

/// Changes the type of a tensor or memref in place. Its users get a cast to the old type.
pub fn set_result_type(b: &mut Builder, value: Value, ty: Type) {
    let old = value.ty(b);
    b.set_type(value, ty);
    let cast = b.at(InsertionPoint::after_value(b, value)).cast_to(value, old);
    b.replace_uses_if(value, cast, |ir, operand| Some(operand.owner(ir)) != cast.defining_op(ir));
}

/// The fold that replaces each operand for which there is a `better` one.
pub(crate) fn replace_operands(
    ir: &mut Ir,
    op: Operation,
    better: impl Fn(&Ir, Value) -> Option<Value>,
) -> Option<Folded> {
    let mut folded = None;
    for position in 0..op.operands(ir).len() {
        let old = op.operands(ir)[position];
        if let Some(new) = better(ir, old).filter(|&new| new != old) {
            ir.set_operand(op, position, new);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}
