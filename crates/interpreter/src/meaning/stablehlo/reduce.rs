//! Reducing, mapping and sorting with a region that works on single elements.

use super::prelude::*;

meanings! {
    ReduceOp => |e, op| {
        let (ir, dimensions) = (e.ir, op.dimensions(e.ir));
        let (inputs, initial) = (e.tensors(op.inputs(ir))?, e.elements(op.init_values(ir))?);
        let kept = inputs[0].others(dimensions);
        let (mut results, along) = (tensors_of(&pick(&inputs[0].sizes, &kept), &initial)?, inputs[0].offsets(&inputs[0].others(&kept))?);
        for (position, start) in inputs[0].offsets(&kept)?.into_iter().enumerate() {
            let totals = fold(e, *op, op.body(ir), &inputs, &initial, &mut along.iter().map(|offset| Some(start + offset)))?;
            results.iter_mut().zip(totals).for_each(|(result, total)| result[position] = total);
        }
        e.results(*op, &results)
    },
    MapOp => |e, op| {
        let (inputs, body) = (e.tensors(op.inputs(e.ir))?, op.computation(e.ir));
        let mut result = inputs[0].clone();
        for (position, element) in result.elements.iter_mut().enumerate() {
            *element = e.apply(*op, body, &across(&inputs, position))?[0];
        }
        e.results(*op, &[result])
    },
    SortOp => |e, op| {
        let (inputs, comparator, axis) = (e.tensors(op.inputs(e.ir))?, op.comparator(e.ir), [op.axis(e.ir) as i64]);
        let (mut results, along) = (inputs.clone(), inputs[0].offsets(&axis)?);
        for start in inputs[0].offsets(&inputs[0].others(&axis))? {
            let lane: Vec<_> = along.iter().map(|offset| start + offset).collect();
            let sorted = merge_sort(&lane, &mut |first, second| {
                let pairs: Elements = inputs.iter().flat_map(|input| [input[first], input[second]]).collect();
                Ok(e.apply(*op, comparator, &pairs)?[0].is_true())
            })?;
            for (result, input) in results.iter_mut().zip(&inputs) {
                lane.iter().zip(&sorted).for_each(|(&to, &from)| result[to] = input[from]);
            }
        }
        e.results(*op, &results)
    },
    chlo::TopKOp => |e, op| top_k(e, *op, op.operand(e.ir), op.k(e.ir)),
}

/// For each of `elements`, a tensor that is filled with it.
pub fn tensors_of(sizes: &[i64], elements: &[Element]) -> Outcome<Vec<Tensor>> {
    elements.iter().map(|&element| Tensor::filled(sizes, element)).collect()
}

/// The element that each tensor has at `position`.
pub fn across(tensors: &[Tensor], position: usize) -> Elements {
    tensors.iter().map(|tensor| tensor[position]).collect()
}

/// Combines the elements at `positions` into `initial`, in order. Padding, which has no position, counts as `initial`.
pub fn fold(
    e: &mut Evaluator,
    op: Operation,
    body: Region,
    inputs: &[Tensor],
    initial: &[Element],
    positions: &mut dyn Iterator<Item = Option<usize>>,
) -> Outcome<Elements> {
    let mut totals = Elements::from(initial);
    for position in positions {
        totals.extend(position.map_or(initial.into(), |position| across(inputs, position)));
        totals = e.apply(op, body, &totals)?;
    }
    Ok(totals)
}

/// Of equal elements, the first comes first.
pub fn top_k(e: &Evaluator, op: Operation, operand: Value, k: i64) -> Outcome<Data> {
    let operand = e.tensor(operand)?;
    let mut sizes = operand.sizes.clone();
    let length = sizes.pop().unwrap_or(0);
    require((0..=length).contains(&k), "this takes the {} greatest of {} elements", &[k, length])?;
    sizes.push(k);
    let (mut values, mut indices) = (Vec::new(), Vec::new());
    for lane in operand.elements.chunks(length.max(1) as usize) {
        let is_greater =
            &mut |a: usize, b: usize| Ok(lane[a].total_order(lane[b]).is_some_and(|ordering| ordering.is_gt()));
        for &index in &merge_sort(&Vec::from_iter(0..lane.len()), is_greater)?[..k as usize] {
            values.push(lane[index]);
            indices.push(Kind::Signed(64).integer(index as i128));
        }
    }
    e.results(op, &[Tensor::new(&sizes, values)?, Tensor::new(&sizes, indices)?])
}

/// A stable sort that, unlike the standard library's, bears a comparison that fails or is not an order.
fn merge_sort(items: &[usize], precedes: &mut dyn FnMut(usize, usize) -> Outcome<bool>) -> Outcome<Vec<usize>> {
    if items.len() < 2 {
        return Ok(items.into());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let (left, right) = (merge_sort(left, precedes)?, merge_sort(right, precedes)?);
    let (mut left, mut right, mut merged) = (&left[..], &right[..], Vec::new());
    while let (Some(&early), Some(&late)) = (left.first(), right.first()) {
        merged.extend(if precedes(late, early)? { &mut right } else { &mut left }.split_off_first());
    }
    Ok([&merged, left, right].concat())
}
