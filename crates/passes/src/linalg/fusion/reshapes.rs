//! Moving reshapes out from between structured operations, by splitting loops as the reshape splits dimensions.
//!
//! ```mlir
//! %0 = tensor.collapse_shape %a [[0, 1]]        %0 = tensor.expand_shape %b [[0, 1]]
//! %1 = linalg.generic ins(%0) outs(%b)     =>   %1 = linalg.generic ins(%a) outs(%0)
//!                                               %2 = tensor.collapse_shape %1 [[0, 1]]
//! ```

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::linalg::{CopyOp, FillOp, LinalgBuilder, LinalgOp, TransposeOp, dim_list};
use terrace_dialects::shaped::{Mixed, ShapeBuilder, collapsed_shape, static_numbers};
use terrace_dialects::tensor::{CollapseShapeOp, ExpandShapeOp, with_shape};
use terrace_ir::prelude::*;

use super::sole_producer;
use crate::linalg::nest::{Nest, Operand};

/// Lets an operation read the source of a `tensor.collapse_shape`.
pub fn expand_consumer(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let collapse = |(position, &input): (usize, &Value)| {
        Some((position, sole_producer(b, input)?.cast::<CollapseShapeOp>(b).filter(|_| input.ty(b).rank(b) > 0)?))
    };
    let (position, collapse) = op.inputs(b).iter().enumerate().find_map(collapse)?;
    let (source, groups) = (collapse.source(b), collapse.groups(b));
    let nest = expandable(b, op, source, &groups)?;
    let sizes = b.sizes(source);
    expand(b, nest, position, Some(source), &groups, &sizes)
}

/// Lets an operation give what a `tensor.expand_shape` makes of its result.
pub fn expand_producer(b: &mut Builder, op: ExpandShapeOp) -> Option<()> {
    let (source, groups) = (op.source(b), op.groups(b));
    let producer = LinalgOp::of(b, sole_producer(b, source)?).filter(|_| !groups.is_empty())?;
    // The new operation has to stand here, where the sizes are known.
    if producer.parent_block(b) != op.parent_block(b) || !producer.has_no_effects(b) {
        return None;
    }
    let position = producer.inputs(b).len() + source.position(b);
    let (nest, sizes) = (expandable(b, producer, op.result(b), &groups)?, result_sizes(b, op));
    expand(&mut b.standing_for(producer), nest, position, None, &groups, &sizes)
}

/// The sizes of the result, each of which is a number exactly if the type has it.
pub fn result_sizes(b: &mut Builder, op: ExpandShapeOp) -> Mixed {
    let sizes = op.mixed_output_shape(b).into_iter().zip(op.result(b).ty(b).shape(b.ir.ctx));
    sizes
        .map(|(size, &number)| if number == DYNAMIC { b.index_of(size).into() } else { FoldResult::index(b, number) })
        .collect()
}

/// The parts of `op`, if its loops can be split as `groups` make `expanded` of one of its operands.
fn expandable(ir: &Ir, op: LinalgOp, expanded: Value, groups: &[Vec<usize>]) -> Option<Nest> {
    let nest = Nest::of(ir, op).filter(|_| op.has_pure_tensor_semantics(ir))?;
    let ranges = op.static_loop_ranges(ir);
    let agrees = |operand: &Operand| {
        let is_plain = operand.map.is_projected_permutation() && operand.value.ty(ir).encoding(ir).is_none();
        is_plain && operand.map.permute(&ranges).is_some_and(|sizes| sizes == operand.shape(ir))
    };
    (expanded.ty(ir).rank(ir) > groups.len() && nest.operands().all(agrees)).then_some(nest)
}

/// Splits the loops that subscript the operand at `position` into `groups` with these `sizes`.
fn expand(
    b: &mut Builder,
    mut nest: Nest,
    position: usize,
    source: Option<Value>,
    groups: &[Vec<usize>],
    sizes: &[FoldResult],
) -> Option<()> {
    let op = nest.op;
    let mut parts: Vec<Mixed> = op.loop_ranges(b).into_iter().map(|range| smallvec![range]).collect();
    for (split, group) in nest.operands().nth(position)?.map.dim_positions()?.into_iter().zip(groups) {
        parts[split] = group.iter().map(|&dimension| sizes[dimension]).collect();
    }
    let loops = consecutive(parts.iter().map(Mixed::len));
    nest.iterators = nest.iterators.iter().zip(&parts).flat_map(|(&kind, part)| vec![kind; part.len()]).collect();
    let (count, mut regroupings) = (nest.iterators.len(), Vec::new());
    for (own, operand) in nest.operands_mut().enumerate() {
        let (sizes, picked) = (operand.map.permute(&parts)?, operand.map.permute(&loops)?);
        let groups = consecutive(picked.iter().map(Vec::len));
        operand.map = AffineMap::projection(count, picked.concat());
        operand.value = match source.filter(|_| own == position) {
            Some(source) => source,
            None if operand.map.results.len() == groups.len() => operand.value,
            None => {
                let sizes: Mixed = sizes.into_iter().flatten().collect();
                let shape = collapsed_shape(&static_numbers(b, &sizes), &groups);
                let value = b.cast_to(operand.value, with_shape(b, operand.value.ty(b), &shape));
                b.expand(value, &groups, &sizes)
            }
        };
        regroupings.push(groups);
    }
    op.replace_indices(b, |b, old| linear_index(b, &loops[old], &parts[old]));
    let new = same_kind(b, &nest).unwrap_or_else(|| nest.build(b));
    let results = new.results(b).zip(op.result_types(b)).zip(&regroupings[nest.inputs.len()..]);
    let restore = |((result, ty), groups): ((Value, Type), &Vec<Vec<usize>>)| {
        let collapsed = if result.ty(b).rank(b) > groups.len() { b.collapse(result, groups) } else { result };
        b.cast_to(collapsed, ty)
    };
    let results: Values = results.map(restore).collect();
    b.replace(op, &results);
    Some(())
}

/// The operations that have any rank keep their names.
fn same_kind(b: &mut Builder, nest: &Nest) -> Option<LinalgOp> {
    let ([input], [output], op) = (&nest.inputs[..], &nest.outputs[..], nest.op) else { return None };
    if op.is::<TransposeOp>(b) {
        return Some(b.transpose(input.value, output.value, &dim_list(&input.map.inverse_permutation()?)));
    }
    let attributes: Vec<_> = op.attribute(b, "cast").map(|cast| ("cast", cast)).into_iter().collect();
    let kind = Some(op.declaration(b)).filter(|_| op.is::<FillOp>(b) || op.is::<CopyOp>(b))?;
    b.named_as(kind, &[input.value], output.value, &attributes).ok()
}

/// The counter of a loop, from those of the `loops` with these `sizes` that it is split into.
fn linear_index(b: &mut Builder, loops: &[usize], sizes: &[FoldResult]) -> Value {
    let mut index = FoldResult::Value(b.loop_index(loops[0]));
    for (&inner, &size) in loops.iter().zip(sizes).skip(1) {
        let map = AffineMap::new(2, 1, [AffineExpr::dim(0) + AffineExpr::dim(1) * AffineExpr::symbol(0)]);
        let inputs = [b.loop_index(inner).into(), index, size];
        index = b.apply(&map, &inputs);
    }
    b.index_of(index)
}

/// Groups of these lengths that count up from 0.
pub fn consecutive(lengths: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut numbers = 0..;
    lengths.into_iter().map(|length| numbers.by_ref().take(length).collect()).collect()
}
