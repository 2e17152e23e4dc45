//! Inputs whose elements are known.

use terrace_dialects::arith::{ArithBuilder, ConstantOp};
use terrace_dialects::linalg::{FillOp, GenericOp, LinalgOp, element_type};
use terrace_ir::prelude::*;

use super::operands::remove;
use crate::linalg::nest::Nest;

/// The body uses the value that an input was filled with.
pub fn use_filled_value(b: &mut Builder, op: GenericOp) -> Option<()> {
    let filled = |(input, &argument): (&Value, &Value)| Some((argument, input.defined_by::<FillOp>(b)?.value(b)));
    let mut known = op.inputs(b).iter().zip(op.region(b).arguments(b)).filter_map(filled);
    let (argument, value) = known.find(|(argument, _)| !argument.is_unused(b))?;
    b.replace_uses(argument, value);
    Some(())
}

/// The body uses a constant in place of an input whose elements all have that value.
pub fn inline_constant_input(b: &mut Builder, op: GenericOp) -> Option<()> {
    let bits = |input: Value| input.defined_by::<ConstantOp>(b).and(input.constant(b))?.splat_bits(b);
    op.inputs(b).iter().find_map(|&input| bits(input))?;
    let mut nest = Nest::of(b, op).filter(|nest| nest.op.has_pure_tensor_semantics(b))?;
    let (input, bits) = nest.inputs.clone().into_iter().enumerate().find_map(|(position, input)| {
        let bits = bits(input.value)?;
        remove(b, &mut nest, |nest| &mut nest.inputs, position).then_some((input, bits))
    })?;
    let constant = b.splat(element_type(b, input.value), bits);
    b.replace_uses(input.argument?, constant);
    nest.replace(b)
}

/// A constant is transposed at once, if nothing else needs it as it was.
pub fn transpose_constant(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let (&[input], &[output], body) = (op.inputs(b), op.outputs(b), op.body(b)) else { return None };
    let dense = input.constant(b)?.as_dense(b.ir.ctx).filter(|dense| dense.has_scalar_elements(b))?;
    let (ty, maps) = (output.ty(b), op.indexing_maps(b));
    let only_moves = body.first(b) == body.last(b) && body.yielded(b) == &body.arguments(b)[..1];
    let is_permuted = input.ty(b).is_tensor(b) && maps.iter().all(AffineMap::is_permutation);
    if !only_moves || !is_permuted || !input.has_one_use(b) || !ty.has_static_shape(b) || ty.encoding(b).is_some() {
        return None;
    }
    let mut strides = vec![1; ty.rank(b)];
    for dimension in (1..strides.len()).rev() {
        strides[dimension - 1] = dense.ty.shape(b)[dimension].saturating_mul(strides[dimension]);
    }
    let strides = maps[1].permute(&maps[0].inverse_permutation()?.permute(&strides)?)?;
    let element = |position: i64| {
        let step = |(rest, offset), (&size, &stride)| (rest / size, offset + rest % size * stride);
        let (_, offset): (i64, i64) = ty.shape(b).iter().zip(&strides).rev().fold((position, 0), step);
        dense.bits(offset as usize)
    };
    let count = if dense.is_splat() { 1 } else { ty.element_count(b)? };
    let constant =
        b.dense_attribute(ty, (0..count).map(|position| if position == 0 { dense.bits(0) } else { element(position) }));
    let constant = b.constant(constant);
    b.replace(op, &[constant]);
    Some(())
}
