//! Freeing a `linalg.generic` from operands that it does not need.

use terrace_dialects::linalg::{GenericOp, unused_dims};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::tensor::EmptyOp;
use terrace_ir::prelude::*;

use crate::linalg::nest::{Nest, Operand};

/// An output that is not read, and of which every element is written, only gives a shape.
pub fn overwrite_empty(b: &mut Builder, op: GenericOp) -> Option<()> {
    let nest = Nest::of(b, op).filter(|nest| nest.op.has_pure_tensor_semantics(b))?;
    let (ranges, mut changed) = (nest.op.static_loop_ranges(b), None);
    for (position, output) in nest.outputs.iter().enumerate() {
        let ty = output.value.ty(b);
        let is_covered = output.map.is_projected_permutation()
            && unused_dims(&output.map).iter().all(|&other| ranges[other as usize] > 0);
        if is_covered
            && !output.is_read(b)
            && ty.encoding(b).is_none()
            && output.value.defined_by::<EmptyOp>(b).is_none()
        {
            let sizes = b.dynamic_sizes(output.value);
            let empty = EmptyOp::build(b, &sizes).returning(&[ty]).value();
            b.set_operand(op, nest.inputs.len() + position, empty);
            changed = Some(());
        }
    }
    changed
}

/// Drops the inputs that are not read, and those that repeat an earlier one.
pub fn drop_needless_inputs(b: &mut Builder, op: GenericOp) -> Option<()> {
    let mut nest = Nest::of(b, op)?;
    let (count, mut position) = (nest.inputs.len(), 0);
    let mut earlier = HashMap::default();
    while let Some(input) = nest.inputs.get(position).cloned() {
        if let Some(&first) = earlier.get(&(input.value, input.map.clone())) {
            b.replace_uses(nest.inputs.remove(position).argument?, first);
        } else if input.is_read(b) || !remove(b, &mut nest, |nest| &mut nest.inputs, position) {
            earlier.insert((input.value, input.map), input.argument?);
            position += 1;
        }
    }
    (nest.inputs.len() < count).then(|| nest.replace(b))?
}

/// Drops an output whose result is not used, or is the same as an earlier one.
pub fn drop_needless_outputs(b: &mut Builder, op: GenericOp) -> Option<()> {
    let mut nest = Nest::of(b, op).filter(|nest| nest.op.has_pure_tensor_semantics(b))?;
    let mut yielded = Values::from(nest.op.body(b).yielded(b));
    let (outputs, mut results) = (nest.outputs.clone(), op.results(b).to_values());
    let twin = |position: usize| {
        let key =
            |at: usize| Some((outputs[at].value, &outputs[at].map, yielded[at])).filter(|_| !outputs[at].is_read(b));
        (0..position).find(|&other| key(other).is_some() && key(other) == key(position))
    };
    let is_dead =
        |position: usize| results[position].is_unused(b) && only_feeds_itself(b, &outputs[position], yielded[position]);
    let is_needless = |&position: &usize| twin(position).is_some() || is_dead(position);
    let position = (0..outputs.len())
        .filter(is_needless)
        .find(|&position| remove(b, &mut nest, |nest| &mut nest.outputs, position))?;
    if let Some(first) = twin(position) {
        b.replace_uses(results[position], results[first]);
    }
    let (update, _) = (yielded.remove(position), results.remove(position));
    nest.set_yielded(b, &yielded);
    if outputs[position].is_read(b) {
        b.ir.erase(update.defining_op(b)?);
    }
    let new = nest.rebuild(b);
    results.into_iter().zip(new.results(b)).for_each(|(old, new)| b.replace_uses(old, new));
    b.erase(op);
    Some(())
}

/// Whether the old element of an output is used for nothing but the `new` one, in at most one step.
fn only_feeds_itself(ir: &Ir, output: &Operand, new: Value) -> bool {
    let update = new.defining_op(ir).filter(|op| op.results(ir).len() == 1 && op.is_removable(ir));
    let is_sole_use =
        |old: Value| new.has_one_use(ir) && (old == new || old.users(ir).all(|user| Some(user) == update));
    !output.is_read(ir) || output.argument.is_some_and(is_sole_use)
}

/// Removes an operand from one of the lists, unless it is needed to tell how long a loop is.
pub fn remove(ir: &Ir, nest: &mut Nest, list: fn(&mut Nest) -> &mut Vec<Operand>, position: usize) -> bool {
    let operand = list(nest).remove(position);
    let is_valid = nest.is_valid(ir);
    if !is_valid {
        list(nest).insert(position, operand);
    }
    is_valid
}
