//! `affine.apply`, minimums and maximums, and composing into the map of any operation.

use crate::ub;
use terrace_ir::affine::Operator::{CeilDiv, FloorDiv, Mod};
use terrace_ir::prelude::*;

use crate::affine::apply::map_of;
use crate::affine::compose::is_founded;
use crate::affine::{AppliedMap, ApplyOp, MaxOp, is_valid_dimension, is_valid_symbol};

/// How many times a map is simplified in search of a form that stays.
const MAX_ROUNDS: usize = 16;

/// An application of a map that picks one operand, or whose result is constant, is that.
pub fn fold_apply(ir: &mut Ir, op: ApplyOp) -> Option<Folded> {
    let map = op.map(ir);
    match map.input_position(map.results.first()?) {
        Some(position) => Some(op.inputs(ir)[position].into()),
        None if divides_by_zero(ir, op) => Some(ub::poison(ir).into()),
        None => Some(ir.integer_attribute(Type::INDEX, with_known_results(ir, *op).as_constant()?).into()),
    }
}

/// Whether it divides a constant by 0, or takes its remainder by less than 1.
fn divides_by_zero(ir: &Ir, op: ApplyOp) -> bool {
    let map = op.map(ir);
    let Some(inputs) = op.inputs(ir).iter().map(|input| input.constant_integer(ir)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let value = |expr: &AffineExpr| expr.evaluate(&inputs[..map.dims], &inputs[map.dims..]);
    map.results[0].any(&mut |part| {
        matches!(
            part.as_binary().map(|(operator, _, divisor)| (operator, value(divisor))),
            Some((FloorDiv | CeilDiv, Some(0)) | (Mod, Some(..=0)))
        )
    })
}

/// A minimum or maximum of constants is a constant, and that of one operand is the operand.
pub fn fold_extreme(ir: &mut Ir, op: Operation) -> Option<Folded> {
    let map = with_known_results(ir, op);
    if let ([AffineExpr::Symbol(0)], &[only]) = (&map.results[..], op.operands(ir)) {
        return Some(only.into());
    }
    if let Some(constants) = map.as_constants() {
        let extreme = constants.into_iter().reduce(if op.is::<MaxOp>(ir) { i64::max } else { i64::min })?;
        return Some(ir.integer_attribute(Type::INDEX, extreme).into());
    }
    (map != *map_of(ir, op)).then(|| ir.set_attribute(op, "map", map)).map(|()| Folded::InPlace)
}

/// The map of `op`, with each result that depends only on constant operands evaluated.
fn with_known_results(ir: &Ir, op: Operation) -> AffineMap {
    let map = map_of(ir, op);
    let constants: SmallVec<[_; 4]> = op.operands(ir).iter().map(|operand| operand.constant_integer(ir)).collect();
    let point: SmallVec<[_; 4]> = constants.iter().map(|constant| constant.unwrap_or(0)).collect();
    let (dims, symbols) = point.split_at(map.dims);
    map.map_results(map.dims, map.symbols, |result| {
        let varies = result.any(&mut |part| map.input_position(part).is_some_and(|at| constants[at].is_none()));
        result.evaluate(dims, symbols).filter(|_| !varies).map_or_else(|| result.clone(), AffineExpr::Constant)
    })
}

/// Composes into the `map` of an operation whose last operands are its inputs.
pub fn compose_map(b: &mut Builder, op: Operation) -> Option<()> {
    let new = settle(applied_map(b, op)?, |map| map.composed(b, op).narrowed(b))?;
    set_applied_map(b, op, new)
}

/// The minimum or maximum of one expression is an `affine.apply`.
pub fn apply_only_result(b: &mut Builder, op: Operation) -> Option<()> {
    let AppliedMap { map, operands } = applied_map(b, op).filter(|applied| applied.map.results.len() == 1)?;
    let is_counter = |&value: &Value| is_valid_dimension(b, value, op) && !is_valid_symbol(b, value, op);
    if operands[map.dims..].iter().any(is_counter) {
        return None;
    }
    let value = ApplyOp::build(b, &operands).with("map", map).value();
    b.replace(op, &[value]);
    Some(())
}

pub fn drop_repeated_results(b: &mut Builder, op: Operation) -> Option<()> {
    let map = map_of(b, op).without_duplicates();
    (map != *map_of(b, op)).then(|| b.set_attribute(op, "map", map))
}

/// A minimum of minimums is one minimum, and likewise for maximums.
pub fn merge_nested_extremes(b: &mut Builder, op: Operation) -> Option<()> {
    let (old, mut merged) = (map_of(b, op), applied_map(b, op)?);
    let nested = |result: &AffineExpr| {
        let source = op.operands(b)[old.input_position(result)?].defining_op(b)?;
        (source.name(b) == op.name(b) && is_founded(b, source)).then_some(source)
    };
    old.results.iter().find_map(nested)?;
    merged.map.results.retain(|result| nested(result).is_none());
    for source in old.results.iter().filter_map(nested) {
        let results = merged.import(&applied_map(b, source)?);
        merged.map.results.extend(results);
    }
    set_applied_map(b, op, merged)
}

/// Orders linear results by their coefficients, so that equal minimums and maximums look alike.
pub fn sort_results(b: &mut Builder, op: Operation) -> Option<()> {
    let map = map_of(b, op);
    let row = |result: &AffineExpr| result.linear_coefficients(map.dims, map.symbols);
    let rows: Vec<_> = map.results.iter().map(row).collect::<Option<_>>()?;
    let mut order: Vec<_> = (0..rows.len()).collect();
    sort_by_key(&mut order, |&position| &rows[position]);
    (!rows.is_sorted()).then(|| b.set_attribute(op, "map", map.sub_map(order)))
}

fn applied_map(ir: &Ir, op: Operation) -> Option<AppliedMap> {
    let (map, operands) = (op.attribute(ir, "map")?.as_affine_map(ir)?, op.operands(ir));
    Some(AppliedMap::new(map, &operands[operands.len() - map.inputs()..]))
}

fn set_applied_map(ir: &mut Ir, op: Operation, new: AppliedMap) -> Option<()> {
    let group = op.declaration(ir).operands.last()?.name;
    ir.set_attribute(op, "map", new.map);
    ir.set_operand_group(op, group, &new.operands);
    Some(())
}

/// Simplifies until a form comes up again, and gives it unless it is the first. Some orders of
/// terms turn into each other, so a pattern that took one step at a time might never rest.
pub(super) fn settle(first: AppliedMap, simplify: impl Fn(&AppliedMap) -> AppliedMap) -> Option<AppliedMap> {
    let mut forms = vec![first];
    while forms.len() <= MAX_ROUNDS {
        let next = simplify(forms.last()?);
        if forms.contains(&next) {
            return (next != forms[0]).then_some(next);
        }
        forms.push(next);
    }
    forms.pop().filter(|last| last.operands != forms[0].operands)
}
