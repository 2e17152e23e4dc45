//! Brings maxima and minima into the forms that are quickest on vectors.

use terrace_dialects::arith::IntegerPredicate::{Sge, Sgt, Sle, Slt, Ugt};
use terrace_dialects::arith::{ArithBuilder, AtomicKind, BitcastOp, CmpIOp, SelectOp};
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_ir::prelude::*;

use crate::analysis::{is_counted, typical_trips};

/// A shorter loop does not make up for ending three reductions.
const MIN_TRIPS: u64 = 64;

/// The greater or the lesser of two integers is one instruction on vectors, and can be a reduction.
pub fn name(b: &mut Builder, select: SelectOp) -> Option<()> {
    let [condition, yes, no] = select.operand_array(b);
    let compare = condition.defined_by::<CmpIOp>(b).filter(|_| yes.ty(b) == Type::I32 && condition.has_one_use(b))?;
    let ascending = match compare.predicate(b) {
        Slt | Sle => [compare.lhs(b), compare.rhs(b)],
        Sgt | Sge => [compare.rhs(b), compare.lhs(b)],
        _ => return None,
    };
    let kind =
        if ascending == [yes, no] { AtomicKind::MinS } else { (ascending == [no, yes]).then_some(AtomicKind::MaxS)? };
    let extreme = kind.build(b, yes, no);
    b.replace(select, &[extreme]);
    b.erase(compare);
    Some(())
}

/// An extreme of floats that heeds NaNs and the signs of zeros takes x86 eight instructions, one after the other.
/// That of a whole row follows from three extremes of the bits, which take one each.
pub fn compare_bits(b: &mut Builder, repeated: ForOp) -> Option<()> {
    let (&[initial], &[old]) = (repeated.initial(b), repeated.carried(b)) else { return None };
    (old.ty(b) == Type::F32 && is_counted(b, repeated) && typical_trips(b, repeated) >= MIN_TRIPS).then_some(())?;
    let kind =
        super::reduction(b, repeated, 0).filter(|own| matches!(own, AtomicKind::MaximumF | AtomicKind::MinimumF))?;

    let ([lower, upper, step, _], body) = (repeated.operand_array(b), repeated.body(b));
    let start = b.convert::<BitcastOp>(initial, Type::I32);
    let extremes = b.for_loop(lower, upper, step, &[start; 3], |b, counter, carried| {
        let (extreme, point) = (body.yielded(b)[0].defining_op(b).expect("it is a reduction"), b.point);
        let side = usize::from(extreme.operands(b)[0] == old);
        b.inline_body(body, point, &[counter, initial]);
        let bits = b.convert::<BitcastOp>(extreme.operands(b)[side], Type::I32);
        b.erase(extreme);
        let kinds = [AtomicKind::MaxS, AtomicKind::MaxU, AtomicKind::MinU];
        kinds.into_iter().zip(carried).map(|(kind, &so_far)| kind.build(b, so_far, bits)).collect()
    });
    // The first is the furthest from zero of the positive floats, and the second of the negative ones, if there are any.
    let [positive, negative, nearest] = [0, 1, 2].map(|position| extremes.results(b).get(position));
    let [zero, top, bottom] =
        [0.0, f32::INFINITY, f32::NEG_INFINITY].map(|own| b.integer(Type::I32, own.to_bits().into()));
    let (own, is_found, other, is_nan) = match kind {
        AtomicKind::MaximumF => (positive, b.cmpi(Sge, positive, zero), negative, b.cmpi(Ugt, negative, bottom)),
        _ => (negative, b.cmpi(Slt, negative, zero), positive, b.cmpi(Sgt, positive, top)),
    };
    let bits = b.select(is_found, own, nearest);
    let bits = b.select(is_nan, other, bits);
    let extreme = b.convert::<BitcastOp>(bits, Type::F32);
    b.replace(repeated, &[extreme]);
    Some(())
}
