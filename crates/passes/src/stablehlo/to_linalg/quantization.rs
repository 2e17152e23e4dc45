//! Quantising and dequantising. The quantised types stay, and `quant.scast` gives their integers.

use terrace_dialects::quant::{QuantizedType, Scheme, StorageCastOp};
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

/// From one type to another, either of which may be quantised. Whole tensors are cast to and from
/// their integers, because a single element cannot have a type with a scale for each position.
fn requantize(b: &mut Builder, op: Operation) -> Option<Values> {
    let to = op.result(b).ty(b).element(b);
    rewrite(b, op, |[operand]| {
        let from = operand.element();
        let stored = cast(operand, operand.stored_type(from)).each(operand.stored_type(to), |x| {
            let float = scale_here(x, from).map_or(x, |scale| scale.dequantize(x));
            scale_here(x, to).map_or_else(|| float.to(to), |scale| scale.stored(float))
        });
        cast(stored, to)
    })
}

fn cast(tensor: Term, element: Type) -> Term {
    if tensor.element() == element { tensor } else { tensor.convert::<StorageCastOp>(element) }
}

/// The grid of the element that the loops have reached.
fn scale_here(start: Term, element: Type) -> Option<Scale> {
    Some(match start.with_builder(|b| QuantizedType::of(b, element))?.scheme {
        Scheme::PerAxis { dimension, .. } => Scale::at(start.counter(dimension), element),
        _ => Scale::of(start, element),
    })
}
