//! Convolutions: one `linalg.generic` over the padded input. Groups get a dimension of their own.
//!
//! ```mlir
//! stablehlo.convolution(%x, %k)               =>   linalg.generic {indexing_maps = [(n, w, u, c, f) -> (n, w * 2 + u, c),
//!   [b, 0, f]x[0, i, o]->[b, 0, f], stride = [2]     (n, w, u, c, f) -> (u, c, f), (n, w, u, c, f) -> (n, w, f)], …}
//! ```

use terrace_dialects::stablehlo::{ConvolutionDimensions, ConvolutionOp, DynamicConvOp, Window};
use terrace_ir::prelude::*;

use super::contraction::sum_of_products;
use super::layout::reversed;
use super::rewrite::{dimensions, rewrite_all};
use super::window::{Slide, spread_out};
use crate::term::Access;

pub fn convolution(b: &mut Builder, op: ConvolutionOp) -> Option<Values> {
    convolve(b, *op, op.dimension_numbers(b), &op.windows(b), [op.feature_group_count(b), op.batch_group_count(b)])
}

pub fn dynamic_conv(b: &mut Builder, op: DynamicConvOp) -> Option<Values> {
    convolve(b, *op, op.dimension_numbers(b), &op.windows(b), [op.feature_group_count(b), op.batch_group_count(b)])
}

fn convolve(
    b: &mut Builder,
    op: Operation,
    numbers: ConvolutionDimensions,
    windows: &[Window],
    [feature_groups, batch_groups]: [i64; 2],
) -> Option<Values> {
    let (element, groups) = (op.result(b).ty(b).element(b), feature_groups.max(batch_groups));
    let [in_input, in_kernel, in_output] =
        [numbers.input_spatial, numbers.kernel_spatial, numbers.output_spatial].map(dimensions);
    let [input_batch, input_feature] = [numbers.input_batch, numbers.input_feature].map(|own| own as usize);
    let [kernel_input, kernel_output] =
        [numbers.kernel_input_feature, numbers.kernel_output_feature].map(|own| own as usize);
    let [output_batch, output_feature] = [numbers.output_batch, numbers.output_feature].map(|own| own as usize);
    rewrite_all(b, op, |operands| {
        let (input, kernel, padding, rank) = (operands[0], operands[1], operands.get(2), operands[0].rank());
        // The loops are those of the result, then of the window, and then the one over the input features.
        let outer = |dimension: usize| dimension + usize::from(groups > 1 && dimension >= output_feature);
        let (first, count) = (outer(rank), outer(rank) + windows.len() + 1);
        let mut slides = vec![Slide::new(Window::of_size(1), input.index(1)); rank];
        let (mut sizes, mut of_input) =
            (vec![input.size(input_batch) / batch_groups; rank], vec![AffineExpr::dim(count - 1); rank]);
        let mut of_kernel = of_input.clone();
        for (position, &window) in windows.iter().enumerate() {
            let slide = Slide::new(window, kernel.size(in_kernel[position]));
            let slide = padding.map_or(slide, |&table| slide.padded_by(table, position));
            sizes[in_output[position]] = slide.places(input.size(in_input[position]));
            of_input[in_input[position]] = slide.subscript(outer(in_output[position]), Some(first + position));
            of_kernel[in_kernel[position]] = AffineExpr::dim(first + position);
            slides[in_input[position]] = slide;
        }
        sizes[output_feature] = kernel.size(kernel_output) / groups;
        of_input[input_batch] = AffineExpr::dim(outer(output_batch));
        of_kernel[kernel_output] = AffineExpr::dim(outer(output_feature));
        let backwards: Vec<_> =
            windows.iter().zip(&in_kernel).filter(|(window, _)| window.is_reversed).map(|(_, &own)| own).collect();
        let factors = [
            (spread_out(input, input.zero(input.element()), &slides), of_input),
            (reversed(kernel, &backwards), of_kernel),
        ];
        let (features, expected) = (input.size(input_feature), kernel.size(kernel_input) * feature_groups);
        features.equals(expected).require("the input has {} features, but the kernel takes {}", &[features, expected]);
        if groups == 1 {
            return sum_of_products(&factors, &sizes, count, element).into();
        }
        let ([input, kernel], divided) = (factors, if batch_groups > 1 { input_batch } else { input_feature });
        let factors = [
            in_groups(input, divided, groups, output_feature),
            in_groups(kernel, kernel_output, groups, output_feature),
        ];
        sizes.insert(output_feature, sizes[0].index(groups));
        sum_of_products(&factors, &sizes, count, element).collapse(&split_at(rank, output_feature)).into()
    })
}

/// Splits a dimension into groups, which the loop `counter` runs over.
fn in_groups((tensor, mut subscripts): Access, dimension: usize, groups: i64, counter: usize) -> Access {
    let (mut sizes, whole) = (tensor.sizes(), tensor.size(dimension));
    (whole % groups).equals(0).require("a size of {} cannot be split into {} groups", &[whole, whole.index(groups)]);
    sizes.splice(dimension..=dimension, [whole.index(groups), whole / groups]);
    subscripts.insert(dimension, AffineExpr::dim(counter));
    (tensor.expand(&split_at(tensor.rank(), dimension), &sizes), subscripts)
}

/// The dimensions that each of `rank` becomes when one of them is split in two.
fn split_at(rank: usize, split: usize) -> Vec<Vec<usize>> {
    (0..rank).map(|own| (own + usize::from(own > split)..=own + usize::from(own >= split)).collect()).collect()
}
