//! Going between tensors and buffers, and between buffers of different layouts.

use terrace_ir::prelude::*;

use super::{ToBufferOp, ToTensorOp};
use crate::arith::ArithBuilder;
use crate::memref;
use crate::shaped::refines;

/// Builds the operations that stand at the edge of bufferized code.
pub trait BufferizationBuilder {
    /// `bufferization.to_tensor`.
    fn tensor_of(&mut self, buffer: Value, ty: Type) -> Value;
    /// `bufferization.to_buffer`.
    fn buffer_of(&mut self, tensor: Value, ty: Type) -> Value;
    /// A new buffer of type `ty` with the elements of a ranked one.
    fn copy_of(&mut self, buffer: Value, ty: Type, alignment: Option<i64>) -> Value;
    /// `buffer` as a `ty` of its shape: itself, a cast that cannot fail, or else a copy.
    fn cast_or_copy(&mut self, buffer: Value, ty: Type, alignment: Option<i64>) -> Value;
}

impl BufferizationBuilder for Builder<'_, '_> {
    fn tensor_of(&mut self, buffer: Value, ty: Type) -> Value {
        ToTensorOp::build(self, buffer).returning(&[ty]).value()
    }

    fn buffer_of(&mut self, tensor: Value, ty: Type) -> Value {
        ToBufferOp::build(self, tensor).returning(&[ty]).value()
    }

    fn copy_of(&mut self, buffer: Value, ty: Type, alignment: Option<i64>) -> Value {
        let shape = ty.shape(self.ir.ctx);
        let row_major = self.memref_type_with(shape, ty.element(self), None, ty.memory_space(self));
        let size = |dimension: usize| {
            let index = self.index(dimension as i64);
            memref::DimOp::build(self, buffer, index).value()
        };
        let sizes: Values = (0..shape.len()).filter(|&dimension| shape[dimension] == DYNAMIC).map(size).collect();
        // A layout that row-major order does not fit is allocated as it is, with 1 for what it leaves open.
        let allocated = if is_sure_cast(self, row_major, ty) { row_major } else { ty };
        let symbols = allocated.layout_map(self).map_or(0, |map| map.symbols);
        let symbols: Values = (0..symbols).map(|_| self.index(1)).collect();
        let new = memref::AllocOp::build(self, &sizes, &symbols)
            .with_some("alignment", alignment)
            .returning(&[allocated])
            .value();
        let copy = self.cast_or_copy(new, ty, None);
        memref::CopyOp::build(self, buffer, copy).finish();
        copy
    }

    fn cast_or_copy(&mut self, buffer: Value, ty: Type, alignment: Option<i64>) -> Value {
        match buffer.ty(self) {
            own if own == ty => buffer,
            own if is_sure_cast(self, own, ty) => memref::CastOp::build(self, buffer).returning(&[ty]).value(),
            _ => self.copy_of(buffer, ty, alignment),
        }
    }
}

impl ToBufferOp {
    /// Replaces it by the buffer that its tensor was made from, if there is one.
    pub fn skip_round_trip(self, b: &mut Builder, alignment: Option<i64>) -> Option<()> {
        let (buffer, ty) = (self.tensor(b).defined_by::<ToTensorOp>(b)?.buffer(b), self.buffer(b).ty(b));
        let is_possible = !ty.is_unranked(b) || buffer.ty(b).memory_space(b) == ty.memory_space(b);
        let buffer = is_possible.then(|| b.cast_or_copy(buffer, ty, alignment))?;
        b.replace(self, &[buffer]);
        Some(())
    }
}

/// Whether every buffer of type `from` has the layout and memory space that `to` promises.
pub fn is_sure_cast(ctx: &Context, from: Type, to: Type) -> bool {
    let fits = || {
        let ((strides, offset), (wanted, start)) = (from.strides_and_offset(ctx)?, to.strides_and_offset(ctx)?);
        // The `?` among row-major strides do not stand for just any number.
        let is_open = to.layout(ctx).is_some() || !wanted.contains(&DYNAMIC);
        Some(is_open && refines(&strides, &wanted) && refines(&[offset], &[start]))
    };
    from.memory_space(ctx) == to.memory_space(ctx)
        && (from.is_unranked(ctx) || to.is_unranked(ctx) || from.layout(ctx) == to.layout(ctx) || fits() == Some(true))
}
