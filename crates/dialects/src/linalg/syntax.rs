//! The `ins(…) outs(…)` that structured operations share, and the bodies that their text leaves out.

use terrace_ir::declare::prelude::*;

use super::LinalgOp;
use super::structured::element_type;

/// Reads properties, attributes, `ins(…)` and `outs(…)`, each if it is there.
pub(super) fn parse_operands(p: &mut Parser, state: &mut OperationState) -> Result {
    let has_properties = p.is("<");
    if has_properties {
        let properties = p.between("<", ">", Parser::dictionary)?;
        state.set_all(p, &properties);
    }
    let start = p.here();
    p.attributes(state)?;
    for keyword in ["ins", "outs"] {
        let (operands, types) = if p.eat(keyword) { p.between("(", ")", typed_operands)? } else { Default::default() };
        p.add_operands(state, &operands, &types)?;
    }
    // An implied body is made from the attributes, so they cannot wait for the verifier.
    p.check_attributes(state, &[], if has_properties { state.location } else { start })
}

/// Writes ` ins(…) outs(…)`, without a group that is empty.
pub(super) fn print_operands(p: &mut Printer, op: LinalgOp) {
    for (opening, values) in [(" ins(", op.inputs(p.ir)), (" outs(", op.outputs(p.ir))] {
        if !values.is_empty() {
            p.text(opening).values(values).text(" : ").types_of(values).text(")");
        }
    }
}

/// Writes ` -> types`, if there are results.
pub(super) fn print_results(p: &mut Printer, op: LinalgOp) {
    let types = op.result_types(p);
    if !types.is_empty() {
        p.text(" -> ").result_types(&types);
    }
}

/// Reads the operands of an operation whose results follow from its outputs, then `name = [1, 0]`
/// if it declares such a list, then more attributes.
pub(super) fn parse_implying_results(p: &mut Parser, state: &mut OperationState) -> Result {
    parse_operands(p, state)?;
    state.result_types = super::structured::result_types(p, state.operand_group(1));
    if let [list] = state.info.declaration.attributes {
        p.expect_all(&[list.key, "="])?;
        let value = (list.parse)(p)?;
        state.set(p, list.key, value);
    }
    p.attributes(state)
}

/// Writes what [`parse_implying_results`] reads.
pub(super) fn print_implying_results(p: &mut Printer, op: LinalgOp) {
    print_operands(p, op);
    let list = op.declaration(p).attributes.first();
    if let (Some(list), &[Some(value)]) = (list, op.properties(p.ir)) {
        (list.print)(p.text(" ").text(list.key).text(" = "), value);
        p.text(" ");
    }
    p.attributes(op, list.map(|list| list.key).as_slice());
}

/// Gives `state` a region with one empty block, which takes an element of each operand.
pub(super) fn add_body(ir: &mut Ir, state: &mut OperationState) -> Block {
    let elements: Types = state.operands.iter().map(|&operand| element_type(ir, operand)).collect();
    let region = ir.create_region();
    state.regions.push(region);
    ir.append_block(region, &elements, state.location)
}

/// Names an argument of the body `in` if it is an element of an input, and `output` otherwise.
pub(super) fn name_argument(ir: &Ir, op: Operation, argument: Value, output: &'static str) -> Option<&'static str> {
    Some(if argument.position(ir) < LinalgOp::of(ir, op)?.inputs(ir).len() { "in" } else { output })
}

fn typed_operands(p: &mut Parser) -> Result<(Operands, Types)> {
    let operands = p.separated(Parser::operand)?;
    p.expect(":")?;
    Ok((operands, p.types()?))
}
