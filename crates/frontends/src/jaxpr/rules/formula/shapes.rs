//! Broadcasting, reshaping and reducing arrays.

use terrace_dialects::stablehlo::*;
use terrace_ir::prelude::*;

use super::{Array, values};
use crate::jaxpr::rules::stacks::slice_at;
use crate::jaxpr::{Aval, Dimension, Dtype};

impl Array<'_> {
    /// Its sizes, with [`DYNAMIC`] for those that are symbolic.
    pub fn sizes(self) -> Vec<i64> {
        self.with_builder(|b| self.value.ty(b).shape(b).to_vec())
    }

    /// A size, as an `i32` of rank 0.
    pub fn size(self, size: &Dimension) -> Self {
        self.attempt(|b| self.ctx.size(b, size))
    }

    /// It broadcast to a shape, of which its own are the first dimensions.
    pub fn spread(self, shape: &[Dimension]) -> Self {
        let own: Vec<_> = (0..self.sizes().len() as i64).collect();
        self.attempt(|b| self.ctx.broadcast(b, self.value, &shaped(shape), &own))
    }

    pub fn reshape(self, shape: &[Dimension]) -> Self {
        self.attempt(|b| self.ctx.reshape(b, self.value, &shaped(shape)))
    }

    /// What it has at one index of an axis of its shape, without that axis.
    pub fn pick(self, shape: &[Dimension], axis: usize, index: i64) -> Self {
        let (aval, index) = (Aval { dtype: Dtype::Unsigned(32), shape: shape.into() }, self.index(index));
        self.attempt(|b| slice_at(b, self.ctx, self.value, &aval, axis, index.value))
    }

    /// For each element of an array of its shape, the index along an axis.
    pub fn iota(self, dtype: Dtype, axis: usize) -> Self {
        self.derive(|b| b.iota_like(self.value, dtype.ty(b), axis as i64))
    }

    pub fn concatenate(parts: &[Self], axis: usize) -> Self {
        parts[0].derive(|b| b.concatenate(&values(parts), axis as i64))
    }

    /// All its elements combined by the operation `T`.
    pub fn reduce<T: View>(self, initial: f64) -> Self {
        let axes: Vec<_> = (0..self.sizes().len() as i64).collect();
        self.derive(|b| {
            let initial = b.scalar_like(self.value, initial);
            if axes.is_empty() { self.value } else { b.reduce_with::<T>(self.value, initial, &axes) }
        })
    }

    pub fn any(self) -> Self {
        self.reduce::<OrOp>(0.0)
    }

    /// It, broadcast where it is a scalar or has a size of 1 and the other has not.
    pub(super) fn stretch(self, other: Self) -> Self {
        let (own, theirs) = (self.sizes(), other.sizes());
        let both: Vec<_> = own.iter().zip(&theirs).map(|(&own, &theirs)| if own == 1 { theirs } else { own }).collect();
        self.derive(|b| match () {
            () if own.is_empty() => b.broadcast_like(self.value, other.value, &[]),
            () if theirs.is_empty() || both == own => self.value,
            () => b.broadcast_in_dim(self.value, &both, &(0..own.len() as i64).collect::<Vec<_>>()),
        })
    }
}

/// A type of which only the shape is looked at.
fn shaped(shape: &[Dimension]) -> Aval {
    Aval { dtype: Dtype::Bool, shape: shape.into() }
}
