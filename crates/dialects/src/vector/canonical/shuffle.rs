//! Shuffles that change nothing, or that a simpler operation can do.

use terrace_ir::prelude::*;

use super::broadcast::common_splat;
use super::{constant, replace_by};
use crate::ub;
use crate::vector::*;

impl ShuffleOp {
    /// The operand that an entry of the mask picks from, and the place along its first dimension.
    pub fn picked(self, ir: &Ir, entry: i64) -> (Value, i64) {
        let length = self.v1(ir).ty(ir).shape(ir).first().copied().unwrap_or(1);
        if entry < length { (self.v1(ir), entry) } else { (self.v2(ir), entry - length) }
    }
}

pub fn fold(ir: &mut Ir, op: ShuffleOp) -> Option<Folded> {
    let (operands, ty) = ([op.v1(ir), op.v2(ir)], op.vector(ir).ty(ir));
    let picks = || op.mask(ir).iter().map(|&entry| op.picked(ir, entry));
    let is_copied =
        |&operand: &Value| operand.ty(ir) == ty && picks().zip(0..).all(|(pick, own)| pick == (operand, own));
    if let Some(operand) = operands.into_iter().find(is_copied) {
        return Some(operand.into());
    }
    operands.iter().all(|operand| operand.constant(ir).is_some()).then_some(())?;
    let Some(defined) = operands.into_iter().find(|&operand| !constant::is_poison(ir, operand)) else {
        return Some(ub::poison(ir).into());
    };
    // A constant cannot be partly poison, but any element may stand for poison.
    let element = |(operand, place): (Value, i64)| match place == POISON_POSITION || constant::is_poison(ir, operand) {
        true => constant::bits_at(ir, defined, 0),
        false => constant::bits_at(ir, operand, place as usize),
    };
    (defined.ty(ir).rank(ir) == 1).then_some(())?;
    constant::listed(ir, ty, picks().map(element))
}

/// Picking among copies of one scalar gives copies of it.
pub fn shuffle_of_same_splat(b: &mut Builder, op: ShuffleOp) -> Option<()> {
    let scalar = common_splat(b, op.v1(b), op.v2(b))?;
    replace_by(b, op, |b, ty| b.broadcast(scalar, ty))
}

/// Picking from each vector in turn is an interleaving.
pub fn shuffle_to_interleave(b: &mut Builder, op: ShuffleOp) -> Option<()> {
    let (first, second) = (op.v1(b), op.v2(b));
    let length = first.ty(b).element_count(b).filter(|_| first.ty(b).rank(b) <= 1 && first.ty(b) == second.ty(b))?;
    let in_turn = (0..length).flat_map(|place| [place, place.wrapping_add(length)]);
    in_turn.eq(op.mask(b).iter().copied()).then_some(())?;
    replace_by(b, op, |b, _| InterleaveOp::build(b, first, second).value())
}

/// Picking one of two vectors that have no dimension gives it a dimension.
pub fn shuffle_to_broadcast(b: &mut Builder, op: ShuffleOp) -> Option<()> {
    let (&[entry], 0) = (op.mask(b), op.v1(b).ty(b).rank(b)) else { return None };
    replace_by(b, op, |b, ty| b.broadcast(op.picked(b, entry).0, ty))
}
