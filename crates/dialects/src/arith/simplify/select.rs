//! Selections.

use super::*;
use crate::ub::as_poison;

pub fn fold_selection(ir: &mut Ir, op: SelectOp) -> Option<Folded> {
    let [condition, yes, no] = op.operand_array(ir);
    let chosen = match splat(ir, condition) {
        Some(0) => no,
        Some(_) => yes,
        None if yes == no || as_poison(ir, no).is_some() => yes,
        None if as_poison(ir, yes).is_some() => no,
        None if yes.ty(ir) == condition.ty(ir) && is_splat_of(ir, yes, 1) && is_splat_of(ir, no, 0) => condition,
        // Choosing between two values by whether they are equal always gives the same one.
        None => match producer::<CmpIOp>(ir, condition)
            .filter(|test| other(test.operand_array(ir), yes) == Some(no))?
            .predicate(ir)
        {
            IntegerPredicate::Eq => no,
            IntegerPredicate::Ne => yes,
            _ => return None,
        },
    };
    Some(chosen.into())
}

/// A selection inside another on the same condition is already decided.
pub fn skip_decided_selection(b: &mut Builder, op: SelectOp) -> Option<()> {
    let [condition, yes, no] = op.operand_array(b);
    let inner = |value: Value| producer::<SelectOp>(b, value).filter(|&inner| inner.condition(b) == condition);
    let decided = [
        condition,
        inner(yes).map_or(yes, |inner| inner.true_value(b)),
        inner(no).map_or(no, |inner| inner.false_value(b)),
    ];
    (decided != [condition, yes, no]).then(|| b.set_operands(op, &decided))
}

/// `select(not c, a, b)` becomes `select(c, b, a)`.
pub fn swap_choices(b: &mut Builder, op: SelectOp) -> Option<()> {
    let [condition, yes, no] = op.operand_array(b);
    let condition = complemented(b, condition)?;
    b.set_operands(op, &[condition, no, yes]);
    Some(())
}

/// `select(c, 1, 0)` becomes `extui(c)`, and `select(c, 0, 1)` that of `not c`.
pub fn extend_condition(b: &mut Builder, op: SelectOp) -> Option<()> {
    let ([mut condition, yes, no], ty) = (op.operand_array(b), op.result(b).ty(b));
    (ty.is_signless_integer(b) || ty == condition.ty(b)).then_some(())?;
    match (splat(b, yes)?, splat(b, no)?) {
        (1, 0) => {}
        (0, 1) => {
            let all = b.splat(condition.ty(b), 1);
            condition = b.xori(condition, all);
        }
        _ => return None,
    }
    let widened = b.resize(condition, ty, false);
    replace(b, op, widened)
}
