//! Simplifying broadcasts, reshapes, transposes, joins and pads.

use terrace_ir::prelude::*;

use super::{integers, succeed, unchanged_if};
use crate::stablehlo::rules::{picked, shape};
use crate::stablehlo::*;

/// The most bytes of a constant that are copied to give it another shape.
const COPY_LIMIT: usize = 1 << 12;

pub fn broadcast_in_dim(ir: &Ir, op: BroadcastInDimOp) -> Option<Folded> {
    let is_idle = op.broadcast_dimensions(ir).is_sorted() && op.result(ir).ty(ir).has_static_shape(ir);
    unchanged_if(ir, *op, is_idle).or_else(|| integers::broadcast(ir, op))
}

/// A broadcast of a broadcast is one broadcast.
pub fn broadcast_once(b: &mut Builder, op: Operation) -> Option<()> {
    let inner = op.operands(b)[0].defined_by::<BroadcastInDimOp>(b)?;
    let outer = op.attribute(b, "broadcast_dimensions")?.as_dense_array(b.ctx, Type::I64)?;
    let (source, dimensions) = (inner.operand(b), picked(outer, inner.broadcast_dimensions(b)));
    b.set_operand(op, 0, source);
    b.set_attribute(op, "broadcast_dimensions", &dimensions[..]);
    b.remove_attribute(op, "known_expanding_dimensions");
    b.remove_attribute(op, "known_nonexpanding_dimensions");
    Some(())
}

/// `broadcast` is a special `broadcast_in_dim`.
pub fn broadcast_by_dimensions(b: &mut Builder, op: BroadcastOp) -> Option<()> {
    let (operand, sizes) = (op.operand(b), op.result(b).ty(b).has_static_shape(b).then(|| shape(b, op.result(b)))?);
    let dimensions: Vec<_> = (op.broadcast_sizes(b).len() as i64..sizes.len() as i64).collect();
    let broadcast = b.broadcast_in_dim(operand, sizes, &dimensions);
    succeed(b, *op, broadcast)
}

/// However one element that is repeated is rearranged, it is a broadcast of that element.
pub fn rearrange_broadcast_scalar(b: &mut Builder, op: Operation) -> Option<()> {
    let (scalar, ty) = (super::broadcast_source(b, op.operands(b)[0])?, op.result(b).ty(b));
    (shape(b, scalar).is_empty() && ty.has_static_shape(b) && scalar.ty(b).element(b) == ty.element(b)).then_some(())?;
    let broadcast = b.broadcast_in_dim(scalar, ty.shape(b.ctx), &[]);
    succeed(b, op, broadcast)
}

pub fn reshape(ir: &Ir, op: ReshapeOp) -> Option<Folded> {
    let small = || op.operand(ir).constant(ir)?.as_dense(ir).filter(|dense| dense.bytes().len() <= COPY_LIMIT);
    unchanged_if(ir, *op, true).or_else(|| Some(small()?.reshape(ir, op.result(ir).ty(ir))?.into()))
}

/// A reshape need not follow another.
pub fn reshape_once(b: &mut Builder, op: Operation) -> Option<()> {
    let inner =
        op.operands(b)[0].defining_op(b).filter(|inner| inner.is::<ReshapeOp>(b) || inner.is::<DynamicReshapeOp>(b))?;
    let (source, middle) = (inner.operands(b)[0], inner.result(b));
    (source.ty(b).element(b) == middle.ty(b).element(b)).then(|| b.set_operand(op, 0, source))
}

pub fn transpose(ir: &Ir, op: TransposeOp) -> Option<Folded> {
    unchanged_if(ir, *op, op.permutation(ir).is_sorted())
}

/// A transpose of a transpose is one transpose.
pub fn transpose_once(b: &mut Builder, op: TransposeOp) -> Option<()> {
    let inner = op.operand(b).defined_by::<TransposeOp>(b)?;
    let (source, permutation) = (inner.operand(b), picked(inner.permutation(b), op.permutation(b)));
    b.set_operand(op, 0, source);
    b.set_attribute(op, "permutation", &permutation[..]);
    Some(())
}

pub fn reverse(ir: &Ir, op: ReverseOp) -> Option<Folded> {
    let inner = op.operand(ir).defined_by::<ReverseOp>(ir).filter(|inner| inner.dimensions(ir) == op.dimensions(ir));
    let is_idle = picked(shape(ir, op.operand(ir)), op.dimensions(ir)).iter().all(|size| (0..=1).contains(size));
    unchanged_if(ir, *op, is_idle).or_else(|| super::becomes(ir, *op, inner?.operand(ir)))
}

pub fn concatenate(ir: &Ir, op: ConcatenateOp) -> Option<Folded> {
    unchanged_if(ir, *op, op.inputs(ir).len() == 1).or_else(|| integers::concatenate(ir, op))
}

/// Inputs that add nothing are dropped, and those that are joins themselves give up their own inputs.
pub fn concatenate_once(b: &mut Builder, op: ConcatenateOp) -> Option<()> {
    let along = op.dimension(b);
    let is_alike = |other: Operation| other.cast::<ConcatenateOp>(b).is_some_and(|join| join.dimension(b) == along);
    let is_inner = |value: Value| value.has_one_use(b) && value.defining_op(b).is_some_and(is_alike);
    // The outermost join gathers them all, or a chain would be copied at every link.
    (!is_inner(op.result(b)) || !op.result(b).users(b).all(is_alike)).then_some(())?;
    let (mut inputs, mut pending) = (Values::new(), op.inputs(b).iter().rev().copied().collect::<Vec<_>>());
    while let Some(input) = pending.pop() {
        match input.defining_op(b).filter(|&inner| inner != *op && is_inner(input)) {
            Some(inner) => pending.extend(inner.operands(b).iter().rev()),
            None => inputs.extend((shape(b, input)[along as usize] != 0).then_some(input)),
        }
    }
    (!inputs.is_empty() && inputs[..] != *op.inputs(b)).then(|| b.set_operands(op, &inputs))
}

pub fn pad(ir: &Ir, op: PadOp) -> Option<Folded> {
    let amounts = [op.edge_padding_low(ir), op.edge_padding_high(ir), op.interior_padding(ir)];
    unchanged_if(ir, *op, amounts.concat().iter().all(|&amount| amount == 0))
}

/// Padding around nothing is a broadcast.
pub fn pad_nothing(b: &mut Builder, op: PadOp) -> Option<()> {
    let (value, ty) = (op.padding_value(b), op.result(b).ty(b));
    (shape(b, op.operand(b)).contains(&0) && ty.has_static_shape(b)).then_some(())?;
    let broadcast = b.broadcast_in_dim(value, ty.shape(b.ctx), &[]);
    succeed(b, *op, broadcast)
}
