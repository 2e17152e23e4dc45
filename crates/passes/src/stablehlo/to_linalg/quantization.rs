//! Quantising and dequantising. The quantised types stay, and `quant.scast` gives their integers.

use terrace_dialects::quant::{QuantizedType, Scheme};
use terrace_dialects::stablehlo::{UniformDequantizeOp, UniformQuantizeOp};
use terrace_ir::prelude::*;

use super::rewrite::rewrite;
use crate::stablehlo::scalar::Scale;
use crate::term::Term;

pub fn uniform_quantize(b: &mut Builder, op: UniformQuantizeOp) -> Option<Values> {
    requantize(b, *op)
}

pub fn uniform_dequantize(b: &mut Builder, op: UniformDequantizeOp) -> Option<Values> {
    requantize(b, *op)
}

/// From one type to another, either of which may be quantised.
fn requantize(b: &mut Builder, op: Operation) -> Option<Values> {
    let element = op.result(b).ty(b).element(b);
    rewrite(b, op, |[operand]| {
        operand.each(element, |x| {
            let float = scale_here(x, x.element()).map_or(x, |scale| scale.dequantize(x));
            scale_here(x, element).map_or_else(|| float.to(element), |scale| scale.quantize(float))
        })
    })
}

/// The grid of the element that the loops have reached.
fn scale_here(start: Term, element: Type) -> Option<Scale> {
    Some(match start.with_builder(|b| QuantizedType::of(b, element))?.scheme {
        Scheme::PerAxis { dimension, .. } => Scale::at(start.counter(dimension), element),
        _ => Scale::of(start, element),
    })
}
