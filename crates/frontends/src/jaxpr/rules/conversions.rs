//! Primitives that change the type of the elements, and those that make complex numbers and take them apart.

use terrace_dialects::stablehlo::{self as hlo, ElementwiseBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::elementwise::{apply, uniform};
use super::one;
use super::operand::{arrays, numbers};
use crate::jaxpr::{Dtype, RuleContext};

rules! {
    "convert_element_type" => convert_element_type, "`stablehlo.convert`, or a comparison with zero to make a boolean; nothing, if the type stays.";
    "bitcast_convert_type" => bitcast_convert_type, "`stablehlo.bitcast_convert`, which adds or drops a last dimension if the widths differ.";
    "reduce_precision" => reduce_precision, "`stablehlo.reduce_precision`, which rounds to a narrower format but keeps the type.";
    "to_edtype" | "from_edtype" => reinterpret, "Nothing: a key is stored as its words already.";
    "complex" => apply::<hlo::ComplexOp, 2>, "`stablehlo.complex`, from a real and an imaginary part.";
    "real" => apply::<hlo::RealOp, 1>, "`stablehlo.real`.";
    "imag" => apply::<hlo::ImagOp, 1>, "`stablehlo.imag`.";
    "conj" => conj, "`chlo.conj`; or, for a real number, `stablehlo.complex` of it and zero.";
}

/// Converts as NumPy does: a complex number loses its imaginary part, and all but zero is true.
pub fn convert(b: &mut Builder, value: Value, dtype: Dtype) -> Value {
    let (from, to) = (value.ty(b).element(b), dtype.ty(b));
    let value = if from.complex_part(b).is_some() && to.complex_part(b).is_none() { b.real(value) } else { value };
    if to == Type::I1 && from != to {
        b.compare_with(hlo::ComparisonDirection::Ne, value, 0.0)
    } else {
        b.convert(value, to)
    }
}

fn convert_element_type(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], dtype) = (arrays(b, ctx)?, ctx.get::<Dtype>(b, "new_dtype")?);
    ctx.require(b, x.dtype == dtype || x.dtype.words().or(dtype.words()).is_none(), "cannot convert to or from keys")?;
    ctx.gives(b, &[x.with_dtype(dtype)])?;
    one(convert(b, x.value, dtype))
}

fn bitcast_convert_type(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], dtype) = (numbers(b, ctx)?, ctx.get::<Dtype>(b, "new_dtype")?);
    ctx.require(b, dtype.words().is_none(), "cannot make keys")?;
    let ([from, to], mut aval) = ([x.dtype, dtype].map(|dtype| hlo::bit_width(b, dtype.ty(b))), x.with_dtype(dtype));
    if from > to {
        aval.shape.push(i64::from(from / to).into());
    } else if from < to {
        let fits = aval.shape.pop() == Some(i64::from(to / from).into());
        ctx.require(b, fits, format_args!("needs a last dimension of {} to make {dtype} of {}", to / from, x.dtype))?;
    }
    ctx.gives(b, &[aval])?;
    one(b.bitcast_convert(x.value, dtype.ty(b)))
}

fn reduce_precision(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let bits = |name| ctx.get::<usize>(b, name).map(|bits| i32::try_from(bits).unwrap_or(i32::MAX));
    let (exponent, mantissa, [x]) = (bits("exponent_bits")?, bits("mantissa_bits")?, uniform(b, ctx)?);
    one(b.reduce_precision(x, exponent, mantissa))
}

fn reinterpret(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([x], result) = (arrays(b, ctx)?, ctx.result(b)?);
    ctx.require(b, x.physical() == result.physical(), format_args!("cannot take {} for {result}", x.aval))?;
    one(x.value)
}

fn conj(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [x] = uniform(b, ctx)?;
    if x.ty(b).element(b).complex_part(b).is_some() {
        return one(b.conj(x));
    }
    let zero = b.like(x, 0.0);
    one(b.complex(x, zero))
}
