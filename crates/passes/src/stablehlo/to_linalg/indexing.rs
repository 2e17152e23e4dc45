//! Gathers and scatters.
//!
//! ```mlir
//! %0 = "stablehlo.gather"(%table, %rows) …   =>   %0 = linalg.generic ins(%rows) … {
//!                                                 ^bb0(%row: i32, %out: f32):
//!                                                   %1 = tensor.extract %table[clamp(%row), linalg.index 1]
//!                                                 }
//! ```

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use super::rewrite::{apply, body, converted, dimensions, listed_sizes, others, picked, rewrite, rewrite_all};
use super::slicing::{clamped, last_starts};
use crate::term::{Span, Term, each_index, loop_subscripts, structured};

/// How an array of windows, which a gather gives and a scatter takes, lies in the operand.
struct Layout {
    /// The dimensions of that array that run along a window. The others are those of the indices.
    window: Vec<usize>,
    /// The dimensions of the operand that they stand for.
    operand_window: Vec<usize>,
    /// The dimension of the operand that each component of an index is for.
    indexed: Vec<usize>,
    /// Dimensions of the operand, each with the one of the indices that goes in step with it.
    batching: Vec<(usize, usize)>,
    /// The dimension of the indices that holds the components.
    vector: usize,
}

impl Layout {
    fn new(ir: &Ir, operand: Value, numbers: GatherDimensions) -> Self {
        let vector = numbers.index_vector_dim as usize;
        let in_batch =
            dimensions(numbers.start_indices_batching_dims).into_iter().map(|own| own - usize::from(own > vector));
        Self {
            window: dimensions(numbers.offset_dims),
            operand_window: dimensions(&numbers.sliced_dimensions(operand.ty(ir).rank(ir))),
            indexed: dimensions(numbers.start_index_map),
            batching: dimensions(numbers.operand_batching_dims).into_iter().zip(in_batch).collect(),
            vector,
        }
    }

    /// How many windows there are along each dimension of the indices.
    fn batch_sizes<'a>(&self, indices: Term<'a>) -> Vec<Term<'a>> {
        picked(&indices.sizes(), &others(indices.rank(), &[&[self.vector]]))
    }

    /// For each component of an index, a tensor with that of every window.
    fn components<'a>(&self, indices: Term<'a>) -> Vec<Term<'a>> {
        if self.vector == indices.rank() {
            return vec![indices];
        }
        let (count, size) = (indices.index(self.indexed.len() as i64), indices.size(self.vector));
        size.equals(count).require("an index has {} components, but needs {}", &[size, count]);
        let component = |position| indices.slice_along(self.vector, Span::single(indices.index(position as i64)));
        (0..self.indexed.len()).map(component).collect()
    }
}

pub fn gather(b: &mut Builder, op: GatherOp) -> Option<Values> {
    let (layout, sizes) = (Layout::new(b, op.operand(b), op.dimension_numbers(b)), op.slice_sizes(b));
    rewrite(b, *op, |[operand, indices]| gathered(operand, indices, &operand.indices(sizes), &layout))
}

pub fn dynamic_gather(b: &mut Builder, op: DynamicGatherOp) -> Option<Values> {
    let layout = Layout::new(b, op.operand(b), op.dimension_numbers(b));
    rewrite(b, *op, |[operand, indices, sizes]| {
        gathered(operand, indices, &listed_sizes(sizes, operand.rank()), &layout)
    })
}

/// Each slice starts as near to its index as leaves it inside the operand.
fn gathered<'a>(operand: Term<'a>, indices: Term<'a>, slice_sizes: &[Term<'a>], layout: &Layout) -> Term<'a> {
    let mut sizes = layout.batch_sizes(indices);
    for (&dimension, &own) in layout.window.iter().zip(&layout.operand_window) {
        sizes.insert(dimension, slice_sizes[own]);
    }
    if operand.shape().contains(&0) {
        return operand.zero(operand.element()).spread(&sizes);
    }
    let (batch, last) = (others(sizes.len(), &[&layout.window]), last_starts(operand, slice_sizes));
    let inputs: Vec<_> =
        layout.components(indices).into_iter().map(|own| (own, loop_subscripts(batch.clone()))).collect();
    operand.compute(&sizes, operand.element(), &inputs, |starts| {
        let mut place = vec![operand.index(0); operand.rank()];
        for (&own, start) in layout.indexed.iter().zip(starts) {
            place[own] = clamped(start.to_index(), last[own]);
        }
        for &(own, position) in &layout.batching {
            place[own] = operand.counter(batch[position]);
        }
        for (&dimension, &own) in layout.window.iter().zip(&layout.operand_window) {
            place[own] = place[own] + operand.counter(dimension);
        }
        operand.at(&place)
    })
}

pub fn torch_index_select(b: &mut Builder, op: TorchIndexSelectOp) -> Option<Values> {
    let (rank, index_rank) = (op.operand(b).ty(b).rank(b), op.index(b).ty(b).rank(b));
    let wrapped =
        |number: i64, rank: usize| usize::try_from(if number < 0 { number + rank as i64 } else { number }).ok();
    let axis = wrapped(op.dim(b), rank).filter(|&axis| axis < rank)?;
    let shared = wrapped(op.batch_dims(b), index_rank).filter(|&shared| shared <= axis.min(index_rank))?;
    let layout = Layout {
        window: (shared..axis).chain((axis + 1..rank).map(|own| own - 1 + index_rank - shared)).collect(),
        operand_window: (shared..rank).filter(|&own| own != axis).collect(),
        indexed: vec![axis],
        batching: (0..shared).map(|own| (own, own)).collect(),
        vector: index_rank,
    };
    rewrite(b, *op, |[operand, index]| {
        let mut sizes = operand.sizes();
        sizes[axis] = operand.index(1);
        gathered(operand, index, &sizes, &layout)
    })
}

/// The windows are combined into the result one after another, since two may overlap.
pub fn scatter(b: &mut Builder, op: ScatterOp) -> Option<Values> {
    let (count, combine) = (op.inputs(b).len(), body(b, op.update_computation(b)));
    let layout = Layout::new(b, *op.inputs(b).first()?, op.dimension_numbers(b).as_gather());
    let elements: Types = op.results(b).map(|result| result.ty(b).element(b)).collect();
    rewrite_all(b, *op, |operands| {
        let (indices, updates) = (operands[count], &operands[count + 1..]);
        let inputs: Vec<_> = operands.iter().zip(elements).map(|(&input, element)| converted(input, element)).collect();
        if updates[0].shape().contains(&0) {
            return inputs;
        }
        let components = layout.components(indices);
        each_index(&layout.batch_sizes(indices), &inputs, &|batch, results| {
            let starts: Vec<_> = components.iter().map(|component| component.at(batch).to_index()).collect();
            let window = Window::new(&layout, inputs[0], updates[0], batch, &starts);
            window.is_inside.then(results, || window.combined(results, updates, combine))
        })
    })
}

/// The part of one window that is inside the operand. The rest is dropped.
struct Window<'a> {
    in_operand: Vec<Span<'a>>,
    in_updates: Vec<Span<'a>>,
    is_inside: Term<'a>,
}

impl<'a> Window<'a> {
    fn new(layout: &Layout, operand: Term<'a>, updates: Term<'a>, batch: &[Term<'a>], starts: &[Term<'a>]) -> Self {
        let mut in_operand = vec![Span::single(operand.index(0)); operand.rank()];
        let mut in_updates: Vec<_> = batch.iter().map(|&position| Span::single(position)).collect();
        for (&dimension, &own) in layout.window.iter().zip(&layout.operand_window) {
            let (size, whole) = (updates.size(dimension), operand.size(own));
            whole.at_least(size).require("a window of {} does not fit in the size {}", &[size, whole]);
            in_operand[own] = Span::leading(size);
            in_updates.insert(dimension, in_operand[own]);
        }
        let mut is_inside = operand.index(0).equals(0);
        let batching = layout.batching.iter().map(|&(own, position)| (own, batch[position]));
        for (own, start) in layout.indexed.iter().copied().zip(starts.iter().copied()).chain(batching) {
            let (whole, span) = (operand.size(own), &mut in_operand[own]);
            let size = span.size.unwrap_or_else(|| start.index(1));
            is_inside = is_inside & start.above(-size) & start.below(whole);
            span.offset = start;
            if let Some(position) =
                layout.operand_window.iter().position(|&other| other == own).filter(|_| size.known() != Some(1))
            {
                let first = start.max(0);
                *span = Span::new(first, (start + size).min(whole) - first);
                in_updates[layout.window[position]] = Span { offset: first - start, ..*span };
            }
        }
        Self { in_operand, in_updates, is_inside }
    }

    fn combined(&self, results: &[Term<'a>], updates: &[Term<'a>], combine: Block) -> Vec<Term<'a>> {
        let is_single = |span: &Span| span.size.is_none_or(|size| size.known() == Some(1));
        if self.in_operand.iter().all(is_single) {
            let [place, source] = [&self.in_operand, &self.in_updates]
                .map(|spans| spans.iter().map(|span| span.offset).collect::<Vec<_>>());
            let elements = results.iter().map(|old| old.at(&place)).chain(updates.iter().map(|new| new.at(&source)));
            let combined = apply(combine, &elements.collect::<Vec<_>>());
            return results.iter().zip(combined).map(|(result, element)| result.with(&place, element)).collect();
        }
        let parts =
            |tensors: &[Term<'a>], spans| tensors.iter().map(|own| own.slice(spans).in_order()).collect::<Vec<_>>();
        let (new, old) = (parts(updates, &self.in_updates), parts(results, &self.in_operand));
        let combined = structured(old[0].1.len(), &new, &old, |new, old| apply(combine, &[old, new].concat()));
        results.iter().zip(combined).map(|(result, part)| result.with_slice(&self.in_operand, part)).collect()
    }
}
