//! Primitives that are sums of products: contractions, convolutions and Fourier transforms.

use terrace_dialects::chlo::{RaggedDotDimensions, RaggedDotOp};
use terrace_dialects::stablehlo::{
    ArrayBuilder, ConvolutionDimensions, DotDimensions, FftType, StablehloBuilder, bit_width,
};
use terrace_ir::prelude::*;

use super::conversions::convert;
use super::one;
use super::operand::{Operand, asked_dtype, choice, each, numbers, takes};
use super::slide::{Slide, spread};
use crate::jaxpr::{Aval, Dimension, Dtype, Python, RuleContext};

rules! {
    "dot_general" => dot_general, "`stablehlo.dot_general`, after converting operands whose types differ.";
    "ragged_dot_general" => ragged_dot_general, "`chlo.ragged_dot`, which multiplies each group of the left operand on its own.";
    "conv_general_dilated" => convolution, "`stablehlo.convolution`, after a pad if the padding is symbolic.";
    "fft" => fft, "`stablehlo.fft`, over the last dimensions.";
}

/// The dimensions of the two operands of a product that are summed over, and then those that lead the result.
type Pairing = [[Vec<i64>; 2]; 2];

/// The type of the elements of a product, the operands as they are multiplied, and the type of the sums.
/// As on JAX's CPU, no precision is given up, whatever `precision` allows.
fn factors(b: &mut Builder, ctx: &RuleContext, operands: [Operand; 2]) -> Result<(Dtype, [Value; 2], Type)> {
    let [lhs, rhs] = operands.map(|operand| operand.dtype);
    let promoted = if ctx.result(b)?.dtype == rhs { rhs } else { lhs };
    let dtype = asked_dtype(b, ctx, "preferred_element_type")?.unwrap_or(promoted);
    ctx.require(b, dtype.words().is_none(), "cannot make keys")?;
    let reach = |own: &Dtype| (matches!(own, Dtype::Complex(_)), own.is_inexact(), bit_width(b, own.ty(b)));
    let sums = [lhs, rhs, dtype].into_iter().max_by_key(reach).unwrap_or(dtype);
    let common = if lhs == rhs && lhs.is_inexact() == sums.is_inexact() { lhs } else { sums };
    Ok((dtype, operands.map(|operand| convert(b, operand.value, common)), sums.ty(b)))
}

/// Checks a pairing, and gives the shape of the product. The dimensions `grouped` of the right operand are not in it.
fn product_shape(
    b: &Builder,
    ctx: &RuleContext,
    [lhs, rhs]: [Operand; 2],
    pairing: &Pairing,
    grouped: &[i64],
) -> Result<Vec<Dimension>> {
    let [summed, batch] = pairing;
    let paired = [[&summed[0][..], &batch[0]].concat(), [&summed[1][..], &batch[1], grouped].concat()];
    for (operand, axes) in [lhs, rhs].iter().zip(&paired) {
        let is_right = axes.len() + operand.without(axes).rank() == operand.rank();
        ctx.require(b, is_right, format_args!("needs {axes:?} to be distinct dimensions of {}", operand.aval))?;
    }
    for [left, right] in pairing {
        let message =
            format_args!("pairs {left:?} of {} with {right:?} of {}, but their sizes differ", lhs.aval, rhs.aval);
        ctx.require(b, lhs.only(left).shape == rhs.only(right).shape, message)?;
    }
    Ok([lhs.only(&batch[0]).shape, lhs.without(&paired[0]).shape, rhs.without(&paired[1]).shape].concat())
}

fn dot_general(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (operands, pairing) = (numbers(b, ctx)?, ctx.get::<Pairing>(b, "dimension_numbers")?);
    let (dtype, [lhs, rhs], sums) = factors(b, ctx, operands)?;
    ctx.gives(b, &[Aval { dtype, shape: product_shape(b, ctx, operands, &pairing, &[])? }])?;
    let [[lhs_contracting, rhs_contracting], [lhs_batching, rhs_batching]] = &pairing;
    let product =
        b.dot_general(lhs, rhs, DotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting }, sums);
    one(convert(b, product, dtype))
}

fn ragged_dot_general(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([lhs, rhs, groups], field) = (numbers(b, ctx)?, |name| format!("ragged_dot_dimension_numbers.{name}"));
    ctx.require(b, *ctx.parameters.value("group_offset") == Python::None, "cannot have a `group_offset`")?;
    let pairing = ctx.get::<Pairing>(b, &field("dot_dimension_numbers"))?;
    let lhs_ragged = &ctx.axes(b, &field("lhs_ragged_dimensions"), lhs.rank())?;
    let rhs_group = &ctx.axes(b, &field("rhs_group_dimensions"), rhs.rank())?;
    let [[lhs_contracting, rhs_contracting], [lhs_batching, rhs_batching]] = &pairing;
    let mut shape = product_shape(b, ctx, [lhs, rhs], &pairing, rhs_group)?;
    if lhs_ragged.iter().any(|axis| lhs_contracting.contains(axis)) {
        shape.splice(..0, groups.shape.last().cloned());
    }
    let (dtype, [lhs, rhs], sums) = factors(b, ctx, [lhs, rhs])?;
    ctx.gives(b, &[Aval { dtype, shape }])?;
    let numbers =
        RaggedDotDimensions { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting, lhs_ragged, rhs_group };
    let (attributes, ty) =
        ([("ragged_dot_dimension_numbers", numbers.into_attribute(b))], ctx.result(b)?.ty(b).with_element(b, sums));
    let product = b.make::<RaggedDotOp>(&[lhs, rhs, groups.value], &attributes, &[], &[ty])[0];
    one(convert(b, product, dtype))
}

fn convolution(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [lhs, rhs] = numbers(b, ctx)?;
    takes(b, ctx, lhs.rank() == rhs.rank() && lhs.rank() >= 2, "arrays of one rank, which is at least 2")?;
    // Each lists the batch (for the kernel, the output features), then the features, then the spatial dimensions.
    let order = |name| each::<i64>(b, ctx, name, lhs.rank()).and_then(|_| ctx.axes(b, name, lhs.rank()));
    let (input, kernel) = (order("dimension_numbers.lhs_spec")?, order("dimension_numbers.rhs_spec")?);
    let output = order("dimension_numbers.out_spec")?;
    let groups = [ctx.get::<i64>(b, "feature_group_count")?, ctx.get(b, "batch_group_count")?];
    ctx.require(b, groups.iter().all(|&count| count > 0), "needs positive group counts")?;
    let (sizes, weights) = (lhs.only(&input).shape, rhs.only(&kernel).shape);
    let features = &weights[1] * &groups[0].into();
    ctx.require(b, sizes[1] == features, format_args!("has a kernel for {features} features, not {}", sizes[1]))?;
    let slides = Slide::read(b, ctx, weights[2..].to_vec(), ["lhs_dilation", "rhs_dilation"])?;

    let (dtype, [mut signal, filter], sums) = factors(b, ctx, [lhs, rhs])?;
    let places = slides.iter().zip(&sizes[2..]).map(|(slide, size)| slide.places(size));
    let mut result = lhs.with_dtype(dtype);
    for (&axis, size) in
        output.iter().zip([sizes[0].steps(&groups[1].into()), weights[0].clone()].into_iter().chain(places))
    {
        result.shape[axis as usize] = size;
    }
    ctx.gives_computed(b, result)?;

    // The kernel's own shape gives the sizes of the windows, so those may be symbolic.
    let window = |slide: &Slide| Slide { size: 1.into(), ..slide.clone() }.window();
    let mut windows: Option<Vec<_>> = slides.iter().map(window).collect();
    if windows.is_none() {
        let mut all = vec![Slide::still(); lhs.rank()];
        input[2..].iter().zip(&slides).for_each(|(&axis, slide)| all[axis as usize] = slide.clone());
        let zero = b.scalar_like(signal, 0.0);
        (signal, _) = spread(b, ctx, Operand { value: signal, ..lhs }, zero, &all)?;
        windows = slides.iter().map(|slide| window(&slide.bare())).collect();
    }
    let windows = windows.ok_or_else(|| ctx.error(b, "cannot have a symbolic stride, or dilation of its kernel"))?;
    let product = b.convolution([signal, filter], dimensions([&input, &kernel, &output]), &windows, groups, sums);
    one(convert(b, product, dtype))
}

fn dimensions([input, kernel, output]: [&[i64]; 3]) -> ConvolutionDimensions<'_> {
    ConvolutionDimensions {
        input_batch: input[0],
        input_feature: input[1],
        input_spatial: &input[2..],
        kernel_output_feature: kernel[0],
        kernel_input_feature: kernel[1],
        kernel_spatial: &kernel[2..],
        output_batch: output[0],
        output_feature: output[1],
        output_spatial: &output[2..],
    }
}

fn fft(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], lengths) = (numbers(b, ctx)?, ctx.get::<Vec<i64>>(b, "fft_lengths")?);
    let kinds = [FftType::Fft, FftType::Ifft, FftType::Rfft, FftType::Irfft];
    let kind = kinds[choice(b, ctx, "fft_type", &["FFT", "IFFT", "RFFT", "IRFFT"])?];
    // The verifier checks the transformed dimensions, once they are known not to be symbolic.
    let (result, batch) = (ctx.result(b)?, x.rank().saturating_sub(lengths.len()));
    let is_known = |aval: &Aval| aval.rank() == x.rank() && !aval.sizes()[batch..].contains(&DYNAMIC);
    let is_right = is_known(&x) && is_known(result) && x.shape[..batch] == result.shape[..batch];
    ctx.require(b, is_right, format_args!("of the lengths {lengths:?} cannot make {result} of {}", x.aval))?;
    one(b.fft(x.value, kind, &lengths))
}
