//! Sorting, by merging runs of 1, 2, 4… elements. That is stable, and takes `n log n` comparisons
//! whatever the comparator answers.

use terrace_dialects::math::CountLeadingZerosOp;
use terrace_dialects::stablehlo::SortOp;
use terrace_ir::prelude::*;

use super::rewrite::{apply, body, common_sizes, replaced, rewrite_all};
use crate::term::{Term, each_index};

pub fn sort(b: &mut Builder, op: SortOp) -> Option<Values> {
    let (axis, comparator) = (op.axis(b), body(b, op.comparator(b)));
    rewrite_all(b, *op, |inputs| {
        let last = (common_sizes(inputs)[axis] - 1).max(0).to(Type::I64);
        let passes = (last.constant(64) - last.map::<CountLeadingZerosOp>()).to_index();
        passes.times(inputs, |pass, runs| merge_pairs(runs, axis, pass.index(1) << pass, comparator))
    })
}

/// From sorted runs of `width` elements to runs of twice as many.
fn merge_pairs<'a>(runs: &[Term<'a>], axis: usize, width: Term<'a>, comparator: Block) -> Vec<Term<'a>> {
    let sizes = runs[0].sizes();
    let (length, outputs) = (sizes[axis], runs.iter().map(|run| run.empty(&sizes, run.element())).collect::<Vec<_>>());
    each_index(&replaced(&sizes, axis, length.ceil_div(width * 2)), &outputs, &|pair, outputs| {
        let start = pair[axis] * width * 2;
        let (middle, end) = ((start + width).min(length), (start + width * 2).min(length));
        let merged = start.up_to(end, &[&[start], outputs].concat(), |position, carried| {
            let (left, outputs) = (carried[0], &carried[1..]);
            let right = middle + position - left;
            let [from_left, from_right, place] =
                [left, right.min(end - 1), position].map(|at| replaced(pair, axis, at));
            let heads: Vec<_> = runs.iter().map(|run| [run.at(&from_right), run.at(&from_left)]).collect();
            // A tie goes to the left.
            let takes_right = right.below(end) & (left.at_least(middle) | apply(comparator, heads.as_flattened())[0]);
            let outputs = outputs
                .iter()
                .zip(heads)
                .map(|(output, [right, left])| output.with(&place, takes_right.select(right, left)));
            [takes_right.select(left, left + 1)].into_iter().chain(outputs).collect()
        });
        merged[1..].to_vec()
    })
}
