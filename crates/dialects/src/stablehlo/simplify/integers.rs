//! Evaluating operations on small or uniform constants of integers.

use terrace_ir::prelude::*;
use terrace_ir::sign_extend;

use super::splat_bits;
use crate::stablehlo::rules::{element, shape};
use crate::stablehlo::*;

/// The most elements that differ in a constant which is folded.
const LIMIT: i64 = 1 << 10;

/// The number that some bits of an integer type stand for. `true` is 1.
pub fn number(ctx: &Context, ty: Type, bits: u128) -> Option<i128> {
    match ElementKind::of(ctx, ty)? {
        ElementKind::Signed => Some(sign_extend(bits, bit_width(ctx, ty))),
        ElementKind::Boolean | ElementKind::Unsigned => Some(bits as i128),
        _ => None,
    }
}

/// The elements of a small constant, or one that stands for all.
fn numbers(ir: &Ir, value: Value) -> Option<Vec<i128>> {
    let (ty, dense) = (value.ty(ir), value.constant(ir)?.as_dense(ir)?);
    let count = if dense.is_splat() { 1 } else { ty.element_count(ir).filter(|&count| count <= LIMIT)? };
    (0..count as usize).map(|position| number(ir, ty, dense.bits(position))).collect()
}

/// Folds an operation to these elements, or to one that stands for all. They wrap around to fit.
pub fn constant(ir: &Ir, op: Operation, numbers: impl IntoIterator<Item = i128>) -> Option<Folded> {
    let ty =
        Some(op.result(ir).ty(ir)).filter(|&ty| ty.element_count(ir) > Some(0) && ty.element(ir).is_integer(ir))?;
    let bits = |number: i128| if ty.element(ir) == Type::I1 { (number != 0).into() } else { number as u128 };
    Some(ir.dense_attribute(ty, numbers.into_iter().map(bits)).into())
}

/// Folds an operation on constants by applying `meaning` to the elements at each place.
pub fn evaluate(ir: &Ir, op: Operation, meaning: &dyn Fn(&[i128]) -> Option<i128>) -> Option<Folded> {
    let operands = op.operands(ir).iter().map(|&operand| numbers(ir, operand)).collect::<Option<Vec<_>>>()?;
    let count = operands.iter().map(Vec::len).max().filter(|_| !operands.iter().any(Vec::is_empty))?;
    let at = |place: usize| {
        meaning(&operands.iter().map(|numbers| numbers[place % numbers.len()]).collect::<SmallVec<[_; 3]>>())
    };
    constant(ir, op, (0..count).map(at).collect::<Option<Vec<_>>>()?)
}

/// A broadcast of one integer to a short list.
pub fn broadcast(ir: &Ir, op: BroadcastInDimOp) -> Option<Folded> {
    let is_list = matches!(shape(ir, op.result(ir)), [..=LIMIT]) && shape(ir, op.operand(ir)).is_empty();
    constant(ir, *op, numbers(ir, op.operand(ir)).filter(|_| is_list)?)
}

/// Lists that are joined.
pub fn concatenate(ir: &Ir, op: ConcatenateOp) -> Option<Folded> {
    let &[..=LIMIT] = shape(ir, op.result(ir)) else { return None };
    let lists = op.inputs(ir).iter().map(|&input| constant_integers(ir, input)).collect::<Option<Vec<_>>>()?;
    constant(ir, *op, lists.into_iter().flatten().map(i128::from))
}

/// A part of a list.
pub fn slice(ir: &Ir, op: SliceOp) -> Option<Folded> {
    let [start, limit, stride] =
        op.ranges(ir).next().filter(|_| op.strides(ir).len() == 1)?.map(|number| number as usize);
    constant(
        ir,
        *op,
        constant_integers(ir, op.operand(ir))?.get(start..limit)?.iter().step_by(stride).map(|&number| number.into()),
    )
}

/// A size that is known.
pub fn get_dimension_size(ir: &Ir, op: GetDimensionSizeOp) -> Option<Folded> {
    let size = i32::try_from(shape(ir, op.operand(ir))[op.dimension(ir) as usize]).ok()?;
    constant(ir, *op, [size.into()])
}

/// A conversion of integers, or of one number to a float that is exactly equal to it.
pub fn convert(ir: &Ir, op: ConvertOp) -> Option<Folded> {
    let (operand, ty) = (op.operand(ir), op.result(ir).ty(ir));
    let Some(kind) = ty.element(ir).float_kind(ir) else { return evaluate(ir, *op, &|x| Some(x[0])) };
    let bits = splat_bits(ir, operand).filter(|_| operand.constant(ir).is_some() && ty.has_static_shape(ir))?;
    let value = match element(ir, operand).float_kind(ir) {
        Some(own) => own.decode(bits),
        None => i32::try_from(number(ir, operand.ty(ir), bits)?).ok()?.into(),
    };
    let is_exact = !value.is_nan() && kind.decode(kind.encode(value)).to_bits() == value.to_bits();
    is_exact.then(|| ir.splat_attribute(ty, kind.encode(value)).into())
}
