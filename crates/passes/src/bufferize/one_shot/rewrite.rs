//! Moves operations from tensors to buffers, one at a time.
//!
//! A converted operation's results are handed on through `bufferization.to_tensor`, which the next
//! one looks through. Those that are left in the end lead to operations that stay on tensors.

use terrace_dialects::bufferization::{BufferizationBuilder, ToBufferOp, ToTensorOp};
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::{arith, scf, vector};
use terrace_ir::Use;
use terrace_ir::pass::prelude::*;

use super::constants::Constants;
use super::roles::{destinations, tensor_operands};
use super::types::BufferTypes;
use crate::bufferize::passing::ordered_children;

/// Converts one function.
pub struct Rewriter<'a> {
    pub types: BufferTypes<'a>,
    pub constants: &'a mut Constants,
}

impl Rewriter<'_> {
    /// Converts the block arguments of `op` and the operations inside it.
    pub fn convert_inside(&mut self, ir: &mut Ir, op: Operation) -> Result {
        let children = ordered_children(ir, op);
        let blocks: Vec<_> = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect();
        let tensors: Values = blocks
            .iter()
            .flat_map(|block| block.arguments(ir))
            .copied()
            .filter(|argument| argument.ty(ir).is_tensor(ir))
            .collect();
        if !tensors.is_empty() && self.types.options.converts(ir, op) {
            let b = &mut Builder::rewriting(ir, op);
            match op.cast::<scf::ForallOp>(b) {
                Some(forall) => self.share_outputs(b, forall),
                None => tensors.into_iter().rev().for_each(|argument| self.retype(b, argument)),
            }
        }
        for child in children {
            if !child.regions(ir).is_empty() {
                self.convert_inside(ir, child)?;
            }
            self.convert(ir, child)?;
        }
        Ok(())
    }

    /// Converts one operation, if it has tensors and the options ask for it.
    pub fn convert(&mut self, ir: &mut Ir, op: Operation) -> Result {
        if !has_tensors(ir, op) || !self.types.options.converts(ir, op) {
            return Ok(());
        }
        let b = &mut Builder::rewriting(ir, op);
        if op.is::<ReturnOp>(b) {
            convert_return(b, op);
        } else if let Some((inputs, results)) = self.types.calls.signature(b, op) {
            self.convert_call(b, op, inputs, results);
        } else if op.is::<vector::MaskOp>(b) {
            convert_mask(b, op);
        } else if op.has(b, Traits::FORWARDS) && !op.is::<scf::ForallOp>(b) || op.is::<arith::SelectOp>(b) {
            self.convert_passing(b, op);
        } else if !op.is::<ToTensorOp>(b) && !op.is::<ToBufferOp>(b) {
            match self.expand(b, op)? {
                Some(values) => replace(b, op, &values),
                None => self.convert_in_place(b, op),
            }
        }
        Ok(())
    }

    /// The buffer that a tensor is in.
    pub fn buffer(&self, b: &mut Builder, tensor: Value) -> Value {
        if let Some(op) = tensor.defined_by::<ToTensorOp>(b) {
            return op.buffer(b);
        }
        let (ty, point) = (self.types.of(b, tensor), InsertionPoint::after_value(b, tensor));
        b.at(point).buffer_of(tensor, ty)
    }

    /// Makes a tensor operand use a buffer of the given type.
    fn pass_as(&self, b: &mut Builder, operand: Use, ty: Option<Type>) {
        let buffer = self.buffer(b, operand.value(b));
        let buffer = ty.map_or(buffer, |ty| b.cast_or_copy(buffer, ty, self.types.options.alignment));
        b.set_use(operand, buffer);
    }

    /// Turns a tensor into its own buffer.
    fn retype(&self, b: &mut Builder, value: Value) {
        let ty = self.types.of(b, value);
        retype_as(b, value, ty, ty);
    }

    /// An operation that only passes values on keeps its form.
    fn convert_passing(&self, b: &mut Builder, op: Operation) {
        let selected = op.is::<arith::SelectOp>(b).then(|| self.types.of(b, op.result(b)));
        for operand in tensor_operands(b, op) {
            self.pass_as(b, operand, self.types.passed_as(operand).or(selected));
        }
        tensor_results(b, op).into_iter().for_each(|result| self.retype(b, result));
    }

    fn convert_call(&self, b: &mut Builder, call: Operation, inputs: &[Type], results: &[Type]) {
        let first = call.operands(b).len() - inputs.len();
        for operand in tensor_operands(b, call) {
            let ty = inputs[operand.position(b) - first];
            self.pass_as(b, operand, Some(ty));
        }
        for result in tensor_results(b, call) {
            let (given, wanted) = (results[result.position(b)], self.types.of(b, result));
            retype_as(b, result, given, wanted);
        }
    }

    /// The same operation on buffers. It writes to its destinations, and has no results for them.
    fn convert_in_place(&self, b: &mut Builder, op: Operation) {
        let written = destinations(b, op);
        tensor_operands(b, op).into_iter().for_each(|operand| self.pass_as(b, operand, None));
        let buffers: Values = written.into_iter().map(|operand| operand.value(b)).collect();
        if op.is::<scf::ForallOp>(b) {
            b.set_operand_group(op, "outputs", &[]);
        }
        drop_tensor_results(b, op, &buffers);
    }

    /// The threads work on the buffers of the outputs themselves.
    fn share_outputs(&self, b: &mut Builder, forall: scf::ForallOp) {
        let (body, rank) = (forall.body(b), forall.rank(b));
        let start = InsertionPoint::at_start(b, body);
        for (shared, output) in Values::from(forall.shared(b)).into_iter().zip(Values::from(forall.outputs(b))) {
            let (buffer, ty) = (self.buffer(b, output), shared.ty(b));
            let tensor = b.at(start).tensor_of(buffer, ty);
            b.replace_uses(shared, tensor);
        }
        b.retain_arguments(body, |position| position < rank);
    }
}

/// Whether an operand or a result of `op` is a tensor.
pub fn has_tensors(ir: &Ir, op: Operation) -> bool {
    op.operands(ir).iter().copied().chain(op.results(ir)).any(|value| value.ty(ir).is_tensor(ir))
}

fn tensor_results(ir: &Ir, op: Operation) -> Values {
    op.results(ir).filter(|result| result.ty(ir).is_tensor(ir)).collect()
}

/// Gives a tensor the memref type `given`, and its users a tensor whose buffer is of type `wanted`.
fn retype_as(b: &mut Builder, value: Value, given: Type, wanted: Type) {
    let (old, uses, point) = (value.ty(b), value.uses(b).collect::<Vec<_>>(), InsertionPoint::after_value(b, value));
    let b = &mut b.at(point);
    b.set_type(value, given);
    let buffer = b.cast_or_copy(value, wanted, None);
    let tensor = b.tensor_of(buffer, old);
    uses.into_iter().for_each(|operand| b.set_use(operand, tensor));
}

/// Replaces `op` by values, of which those that stand for tensors may be buffers.
fn replace(b: &mut Builder, op: Operation, values: &[Value]) {
    for (result, &value) in op.results(b).zip(values) {
        let (ty, after) = (result.ty(b), InsertionPoint::after(b, op));
        let value = if ty == value.ty(b) { value } else { b.at(after).tensor_of(value, ty) };
        b.replace_uses(result, value);
    }
    b.erase(op);
}

/// Replaces `op` by one like it without the tensor results, for which `buffers` stand.
fn drop_tensor_results(b: &mut Builder, op: Operation, buffers: &[Value]) {
    let mut state = op.state(b);
    state.result_types.retain(|ty| !ty.is_tensor(b));
    let (mut kept, mut buffers) = (b.rebuild(op, state).results(b), buffers.iter().copied());
    let values: Values =
        op.results(b).filter_map(|old| if old.ty(b).is_tensor(b) { buffers.next() } else { kept.next() }).collect();
    replace(b, op, &values);
}

/// The masked operation has no tensor results any more, so it is not for the mask to yield their buffers.
fn convert_mask(b: &mut Builder, mask: Operation) {
    let Some(end) = mask.children(b).last() else { return };
    let is_buffer = |value: &Value| value.ty(b).is_memref(b);
    let (buffers, others): (Values, Values) = end.operands(b).iter().copied().partition(is_buffer);
    b.set_operands(end, &others);
    drop_tensor_results(b, mask, &buffers);
}

fn convert_return(b: &mut Builder, end: Operation) {
    let results = end.enclosing::<FuncOp>(b).map_or(&[][..], |function| function.signature(b).1);
    for operand in tensor_operands(b, end) {
        let (tensor, ty) = (operand.value(b), results[operand.position(b)]);
        let buffer = b.buffer_of(tensor, ty);
        b.set_use(operand, buffer);
    }
}

/// Removes the round trips from a buffer to a tensor and back.
pub fn tidy(ir: &mut Ir, unit: Operation, alignment: Option<i64>) {
    for op in ordered_children(ir, unit) {
        tidy(ir, op, alignment);
    }
    for op in ordered_children(ir, unit) {
        if let Some(op) = op.cast::<ToBufferOp>(ir) {
            op.skip_round_trip(&mut Builder::rewriting(ir, op), alignment);
        }
    }
    let unused: Vec<_> = unit.children(ir).filter(|op| op.is::<ToTensorOp>(ir) && op.is_unused(ir)).collect();
    unused.into_iter().for_each(|op| ir.erase(op));
}
