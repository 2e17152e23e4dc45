//! Checks the types of an equation on a batch of matrices, and applies an algorithm to each.

use terrace_ir::prelude::*;

use super::INDEX;
use crate::jaxpr::aval::listed;
use crate::jaxpr::rules::formula::{Array, formula};
use crate::jaxpr::rules::operand::{constants, takes};
use crate::jaxpr::rules::stacks::for_each;
use crate::jaxpr::{Aval, Dtype, RuleContext};

/// The indices of rows and columns are `i32`.
const MAX_ELEMENTS: i64 = i32::MAX as i64;

/// An equation, and the matrices of one of its operands.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub ctx: &'a RuleContext<'a>,
    /// How many dimensions come before those of a matrix.
    pub rank: usize,
    pub dtype: Dtype,
    pub height: i64,
    pub width: i64,
}

/// The format of a real or a complex float.
pub fn float(dtype: Dtype) -> Option<FloatKind> {
    if let Dtype::Float(kind) | Dtype::Complex(kind) = dtype { Some(kind) } else { None }
}

impl<'a> Batch<'a> {
    /// Looks at the operand at this position.
    pub fn of(b: &Builder, ctx: &'a RuleContext<'a>, position: usize) -> Result<Self> {
        let read = |aval: &Aval| {
            let rank =
                aval.shape.len().checked_sub(2).filter(|_| float(aval.dtype).is_some_and(|kind| kind.width() >= 32))?;
            let [height, width] = constants(&aval.shape[rank..])?.try_into().ok()?;
            (height.max(1).checked_mul(width.max(1))? <= MAX_ELEMENTS).then_some(Self {
                ctx,
                rank,
                dtype: aval.dtype,
                height,
                width,
            })
        };
        let batch = ctx.avals_in.get(position).and_then(read);
        takes(
            b,
            ctx,
            batch.is_some(),
            "matrices of floats of 32 or 64 bits, with known sizes and fewer than 2^31 elements",
        )?;
        Ok(batch.expect("that has just been checked"))
    }

    pub fn numbers(self, shape: &[i64]) -> Aval {
        Aval::new(self.dtype, shape)
    }

    pub fn reals(self, count: i64) -> Aval {
        Aval::new(float(self.dtype).map_or(self.dtype, Dtype::Float), &[count])
    }

    /// The distance from 1 to the next float.
    pub fn epsilon(self) -> f64 {
        float(self.dtype).map_or(0.0, |kind| 0.5_f64.powi(kind.precision() as i32 - 1))
    }

    /// JAX has no `subset_by_index` on a CPU either.
    pub fn refuse_subsets(self, b: &Builder) -> Result {
        let subset = self.ctx.get::<Option<[i64; 2]>>(b, "subset_by_index")?;
        self.ctx.require(
            b,
            subset.is_none_or(|range| range == [0, self.height.min(self.width)]),
            "is not implemented for a subset of the values",
        )
    }

    /// Applies an algorithm, which takes numbers of these shapes and gives results of these types, to each element.
    pub fn solve<const COUNT: usize>(
        self,
        b: &mut Builder,
        shapes: [&[i64]; COUNT],
        results: &[Aval],
        algorithm: impl for<'f> Fn([Array<'f>; COUNT]) -> Vec<Array<'f>>,
    ) -> Result<Values> {
        let ctx = self.ctx;
        ctx.operands::<COUNT>(b)?;
        let batch = &ctx.avals_in[COUNT - 1].shape[..self.rank.min(ctx.avals_in[COUNT - 1].shape.len())];
        let batched = |aval: &Aval| Aval { shape: [batch, &aval.shape].concat(), ..*aval };
        let operands = shapes.map(|shape| batched(&self.numbers(shape)));
        takes(b, ctx, operands == ctx.avals_in, &listed(&operands))?;
        ctx.gives(b, &results.iter().map(batched).collect::<Vec<_>>())?;
        let is_empty = shapes.iter().any(|shape| shape.contains(&0));
        for_each(b, ctx, batch.len(), &|b, ctx| {
            formula(b, ctx, |operands| {
                if is_empty {
                    results.iter().map(|aval| untouched(operands[0], aval)).collect()
                } else {
                    algorithm(operands)
                }
            })
        })
    }
}

/// What an algorithm gives when it has nothing to work on: an identity matrix, or positions in order.
fn untouched<'a>(place: Array<'a>, aval: &Aval) -> Array<'a> {
    let zeros = place.index(0).spread(&aval.shape);
    let positions = zeros.iota(INDEX, 0);
    if aval.shape.len() == 2 { positions.equals(zeros.iota(INDEX, 1)) } else { positions }.to(aval.dtype)
}
