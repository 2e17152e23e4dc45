//! Giving an operation operands or a result whose types know more, while its users keep theirs.

use terrace_ir::prelude::*;

use super::{MixedList, ShapeBuilder, inline_constants, split_mixed};
use crate::tensor;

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

/// The fold of a cast that changes nothing.
pub(crate) fn fold_same_type(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [source] = op.operand_array(ir);
    (source.ty(ir) == op.result(ir).ty(ir)).then(|| source.into())
}

/// Moves the constants among `sizes`, which are the operand group of this name and stand for each
/// `?` in the shape of the result, into its type.
pub(crate) fn inline_constant_sizes(b: &mut Builder, op: Operation, group: &str, sizes: Values) -> Option<()> {
    let (result, old) = (op.result(b), op.result(b).ty(b));
    let mut entries = MixedList::new(old.shape(b), &sizes).entries(b);
    inline_constants(b, &mut entries, |size| size >= 0);
    let (values, shape) = Some(split_mixed(b, &entries)).filter(|(values, _)| *values != sizes)?;
    // Sizes whose product overflows would give types that a reshape cannot describe.
    shape.iter().filter(|&&size| size != DYNAMIC).try_fold(1_i64, |count, &size| count.checked_mul(size))?;
    let ty = match old.is_tensor(b) {
        true => tensor::with_shape(b, old, &shape),
        false => b.memref_type_with(&shape, old.element(b), old.layout(b), old.memory_space(b)),
    };
    b.set_operand_group(op, group, &values);
    set_result_type(b, result, ty);
    Some(())
}
