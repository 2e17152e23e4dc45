//! The casts between a quantized type and the two types that it relates.

use terrace_ir::declare::prelude::*;

use super::{Grid, QuantizedType, Scheme, meaning};
use crate::scalar::Scalar;

type_constraints! {
    FLOATS = "a float or a tensor of floats", |ctx, ty| tensor_element(ctx, ty).is_float(ctx);
    QUANTIZED = "a quantized type or a tensor of one", |ctx, ty| QuantizedType::is(ctx, tensor_element(ctx, ty));
    STORED = "a signless integer, a quantized type or a tensor of either",
        |ctx, ty| tensor_element(ctx, ty).is_signless_integer(ctx) || (QUANTIZED.accepts)(ctx, ty);
}

const FORMAT: &str = " $input$attributes : $type(input) to $type(result)";

operations! {
    /// Divides floats by a scale, adds the zero point, and stores the whole part.
    QuantizeCastOp = "quant.qcast"(input: one(FLOATS)) -> (result: one(QUANTIZED)) {
        traits: PURE,
        format: FORMAT,
        example: "%0 = quant.qcast %x : f32 to !quant.uniform<u8:f32, 0.5:128>",
        interfaces: [&Scalar(meaning::quantize)],
        fold: fold_requantizing,
        verify: |ir, op: QuantizeCastOp| verify_expressed(ir, *op, op.result(ir).ty(ir), op.input(ir).ty(ir)),
    }

    /// Gives the floats that quantized numbers stand for.
    DequantizeCastOp = "quant.dcast"(input: one(QUANTIZED)) -> (result: one(FLOATS)) {
        traits: PURE,
        format: FORMAT,
        example: "%0 = quant.dcast %x : tensor<2x!quant.uniform<i8:f32:0, {0.5, 0.25}>> to tensor<2xf32>",
        interfaces: [&Scalar(meaning::dequantize)],
        verify: |ir, op: DequantizeCastOp| verify_expressed(ir, *op, op.input(ir).ty(ir), op.result(ir).ty(ir)),
    }

    /// Reads quantized numbers as the integers that store them, or the reverse, changing no bit.
    StorageCastOp = "quant.scast"(input: one(STORED)) -> (result: one(STORED)) {
        traits: PURE,
        format: FORMAT,
        example: "%0 = quant.scast %x : !quant.uniform<i8:f32, 0.5> to i8",
        interfaces: [&Scalar(|x| Ok(x.bits[0]))],
        fold: fold_storage,
        verify: verify_storage,
    }
}

/// Quantizing undoes dequantizing if no step of either rounds. The reverse never holds.
fn fold_requantizing(ir: &mut Ir, op: QuantizeCastOp) -> Option<Folded> {
    let (original, ty) = (op.input(ir).defined_by::<DequantizeCastOp>(ir)?.input(ir), op.result(ir).ty(ir));
    let quantized = QuantizedType::of_element(ir, ty).filter(|_| original.ty(ir) == ty)?;
    let (kind, storage) = (quantized.expressed?.float_kind(ir)?, quantized.storage?);
    let is_exact = |&Grid { scale, zero_point }: &Grid| {
        let farthest =
            storage.min.abs_diff(zero_point).max(storage.max.abs_diff(zero_point)).max(zero_point.unsigned_abs())
                as f64;
        libm::frexp(scale).0 == 0.5
            && farthest.max(storage.max as f64).max(-storage.min as f64) <= 2_f64.powi(kind.precision() as i32)
            && farthest * scale.max(1.0) <= kind.positive_range().1
    };
    quantized.scheme.grids().iter().all(is_exact).then(|| original.into())
}

fn fold_storage(ir: &mut Ir, op: StorageCastOp) -> Option<Folded> {
    let original = op.input(ir).defined_by::<StorageCastOp>(ir)?.input(ir);
    (original.ty(ir) == op.result(ir).ty(ir)).then(|| original.into())
}

fn tensor_element(ctx: &Context, ty: Type) -> Type {
    if ty.is_tensor(ctx) { ty.element(ctx) } else { ty }
}

fn verify_expressed(ir: &Ir, op: Operation, quantized: Type, floats: Type) -> Result {
    let fits = verify_shapes(ir, op, quantized, floats)?.is_compatible_expressed_type(ir, floats);
    ensure!(ir, op, fits, "needs a quantized type that expresses `{}`", floats.element(ir).display(ir));
    Ok(())
}

fn verify_storage(ir: &Ir, op: StorageCastOp) -> Result {
    let (input, result) = (op.input(ir).ty(ir), op.result(ir).ty(ir));
    let is_quantized = |ty| (QUANTIZED.accepts)(ir, ty);
    ensure!(
        ir,
        op,
        is_quantized(input) != is_quantized(result),
        "needs integers on one side and a quantized type on the other"
    );
    let (quantized, integers) = if is_quantized(input) { (input, result) } else { (result, input) };
    let (storage, element) = (verify_shapes(ir, *op, quantized, integers)?.storage, integers.element(ir));
    let fits = storage.is_some_and(|storage| storage.ty(ir) == element);
    ensure!(ir, op, fits, "needs a quantized type that is stored as `{}`", element.display(ir));
    Ok(())
}

/// Checks that the two sides have one shape, which has a grid for each element.
fn verify_shapes(ir: &Ir, op: Operation, quantized: Type, other: Type) -> Result<QuantizedType> {
    let form = |ty: Type| (ty.is_tensor(ir), ty.ranked_shape(ir));
    ensure!(ir, op, form(quantized) == form(other), "needs two scalars, or two tensors of one shape");
    let element = QuantizedType::of_element(ir, quantized).expect("the verifier checks the constraints");
    match (&element.scheme, quantized.ranked_shape(ir)) {
        (Scheme::PerAxis { dimension, grids }, Some(shape)) => {
            let (size, count) = (size_of(ir, op, shape, *dimension)?, grids.len());
            let fits = size == DYNAMIC || size == count as i64;
            ensure!(ir, op, fits, "has {} for dimension {dimension}, whose size is {size}", counted(count, "scale"));
        }
        (Scheme::PerAxis { .. }, None) => {
            ensure!(ir, op, quantized.is_tensor(ir), "needs tensors, because its type has a scale for each position");
        }
        (Scheme::SubChannel { blocks, shape: scales, .. }, Some(shape)) => {
            verify_blocks(ir, op, shape, blocks, scales)?
        }
        (Scheme::SubChannel { .. }, None) => {
            return Err(op.error(ir, "needs ranked tensors, because its type has a scale for each block"));
        }
        _ => {}
    }
    Ok(element)
}

fn verify_blocks(ir: &Ir, op: Operation, shape: &[i64], blocks: &[(usize, i64)], scales: &[i64]) -> Result {
    let mut counts = vec![1; shape.len()];
    for &(dimension, block) in blocks {
        let size = size_of(ir, op, shape, dimension)?;
        ensure!(ir, op, size == DYNAMIC || size % block == 0, "cannot divide a size of {size} into blocks of {block}");
        counts[dimension] = if size == DYNAMIC { DYNAMIC } else { size / block };
    }
    ensure!(ir, op, !shape.contains(&0), "cannot divide an empty tensor into blocks");
    ensure!(ir, op, scales.len() == shape.len(), "needs its scales to have rank {}, as its tensors do", shape.len());
    for (dimension, (&count, &given)) in counts.iter().zip(scales).enumerate() {
        let fits = count == DYNAMIC || count == given;
        ensure!(
            ir,
            op,
            fits,
            "has {} in dimension {dimension}, but scales for {given}",
            counted(count as usize, "block")
        );
    }
    Ok(())
}

fn size_of(ir: &Ir, op: Operation, shape: &[i64], dimension: usize) -> Result<i64> {
    let outside = || {
        op.error(ir, format_args!("quantizes along dimension {dimension}, but its tensors have rank {}", shape.len()))
    };
    shape.get(dimension).copied().ok_or_else(outside)
}
