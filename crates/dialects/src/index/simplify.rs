//! Folds and canonical patterns.
//!
//! The dialect leaves the width of an index to the target, so constants are folded only if the
//! result would be the same with 32 bits. The IR then still means the same to other tools.

use std::cmp::Ordering::{Equal, Greater, Less};

use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

use super::*;
use crate::arith::IntegerPredicate::{Eq, Ne};
use crate::scalar::{Inputs, Scalar, fold_constants_if};

/// How an operation reads its operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Signed,
    Unsigned,
}

impl Reading {
    pub fn of(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    /// The number that an index stands for if it has this width.
    fn number(self, bits: u128, width: u32) -> i128 {
        if self == Self::Signed { sign_extend(bits, width) } else { truncate(bits, width) as i128 }
    }
}

pub(super) fn fold_portably(ir: &Ir, op: Operation, reading: Reading) -> Option<Folded> {
    let is_shift = op.is::<ShlOp>(ir) || op.is::<ShrSOp>(ir) || op.is::<ShrUOp>(ir);
    fold_constants_if(ir, op, &|x, outcome| {
        let narrow: SmallVec<[_; 2]> =
            x.bits.iter().map(|&bits| truncate(reading.number(bits, 32) as u128, x.width())).collect();
        let other = op.interface::<Scalar>(ir)?.evaluate(&Inputs { bits: &narrow, ..*x }).ok()?;
        let compared = if x.result_type() == Type::INDEX { 32 } else { 128 };
        outcome.ok().filter(|bits| truncate(bits ^ other, compared) == 0 && !(is_shift && x.bits[1] >= 32))
    })
}

pub(super) fn fold_binary(ir: &Ir, op: Operation, reading: Reading) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    fold_portably(ir, op, reading).or_else(|| match rhs.constant_integer(ir)? {
        0 if op.is::<AddOp>(ir) || op.is::<SubOp>(ir) => Some(lhs.into()),
        0 if op.is::<MulOp>(ir) => Some(rhs.into()),
        1 if op.is::<MulOp>(ir) => Some(lhs.into()),
        _ => None,
    })
}

pub(super) fn fold_comparison(ir: &mut Ir, op: CmpOp) -> Option<Folded> {
    let answer = |holds: bool| Folded::from(holds.into_attribute(ir));
    match op.lhs(ir) == op.rhs(ir) {
        true => Some(answer(op.pred(ir).holds(Equal))),
        false => {
            fold_portably(ir, *op, Reading::of(op.pred(ir).is_signed())).or_else(|| compare_extreme(ir, op).map(answer))
        }
    }
}

/// The answer for `max(x, a)` or `min(x, a)` against a constant, if it is the same for every `x`.
fn compare_extreme(ir: &Ir, op: CmpOp) -> Option<bool> {
    let (extreme, predicate) = (op.lhs(ir).defining_op(ir)?, op.pred(ir));
    let kinds = [MaxSOp::DECLARATION, MinSOp::DECLARATION, MaxUOp::DECLARATION, MinUOp::DECLARATION];
    let kind = kinds.iter().position(|kind| kind.name == extreme.name(ir))?;
    let (is_signed, beyond) = (kind < 2, if kind % 2 == 0 { Greater } else { Less });
    let [_, bound] = extreme.operand_array(ir);
    let [bound, other] = [bound.constant_integer(ir)?, op.rhs(ir).constant_integer(ir)?].map(|index| index as u128);
    let (reading, answer) = (Reading::of(is_signed), predicate.holds(beyond));
    let is_settled = [32, 64].into_iter().all(|width| {
        let ordering = reading.number(bound, width).cmp(&reading.number(other, width));
        ordering != beyond.reverse() && predicate.holds(ordering) == answer
    });
    (is_settled && (predicate.is_signed() == is_signed || matches!(predicate, Eq | Ne))).then_some(answer)
}

/// `(x + 1) + 2` becomes `x + 3`, and likewise for each associative operation.
pub(super) fn merge_constants(b: &mut Builder, op: Operation) -> Option<()> {
    let [lhs, second] = op.operand_array(b);
    let inner = lhs.defining_op(b).filter(|&inner| inner != op && inner.name(b) == op.name(b))?;
    let [value, first] = inner.operand_array(b);
    // With three constants, the inner two did not fold.
    (op.has(b, Traits::COMMUTATIVE) && value.constant(b).is_none()).then_some(())?;
    first.constant(b).and(second.constant(b))?;
    let merged = b.insert(&OperationState { operands: smallvec![first, second], ..op.state(b) }).result(b);
    let merged = b.folded(merged);
    b.set_operands(op, &[value, merged]);
    Some(())
}

/// `a - b == 0` becomes `a == b`. A difference may wrap around, so its sign says nothing of their order.
pub(super) fn compare_without_difference(b: &mut Builder, op: CmpOp) -> Option<()> {
    let difference =
        |value: Value, zero: Value| value.defined_by::<SubOp>(b).filter(|_| zero.constant_integer(b) == Some(0));
    let operands = match difference(op.lhs(b), op.rhs(b)) {
        Some(difference) => [difference.lhs(b), difference.rhs(b)],
        None => difference(op.rhs(b), op.lhs(b)).map(|difference| [difference.rhs(b), difference.lhs(b)])?,
    };
    matches!(op.pred(b), Eq | Ne).then(|| b.set_operands(op, &operands))
}
