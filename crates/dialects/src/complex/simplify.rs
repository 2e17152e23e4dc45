//! Folds and canonical patterns.
//!
//! Most identities of complex numbers fail for rounding, infinities or signed zeros: `z * 1` has a
//! NaN part if `z` is infinite. Those need fast-math flags.

use std::f64::consts::PI;

use terrace_ir::prelude::*;

use super::*;
use crate::arith::{self, FastMath};
use crate::scalar::{Inputs, Scalar};

const NO_SPECIALS: FastMath = FastMath(FastMath::NO_NANS.0 | FastMath::NO_SIGNED_ZEROS.0);

/// The real and the imaginary part of a constant.
fn constant_parts(ir: &Ir, z: Value) -> Option<[Attribute; 2]> {
    z.constant(ir)?.as_array(ir)?.try_into().ok()
}

/// Whether `z` is exactly this real number, with an imaginary part of +0.
fn is_real(ir: &Ir, z: Value, real: f64) -> bool {
    let (Some(parts), Some(ty)) = (constant_parts(ir, z), z.ty(ir).complex_part(ir)) else { return false };
    parts == [real, 0.0].map(|part| ir.float_attribute(ty, part))
}

/// Computes arithmetic on constants.
fn fold_constants(ir: &Ir, op: Operation) -> Option<Folded> {
    let part = op.result(ir).ty(ir).complex_part(ir)?;
    let width = part.width(ir).filter(|&width| width <= 64)?;
    let read = |&z: &Value| {
        constant_parts(ir, z).and_then(|[a, b]| meaning::join(width, a.splat_bits(ir)?, b.splat_bits(ir)?).ok())
    };
    let bits: SmallVec<[_; 2]> = op.operands(ir).iter().map(read).collect::<Option<_>>()?;
    let result = op.interface::<Scalar>(ir)?.evaluate(&Inputs { ir, op, bits: &bits, result: 0 }).ok()?;
    Some(ir.array_attribute([result, result >> width].map(|bits| ir.scalar_attribute(part, bits))).into())
}

pub(super) fn fold_sum(ir: &Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let keeps = is_real(ir, rhs, 0.0) && FastMath::of(ir, op).contains(FastMath::NO_SIGNED_ZEROS);
    let restored = || undone::<SubOp>(ir, op, lhs, rhs).or_else(|| undone::<SubOp>(ir, op, rhs, lhs));
    keeps.then_some(lhs).or_else(restored).map(Folded::from).or_else(|| fold_constants(ir, op))
}

pub(super) fn fold_difference(ir: &Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let kept = is_real(ir, rhs, 0.0).then_some(lhs).or_else(|| undone::<AddOp>(ir, op, lhs, rhs));
    kept.map(Folded::from).or_else(|| fold_constants(ir, op))
}

/// The `a` in `T(a, step)`, if that defines `value` and `op` may be reassociated.
fn undone<T: View>(ir: &Ir, op: Operation, value: Value, step: Value) -> Option<Value> {
    let [original, taken] = value.defined_by::<T>(ir)?.into().operand_array(ir);
    (taken == step && FastMath::of(ir, op).contains(FastMath(FastMath::REASSOC.0 | NO_SPECIALS.0))).then_some(original)
}

/// For products and quotients.
pub(super) fn fold_scaling(ir: &Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let keeps = is_real(ir, rhs, 1.0) && FastMath::of(ir, op).contains(NO_SPECIALS);
    if keeps { Some(lhs.into()) } else { fold_constants(ir, op) }
}

/// The `z` in `op(T(z))`.
fn inner_operand<T: View>(ir: &Ir, op: Operation) -> Option<Value> {
    let [operand] = op.operand_array(ir);
    operand.defined_by::<T>(ir)?.into().operands(ir).first().copied()
}

/// For an operation `T` that undoes itself.
pub(super) fn fold_involution<T: View>(ir: &Ir, op: Operation) -> Option<Folded> {
    inner_operand::<T>(ir, op).map(Folded::from)
}

/// A logarithm and an exponential undo each other only if nothing overflows and the angle does not wrap.
pub(super) fn fold_inverse<T: View>(ir: &Ir, op: Operation) -> Option<Folded> {
    let z = inner_operand::<T>(ir, op)?;
    let is_small =
        |parts: [Attribute; 2]| parts.iter().all(|part| part.as_float(ir).is_some_and(|part| part.abs() < PI));
    let is_allowed = op.is::<ExpOp>(ir) && FastMath::of(ir, op).contains(FastMath::FAST);
    (is_allowed || constant_parts(ir, z).is_some_and(is_small)).then(|| z.into())
}

/// Which part `re` or `im` gives.
fn position(ir: &Ir, op: Operation) -> usize {
    op.is::<ImOp>(ir).into()
}

pub(super) fn fold_part(ir: &Ir, op: Operation) -> Option<Folded> {
    let [z] = op.operand_array(ir);
    match z.defined_by::<CreateOp>(ir) {
        Some(create) => Some(create.operands(ir)[position(ir, op)].into()),
        None => Some(constant_parts(ir, z)?[position(ir, op)].into()),
    }
}

pub(super) fn fold_creation(ir: &mut Ir, op: CreateOp) -> Option<Folded> {
    let z = op.real(ir).defined_by::<ReOp>(ir)?.complex(ir);
    (op.imaginary(ir).defined_by::<ImOp>(ir)?.complex(ir) == z).then(|| z.into())
}

/// `re(neg(create(a, b)))` becomes `-a`, and likewise for `im`.
pub(super) fn negate_part(b: &mut Builder, op: Operation) -> Option<()> {
    let create = inner_operand::<NegOp>(b, op)?.defined_by::<CreateOp>(b)?;
    let part = create.operands(b)[position(b, op)];
    let negated = arith::NegFOp::build(b, part).folded();
    b.replace(op, &[negated]);
    Some(())
}

/// Two bitcasts, of this dialect or of `arith`, become one.
pub(crate) fn merge_bitcasts(b: &mut Builder, op: Operation) -> Option<()> {
    let input = inner_operand::<BitcastOp>(b, op).or_else(|| inner_operand::<arith::BitcastOp>(b, op))?;
    let (from, to) = (input.ty(b), op.result(b).ty(b));
    let is_plain = |ty: Type| ty.is_float(b) || ty.is_signless_integer(b);
    let merged = match [from, to].map(|ty| ty.complex_part(b).is_some()) {
        _ if input == op.result(b) => return None,
        _ if from == to => input,
        [true, false] | [false, true] => BitcastOp::build(b, input).returning(&[to]).value(),
        _ if is_plain(from) && is_plain(to) => arith::BitcastOp::build(b, input).returning(&[to]).value(),
        _ => return None,
    };
    b.replace(op, &[merged]);
    Some(())
}
