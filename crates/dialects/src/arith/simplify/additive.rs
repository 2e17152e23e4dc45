//! Sums and differences of integers.

use terrace_ir::sign_extend;

use super::*;

pub fn fold_sum(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    let restored = |difference, addend| {
        operands_of::<SubIOp>(ir, difference).filter(|&[_, taken]| taken == addend).map(|[whole, _]| whole)
    };
    is_splat_of(ir, rhs, 0).then_some(lhs).or_else(|| either_way(ir, op, restored)).map(Folded::from)
}

pub fn fold_difference(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let [lhs, rhs] = op.operand_array(ir);
    if lhs == rhs {
        return filled(ir, lhs, 0).map(Folded::from);
    }
    is_splat_of(ir, rhs, 0).then_some(lhs).or_else(|| other(operands_of::<AddIOp>(ir, lhs)?, rhs)).map(Folded::from)
}

pub fn fold_extended_sum(ir: &mut Ir, op: AddUIExtendedOp) -> Option<Folded> {
    let no_carry = is_splat_of(ir, op.rhs(ir), 0).then(|| filled(ir, op.overflow(ir), 0))??;
    Some(Folded::To(smallvec![op.lhs(ir).into(), FoldResult::Constant(no_carry)]))
}

/// A sum or a difference with a constant: `±value ± constant`.
#[derive(Clone, Copy)]
struct Offset {
    value: Value,
    negates: bool,
    constant: u128,
    subtracts: bool,
}

impl Offset {
    fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let is_difference = op.is::<SubIOp>(ir);
        let [lhs, rhs] = (is_difference || op.is::<AddIOp>(ir)).then(|| op.operand_array(ir))?;
        Some(match splat(ir, rhs) {
            Some(constant) => Self { value: lhs, negates: false, constant, subtracts: is_difference },
            None => Self { value: rhs, negates: is_difference, constant: splat(ir, lhs)?, subtracts: false },
        })
    }

    /// Its result for `value`, where `read` gives the number that the constant's bits stand for.
    fn apply(self, value: i128, read: &dyn Fn(u128) -> i128) -> i128 {
        negated_if(self.negates, value).wrapping_add(negated_if(self.subtracts, read(self.constant)))
    }
}

fn negated_if(negates: bool, value: i128) -> i128 {
    if negates { value.wrapping_neg() } else { value }
}

/// `(x + 1) + 2` becomes `x + 3`, `2 - (x - 1)` becomes `3 - x`, and so on. A promise not to wrap
/// around is kept unless the new constant has itself wrapped.
pub fn merge_offsets(b: &mut Builder, op: Operation) -> Option<()> {
    let outer = Offset::of(b, op)?;
    let first = definition(b, outer.value)?;
    let inner = Offset::of(b, first).filter(|inner| inner.value != op.result(b))?;
    // Two subtractions stay one, as upstream has it.
    let (value, negates, subtracts) = (inner.value, outer.negates != inner.negates, outer.subtracts && inner.subtracts);
    let width = width(b, value);
    let total = |read: &dyn Fn(u128) -> i128| negated_if(subtracts, outer.apply(inner.apply(0, read), read));
    let (signed, unsigned) = (total(&|bits| sign_extend(bits, width)), total(&|bits| bits as i128));
    // Where the unsigned constant wraps the other way, the old result was always poison.
    let flags = kept_flags(
        shared_flags(b, op, first),
        width < 127 && sign_extend(signed as u128, width) == signed,
        width < 127 && if negates { unsigned >> width <= 0 } else { unsigned >= 0 },
    );
    let constant = b.splat(value.ty(b), signed as u128);
    let merged = match negates {
        true => SubIOp::build(b, constant, value).with("overflowFlags", flags).folded(),
        false if subtracts => SubIOp::build(b, value, constant).with("overflowFlags", flags).folded(),
        false => AddIOp::build(b, value, constant).with("overflowFlags", flags).folded(),
    };
    replace(b, op, merged)
}

/// `x + y * -1` becomes `x - y`.
pub fn subtract_negated_term(b: &mut Builder, op: AddIOp) -> Option<()> {
    let (whole, [taken, _]) = either_way(b, *op, |whole, term| {
        Some((whole, operands_of::<MulIOp>(b, term).filter(|&[_, factor]| is_splat_of(b, factor, ALL_ONES))?))
    })?;
    let difference = b.subi(whole, taken);
    replace(b, op, difference)
}

/// `(a - b) - a` becomes `0 - b`.
pub fn cancel_minuend(b: &mut Builder, op: SubIOp) -> Option<()> {
    let inner = producer::<SubIOp>(b, op.lhs(b)).filter(|inner| inner.lhs(b) == op.rhs(b))?;
    let (taken, flags) = (inner.rhs(b), shared_flags(b, *op, *inner));
    let zero = b.constant(filled(b, taken, 0)?);
    let negated = SubIOp::build(b, zero, taken).with("overflowFlags", flags).folded();
    replace(b, op, negated)
}

/// An `addui_extended` whose carry is unused becomes an `addi`.
pub fn drop_unused_carry(b: &mut Builder, op: AddUIExtendedOp) -> Option<()> {
    let sum = op.overflow(b).is_unused(b).then(|| b.addi(op.lhs(b), op.rhs(b)))?;
    b.replace(op, &[sum, sum]);
    Some(())
}
