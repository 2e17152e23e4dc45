//! Convolutions.

use terrace_ir::declare::prelude::*;

use super::rules::{self, rule};
use super::simplify::dynamism::convolve_with_known_padding;
use super::syntax::WINDOW;
use super::types::*;
use super::window::{Window, WindowLists};
use super::{ConvolutionDimensions, Flags, Pairs, Precisions};

operations! {
    /// Slides a kernel over an input, and sums the products over the window and the input features.
    ConvolutionOp = "stablehlo.convolution"(lhs: one(UNIFORM), rhs: one(ARRAY)) -> (result: one(ARRAY))
        attributes(
            window_strides: optional(I64Array), padding: optional(Pairs<'static>), lhs_dilation: optional(I64Array),
            rhs_dilation: optional(I64Array), window_reversal: optional(Flags),
            dimension_numbers: required(ConvolutionDimensions<'static>), feature_group_count: required(I64),
            batch_group_count: required(I64), precision "precision_config": optional(Precisions),
        )
    {
        traits: PURE,
        format: "($lhs, $rhs) dim_numbers = $dimension_numbers, \
                 window = $window(window_strides, padding, lhs_dilation, rhs_dilation, window_reversal)$attributes : $signature(operands, results)",
        directives: [WINDOW],
        example: "%0 = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],\n  \
                  window = {stride = [2, 2], pad = [[1, 1], [1, 1]]} {batch_group_count = 1, feature_group_count = 1}\n  \
                  : (tensor<1x8x8x3xf32>, tensor<3x3x3x16xf32>) -> tensor<1x4x4x16xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::convolution::convolution)],
    }

    /// A convolution whose padding is computed.
    DynamicConvOp = "stablehlo.dynamic_conv"(lhs: one(UNIFORM), rhs: one(ARRAY), padding: one(INTEGERS)) -> (result: one(ARRAY))
        attributes(
            window_strides: optional(I64Array), lhs_dilation: optional(I64Array), rhs_dilation: optional(I64Array),
            window_reversal: optional(Flags), dimension_numbers: required(ConvolutionDimensions<'static>),
            feature_group_count: required(I64), batch_group_count: required(I64), precision "precision_config": optional(Precisions),
        )
    {
        traits: NO_EFFECTS,
        example: "%0 = \"stablehlo.dynamic_conv\"(%signal, %kernel, %padding) <{batch_group_count = 1, feature_group_count = 1,\n  \
                  dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>\n\
                  }> : (tensor<1x8x3xf32>, tensor<3x3x16xf32>, tensor<1x2xi32>) -> tensor<1x?x16xf32>",
        verify: rules::verify,
        interfaces: [rule!(rules::convolution::dynamic_conv)],
        canonicalize: [pattern!(convolve_with_known_padding)],
    }
}

impl ConvolutionOp {
    /// The window in each spatial dimension.
    pub fn windows(self, ir: &Ir) -> Vec<Window> {
        window_lists(ir, *self, self.rhs(ir), self.dimension_numbers(ir)).windows()
    }
}

impl DynamicConvOp {
    /// The window in each spatial dimension, without its padding.
    pub fn windows(self, ir: &Ir) -> Vec<Window> {
        window_lists(ir, *self, self.rhs(ir), self.dimension_numbers(ir)).windows()
    }
}

pub(super) fn window_lists<'c>(
    ir: &Ir<'c>,
    op: Operation,
    kernel: Value,
    dimensions: ConvolutionDimensions,
) -> WindowLists<'c> {
    let (ctx, kernel) = (ir.ctx, kernel.ty(ir).shape(ir));
    let list = |name| I64Array::get(ctx, op.attribute(ir, name)?);
    WindowLists {
        sizes: dimensions
            .kernel_spatial
            .iter()
            .map(|&at| kernel.get(at as usize).copied().unwrap_or(DYNAMIC))
            .collect(),
        strides: list("window_strides"),
        padding: op.attribute(ir, "padding").and_then(|padding| Pairs::get(ctx, padding)),
        base_dilations: list("lhs_dilation"),
        window_dilations: list("rhs_dilation"),
        reversal: op.attribute(ir, "window_reversal").and_then(|reversal| BoolArray::get(ctx, reversal)),
    }
}
