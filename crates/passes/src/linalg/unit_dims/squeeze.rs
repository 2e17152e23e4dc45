//! Taking dimensions of size 1 out of a tensor or a buffer, and putting them back.

use terrace_dialects::shaped::{MixedSlice, ShapeBuilder};
use terrace_ir::prelude::*;

/// The operations that change the rank.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    Reshapes,
    Slices,
}

impl Strategy {
    /// Whether it is known how to change the rank of such a value.
    pub fn applies_to(ir: &Ir, value: Value) -> bool {
        value.ty(ir).layout(ir).is_none() && value.ty(ir).encoding(ir).is_none()
    }

    /// `value` without the `dropped` dimensions.
    pub fn squeeze(self, b: &mut Builder, value: Value, dropped: &[bool]) -> Value {
        match self {
            _ if !dropped.contains(&true) => value,
            Self::Slices if !is_empty(b, value) => {
                let sizes = b.sizes(value);
                b.reduced_slice(value, &MixedSlice::leading(b, &sizes), dropped)
            }
            _ => b.collapse(value, &groups(dropped)),
        }
    }

    /// The tensor `value` with those dimensions again, so that it has the type of `model`.
    pub fn restore(self, b: &mut Builder, value: Value, model: Value, dropped: &[bool]) -> Value {
        match self {
            _ if !dropped.contains(&true) => value,
            Self::Slices if !is_empty(b, value) => {
                let sizes = b.sizes(model);
                b.insert_slice(value, model, &MixedSlice::leading(b, &sizes))
            }
            _ => unsqueeze(b, value, &groups(dropped), model.ty(b)),
        }
    }
}

/// Expands `value` to `ty`, which only has more dimensions of size 1.
pub fn unsqueeze(b: &mut Builder, value: Value, groups: &[Vec<usize>], ty: Type) -> Value {
    let sizes = b.expanded_sizes(value, groups, ty.shape(b.ir.ctx)).expect("a group has one size that is not 1");
    b.expand_as(value, groups, &sizes, ty)
}

/// Joins each dropped dimension to the kept one before it, or else to the first.
fn groups(dropped: &[bool]) -> Vec<Vec<usize>> {
    let mut starts: Vec<_> = (0..dropped.len()).filter(|&dimension| !dropped[dimension]).collect();
    starts.iter_mut().take(1).for_each(|first| *first = 0);
    starts.push(dropped.len());
    starts.windows(2).map(|bounds| (bounds[0]..bounds[1]).collect()).collect()
}

/// A slice has to start at an element, so there is none of this.
fn is_empty(ir: &Ir, value: Value) -> bool {
    value.ty(ir).shape(ir).contains(&0)
}
