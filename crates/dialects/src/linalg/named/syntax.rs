//! The text of a named operation: `kind=… indexing_maps = […] {…} ins(…) outs(…) -> …`, with no body.

use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::indexing::{maps_attribute, usual_maps};
use super::{Definition, Formula, Function, INDEXING_MAPS, Indexing, MEMOIZED_MAPS, stores_maps};
use crate::linalg::LinalgOp;
use crate::linalg::syntax::{add_body, parse_operands, print_operands, print_results};

pub(super) fn parse<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (definition, mut kind) = (Definition::of(state.info.declaration), None);
    if definition.formula == Formula::ApplyKind {
        kind = Some(parse_setting::<Function>(p, state, "kind")?);
    }
    if definition.indexing == Indexing::Given || stores_maps(state.info.declaration) && p.is(INDEXING_MAPS) {
        parse_setting::<ArrayOf<Map>>(p, state, INDEXING_MAPS)?;
    }
    let start = p.here();
    parse_operands(p, state)?;
    p.attributes(state)?;
    state.result_types = p.arrow_types()?;
    let inputs = definition.formula.choose(kind).input_count().unwrap_or_default();
    if state.operands.len() != inputs + 1 {
        let message =
            format!("the `{}` before this needs {} and 1 output", state.info.name(), counted(inputs, "input"));
        return Err(p.error(message).note(
            p,
            state.location,
            format_args!("it has {}", counted(state.operands.len(), "operand")),
        ));
    }
    let body = add_body(p, state);
    let outcome = definition.complete(&mut Builder::new(p, InsertionPoint::at_end(body), state.location), state);
    outcome.map_err(|error| error.at(start.position(p)))
}

pub(super) fn print(p: &mut Printer, op: LinalgOp) {
    let (ir, mut written) = (p.ir, SmallVec::<[_; 4]>::from_elem(MEMOIZED_MAPS, 1));
    if let Some(elementwise) = op.cast::<super::pointwise::ElementwiseOp>(ir) {
        p.text(" kind=").attribute(elementwise.kind(ir).attribute(ir));
        written.push("kind");
    }
    if stores_maps(op.declaration(ir)) {
        if let Some(maps) =
            op.attribute(ir, INDEXING_MAPS).filter(|&maps| maps != maps_attribute(ir, usual_maps(ir, *op)))
        {
            p.text(" indexing_maps = ").attribute(maps);
        }
        written.push(INDEXING_MAPS);
    }
    print_operands(p.attributes(op, &written), op);
    print_results(p, op);
}

/// Reads `name = value`, and sets that attribute.
fn parse_setting<'c, C: AttributeClass>(
    p: &mut Parser<'_, 'c>,
    state: &mut OperationState,
    name: &str,
) -> Result<C::Value<'c>> {
    if !p.eat(name) {
        return Err(p.unexpected(format_args!("`{name}`")));
    }
    p.expect("=")?;
    let value = p.attribute()?;
    state.set(p, name, value);
    C::get(p.ir.ctx, value).ok_or_else(|| p.error(format_args!("the `{name}` before this must be {}", C::SUMMARY)))
}
