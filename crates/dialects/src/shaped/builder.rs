//! Asking a tensor or a memref for its sizes.

use terrace_ir::prelude::*;

use super::Mixed;
use crate::arith::ArithBuilder;
use crate::{memref, tensor};

/// Builds queries of ranked tensors and memrefs.
pub trait ShapeBuilder {
    /// `tensor.dim` or `memref.dim`, folded if it can be.
    fn dim(&mut self, shaped: Value, dimension: usize) -> Value;
    /// The size of one dimension: a constant if the type has it.
    fn size(&mut self, shaped: Value, dimension: usize) -> FoldResult;
    /// The size of every dimension.
    fn sizes(&mut self, shaped: Value) -> Mixed;
    /// The sizes that the type leaves open.
    fn dynamic_sizes(&mut self, shaped: Value) -> Values;
}

impl ShapeBuilder for Builder<'_, '_> {
    fn dim(&mut self, shaped: Value, dimension: usize) -> Value {
        let index = self.index(dimension as i64);
        match shaped.ty(self).is_tensor(self) {
            true => tensor::DimOp::build(self, shaped, index).folded(),
            false => memref::DimOp::build(self, shaped, index).folded(),
        }
    }

    fn size(&mut self, shaped: Value, dimension: usize) -> FoldResult {
        match shaped.ty(self).shape(self)[dimension] {
            DYNAMIC => FoldResult::Value(self.dim(shaped, dimension)),
            size => FoldResult::index(self, size),
        }
    }

    fn sizes(&mut self, shaped: Value) -> Mixed {
        (0..shaped.ty(self).rank(self)).map(|dimension| self.size(shaped, dimension)).collect()
    }

    fn dynamic_sizes(&mut self, shaped: Value) -> Values {
        let shape = shaped.ty(self).shape(self.ir.ctx);
        (0..shape.len())
            .filter(|&dimension| shape[dimension] == DYNAMIC)
            .map(|dimension| self.dim(shaped, dimension))
            .collect()
    }
}
