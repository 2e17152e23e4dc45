//! Insertions that hide one another, change nothing, or fill a whole vector.

use std::iter::successors;

use terrace_ir::prelude::*;

use super::broadcast::common_splat;
use super::extract::fold_position;
use super::window::Window;
use super::{constant, have_same_count, listed_count, replace_by};
use crate::ub;
use crate::vector::element::part_type;
use crate::vector::*;

pub fn fold(ir: &mut Ir, op: InsertOp) -> Option<Folded> {
    let (value, dest) = (op.value(ir), op.dest(ir));
    if op.static_position(ir).is_empty() && value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    let changed = fold_position(ir, *op, dest, op.static_position(ir), op.dynamic_position(ir).into());
    let position = |op: InsertOp| (op.static_position(ir), op.dynamic_position(ir));
    if let Some(hidden) = dest.defined_by::<InsertOp>(ir).filter(|&hidden| position(hidden) == position(op)) {
        ir.set_operand_group(op, "dest", &[hidden.dest(ir)]);
        return Some(Folded::InPlace);
    }
    if op.static_position(ir).contains(&POISON_POSITION) {
        return Some(ub::poison(ir).into());
    }
    dest.constant(ir).and_then(|_| constant::inserted(ir, value, dest, &window(ir, op)?)).or(changed)
}

/// Whether its value has the sizes of what it replaces, which the verifier does not ask.
fn is_well_sized(ir: &Ir, op: InsertOp) -> bool {
    op.value(ir).ty(ir) == part_type(ir, op.dest(ir).ty(ir), op.static_position(ir).len())
}

/// What it replaces, if that is known.
fn window(ir: &Ir, op: InsertOp) -> Option<Window> {
    let position = op.static_position(ir);
    let is_known = is_well_sized(ir, op) && position.iter().all(|&entry| entry >= 0);
    is_known.then(|| Window::new(ir, op.dest(ir).ty(ir), op.value(ir).ty(ir), position))
}

/// Replacing every element only adds dimensions of size 1.
pub fn insert_of_everything(b: &mut Builder, op: InsertOp) -> Option<()> {
    let value = op.value(b);
    (is_well_sized(b, op) && have_same_count(b, value.ty(b), op.dest(b).ty(b))).then_some(())?;
    replace_by(b, op, |b, ty| b.broadcast(value, ty))
}

/// Putting copies of a scalar among copies of the same scalar gives copies of it.
pub fn insert_of_same_splat(b: &mut Builder, op: InsertOp) -> Option<()> {
    let scalar = common_splat(b, op.value(b), op.dest(b))?;
    replace_by(b, op, |b, ty| b.broadcast(scalar, ty))
}

/// A chain of insertions that leaves nothing of the first vector is a list of elements.
pub fn inserts_to_elements(b: &mut Builder, op: InsertOp) -> Option<()> {
    let (result, ctx) = (op.result(b), b.ctx);
    let is_last = !result.users(b).any(|user| user.cast::<InsertOp>(b).is_some_and(|next| next.dest(b) == result));
    let count = listed_count(b, result.ty(b)).filter(|_| is_last)?;
    let shape = result.ty(b).shape(ctx);
    let (mut filled, mut needed) = (HashSet::default(), Vec::new());
    for insert in successors(Some(op), |insert| insert.dest(b).defined_by(b)) {
        let window = window(b, insert).filter(|_| insert == op || insert.result(b).has_one_use(b))?;
        if filled.len() < count {
            filled.extend(window.places(shape));
            needed.push((insert.value(b), window));
        }
    }
    (filled.len() == count).then_some(())?;
    let mut elements = vec![result; count];
    for (value, window) in needed.into_iter().rev() {
        let is_vector = value.ty(b).is_vector(b);
        let parts =
            if is_vector { ToElementsOp::build(b, value).finish().elements(b).to_values() } else { smallvec![value] };
        window.places(shape).zip(parts).for_each(|(place, part)| elements[place] = part);
    }
    replace_by(b, op, |b, ty| b.assemble(&elements, ty))
}
