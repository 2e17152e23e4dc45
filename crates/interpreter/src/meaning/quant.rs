//! The casts of the `quant` dialect, whose scale may depend on where in a tensor an element is.

use terrace_dialects::quant::{DequantizeCastOp, QuantizeCastOp, QuantizedType};
use terrace_dialects::scalar;

use super::elementwise::settle;
use super::prelude::*;

meanings! {
    QuantizeCastOp => |e, op| convert(e, *op, op.result(e.ir), QuantizedType::quantize),
    DequantizeCastOp => |e, op| convert(e, *op, op.input(e.ir), QuantizedType::dequantize),
}

type Conversion = fn(&QuantizedType, &Context, &[i64], u128) -> scalar::Outcome;

/// Converts each number of the one operand, as the type of `quantized` says.
fn convert(e: &Evaluator, op: Operation, quantized: Value, conversion: Conversion) -> Outcome<Data> {
    let (ir, ty, [input]) = (e.ir, quantized.ty(e.ir), op.operand_array(e.ir));
    let quantized = QuantizedType::of_element(ir, ty).expect("the verifier checks the type");
    let element = |point: &[i64], datum: &Datum| match datum.lane(0) {
        Ok(bits) => settle(ir, op, conversion(&quantized, ir, point, bits)).map(Datum::Scalar),
        Err(_) => Ok(datum.clone()),
    };
    if !ty.is_tensor(ir) {
        return give(element(&[], e.get(input))?);
    }
    let source = e.view(input)?;
    let result = e.array(op, &source.sizes, [])?;
    points(&source.sizes).try_for_each(|point| result.store(&point, &element(&point, &source.load(&point)?)?))?;
    give(result)
}
