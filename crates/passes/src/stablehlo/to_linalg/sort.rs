//! Sorting, by merging runs of 1, 2, 4… elements. That is stable, and takes `n log n` comparisons
//! whatever the comparator answers. The few greatest elements of a row are found without sorting it.

use terrace_dialects::arith::{CmpIOp, IntegerPredicate};
use terrace_dialects::chlo::TopKOp;
use terrace_dialects::math::CountLeadingZerosOp;
use terrace_dialects::stablehlo::SortOp;
use terrace_dialects::tensor::{ExtractOp, FromElementsOp};
use terrace_ir::prelude::*;

use super::rewrite::{apply, body, common_sizes, replaced, rewrite_all};
use crate::stablehlo::scalar::{Kind, is_less, total_order_key};
use crate::term::{Term, each_index};

/// How many pairs of operations are compared to find a key.
const MAX_KEY_STEPS: usize = 256;

pub fn sort(b: &mut Builder, op: SortOp) -> Option<Values> {
    let (axis, comparator) = (op.axis(b), body(b, op.comparator(b)));
    let by_key = comparison_of_keys(b, comparator);
    rewrite_all(b, *op, |inputs| {
        let last = (common_sizes(inputs)[axis] - 1).max(0).to(Type::I64);
        let passes = (last.constant(64) - last.map::<CountLeadingZerosOp>()).to_index();
        // Each step of a merge waits for the comparison before it, so keys are computed once, and move with the elements.
        let keys = by_key.map(|(_, key)| keys(inputs, comparator, key));
        let all: Vec<_> = inputs.iter().copied().chain(keys).collect();
        let sorted = passes.times(&all, |pass, runs| {
            merge_pairs(runs, axis, pass.index(1) << pass, |heads| match (by_key, heads) {
                (Some((predicate, _)), &[.., first, second]) => first.compare(predicate, second),
                _ => apply(comparator, heads)[0],
            })
        });
        sorted[..inputs.len()].to_vec()
    })
}

/// If a comparator only compares one integer function of either side: the comparison, and that function of the first.
fn comparison_of_keys(ir: &Ir, comparator: Block) -> Option<(IntegerPredicate, Value)> {
    let answer = comparator.yielded(ir)[0].defined_by::<FromElementsOp>(ir)?.operands(ir)[0];
    let compare = answer.defined_by::<CmpIOp>(ir)?;
    let is_plain = |op: Operation| op.regions(ir).is_empty() && op.is_pure(ir);
    let is_computed = !compare.lhs(ir).defining_op(ir)?.is::<ExtractOp>(ir);
    (is_computed && comparator.body(ir).into_iter().all(is_plain)).then_some(())?;
    let mut pairs = vec![[compare.lhs(ir), compare.rhs(ir)]];
    for _ in 0..MAX_KEY_STEPS {
        let Some(pair) = pairs.pop() else { return Some((compare.predicate(ir), compare.lhs(ir))) };
        let is_outside = pair[0] == pair[1] && pair[0].parent_block(ir) != Some(comparator);
        if !is_outside && !comparator.arguments(ir).chunks(2).any(|sides| sides == pair) {
            let [ours, theirs] = [pair[0].defining_op(ir)?.state(ir), pair[1].defining_op(ir)?.state(ir)];
            let is_alike = std::ptr::eq(ours.info, theirs.info)
                && (&ours.properties, &ours.result_types, &ours.segments)
                    == (&theirs.properties, &theirs.result_types, &theirs.segments);
            (is_alike && ours.result_types.len() == 1 && ours.operands.len() == theirs.operands.len()).then_some(())?;
            pairs.extend(ours.operands.into_iter().zip(theirs.operands).map(<[_; 2]>::from));
        }
    }
    None
}

/// What `key`, a value of the comparator, is for each element.
fn keys<'a>(inputs: &[Term<'a>], comparator: Block, key: Value) -> Term<'a> {
    let (first, accesses) = (inputs[0], inputs.iter().map(|input| input.in_order()).collect::<Vec<_>>());
    first.compute(&first.sizes(), first.term(key).element(), &accesses, |elements| {
        let sides: Values = elements.iter().flat_map(|element| [element.to_tensor().value; 2]).collect();
        first.derive(|b| {
            let mut mapping = Mapping::default();
            b.copy_body(comparator, &sides, &mut mapping);
            mapping.value(key)
        })
    })
}

/// From sorted runs of `width` elements to runs of twice as many.
fn merge_pairs<'a>(
    runs: &[Term<'a>],
    axis: usize,
    width: Term<'a>,
    precedes: impl Fn(&[Term<'a>]) -> Term<'a>,
) -> Vec<Term<'a>> {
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
            let takes_right = right.below(end) & (left.at_least(middle) | precedes(heads.as_flattened()));
            let outputs = outputs
                .iter()
                .zip(heads)
                .map(|(output, [right, left])| output.with(&place, takes_right.select(right, left)));
            [takes_right.select(left, left + 1)].into_iter().chain(outputs).collect()
        });
        merged[1..].to_vec()
    })
}

/// Keeps the greatest elements of a row so far in order, and inserts each one that beats the last of them.
pub fn top_k(b: &mut Builder, op: TopKOp) -> Option<Values> {
    let (k, axis, counter) = (op.k(b), op.operand(b).ty(b).rank(b).checked_sub(1)?, op.indices(b).ty(b).element(b));
    rewrite_all(b, *op, |operands| {
        let (operand, sizes) = (operands[0], operands[0].sizes());
        sizes[axis].at_least(k).require("a row of {} has no {} greatest elements", &[sizes[axis], operand.index(k)]);
        let results =
            [operand.element(), counter].map(|own| operand.zero(own).spread(&replaced(&sizes, axis, operand.index(k))));
        if k == 0 {
            return results.into();
        }
        each_index(&sizes, &results, &|index, kept| {
            let (new, last, at) = (operand.at(index), index[axis].min(k - 1), |place| replaced(index, axis, place));
            let beats = |place| is_less(key(kept[0].at(&at(place))), key(new));
            (index[axis].below(k) | beats(operand.index(k - 1))).then(kept, || {
                let goes_on = |[place]: [_; 1]| Term::above(place, 0) & beats((place - 1).max(0).min(last));
                let place = Term::iterate([last], goes_on, |[place]| [place - 1])[0].max(0).min(last);
                let shifted = (last - place).times(kept, |step, kept| {
                    kept.iter().map(|own| own.with(&at(last - step), own.at(&at(last - step - 1)))).collect()
                });
                vec![shifted[0].with(&at(place), new), shifted[1].with(&at(place), index[axis].to(counter))]
            })
        })
    })
}

fn key(element: Term) -> Term {
    if element.kind() == Kind::Float { total_order_key(element) } else { element }
}
