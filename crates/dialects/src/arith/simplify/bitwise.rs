//! Operations on bits, and the extremes of integers.

use super::*;

pub fn fold_shift(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    is_splat_of(ir, rhs, 0).then(|| lhs.into())
}

/// For `and`, `or`, `min` and `max`. Given the sign bit, `extremes` says which constant changes
/// nothing, and which wins over everything.
pub fn fold_lattice(ir: &mut Ir, op: Operation, extremes: fn(u128) -> (u128, u128)) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let (neutral, absorbing) = extremes(1 << (width(ir, lhs).clamp(1, 128) - 1));
    (lhs == rhs || is_splat_of(ir, rhs, neutral))
        .then_some(lhs)
        .or(is_splat_of(ir, rhs, absorbing).then_some(rhs))
        .map(Folded::from)
}

pub fn fold_and(ir: &mut Ir, op: Operation) -> Option<Folded> {
    fold_lattice(ir, op, |_| (ALL_ONES, 0)).or_else(|| fold_complements(ir, op, 0)).or_else(|| {
        either_way(ir, op, |both, one| operands_of::<AndIOp>(ir, both)?.contains(&one).then(|| both.into()))
    })
}

pub fn fold_or(ir: &mut Ir, op: Operation) -> Option<Folded> {
    fold_lattice(ir, op, |_| (0, ALL_ONES)).or_else(|| fold_complements(ir, op, ALL_ONES))
}

/// Folds to `bits` if one operand is the complement of the other.
fn fold_complements(ir: &Ir, op: Operation, bits: u128) -> Option<Folded> {
    either_way(ir, op, |lhs, rhs| (complemented(ir, lhs)? == rhs).then(|| filled(ir, lhs, bits))?).map(Folded::from)
}

pub fn fold_exclusive_or(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    if lhs == rhs {
        return filled(ir, lhs, 0).map(Folded::from);
    }
    let cancelled = |inner, outer| other(operands_of::<XOrIOp>(ir, inner)?, outer);
    is_splat_of(ir, rhs, 0).then_some(lhs).or_else(|| either_way(ir, op, cancelled)).map(Folded::from)
}

/// `ext(a) & ext(b)` becomes `ext(a & b)`, and likewise for `|` and `^`.
pub fn widen_after_bitwise(b: &mut Builder, op: Operation) -> Option<()> {
    let (narrow, is_signed) = both_extended(b, op)?;
    let state = OperationState {
        operands: narrow.into_iter().collect(),
        result_types: smallvec![narrow[0].ty(b)],
        ..op.state(b)
    };
    let combined = b.insert(&state).result(b);
    let widened = b.resize(combined, op.result(b).ty(b), is_signed);
    replace(b, op, widened)
}

/// `not (a < b)` becomes `a >= b`.
pub fn invert_comparison(b: &mut Builder, op: XOrIOp) -> Option<()> {
    let comparison = producer::<CmpIOp>(b, complemented(b, op.result(b))?)?;
    let inverted = b.cmpi(comparison.predicate(b).inverted(), comparison.lhs(b), comparison.rhs(b));
    replace(b, op, inverted)
}
