//! `fold-views`: accesses a buffer itself in place of a slice or a reshape of it, and spells out a strided copy, so
//! that the passes after it see every element that is touched.
//!
//! ```mlir
//! %inner = memref.subview %m[1, 1] [6, 6] [1, 1]
//! %0 = memref.load %inner[%i, %j]                  =>   %0 = memref.load %m[%i + 1, %j + 1]
//! ```
//!
//! A view that might stop the run is left, since it would otherwise be erased with its check.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::memref::{CopyOp, LoadOp, StoreOp, SubViewOp};
use terrace_dialects::shaped::{Regrouping, ShapeBuilder};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;
use terrace_polyhedra::Linear;

use crate::analysis::{Access, Domain};
use crate::optimize::loops::enter_loop;

/// The pass.
pub static FOLD_VIEWS: Pass = Pass {
    name: "fold-views",
    summary: "Folds the views that cannot fail into the indices of their accesses, and writes strided copies as loops.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// A copy of more dimensions is left, so that loops do not nest too deeply.
const MAX_RANK: usize = 8;

/// For each dimension of a source: a start, and the dimensions of the view that step along it, with their strides.
type Placement = Vec<(FoldResult, Vec<(usize, i64)>)>;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    for copy in root.find_all::<CopyOp>(pass) {
        spell_out(&mut Builder::rewriting(pass, copy), copy);
    }
    let is_view = |op: &Operation| op.results(pass).len() == 1 && op.result(pass).ty(pass).is_memref(pass);
    for view in root.preorder(pass).filter(is_view).collect::<Vec<_>>().into_iter().rev() {
        let found = match view.cast::<SubViewOp>(pass) {
            Some(slice) => of_slice(&mut Builder::rewriting(pass, view), slice),
            None => of_reshape(pass, view.result(pass)),
        };
        let Some((source, placement)) = found else { continue };
        let accesses: Vec<_> = view.result(pass).users(pass).filter_map(|user| Access::of(pass, user)).collect();
        for access in accesses.into_iter().filter(|access| access.memref == view.result(pass)).collect::<Vec<_>>() {
            let b = &mut Builder::rewriting(pass, access.op);
            let index = |(start, steps): &(FoldResult, Vec<(usize, i64)>)| {
                steps.iter().fold(b.index_of(*start), |sum, &(dimension, stride)| {
                    let stride = b.index(stride);
                    let step = b.muli(access.indices[dimension], stride);
                    b.addi(step, sum)
                })
            };
            let indices: Values = placement.iter().map(index).collect();
            access.redirect(b, source, &indices);
        }
        if view.is_unused(pass) {
            pass.erase(view);
        }
    }
    Ok(())
}

fn spell_out(b: &mut Builder, copy: CopyOp) -> Option<()> {
    let ([source, target], shape) = (copy.operand_array(b), copy.source(b).ty(b).ranked_shape(b.ctx)?);
    let is_strided = [source, target].iter().any(|memref| memref.ty(b).layout(b).is_some());
    let is_safe = !shape.contains(&DYNAMIC) && target.ty(b).ranked_shape(b) == Some(shape);
    let has_room = shape.len() <= MAX_RANK && copy.ancestors(b).count() + MAX_RANK < terrace_ir::MAX_NESTING;
    (is_strided && is_safe && has_room).then_some(())?;
    let (zero, sizes) = (b.index(0), shape.iter().map(|&size| b.index(size)).collect::<Values>());
    let count = |(&size, &known)| if known == 1 { zero } else { enter_loop(b, zero, size).induction_variable(b) };
    let indices: Values = sizes.iter().zip(shape).map(count).collect();
    let element = LoadOp::build(b, source, &indices).value();
    StoreOp::build(b, element, target, &indices).finish();
    b.erase(copy);
    Some(())
}

fn of_slice(b: &mut Builder, op: SubViewOp) -> Option<(Value, Placement)> {
    let (source, slice, mut dimensions) = (op.source(b), op.mixed_slice(b), 0..);
    let wholes = b.sizes(source);
    let mut domain = Domain::new(b);
    domain.enter(*op);
    let mut placement = Placement::new();
    for (position, is_dropped) in op.dropped_dimensions(b).into_iter().enumerate() {
        let stride = slice.strides[position].as_integer(b).filter(|&stride| stride > 0)?;
        let [start, size, whole] =
            [slice.offsets[position], slice.sizes[position], wholes[position]].map(|entry| match entry {
                FoldResult::Value(value) => domain.form(value),
                constant => Linear::from_terms([], constant.as_integer(b).unwrap_or(0)),
            });
        let beyond = &start + (&size - 1) * stride - whole;
        let is_possible = |form: Linear| form.is_poisoned() || domain.allows(form);
        (![-start - 1, -size - 1, beyond].into_iter().any(is_possible)).then_some(())?;
        let steps = (!is_dropped).then(|| dimensions.next()).flatten().map(|dimension| (dimension, stride));
        placement.push((slice.offsets[position], steps.into_iter().collect()));
    }
    Some((source, placement))
}

/// A collapse is only folded if it drops dimensions of one element, since any other would take divisions.
fn of_reshape(ir: &Ir, view: Value) -> Option<(Value, Placement)> {
    let reshape = Regrouping::of(ir, view)?;
    let ([old, new], zero) = ([reshape.source, view].map(|own| own.ty(ir).shape(ir)), FoldResult::index(ir, 0));
    let mut placement: Placement = vec![(zero, Vec::new()); old.len()];
    for (position, group) in reshape.groups.iter().enumerate() {
        let mut long = group.iter().copied().filter(|&own| if reshape.expands() { new[own] } else { old[own] } != 1);
        if reshape.expands() {
            (old[position] != DYNAMIC).then_some(())?;
            long.rev().try_fold(1_i64, |stride, own| {
                placement[position].1.push((own, stride));
                stride.checked_mul(Some(new[own]).filter(|&size| size != DYNAMIC)?)
            })?;
        } else if let Some(own) = long.next() {
            placement[own].1.push(long.next().is_none().then_some((position, 1))?);
        }
    }
    Some((reshape.source, placement))
}
