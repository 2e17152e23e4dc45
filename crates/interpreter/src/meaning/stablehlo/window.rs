//! The operations that slide a window over a tensor.

use super::prelude::*;
use super::reduce::{fold, tensors_of};
use super::tensor::checked_count;

meanings! {
    ReduceWindowOp => |e, op| reduce_windows(e, *op, op.body(e.ir), [op.inputs(e.ir), op.init_values(e.ir)], &op.windows(e.ir)),
    SelectAndScatterOp => select_and_scatter,
    ConvolutionOp => |e, op| {
        let (ir, groups) = (e.ir, [op.batch_group_count(e.ir), op.feature_group_count(e.ir)]);
        convolve(e, *op, [op.lhs(ir), op.rhs(ir)], op.dimension_numbers(ir), op.windows(ir), groups)
    },
    DynamicConvOp => |e, op| {
        let (ir, windows) = (e.ir, pad_by(e, op.windows(e.ir), op.padding(e.ir))?);
        let groups = [op.batch_group_count(ir), op.feature_group_count(ir)];
        convolve(e, *op, [op.lhs(ir), op.rhs(ir)], op.dimension_numbers(ir), windows, groups)
    },
}

/// The windows, with the padding that a tensor of pairs gives.
pub fn pad_by(e: &Evaluator, mut windows: Vec<Window>, padding: Value) -> Outcome<Vec<Window>> {
    let padding = e.list(padding, 2 * windows.len())?;
    for (window, &[low, high]) in windows.iter_mut().zip(padding.as_chunks().0) {
        (window.low, window.high) = (low, high);
    }
    Ok(windows)
}

/// At how many places the window fits in each dimension of an input.
pub fn places(windows: &[Window], input: &[i64]) -> Sizes {
    windows.iter().zip(input).map(|(window, &size)| window.places(size)).collect()
}

/// The point of the input that lies under the point `tap` of the window at `place`, unless that is padding.
pub fn source(windows: &[Window], input: &[i64], place: &[i64], tap: &[i64]) -> Option<Sizes> {
    let index = |(at, window): (usize, &Window)| {
        let tap = if window.is_reversed { window.size - 1 - tap[at] } else { tap[at] };
        let times = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let dilated = times(place[at], window.stride) + times(tap, window.window_dilation) - i128::from(window.low);
        let index = i64::try_from(dilated.checked_div(window.base_dilation.into())?).ok()?;
        (times(index, window.base_dilation) == dilated && (0..input[at]).contains(&index)).then_some(index)
    };
    windows.iter().enumerate().map(index).collect()
}

/// The position of each element under the window at `place`, in an input with these sizes and strides.
fn under(
    e: &Evaluator,
    windows: &[Window],
    [sizes, strides]: [&[i64]; 2],
    place: &[i64],
) -> Outcome<Vec<Option<usize>>> {
    let extent: Sizes = windows.iter().map(|window| window.size).collect();
    e.spend(checked_count(&extent)? as u64)?;
    Ok(points(&extent).map(|tap| Some(dot(&source(windows, sizes, place, &tap)?, strides) as usize)).collect())
}

pub fn reduce_windows(
    e: &mut Evaluator,
    op: Operation,
    body: Region,
    [inputs, initial]: [&[Value]; 2],
    windows: &[Window],
) -> Outcome<Data> {
    let (inputs, initial) = (e.tensors(inputs)?, e.elements(initial)?);
    let (sizes, strides) = (&inputs[0].sizes, row_major(&inputs[0].sizes));
    let mut results = tensors_of(&places(windows, sizes), &initial)?;
    for (position, place) in points(&results[0].sizes.clone()).enumerate() {
        let positions = under(e, windows, [sizes, &strides], &place)?;
        let totals = fold(e, op, body, &inputs, &initial, &mut positions.into_iter())?;
        results.iter_mut().zip(totals).for_each(|(result, total)| result[position] = total);
    }
    e.results(op, &results)
}

fn select_and_scatter(e: &mut Evaluator, op: SelectAndScatterOp) -> Outcome<Data> {
    let (ir, windows) = (e.ir, op.windows(e.ir));
    let (operand, source) = (e.tensor(op.operand(ir))?, e.tensor(op.source(ir))?);
    require_equal(&source.sizes, &places(&windows, &operand.sizes))?;
    let mut result = Tensor::filled(&operand.sizes, e.element(op.init_value(ir))?)?;
    for (place, &update) in points(&source.sizes).zip(&source.elements) {
        let mut candidates =
            under(e, &windows, [&operand.sizes, &row_major(&operand.sizes)], &place)?.into_iter().flatten();
        let Some(mut chosen) = candidates.next() else { continue };
        for next in candidates {
            if !e.apply(*op, op.select(ir), &[operand[chosen], operand[next]])?[0].is_true() {
                chosen = next;
            }
        }
        result[chosen] = e.apply(*op, op.scatter(ir), &[result[chosen], update])?[0];
    }
    e.results(*op, &[result])
}

/// The output features are split into groups, each of which sees its own share of the batch or of the input features.
fn convolve(
    e: &Evaluator,
    op: Operation,
    [lhs, rhs]: [Value; 2],
    roles: ConvolutionDimensions,
    mut windows: Vec<Window>,
    [batch_groups, feature_groups]: [i64; 2],
) -> Outcome<Data> {
    let kind = e.result_kind(op)?.accumulator();
    let [input, kernel] = [lhs, rhs].map(|value| Ok(e.tensor(value)?.map(&|element| element.convert(kind))));
    let (input, kernel): (Tensor, Tensor) = (input?, kernel?);
    let [batches, features, depths, filters] = [
        input.offsets(&[roles.input_batch])?,
        input.offsets(&[roles.input_feature])?,
        kernel.offsets(&[roles.kernel_input_feature])?,
        kernel.offsets(&[roles.kernel_output_feature])?,
    ];
    let [batch_size, filter_count] = [batches.len() as i64, filters.len() as i64];
    require_equal(&[features.len() as i64], &[feature_groups.saturating_mul(depths.len() as i64)])?;
    for (size, groups) in [(batch_size, batch_groups), (filter_count, batch_groups), (filter_count, feature_groups)] {
        require(groups > 0 && size % groups == 0, "a size of {} does not split into {} groups", &[size, groups])?;
    }
    windows.iter_mut().zip(pick(&kernel.sizes, roles.kernel_spatial)).for_each(|(window, size)| window.size = size);
    let [space, strides] = [&input.sizes, &row_major(&input.sizes)].map(|list| pick(list, roles.input_spatial));
    let (places, mut sizes) = (places(&windows, &space), input.sizes.clone());
    place(&mut sizes, &[roles.output_batch, roles.output_feature], &[batch_size / batch_groups, filter_count]);
    place(&mut sizes, roles.output_spatial, &places);

    let (mut result, taps) = (Tensor::filled(&sizes, kind.zero())?, kernel.offsets(roles.kernel_spatial)?);
    let (rows, columns) = (result.offsets(&[roles.output_batch])?, result.offsets(&[roles.output_feature])?);
    for (place, origin) in points(&places).zip(result.offsets(roles.output_spatial)?) {
        let under = under(e, &windows, [&space, &strides], &place)?;
        e.spend(rows.len() as u64 * kernel.elements.len() as u64)?;
        for (index, (filter, column)) in filters.iter().zip(&columns).enumerate() {
            let group = |groups: i64| index / (filter_count / groups) as usize;
            let features = &features[group(feature_groups) * depths.len()..];
            for (batch, row) in batches[group(batch_groups) * rows.len()..].iter().zip(&rows) {
                let total = &mut result[origin + row + column];
                for (position, tap) in under.iter().zip(&taps) {
                    for (feature, depth) in features.iter().zip(&depths) {
                        let element = position.map_or(kind.zero(), |position| input[batch + feature + position]);
                        *total = *total + element * kernel[filter + depth + tap];
                    }
                }
            }
        }
    }
    e.results(op, &[result])
}
