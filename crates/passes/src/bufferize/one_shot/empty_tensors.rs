//! What becomes of `tensor.empty`. `eliminate-empty-tensors` has a tensor computed where it is to end
//! up, which saves a buffer and a copy:
//!
//! ```mlir
//! %e = tensor.empty()                          %e = tensor.extract_slice %t[4] [8] [1]
//! %f = linalg.fill ins(%x) outs(%e)      =>    %f = linalg.fill ins(%x) outs(%e)
//! tensor.insert_slice %f into %t[4] [8] [1]    tensor.insert_slice %f into %t[4] [8] [1]
//! ```

use terrace_dialects::bufferization::{AllocTensorOp, MaterializeInDestinationOp, ToTensorOp};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::{linalg, tensor};
use terrace_ir::pass::prelude::*;
use terrace_ir::{Dominance, Use};

use super::analysis::Analysis;
use super::carried::Homes;
use super::lineage::inserted_slice;
use super::options::Options;
use super::summary::Summaries;
use crate::bufferize::passing::Calls;
use crate::conversion::{replace_all, replacements};

/// The pass that saves buffers.
pub static ELIMINATE_EMPTY_TENSORS: Pass = Pass {
    name: "eliminate-empty-tensors",
    summary: "Replaces a `tensor.empty` by the slice or the destination into which its final contents are copied.",
    options: &[],
    scope: Scope::Any,
    run: eliminate,
};

/// The pass that gives a buffer to those that are left.
pub static EMPTY_TENSOR_TO_ALLOC_TENSOR: Pass = Pass {
    name: "empty-tensor-to-alloc-tensor",
    summary: "Replaces each `tensor.empty` by a `bufferization.alloc_tensor`, which is sure to get its own buffer.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| {
        pass.apply_greedily(root, &PatternSet::default(), GreedyOptions::default());
        replace_all(pass, root, replacements![tensor::EmptyOp => allocate])
    },
};

fn allocate(b: &mut Builder, op: tensor::EmptyOp) -> Option<Values> {
    let (sizes, types) = (Values::from(op.dynamic_sizes(b)), op.result_types(b));
    Some(smallvec![AllocTensorOp::build(b, &sizes, None, None).returning(&types).value()])
}

fn eliminate(pass: &mut PassContext, root: Operation) -> Result {
    let options = &Options { converts_functions: true, allows_loop_allocations: true, ..Options::default() };
    let (calls, dominance) = (&Calls::new(pass, root), &mut Dominance::default());
    let mut summaries = Summaries::new(calls);
    for unit in super::units(pass, root, calls) {
        // A function that cannot be bufferized is for `one-shot-bufferize` to complain of.
        let Ok((analysis, homes)) = super::analyse(pass, unit, options, calls, &mut summaries) else { continue };
        for &op in &analysis.timeline.postorder {
            let is_copy = op.is::<MaterializeInDestinationOp>(pass)
                || op.is::<linalg::CopyOp>(pass) && op.results(pass).len() == 1;
            if is_copy || inserted_slice(pass, op).is_some() {
                for operand in empty_origins(pass, &analysis, &homes, op.operand_use(pass, 0)) {
                    compute_in_destination(pass, dominance, op, operand);
                }
            }
        }
    }
    Ok(())
}

/// The uses of a `tensor.empty` that the tensor of `source` is a later state of, with the same shape.
fn empty_origins(ir: &Ir, analysis: &Analysis, homes: &Homes, source: Use) -> Vec<Use> {
    let (mut pending, mut seen, mut found) = (vec![source], HashSet::default(), Vec::new());
    while let Some(operand) = pending.pop() {
        let tensor = operand.value(ir);
        if !seen.insert(tensor) {
            continue;
        }
        found.extend(tensor.defined_by::<tensor::EmptyOp>(ir).map(|_| operand));
        let sources = analysis.lineages.sources(tensor);
        // Of two branches, the one that is not taken may have other sizes.
        let is_sized = sources.len() == 1 || tensor.ty(ir).has_static_shape(ir);
        let is_alike =
            |source: Use| source.value(ir).ty(ir) == tensor.ty(ir) || source.owner(ir).is::<tensor::CastOp>(ir);
        let is_whole = |source: Use| analysis.roles.of(source).is_whole || homes.of(tensor) != tensor;
        let is_reshape = tensor.defined_by::<tensor::ReshapeOp>(ir).is_some();
        pending
            .extend(sources.iter().filter(|&&source| is_sized && !is_reshape && is_alike(source) && is_whole(source)));
    }
    found
}

/// Makes `operand` use what `insertion` will overwrite, in place of a `tensor.empty`.
fn compute_in_destination(ir: &mut Ir, dominance: &mut Dominance, insertion: Operation, operand: Use) -> Option<()> {
    let (empty, [source, dest]) = (operand.value(ir), *insertion.operands(ir).first_chunk()?);
    let materialize = insertion.cast::<MaterializeInDestinationOp>(ir).filter(|_| dest.ty(ir).is_memref(ir));
    let fits = dest != empty
        && dest.ty(ir).element(ir) == empty.ty(ir).element(ir)
        && materialize.is_none_or(|op| op.restrict(ir));
    let user = operand.owner(ir);
    let user = user
        .parent_op(ir)
        .filter(|parent| parent.has(ir, Traits::TERMINATOR) || parent.is::<terrace_dialects::vector::MaskOp>(ir))
        .unwrap_or(user);
    let needed = Values::from(&insertion.operands(ir)[1..]);
    let slice = inserted_slice(ir, insertion).map(|(_, slice)| slice);
    (fits && (if slice.is_some() { source } else { dest }).ty(ir).has_compatible_shape(ir, empty.ty(ir)))
        .then_some(())?;
    let place = earliest_place(ir, dominance, empty.defining_op(ir)?, user, &needed)
        .or_else(|| hoist(ir, dominance, &needed, user))?;
    let (ty, part) = (empty.ty(ir), source.ty(ir));
    let mut rewriter = Builder::rewriting(ir, insertion);
    let b = &mut rewriter.at(InsertionPoint::before(place));
    let target = match (slice, materialize) {
        (Some(slice), _) => b.slice_as(dest, &slice, part),
        (_, Some(op)) => {
            // Only one operation may claim to be the sole way to a buffer.
            b.remove_attribute(op, "restrict");
            ToTensorOp::build(b, dest).with("restrict", Attribute::UNIT).with("writable", Attribute::UNIT).value()
        }
        _ => dest,
    };
    let target = b.cast_to(target, ty);
    b.set_use(operand, target);
    Some(())
}

/// An operation, no later than `user`, before which all the `needed` values exist.
fn earliest_place(
    ir: &Ir,
    dominance: &mut Dominance,
    empty: Operation,
    user: Operation,
    needed: &[Value],
) -> Option<Operation> {
    let after =
        |value: &Value| value.defining_op(ir).map_or_else(|| value.argument_of(ir)?.first(ir), |op| op.next(ir));
    let anchors =
        [(empty, empty.result(ir))].into_iter().chain(needed.iter().filter_map(|value| Some((after(value)?, *value))));
    let mut suitable = anchors.filter(|&(place, anchor)| {
        dominance.is_available(ir, anchor, user) && needed.iter().all(|&value| dominance.is_available(ir, value, place))
    });
    suitable.next().map(|(place, _)| place)
}

/// Moves the pure operations that compute `needed` before `user`, if they can all go there.
fn hoist(ir: &mut Ir, dominance: &mut Dominance, needed: &[Value], user: Operation) -> Option<Operation> {
    let (mut pending, mut moved, mut seen) = (needed.to_vec(), Vec::new(), HashSet::default());
    while let Some(value) = pending.pop() {
        if !dominance.is_available(ir, value, user) {
            let is_movable = |op: &Operation| {
                *op != user
                    && op.parent_block(ir) == user.parent_block(ir)
                    && op.regions(ir).is_empty()
                    && op.is_pure(ir)
            };
            let op = value.defining_op(ir).filter(is_movable)?;
            if seen.insert(op) {
                moved.push(op);
                pending.extend(op.operands(ir));
            }
        }
    }
    moved.sort_by(|&a, &b| b.is_before(ir, a).cmp(&a.is_before(ir, b)));
    moved.into_iter().for_each(|op| ir.move_to(op, InsertionPoint::before(user)));
    Some(user)
}
