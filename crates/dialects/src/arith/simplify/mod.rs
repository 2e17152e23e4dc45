//! Folds and canonical patterns, by the kind of operation. A constant operand of a commutative
//! operation has already been moved to the right.

mod additive;
mod bitwise;
mod cast;
mod compare;
mod float;
mod multiplicative;
mod select;

use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;
use terrace_ir::truncate;

pub(super) use self::additive::*;
pub(super) use self::bitwise::*;
pub(super) use self::cast::*;
pub(super) use self::compare::*;
pub(super) use self::float::*;
pub(super) use self::multiplicative::*;
pub(super) use self::select::*;
use super::meaning::{is_exact, overflow_flags};
use super::*;
use crate::scalar::{Undefined, fold_constants_if, fold_poison};

/// Folds by computing constants, or else by `identities`, or else because an operand is poison.
pub(super) fn fold<T: Wrap>(
    ir: &mut Ir,
    op: Operation,
    identities: fn(&mut Ir, T) -> Option<Folded>,
) -> Option<Folded> {
    fold_constants(ir, op).or_else(|| identities(ir, T::wrap(op))).or_else(|| fold_poison(ir, op))
}

fn fold_constants(ir: &Ir, op: Operation) -> Option<Folded> {
    let has_promise = || is_exact(ir, op) || overflow_flags(ir, op) != Overflow::NONE;
    fold_constants_if(ir, op, &|x, outcome| match outcome {
        // What only breaks the promise of a flag gives what it would without the flag.
        Err(Undefined::Poison(bits)) if has_promise() => Some(bits),
        // The sign of a new NaN would depend on the processor that compiles.
        Ok(bits) if op.has(ir, Traits::SAME_TYPE) && x.makes_nan(bits) => Some(x.result_kind().encode(f64::NAN.abs())),
        // As upstream has it, a `truncf` that rounds is left for the run.
        Ok(bits) if op.is::<TruncFOp>(ir) => {
            let narrow = x.result_kind().decode(bits);
            (x.kind(0).encode(narrow) == x.bits[0] || narrow.is_nan() && x.is_nan(0)).then_some(bits)
        }
        _ => outcome.ok(),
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

const ALL_ONES: u128 = u128::MAX;

fn width(ir: &Ir, value: Value) -> u32 {
    value.ty(ir).element(ir).width(ir).unwrap_or(128)
}

/// The constant of the type of `like` whose every element is `bits`, if that type has constants.
fn filled(ir: &Ir, like: Value, bits: u128) -> Option<Attribute> {
    let ty = like.ty(ir);
    let is_possible = (!ty.is_shaped(ir) || ty.has_static_shape(ir)) && width(ir, like) <= 128;
    is_possible.then(|| ir.splat_attribute(ty, bits))
}

/// The operation that defines `value`. In a graph region that may be part of a cycle, which a rewrite
/// would follow for ever, so one that uses a later value is not looked into.
fn definition(ir: &Ir, value: Value) -> Option<Operation> {
    let op = value.defining_op(ir)?;
    let is_later = |other: Operation| other.parent_block(ir) == op.parent_block(ir) && !other.is_before(ir, op);
    (!op.operands(ir).iter().any(|operand| operand.defining_op(ir).is_some_and(is_later))).then_some(op)
}

/// The `T` that is the [`definition`] of `value`.
fn producer<T: View>(ir: &Ir, value: Value) -> Option<T> {
    value.defined_by::<T>(ir).filter(|_| definition(ir, value).is_some())
}

/// The operands of the `T` that defines `value`.
fn operands_of<T: View>(ir: &Ir, value: Value) -> Option<[Value; 2]> {
    Some(producer::<T>(ir, value)?.into().operand_array(ir))
}

/// The only operand of the `T` that defines `value`.
fn input_of<T: View>(ir: &Ir, value: Value) -> Option<Value> {
    producer::<T>(ir, value)?.into().operands(ir).first().copied()
}

/// Of `[a, b]`, the one that is not `known`, if the other is.
fn other([a, b]: [Value; 2], known: Value) -> Option<Value> {
    (b == known).then_some(a).or((a == known).then_some(b))
}

/// What `find` makes of the two operands, in either order.
fn either_way<T>(ir: &Ir, op: Operation, find: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    let [lhs, rhs] = op.operand_array(ir);
    find(lhs, rhs).or_else(|| find(rhs, lhs))
}

/// The value that `value` is the bitwise complement of.
fn complemented(ir: &Ir, value: Value) -> Option<Value> {
    operands_of::<XOrIOp>(ir, value).filter(|&[_, mask]| is_splat_of(ir, mask, ALL_ONES)).map(|[inner, _]| inner)
}

/// The integer that `value` is widened from, and whether that is by its sign.
fn extended(ir: &Ir, value: Value) -> Option<(Value, bool)> {
    let signed = input_of::<ExtSIOp>(ir, value);
    Some((signed.or_else(|| input_of::<ExtUIOp>(ir, value))?, signed.is_some()))
}

/// What both operands are widened from, if that is in one way and from one type.
fn both_extended(ir: &Ir, op: Operation) -> Option<([Value; 2], bool)> {
    let [lhs, rhs] = op.operand_array(ir);
    let ((lhs, is_signed), (rhs, other)) = (extended(ir, lhs)?, extended(ir, rhs)?);
    (is_signed == other && lhs.ty(ir) == rhs.ty(ir)).then_some(([lhs, rhs], is_signed))
}

/// The wrap-around that both operations promise not to have.
fn shared_flags(ir: &Ir, outer: Operation, inner: Operation) -> Overflow {
    Overflow(overflow_flags(ir, outer).0 & overflow_flags(ir, inner).0)
}

/// The flags that are among `flags`, and whose reading is still safe.
fn kept_flags(flags: Overflow, signed: bool, unsigned: bool) -> Overflow {
    Overflow(flags.0 & ((i64::from(signed) * Overflow::SIGNED.0) | (i64::from(unsigned) * Overflow::UNSIGNED.0)))
}

/// Replaces `op`, unless it is part of a cycle and has folded to its own result.
fn replace(b: &mut Builder, op: impl Into<Operation>, value: Value) -> Option<()> {
    let op = op.into();
    (value != op.result(b)).then(|| b.replace(op, &[value]))
}
