//! Reductions along dimensions and under windows.
//!
//! ```mlir
//! %0 = stablehlo.reduce(%x init: %zero)    =>   %0 = linalg.fill ins(%zero) …
//!        applies stablehlo.add                  %1 = linalg.generic {iterator_types = ["parallel", "reduction"], …}
//!        across dimensions = [1]                       ins(%x) outs(%0) { … arith.addf fastmath<reassoc> … }
//! ```

use terrace_dialects::arith::{AddFOp, FastMath, MulFOp};
use terrace_dialects::func::{FuncBuilder, FuncOp};
use terrace_dialects::stablehlo::{
    ConcatenateOp, CustomCallOp, ReduceOp, ReduceWindowOp, ReturnOp, SelectAndScatterOp, Window,
};
use terrace_dialects::tensor::ExtractOp;
use terrace_ir::SymbolTables;
use terrace_ir::prelude::*;

use super::rewrite::{
    apply, body, common_sizes, dimensions, element_types, listed_sizes, others, picked, replaced, rewrite, rewrite_all,
};
use super::window::{Slide, places, spread_out};
use crate::term::{Term, each_index, loop_subscripts, structured};

/// A running total that is longer than this is not added up afresh for each element.
const LONG_SCAN: i64 = 32;

pub fn reduce(b: &mut Builder, op: ReduceOp) -> Option<Values> {
    let (along, combine) = (dimensions(op.dimensions(b)), body(b, op.body(b)));
    rewrite_all(b, *op, |operands| {
        let (inputs, inits) = operands.split_at(operands.len() / 2);
        let kept = others(inputs[0].rank(), &[&along]);
        let (sizes, inputs) = (picked(&common_sizes(inputs), &kept), inputs.iter().map(|input| input.in_order()));
        let outputs =
            promoted(inits, combine).into_iter().map(|init| (init.spread(&sizes), loop_subscripts(kept.clone())));
        let (inputs, outputs): (Vec<_>, Vec<_>) = inputs.zip(outputs).unzip();
        structured(kept.len() + along.len(), &inputs, &outputs, |next, so_far| combine_freely(combine, so_far, next))
    })
}

/// The initial values, as scalars of the types that the body works in.
fn promoted<'a>(inits: &[Term<'a>], combine: Block) -> Vec<Term<'a>> {
    inits.iter().zip(element_types(combine, inits[0])).map(|(init, element)| init.scalar().to(element)).collect()
}

/// Applies the body of a reduction, whose order is left open: a sum or a product of its arguments may be reassociated.
fn combine_freely<'a>(combine: Block, so_far: &[Term<'a>], next: &[Term<'a>]) -> Vec<Term<'a>> {
    next[0].with_builder(|b| {
        for op in combine.body(b).into_iter().filter(|op| op.is::<AddFOp>(b) || op.is::<MulFOp>(b)).collect::<Vec<_>>()
        {
            let is_argument = |operand: &Value| {
                operand.defined_by::<ExtractOp>(b).is_some_and(|op| op.tensor(b).argument_of(b) == Some(combine))
            };
            if op.operands(b).iter().all(is_argument) {
                b.set_attribute(op, "fastmath", FastMath::REASSOC);
            }
        }
    });
    apply(combine, &[so_far, next].concat())
}

pub fn reduce_window(b: &mut Builder, op: ReduceWindowOp) -> Option<Values> {
    let (windows, combine) = (op.windows(b), body(b, op.body(b)));
    rewrite_all(b, *op, |operands| {
        let (inputs, inits) = operands.split_at(operands.len() / 2);
        let slides: Vec<_> = windows.iter().map(|&window| Slide::new(window, inputs[0].index(window.size))).collect();
        match running_total(&slides, inputs[0]) {
            Some((axis, is_backward)) => scan(inputs, &promoted(inits, combine), axis, is_backward, combine),
            None => reduce_windows(inputs, inits, &slides, combine),
        }
    })
}

/// JAX's call for a window whose sizes or padding are computed. Its operands are the input, the initial value,
/// the sizes, three constant lists of strides and dilations, and the padding. A function stands for the body.
pub fn dynamic_reduce_window(b: &mut Builder, op: CustomCallOp) -> Option<Values> {
    let &[input, init, sizes, strides, base_dilations, window_dilations, padding] = op.inputs(b) else { return None };
    let (rank, scalar) = (input.ty(b).ranked_shape(b)?.len(), b.tensor_type(&[], input.ty(b).element(b)));
    let has_shape = |list: Value, shape: &[i64]| list.ty(b).shape(b) == shape && list.ty(b).element(b).is_integer(b);
    let name = op.attribute(b, "called_computations")?.as_array(b.ctx)?.first()?.as_flat_symbol(b.ctx)?;
    let signature = SymbolTables::default().lookup(b, *op, name)?.cast::<FuncOp>(b)?.signature(b);
    let is_sound = signature == (&[scalar; 2], &[scalar]) && init.ty(b) == scalar;
    (is_sound && has_shape(sizes, &[rank as i64]) && has_shape(padding, &[rank as i64, 2])).then_some(())?;
    let [strides, base_dilations, window_dilations] =
        [strides, base_dilations, window_dilations].map(|list| steps(b, list, rank));
    let (strides, base_dilations, window_dilations) = (strides?, base_dilations?, window_dilations?);
    let combine = b.region(&[scalar; 2], |b, pair| {
        let combined = b.call(name, pair, &[scalar]);
        ReturnOp::build(b, &combined).finish();
    });
    let combine = body(b, combine);
    rewrite(b, *op, |[input, init, sizes, _, _, _, padding]| {
        let slide = |(at, size)| {
            let window = Window {
                stride: strides[at],
                base_dilation: base_dilations[at],
                window_dilation: window_dilations[at],
                ..Window::of_size(1)
            };
            Slide::new(window, size).padded_by(padding, at)
        };
        reduce_windows(
            &[input],
            &[init],
            &listed_sizes(sizes, rank).into_iter().enumerate().map(slide).collect::<Vec<_>>(),
            combine,
        )[0]
    })
}

/// A list of so many positive integers, which is a constant or is joined from constants.
fn steps(ir: &Ir, list: Value, count: usize) -> Option<Vec<i64>> {
    let pieces = list.defined_by::<ConcatenateOp>(ir).map_or(std::slice::from_ref(&list), |op| op.inputs(ir));
    let pieces: Vec<_> = pieces.iter().map(|piece| piece.constant(ir)?.as_dense(ir)).collect::<Option<_>>()?;
    let step = |bits| i32::try_from(bits).ok().filter(|&step| step > 0).map(i64::from);
    let steps: Vec<_> =
        pieces.iter().flat_map(|piece| piece.iter(ir)).take(count + 1).map(step).collect::<Option<_>>()?;
    (steps.len() == count).then_some(steps)
}

/// The loops are those of the result, with those of the window before the last.
fn reduce_windows<'a>(inputs: &[Term<'a>], inits: &[Term<'a>], slides: &[Slide<'a>], combine: Block) -> Vec<Term<'a>> {
    let (sizes, rank) = (places(inputs[0], slides), slides.len());
    let wide: Vec<_> = (0..rank).filter(|&dimension| slides[dimension].size.known() != Some(1)).collect();
    let first = rank - usize::from(rank > 0 && !wide.contains(&(rank - 1)));
    let outer: Vec<_> = (0..rank).map(|own| if own < first { own } else { own + wide.len() }).collect();
    let subscript = |own: usize| {
        slides[own].subscript(outer[own], wide.iter().position(|&other| other == own).map(|at| first + at))
    };
    let subscripts: Vec<_> = (0..rank).map(subscript).collect();
    let padded =
        inputs.iter().zip(inits).map(|(&input, init)| (spread_out(input, init.scalar(), slides), subscripts.clone()));
    // Nothing is read from this operand. It only gives the loops of the window their sizes.
    let window = inputs[0].empty(&wide.iter().map(|&own| slides[own].size).collect::<Vec<_>>(), inputs[0].element());
    let operands: Vec<_> = padded.chain([(window, loop_subscripts(first..first + wide.len()))]).collect();
    let outputs: Vec<_> =
        promoted(inits, combine).iter().map(|init| (init.spread(&sizes), loop_subscripts(outer.clone()))).collect();
    structured(rank + wide.len(), &operands, &outputs, |next, so_far| {
        combine_freely(combine, so_far, &next[..inputs.len()])
    })
}

/// The dimension along which each window takes in all that comes before its place, or all that comes after.
fn running_total(slides: &[Slide], input: Term) -> Option<(usize, bool)> {
    let axis = slides.iter().position(|slide| slide.size.known() != Some(1))?;
    let length = input.size(axis).known().filter(|&length| length > LONG_SCAN)?;
    let is_backward = slides[axis].padding.low.known() == Some(0);
    let expected = |own| match (own == axis, is_backward) {
        (true, true) => [length, 0, length - 1],
        (true, false) => [length, length - 1, 0],
        (false, _) => [1, 0, 0],
    };
    slides.iter().enumerate().all(|(own, slide)| slide.as_plain() == Some(expected(own))).then_some((axis, is_backward))
}

/// Each element is combined with the total before it. How often the initial value is counted is left open.
fn scan<'a>(inputs: &[Term<'a>], inits: &[Term<'a>], axis: usize, is_backward: bool, combine: Block) -> Vec<Term<'a>> {
    let sizes = inputs[0].sizes();
    let outputs: Vec<_> = inits.iter().map(|init| init.empty(&sizes, init.element())).collect();
    each_index(&replaced(&sizes, axis, sizes[axis].index(1)), &outputs, &|line, outputs| {
        let done = sizes[axis].times(&[inits, outputs].concat(), |step, carried| {
            let (so_far, outputs) = carried.split_at(inits.len());
            let place = replaced(line, axis, if is_backward { sizes[axis] - 1 - step } else { step });
            let next = inputs.iter().map(|input| input.at(&place));
            let totals = apply(combine, &so_far.iter().copied().chain(next).collect::<Vec<_>>());
            let outputs = outputs.iter().zip(&totals).map(|(output, &total)| output.with(&place, total));
            totals.iter().copied().chain(outputs).collect()
        });
        done[inits.len()..].to_vec()
    })
}

/// For each element of the source, searches its window and adds it in where the search ends.
pub fn select_and_scatter(b: &mut Builder, op: SelectAndScatterOp) -> Option<Values> {
    let (windows, [select, scatter]) = (op.windows(b), [op.select(b), op.scatter(b)].map(|region| body(b, region)));
    (windows.len() == op.operand(b).ty(b).rank(b)).then_some(())?;
    rewrite(b, *op, |[operand, source, init]| {
        let sizes = operand.sizes();
        each_index(&source.sizes(), &[promoted(&[init], scatter)[0].spread(&sizes)], &|index, result| {
            // The padding is never selected, so the window is cut down to the operand.
            let ranges = windows.iter().zip(index).zip(&sizes).map(|((window, &place), &size)| {
                let start = place * window.stride - window.low;
                (start.max(0), (start + window.size).min(size) - start.max(0))
            });
            let (first, extents): (Vec<_>, Vec<_>) = ranges.unzip();
            let is_inside = extents.iter().fold(init.index(0).equals(0), |all, extent| all & extent.above(0));
            is_inside.then(result, || {
                let place = selected(operand, &first, &extents, select);
                vec![result[0].with(&place, apply(scatter, &[result[0].at(&place), source.at(index)])[0])]
            })
        })[0]
    })
}

/// The indices of the element of a box that `select` keeps against each of those after it.
fn selected<'a>(operand: Term<'a>, first: &[Term<'a>], extents: &[Term<'a>], select: Block) -> Vec<Term<'a>> {
    let search = each_index(extents, &[&[operand.at(first)], first].concat(), &|offsets, best| {
        let place: Vec<_> = first.iter().zip(offsets).map(|(&first, &offset)| first + offset).collect();
        let next = operand.at(&place);
        let keeps = apply(select, &[best[0], next])[0];
        best.iter().zip([next].into_iter().chain(place)).map(|(&old, new)| keeps.select(old, new)).collect()
    });
    search[1..].to_vec()
}
