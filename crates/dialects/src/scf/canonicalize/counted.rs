//! Canonical forms of `scf.for`.

use terrace_ir::prelude::*;

use super::{is_idle, replace_by_region, set_yielded};
use crate::machine::keep_serial;
use crate::scf::ForOp;
use crate::shaped::{ShapeBuilder, set_result_type};
use crate::tensor::{CastOp, before_cast, destination_of};

/// A loop that never runs is its initial values, and one that runs once is its body. A step that is not
/// positive is not allowed, and is taken to mean that it never runs.
pub fn inline_short_loop(b: &mut Builder, op: ForOp) -> Option<()> {
    let is_stuck = op.step(b).constant_integer(b).is_some_and(|step| step == 0 || step < 0 && !op.is_unsigned(b));
    let (count, initial) = (if is_stuck { 0 } else { op.trip_count(b)? }, Values::from(op.initial(b)));
    match count {
        0 => b.replace(op, &initial),
        1 => {
            let body = op.body(b);
            keep_serial(b, body);
            replace_by_region(b, *op, op.region(b), &[&[op.lower_bound(b)], &initial[..]].concat())
        }
        _ => return None,
    }
    Some(())
}

/// A loop that is sure to run, and only yields values from outside, is those values.
pub fn erase_empty_loop(b: &mut Builder, op: ForOp) -> Option<()> {
    let body = Some(op.body(b)).filter(|&body| is_idle(b, body))?;
    let yielded = Values::from(body.yielded(b));
    (op.trip_count(b)? > 0 && yielded.iter().all(|value| value.argument_of(b) != Some(body)))
        .then(|| b.replace(op, &yielded))
}

/// A loop that starts from a cast tensor and never changes its shape carries the more exact type.
pub fn carry_uncast_tensor(b: &mut Builder, op: ForOp) -> Option<()> {
    let mut sources =
        op.initial(b).iter().enumerate().filter_map(|(index, &value)| Some((index, before_cast(b, value)?)));
    let (index, source) = sources.find(|&(index, _)| keeps_shape(b, op, index))?;
    let (mut initial, ty, body) = (Values::from(op.initial(b)), source.ty(b), op.body(b));
    initial[index] = source;
    b.set_operand_group(op, "initial", &initial);
    let (carried, result) = (op.carried(b)[index], op.results(b).get(index));
    [carried, result].into_iter().for_each(|tensor| set_result_type(b, tensor, ty));
    let (mut yielded, end) = (Values::from(body.yielded(b)), InsertionPoint::before_terminator(b, body));
    yielded[index] = b.at(end).cast_to(yielded[index], ty);
    set_yielded(b, body, &yielded);
    Some(())
}

/// Whether the tensor that the loop yields at `index` is sure to have the shape that it started with.
fn keeps_shape(ir: &Ir, op: ForOp, index: usize) -> bool {
    let (initial, carried) = (op.initial(ir)[index], op.carried(ir)[index]);
    let exact = before_cast(ir, initial).map(|source| source.ty(ir)).filter(|ty| ty.has_static_shape(ir));
    std::iter::successors(Some(op.body(ir).yielded(ir)[index]), |&tensor| shape_source(ir, tensor))
        .any(|tensor| tensor == carried || tensor == initial || Some(tensor.ty(ir)) == exact)
}

/// The operand of the same shape that `tensor` is a cast or an update of.
fn shape_source(ir: &Ir, tensor: Value) -> Option<Value> {
    let index = tensor.defining_op(ir).map(|_| tensor.position(ir))?;
    match tensor.defined_by::<ForOp>(ir) {
        Some(inner) => keeps_shape(ir, inner, index).then(|| inner.initial(ir)[index]),
        None => tensor.defined_by::<CastOp>(ir).map(|cast| cast.source(ir)).or_else(|| destination_of(ir, tensor)),
    }
}
