//! What a named operation must satisfy, beyond being structured.

use terrace_ir::NamedAttribute;
use terrace_ir::declare::AttributeClass;
use terrace_ir::declare::prelude::*;

use super::indexing::{WindowSteps, memoized_maps, usual_maps};
use super::{Definition, Formula, Function, Indexing, MEMOIZED_MAPS, stores_maps};
use crate::linalg::structured::element_type;
use crate::linalg::verify::{verify_map_count, verify_structure};
use crate::linalg::{IteratorType, LinalgOp};

pub(super) fn verify(ir: &Ir, op: LinalgOp) -> Result {
    let &Definition { indexing, formula } = Definition::of(op.declaration(ir));
    let kind = op.attribute(ir, "kind").and_then(|kind| Function::get(ir, kind));
    let inputs = formula.choose(kind).input_count().unwrap_or_default();
    ensure!(
        ir,
        op,
        op.inputs(ir).len() == inputs && op.outputs(ir).len() == 1,
        "needs {} and 1 output",
        counted(inputs, "input")
    );
    for (name, steps) in
        op.inherent_attributes(ir).filter_map(|(name, value)| Some((name, WindowSteps::get(ir, value)?)))
    {
        let rank = indexing.window_rank();
        ensure!(ir, op, steps.len() == rank, "needs {} in its `{name}`, not {}", counted(rank, "number"), steps.len());
        ensure!(ir, op, !steps.contains(&0), "cannot have 0 in its `{name}`");
    }
    match (indexing, formula) {
        (_, Formula::Fill) => verify_fill(ir, op),
        (Indexing::Given, _) => verify_given_maps(ir, op),
        (Indexing::Letters(_), _) if stores_maps(op.declaration(ir)) => verify_replaced_maps(ir, op),
        _ => Ok(()),
    }
}

pub(super) fn verify_regions(ir: &Ir, op: LinalgOp) -> Result {
    verify_structure(ir, op)?;
    let definition = Definition::of(op.declaration(ir));
    let is_contraction = definition.formula == Formula::MultiplyAdd && definition.indexing.window_rank() == 0;
    ensure!(
        ir,
        op,
        !is_contraction || multiplies_and_adds(ir, op.body(ir)).is_some(),
        "needs a body that adds the product of its inputs to its output, and does nothing else"
    );
    Ok(())
}

/// The only attribute with this dialect's prefix is a copy of an operation's maps.
pub(in crate::linalg) fn verify_dialect_attribute(
    ir: &Ir,
    op: Operation,
    site: AttributeSite,
    entry: NamedAttribute,
) -> Result {
    let name = entry.name.as_str(ir);
    if site != AttributeSite::Operation {
        return Ok(());
    }
    ensure!(ir, op, name == MEMOIZED_MAPS, "has the attribute `{name}`, which the `linalg` dialect does not define");
    if let Some((_, maps)) = op.interface::<Definition>(ir).and_then(|_| memoized_maps(ir, op)) {
        ensure!(ir, op, entry.value == maps, "needs its `{name}` to be left out, or to be `{}`", maps.display(ir));
    }
    Ok(())
}

fn verify_fill(ir: &Ir, op: LinalgOp) -> Result {
    let [value, output] = op.operand_array(ir);
    let (given, element) = (value.ty(ir), element_type(ir, output));
    ensure!(ir, op, given == element, "needs a value of type `{}`, not `{}`", element.display(ir), given.display(ir));
    Ok(())
}

/// The loops that a map's results are, if each is a different one.
fn distinct_loops(ir: &Ir, op: LinalgOp, map: &AffineMap) -> Result<Vec<usize>> {
    let loops = map.dim_positions().filter(|_| map.is_projected_permutation());
    loops.ok_or_else(|| {
        op.error(ir, format_args!("needs each subscript to be a different loop counter, unlike in `{map}`"))
    })
}

/// Checks the maps of `linalg.contract`: a loop is reduced only if both inputs use it, and some loop is.
fn verify_given_maps(ir: &Ir, op: LinalgOp) -> Result {
    let maps = op.indexing_maps(ir);
    verify_map_count(ir, *op, maps.len())?;
    let loops = maps.iter().map(|map| distinct_loops(ir, op, map)).collect::<Result<Vec<_>>>()?;
    let (iterators, inputs) = (op.iterator_types(ir), &loops[..op.inputs(ir).len()]);
    for position in (0..iterators.len()).filter(|&position| iterators[position] == IteratorType::Reduction) {
        let is_shared = inputs.iter().all(|input| input.contains(&position));
        ensure!(ir, op, is_shared, "needs `d{position}` to subscript either its output or both its inputs");
    }
    ensure!(
        ir,
        op,
        iterators.contains(&IteratorType::Reduction),
        "needs a loop that its output does not use, to sum over"
    );
    Ok(())
}

/// Checks the maps of a matrix product. An input's may transpose its matrix, or leave out loops
/// other than the innermost reduction, to broadcast it.
fn verify_replaced_maps(ir: &Ir, op: LinalgOp) -> Result {
    let (maps, usual) = (op.indexing_maps(ir), usual_maps(ir, *op));
    verify_map_count(ir, *op, maps.len())?;
    let is_batched = usual[0].results.len() > 2;
    for (position, (map, usual)) in maps.iter().zip(&usual).enumerate().filter(|(_, (map, usual))| map != usual) {
        let (given, usual_loops) = (distinct_loops(ir, op, map)?, distinct_loops(ir, op, usual)?);
        let fits = match position < op.inputs(ir).len() {
            false => !is_batched || given == usual_loops,
            true if given.len() < usual_loops.len() => {
                given.contains(&(usual.dims - 1)) && usual_loops.iter().filter(|kept| given.contains(kept)).eq(&given)
            }
            true => given.iter().all(|own| usual_loops.contains(own)) && (!is_batched || given[0] == usual_loops[0]),
        };
        ensure!(ir, op, fits, "cannot use `{map}` in place of `{usual}`; `linalg.contract` allows more maps");
    }
    Ok(())
}

/// Whether `body` yields `out + a * b`, apart from conversions.
fn multiplies_and_adds(ir: &Ir, body: Block) -> Option<()> {
    let (&[lhs, rhs, out], &[yielded]) = (body.arguments(ir), body.yielded(ir)) else { return None };
    let unconverted = |&value: &Value| {
        let op = value.defining_op(ir).filter(|op| op.operands(ir).len() == 1 && op.has_no_effects(ir))?;
        op.operands(ir).first().copied()
    };
    // Dominance is checked later, so the chain might be a cycle.
    let limit = body.operations(ir).count();
    let source = |value| std::iter::successors(Some(value), unconverted).take(limit).last().unwrap_or(value);
    let operands_of = |function: Function, value| {
        let op = source(value).defining_op(ir).filter(|&op| function.is_done_by(ir, op))?;
        <[Value; 2]>::try_from(op.operands(ir)).ok().map(|operands| operands.map(source))
    };
    let [first, second] = operands_of(Function::Add, yielded).filter(|terms| terms.contains(&out))?;
    let factors = operands_of(Function::Mul, if first == out { second } else { first })?;
    (factors == [lhs, rhs] || factors == [rhs, lhs]).then_some(())
}
