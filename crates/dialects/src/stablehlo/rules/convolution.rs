//! The rules of convolutions.

use terrace_ir::declare::prelude::*;

use super::dynamic::stated;
use super::product::quantization;
use super::*;
use crate::quant::QuantizedType;
use crate::stablehlo::convolution::window_lists;
use crate::stablehlo::window::WindowLists;
use crate::stablehlo::*;

pub fn convolution(ir: &Ir, op: ConvolutionOp) -> Checked<Types> {
    let (numbers, groups) = (op.dimension_numbers(ir), [op.feature_group_count(ir), op.batch_group_count(ir)]);
    let sizes = convolved(ir, *op, numbers, groups, &window_lists(ir, *op, op.rhs(ir), numbers))?;
    shaped_like(ir, op.result(ir), &sizes)
}

pub fn dynamic_conv(ir: &Ir, op: DynamicConvOp) -> Checked<Types> {
    let (numbers, groups) = (op.dimension_numbers(ir), [op.feature_group_count(ir), op.batch_group_count(ir)]);
    let count = numbers.input_spatial.len() as i64;
    need!(shape(ir, op.padding(ir)) == [count, 2], "needs its padding to have the shape [{count}, 2]");
    let padding = constant_integers(ir, op.padding(ir)).map(|amounts| amounts.as_chunks().0.to_vec());
    let lists = WindowLists { padding, ..window_lists(ir, *op, op.rhs(ir), numbers) };
    let mut sizes = convolved(ir, *op, numbers, groups, &lists)?;
    if lists.padding.is_none() {
        numbers.output_spatial.iter().for_each(|&at| sizes[at as usize] = DYNAMIC);
    }
    stated(ir, *op, shaped_like(ir, op.result(ir), &sizes))
}

fn convolved(
    ir: &Ir,
    op: Operation,
    numbers: ConvolutionDimensions,
    groups: [i64; 2],
    lists: &WindowLists,
) -> Checked<Shape> {
    let (lhs, rhs) = (op.operands(ir)[0], op.operands(ir)[1]);
    let (input, kernel) = (shape(ir, lhs), shape(ir, rhs));
    need!(input.len() == kernel.len(), "needs an input and a kernel of one rank");
    for (named, spatial) in numbers.layouts() {
        need!(
            spatial.len() + 2 == input.len(),
            "needs a role for each of the {} dimensions of its tensors",
            input.len()
        );
        dimensions("dim_numbers", &[&named, spatial].concat(), input.len())?;
    }
    let [batch, features] = [numbers.input_batch, numbers.input_feature].map(|at| input[at as usize]);
    let [taken, made] = [numbers.kernel_input_feature, numbers.kernel_output_feature].map(|at| kernel[at as usize]);
    let [feature_groups, batch_groups] = groups;
    need!(feature_groups.min(batch_groups) == 1, "needs positive group counts, of which at least one is 1");
    let share = grouped("input features", features, feature_groups)?;
    need!(agree(share, taken), "has {share} input features in a group, but a kernel that takes {taken}");
    grouped("output features", made, feature_groups.max(batch_groups))?;
    if !QuantizedType::is(ir, element(ir, rhs)) {
        same_elements(ir, lhs, rhs)?;
    }
    precisions(ir, op)?;
    quantization(ir, lhs, rhs, op.result(ir))?;

    let mut sizes = Shape::from_elem(made, input.len());
    sizes[numbers.output_batch as usize] = grouped("batch", batch, batch_groups)?;
    for (&at, places) in numbers.output_spatial.iter().zip(lists.places(&picked(input, numbers.input_spatial))?) {
        sizes[at as usize] = places;
    }
    Ok(sizes)
}

/// The size of each of some equal groups.
fn grouped(what: &str, size: i64, groups: i64) -> Checked<i64> {
    need!(size == DYNAMIC || size % groups == 0, "cannot split its {what}, of size {size}, into {groups} equal groups");
    computed(size, |size| size / i128::from(groups))
}
