//! Operations that evaluate a map.

use terrace_ir::affine::Operator;
use terrace_ir::declare::prelude::*;

use super::inputs::{Inputs, parse_attribute_as, verify_count};
use super::{canonicalize, is_valid_dimension, is_valid_symbol};

operations! {
    /// Evaluates a map that has one result.
    ApplyOp = "affine.apply"(inputs: many(INDEX)) -> (result: one(INDEX)) attributes(map: required(Map)) {
        traits: NO_EFFECTS,
        parse: parse,
        print: print,
        example: "%0 = affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%i)[%n]",
        verify: verify_apply,
        is_speculatable: has_safe_divisors,
        fold: canonicalize::fold_apply,
        canonicalize: [pattern!(canonicalize::compose_map)],
    }

    /// Gives the smallest of the results of a map.
    MinOp = "affine.min"(inputs: many(INDEX)) -> (result: one(INDEX)) attributes(map: required(Map)) {
        traits: NO_EFFECTS,
        parse: parse,
        print: print,
        example: "%0 = affine.min affine_map<(d0)[s0] -> (d0 + 32, s0)>(%i)[%n]",
        verify: verify_extreme,
        is_speculatable: has_safe_divisors,
        fold: canonicalize::fold_extreme,
        canonicalize: EXTREME_PATTERNS,
    }

    /// Gives the largest of the results of a map.
    MaxOp = "affine.max"(inputs: many(INDEX)) -> (result: one(INDEX)) attributes(map: required(Map)) {
        traits: NO_EFFECTS,
        parse: parse,
        print: print,
        example: "%0 = affine.max affine_map<(d0) -> (d0 - 1, 0)>(%i)",
        verify: verify_extreme,
        is_speculatable: has_safe_divisors,
        fold: canonicalize::fold_extreme,
        canonicalize: EXTREME_PATTERNS,
    }
}

const EXTREME_PATTERNS: [Pattern; 5] = [
    pattern!(canonicalize::apply_only_result),
    pattern!(canonicalize::drop_repeated_results),
    pattern!(canonicalize::merge_nested_extremes),
    pattern!(canonicalize::compose_map),
    pattern!(canonicalize::sort_results),
];

/// The map of any of the three operations, which have the same fields.
pub(super) fn map_of<'c>(ir: &Ir<'c>, op: Operation) -> &'c AffineMap {
    ApplyOp(op).map(ir)
}

fn has_safe_divisors(ir: &Ir, op: Operation) -> bool {
    let may_fail = &mut |part: &AffineExpr| match part.as_binary() {
        None | Some((Operator::Add | Operator::Mul, ..)) => false,
        Some((_, _, divisor)) => divisor.as_constant().is_none_or(|divisor| divisor <= 0),
    };
    !map_of(ir, op).results.iter().any(|result| result.any(may_fail))
}

fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let ((attribute, map), inputs) = (parse_attribute_as::<Map>(p)?, Inputs::parse(p)?);
    // Upstream lets a minimum or a maximum write its symbols among its dimensions.
    let operands = match std::ptr::eq(state.info.declaration, ApplyOp::DECLARATION) {
        true => inputs.matching(p, state.location, map.dims, map.symbols)?,
        false => inputs.operands,
    };
    p.add_operands_of(state, &operands, Type::INDEX)?;
    state.result_types.push(Type::INDEX);
    state.set(p, "map", attribute);
    p.attributes(state)
}

fn print(p: &mut Printer, op: Operation) {
    let ir = p.ir;
    p.text(" ").attribute(op.attribute(ir, "map").expect("the verifier checks declared attributes"));
    Inputs::print(p, op.operands(ir), map_of(ir, op).dims);
    p.attributes(op, &["map"]);
}

fn verify_apply(ir: &Ir, op: ApplyOp) -> Result {
    let (map, inputs) = (op.map(ir), op.inputs(ir));
    verify_count(ir, *op, inputs, map.inputs(), "map")?;
    ensure!(ir, op, map.results.len() == 1, "needs a map with one result, not {}", map.results.len());
    // A value that is neither is allowed: the result is then no use to an affine operation.
    for (position, &value) in inputs[map.dims..].iter().enumerate() {
        let is_misplaced = !is_valid_symbol(ir, value, *op) && is_valid_dimension(ir, value, *op);
        ensure!(ir, op, !is_misplaced, "takes as `s{position}` a value that varies with a loop: make it a dimension");
    }
    Ok(())
}

fn verify_extreme(ir: &Ir, op: Operation) -> Result {
    let map = map_of(ir, op);
    verify_count(ir, op, op.operands(ir), map.inputs(), "map")?;
    ensure!(ir, op, !map.results.is_empty(), "needs a map with at least one result");
    Ok(())
}
