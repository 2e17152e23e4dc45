//! Algebraic identities. A constant operand of a commutative operation has already been moved to the right.

use terrace_ir::prelude::*;
use terrace_ir::truncate;

use super::*;
use crate::scalar::{Undefined, fold_constants_if, fold_poison};

/// Computes an operation on constants or poison. One that only breaks the promise of a flag gives
/// what it would without the flag.
pub(super) fn constants(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let has_promise = || meaning::is_exact(ir, op) || meaning::overflow_flags(ir, op) != Overflow::NONE;
    fold_poison(ir, op).or_else(|| {
        fold_constants_if(ir, op, &|_, outcome| match outcome {
            Err(Undefined::Poison(bits)) if has_promise() => Some(bits),
            _ => outcome.ok(),
        })
    })
}

/// The bits that every element of a constant has.
pub(super) fn splat(ir: &Ir, value: Value) -> Option<u128> {
    value.constant(ir)?.splat_bits(ir)
}

/// Whether every element is `bits`, cut to its width.
pub(super) fn is_splat_of(ir: &Ir, value: Value, bits: u128) -> bool {
    splat(ir, value).is_some_and(|own| own == truncate(bits, width(ir, value)))
}

fn width(ir: &Ir, value: Value) -> u32 {
    value.ty(ir).element(ir).width(ir).unwrap_or(128)
}

/// The constant of the operation's result type whose every element is `bits`.
fn filled(ir: &Ir, op: Operation, bits: u128) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    let is_possible = (!ty.is_shaped(ir) || ty.has_static_shape(ir)) && width(ir, op.result(ir)) <= 128;
    is_possible.then(|| ir.splat_attribute(ty, bits).into())
}

/// The operands of the `T` that defines `value`.
fn operands_of<T: View>(ir: &Ir, value: Value) -> Option<[Value; 2]> {
    Some(value.defined_by::<T>(ir)?.into().operand_array(ir))
}

/// Of `[a, b]`, the one that is not `known`, if the other is.
fn other([a, b]: [Value; 2], known: Value) -> Option<Value> {
    (b == known).then_some(a).or((a == known).then_some(b))
}

pub(super) fn add(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let restored = |difference, addend| {
        operands_of::<SubIOp>(ir, difference).filter(|&[_, taken]| taken == addend).map(|[whole, _]| whole)
    };
    is_splat_of(ir, rhs, 0)
        .then_some(lhs)
        .or_else(|| restored(lhs, rhs))
        .or_else(|| restored(rhs, lhs))
        .map(Folded::from)
}

pub(super) fn subtract(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    if lhs == rhs {
        return filled(ir, op, 0);
    }
    is_splat_of(ir, rhs, 0).then_some(lhs).or_else(|| other(operands_of::<AddIOp>(ir, lhs)?, rhs)).map(Folded::from)
}

pub(super) fn multiply(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    [rhs, lhs].get(usize::try_from(splat(ir, rhs)?).ok()?).map(|&value| value.into())
}

pub(super) fn divide(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    is_splat_of(ir, rhs, 1).then(|| lhs.into())
}

pub(super) fn remainder(ir: &mut Ir, op: Operation) -> Option<Folded> {
    divide(ir, op).and_then(|_| filled(ir, op, 0))
}

pub(super) fn shift(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    is_splat_of(ir, rhs, 0).then(|| lhs.into())
}

pub(super) fn exclusive_or(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    if lhs == rhs {
        return filled(ir, op, 0);
    }
    let cancelled = |inner, outer| other(operands_of::<XOrIOp>(ir, inner)?, outer);
    is_splat_of(ir, rhs, 0)
        .then_some(lhs)
        .or_else(|| cancelled(lhs, rhs))
        .or_else(|| cancelled(rhs, lhs))
        .map(Folded::from)
}

/// For `and`, `or`, `min` and `max`. Given the sign bit, `extremes` says which constant changes
/// nothing, and which wins over everything.
pub(super) fn lattice(ir: &mut Ir, op: Operation, extremes: fn(u128) -> (u128, u128)) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let (neutral, absorbing) = extremes(1 << (width(ir, lhs).clamp(1, 128) - 1));
    (lhs == rhs || is_splat_of(ir, rhs, neutral))
        .then_some(lhs)
        .or(is_splat_of(ir, rhs, absorbing).then_some(rhs))
        .map(Folded::from)
}

/// Reads a sum or difference with a constant as `±value + constant`; the flag says that it is `-`.
fn with_offset(ir: &Ir, op: Operation) -> Option<(bool, Value, u128)> {
    let is_difference = op.is::<SubIOp>(ir);
    let [lhs, rhs] = (is_difference || op.is::<AddIOp>(ir)).then(|| op.operand_array(ir))?;
    match splat(ir, rhs) {
        Some(constant) => Some((false, lhs, if is_difference { constant.wrapping_neg() } else { constant })),
        None => Some((is_difference, rhs, splat(ir, lhs)?)),
    }
}

/// `(x + 1) + 2` becomes `x + 3`, `2 - (x - 1)` becomes `3 - x`, and so on.
pub(super) fn merge_offsets(b: &mut Builder, op: Operation) -> Option<()> {
    let (negates, middle, second) = with_offset(b, op)?;
    let inner = middle.defining_op(b)?;
    let (was_negated, value, first) = with_offset(b, inner)?;
    let offset = if negates { second.wrapping_sub(first) } else { second.wrapping_add(first) };
    // Two subtractions stay one, as upstream has it.
    let subtracts = !negates && !was_negated && op.is::<SubIOp>(b) && inner.is::<SubIOp>(b);
    let constant = b.splat(value.ty(b), if subtracts { offset.wrapping_neg() } else { offset });
    let merged = match negates != was_negated {
        true => b.subi(constant, value),
        false if subtracts => b.subi(value, constant),
        false => b.addi(value, constant),
    };
    b.replace(op, &[merged]);
    Some(())
}

/// `(x * 2) * 3` becomes `x * 6`.
pub(super) fn merge_factors(b: &mut Builder, op: MulIOp) -> Option<()> {
    let [value, first] = operands_of::<MulIOp>(b, op.lhs(b))?;
    let factor = splat(b, first)?.wrapping_mul(splat(b, op.rhs(b))?);
    let factor = b.splat(value.ty(b), factor);
    let merged = b.muli(value, factor);
    b.replace(op, &[merged]);
    Some(())
}

/// `(a - b) - a` becomes `0 - b`.
pub(super) fn cancel_minuend(b: &mut Builder, op: SubIOp) -> Option<()> {
    let [_, taken] = operands_of::<SubIOp>(b, op.lhs(b)).filter(|&[whole, _]| whole == op.rhs(b))?;
    let zero = filled(b, *op, 0).map(|_| b.splat(taken.ty(b), 0))?;
    let negated = b.subi(zero, taken);
    b.replace(op, &[negated]);
    Some(())
}

/// Folds to the left operand if the right one is exactly `neutral`.
pub(super) fn float_identity(ir: &mut Ir, op: Operation, neutral: f64) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let value = rhs.ty(ir).element(ir).float_kind(ir).filter(|kind| kind.width() <= 64)?.decode(splat(ir, rhs)?);
    (value.to_bits() == neutral.to_bits() || value.is_nan() && neutral.is_nan()).then(|| lhs.into())
}

pub(super) fn float_extreme(ir: &mut Ir, op: Operation, neutral: f64) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    (lhs == rhs).then(|| lhs.into()).or_else(|| float_identity(ir, op, neutral))
}

pub(super) fn negate(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [operand] = op.operand_array(ir);
    Some(operand.defined_by::<NegFOp>(ir)?.operand(ir).into())
}

pub(super) fn compare(ir: &mut Ir, op: CmpIOp) -> Option<Folded> {
    let (lhs, rhs, predicate) = (op.lhs(ir), op.rhs(ir), op.predicate(ir));
    if lhs == rhs {
        return filled(ir, *op, predicate.holds(std::cmp::Ordering::Equal).into());
    }
    (lhs.constant(ir).is_some() && rhs.constant(ir).is_none()).then(|| {
        ir.set_operands(op, &[rhs, lhs]);
        ir.set_attribute(op, "predicate", predicate.swapped());
        Folded::InPlace
    })
}

pub(super) fn select(ir: &mut Ir, op: SelectOp) -> Option<Folded> {
    let [condition, yes, no] = op.operand_array(ir);
    match splat(ir, condition) {
        Some(0) => Some(no),
        Some(_) => Some(yes),
        None if yes == no => Some(yes),
        None => {
            (yes.ty(ir) == condition.ty(ir) && is_splat_of(ir, yes, 1) && is_splat_of(ir, no, 0)).then_some(condition)
        }
    }
    .map(Folded::from)
}

/// A cast back to the type that a value had before a cast which lost nothing is that value.
pub(super) fn cast(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let ([input], ty) = (op.operand_array(ir), op.result(ir).ty(ir));
    if input.ty(ir) == ty {
        return Some(input.into());
    }
    let inner = input.defining_op(ir)?;
    let &[original] = inner.operands(ir) else { return None };
    let is_undone = match () {
        _ if op.is::<TruncIOp>(ir) => inner.is::<ExtSIOp>(ir) || inner.is::<ExtUIOp>(ir),
        _ if op.is::<TruncFOp>(ir) => inner.is::<ExtFOp>(ir),
        _ => inner.name(ir) == op.name(ir),
    };
    (is_undone && original.ty(ir) == ty && width(ir, input) >= width(ir, original)).then(|| original.into())
}
