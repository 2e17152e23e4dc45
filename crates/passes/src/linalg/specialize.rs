//! `linalg-specialize-generic-ops`: gives a `linalg.generic` the name of the operation that it spells out.
//!
//! ```mlir
//! linalg.generic {…} ins(%a) outs(%b) {
//! ^bb0(%in: f32, %out: f32):                 =>   linalg.exp ins(%a) outs(%b)
//!   %0 = math.exp %in : f32
//!   linalg.yield %0 : f32
//! }
//! ```
//!
//! A candidate is built and compared with the original, so it is only taken if the whole body agrees.

use terrace_dialects::linalg::{
    self, AddOp, BatchMatmulOp, Cast, CopyOp, Definition, DivOp, ExpOp, GenericOp, Indexing, IteratorType,
    LinalgBuilder, LinalgOp, MatmulOp, MulOp, SubOp, dim_list, implied_iterators, maps_attribute, unused_dims,
};
use terrace_dialects::shaped::ShapeBuilder;
use terrace_ir::declare::Declaration;
use terrace_ir::pass::prelude::*;

use super::nest::{Nest, Operand};
use super::rewriting::{apply, with_all};

/// The pass.
pub static LINALG_SPECIALIZE_GENERIC_OPS: Pass = Pass {
    name: "linalg-specialize-generic-ops",
    summary: "Rewrites each `linalg.generic` that is a copy, fill, broadcast, transpose, simple float operation, matrix \
              product, convolution or pooling as that named operation.",
    options: &[],
    scope: Scope::Local,
    run,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let patterns = [pattern!(specialize), pattern!(align_inputs)];
    apply(pass, root, &with_all(PatternSet::default(), GenericOp::DECLARATION, &patterns));
    Ok(())
}

fn specialize(b: &mut Builder, op: GenericOp) -> Option<()> {
    let nest = Nest::of(b, op).filter(|nest| nest.outputs.len() == 1)?;
    let named = match nest.is_parallel() {
        true => as_movement(b, &nest).or_else(|| as_pointwise(b, &nest))?,
        false => as_product(b, &nest).or_else(|| as_window(b, &nest))?,
    };
    b.ir.replace(op, &named.results(b).to_values());
    Some(())
}

/// Transposes and broadcasts each input beforehand, so that what is left is pointwise.
fn align_inputs(b: &mut Builder, op: GenericOp) -> Option<()> {
    let mut nest = Nest::of(b, op).filter(|nest| nest.is_parallel() && nest.op.has_pure_tensor_semantics(b))?;
    let is_plain = |operand: &Operand| {
        let ty = operand.value.ty(b);
        operand.map.is_projected_permutation() && ty.is_tensor(b) && ty.has_static_shape(b)
    };
    let only_moves = nest.inputs.len() == 1 && nest.outputs.len() == 1 || only_yielded(b, &nest).is_some();
    if only_moves || !nest.operands().all(is_plain) || nest.inputs.iter().all(|input| input.map.is_identity()) {
        return None;
    }
    let sizes = nest.op.loop_ranges(b);
    for input in &mut nest.inputs {
        let added = unused_dims(&input.map);
        input.value = b.transpose_into_loop_order(input.value, &input.map);
        if !added.is_empty() {
            let init = b.empty(&sizes, input.value.ty(b).element(b));
            input.value = b.broadcast(input.value, init, &added).result(b);
        }
        input.map = AffineMap::identity(sizes.len());
    }
    nest.replace(b)
}

/// The value that the body yields, if that is all that it does.
fn only_yielded(ir: &Ir, nest: &Nest) -> Option<Value> {
    let body = nest.op.body(ir);
    if let [value] = *body.yielded(ir) { (body.first(ir) == body.last(ir)).then_some(value) } else { None }
}

/// A fill, a copy, a broadcast or a transpose.
fn as_movement(b: &mut Builder, nest: &Nest) -> Option<LinalgOp> {
    let (yielded, output) = (only_yielded(b, nest)?, &nest.outputs[0]);
    let order = output.map.inverse_permutation().filter(|_| output.map.is_permutation())?;
    let input = match &nest.inputs[..] {
        [] if yielded.constant(b).is_some() => return b.named::<linalg::FillOp>(&[yielded], output.value, &[]).ok(),
        [input] if input.argument == Some(yielded) => input,
        _ => return None,
    };
    if input.value.ty(b) == yielded.ty(b) {
        return b.named::<linalg::FillOp>(&[input.value], output.value, &[]).ok();
    }
    if input.map.is_identity() && output.map.is_identity() {
        return b.named::<CopyOp>(&[input.value], output.value, &[]).ok();
    }
    let map = input.map.compose(&order);
    if !map.is_projected_permutation() || map.permute(output.shape(b))? != input.shape(b) {
        return None;
    }
    match map.inverse_permutation() {
        Some(inverse) => Some(b.transpose(input.value, output.value, &dim_list(&inverse))),
        None if dim_list(&map).is_sorted() => Some(b.broadcast(input.value, output.value, &unused_dims(&map))),
        None => None,
    }
}

fn as_pointwise(b: &mut Builder, nest: &Nest) -> Option<LinalgOp> {
    let is_plain = |operand: &Operand| operand.map.is_identity() && operand.value.ty(b).element(b).is_float(b);
    if nest.iterators.is_empty() || !nest.operands().all(is_plain) {
        return None;
    }
    let mut swapped = nest.clone();
    swapped.inputs.reverse();
    let kinds = [ExpOp::DECLARATION, AddOp::DECLARATION, SubOp::DECLARATION, MulOp::DECLARATION, DivOp::DECLARATION];
    kinds.into_iter().find_map(|kind| [nest, &swapped].into_iter().find_map(|nest| with_same_body(b, nest, kind, &[])))
}

/// A matrix product, of which one input may be transposed.
fn as_product(b: &mut Builder, nest: &Nest) -> Option<LinalgOp> {
    let kind = if nest.iterators.len() == 3 { MatmulOp::DECLARATION } else { BatchMatmulOp::DECLARATION };
    let usual = Definition::find(kind)?.indexing.maps(b, &[], |_| None);
    let variants = [None, Some(0), Some(1)].map(|transposed: Option<usize>| {
        let mut maps = usual.clone();
        if let Some([.., row, column]) = transposed.map(|input| &mut maps[input].results[..]) {
            std::mem::swap(row, column);
        }
        maps
    });
    let maps = variants.into_iter().find(|maps| renamed_maps(nest, maps).as_ref() == Some(maps))?;
    let attributes = [("indexing_maps", maps_attribute(b, maps)), ("cast", Cast::Unsigned.into_attribute(b))];
    with_same_body(b, nest, kind, &attributes[..1]).or_else(|| with_same_body(b, nest, kind, &attributes))
}

/// A convolution or a pooling.
fn as_window(b: &mut Builder, nest: &Nest) -> Option<LinalgOp> {
    nest.inputs.first()?.map.results.iter().find(|subscript| subscript.as_binary().is_some())?;
    LinalgOp::declarations().find_map(|kind| {
        let indexing = Some(Definition::find(kind)?.indexing).filter(|indexing| indexing.window_rank() > 0)?;
        let attributes = window_steps(b, nest, indexing, !kind.attributes.is_empty())?;
        with_same_body(b, nest, kind, &attributes)
    })
}

/// The strides and dilations with which `indexing` gives the maps of `nest`.
fn window_steps(ir: &Ir, nest: &Nest, indexing: Indexing, has_steps: bool) -> Option<Vec<(&'static str, Attribute)>> {
    let usual = indexing.maps(ir, &[], |_| None);
    let maps = renamed_maps(nest, &usual)?;
    let steps = |kind: IteratorType| {
        let iterators = implied_iterators(usual.last()?);
        let windows = usual[0].results.iter().zip(&maps[0].results).filter(|(usual, _)| usual.as_dim().is_none());
        let step = |(usual, actual): (&AffineExpr, &AffineExpr)| {
            let is_moved = |(position, &own)| i64::from(own == kind && usual.uses_dim(position));
            let point: Vec<_> = iterators.iter().enumerate().map(is_moved).collect();
            actual.evaluate(&point, &[]).filter(|&step| step > 0).map(|step| step as u128)
        };
        let steps: Vec<_> = windows.map(step).collect::<Option<_>>()?;
        Some(ir.dense_attribute(ir.tensor_type(&[steps.len() as i64], Type::I64), steps))
    };
    let mut attributes =
        vec![("strides", steps(IteratorType::Parallel)?), ("dilations", steps(IteratorType::Reduction)?)];
    attributes.retain(|_| has_steps);
    let expected = indexing.maps(ir, &[], |name| Some(attributes.iter().find(|&&(own, _)| own == name)?.1));
    expected.iter().map(AffineMap::simplified).eq(maps.iter().map(AffineMap::simplified)).then_some(attributes)
}

/// The maps of `nest`, with its loops numbered as the plain subscripts of `model` have them. The
/// reductions must keep their order, since it decides how a sum is rounded.
fn renamed_maps(nest: &Nest, model: &[AffineMap]) -> Option<Vec<AffineMap>> {
    let ranks = nest.operands().map(|operand| (operand.map.dims, operand.map.results.len()));
    if !ranks.eq(model.iter().map(|map| (map.dims, map.results.len()))) {
        return None;
    }
    let mut names = vec![usize::MAX; nest.iterators.len()];
    for (own, wanted) in
        nest.operands().zip(model).flat_map(|(own, wanted)| own.map.results.iter().zip(&wanted.results))
    {
        if let Some(name) = wanted.as_dim() {
            names[own.as_dim()?] = name;
        }
    }
    let renaming = AffineMap::permutation(&names)?;
    let reductions = names.iter().zip(&nest.iterators).filter(|&(_, &kind)| kind == IteratorType::Reduction);
    let has_same_loops = renaming.permute(&implied_iterators(model.last()?))? == nest.iterators
        && reductions.is_sorted_by_key(|(name, _)| name);
    has_same_loops.then(|| nest.operands().map(|operand| operand.map.compose(&renaming)).collect())
}

/// The named operation on the operands of `nest`, if it has the same body.
fn with_same_body(
    b: &mut Builder,
    nest: &Nest,
    kind: &'static Declaration,
    attributes: &[(&str, Attribute)],
) -> Option<LinalgOp> {
    let inputs: Values = nest.inputs.iter().map(|input| input.value).collect();
    let named = b.named_as(kind, &inputs, nest.outputs[0].value, attributes).ok()?;
    let (ours, theirs) = (nest.op.body(b), named.body(b));
    if ours.operations(b).all(|op| op.has_no_effects(b)) && is_same(b, nest, ours.yielded(b)[0], theirs.yielded(b)[0]) {
        return Some(named);
    }
    b.erase(named);
    None
}

/// Whether a value in the body of `nest` is computed as `model` is in that of a named operation.
fn is_same(ir: &Ir, nest: &Nest, value: Value, model: Value) -> bool {
    let Some(wanted) = model.defining_op(ir) else {
        return nest.operands().nth(model.position(ir)).is_some_and(|operand| operand.argument == Some(value));
    };
    // Flags only give liberties, which need not be taken.
    let meaning =
        |op: Operation| op.inherent_attributes(ir).filter(|(name, _)| !matches!(*name, "fastmath" | "overflowFlags"));
    let is_alike = |op: &Operation| {
        op.name(ir) == wanted.name(ir) && value.ty(ir) == model.ty(ir) && meaning(*op).eq(meaning(wanted))
    };
    value.defining_op(ir).filter(is_alike).is_some_and(|op| {
        let agree = |(&value, &model): (&Value, &Value)| is_same(ir, nest, value, model);
        // The inputs of a pointwise operation change places instead.
        let commutes = op.has(ir, Traits::COMMUTATIVE) && !nest.is_parallel();
        op.operands(ir).iter().zip(wanted.operands(ir)).all(agree)
            || commutes && op.operands(ir).iter().rev().zip(wanted.operands(ir)).all(agree)
    })
}
