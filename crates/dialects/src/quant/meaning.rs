//! What the casts compute, in the steps that `lower-quant-ops` takes.

use terrace_ir::prelude::*;
use terrace_ir::{sign_extend, truncate};

use super::{Grid, QuantizedType, Scheme, StorageType};
use crate::arith::truncate_float;
use crate::scalar::{Inputs, Outcome, Undefined};

impl QuantizedType {
    /// The stored bits for the element at `index` of a tensor, given the bits of the float. The
    /// fraction is dropped, and a number beyond the stored width is poison.
    pub fn quantize(&self, ctx: &Context, index: &[i64], float: u128) -> Outcome {
        let (storage, kind, Grid { scale, zero_point }) = self.rounded_at(ctx, index).ok_or(Undefined::Unsupported)?;
        let stored = round(kind, round(kind, kind.decode(float) / scale) + round(kind, zero_point as f64));
        let clamp = |bits| truncate(storage.read(bits).clamp(storage.min, storage.max) as u128, storage.width);
        match truncate_float(stored, storage.width, storage.is_signed) {
            Err(Undefined::Poison(bits)) => Err(Undefined::Poison(clamp(bits))),
            outcome => outcome.map(clamp),
        }
    }

    /// The bits of the float that the stored element at `index` of a tensor stands for.
    pub fn dequantize(&self, ctx: &Context, index: &[i64], stored: u128) -> Outcome {
        let (storage, kind, Grid { scale, zero_point }) = self.rounded_at(ctx, index).ok_or(Undefined::Unsupported)?;
        let [stored, zero] = [storage.read(stored), zero_point].map(|integer| round(kind, integer as f64));
        Ok(kind.encode(round(kind, stored - zero) * scale))
    }

    /// The two formats and the grid at `index`, with its scale rounded to the expressed type.
    fn rounded_at(&self, ctx: &Context, index: &[i64]) -> Option<(StorageType, FloatKind, Grid)> {
        let kind = self.expressed?.float_kind(ctx).filter(|kind| kind.width() <= 64)?;
        let grid = self.scheme.grid_at(index)?;
        Some((self.storage?, kind, Grid { scale: round(kind, grid.scale), ..grid }))
    }
}

impl Scheme {
    /// The grid of the element at `index` of a tensor.
    pub fn grid_at(&self, index: &[i64]) -> Option<Grid> {
        let position = match self {
            Self::PerAxis { dimension, .. } => *index.get(*dimension)?,
            Self::SubChannel { blocks, shape, .. } => {
                shape.iter().enumerate().try_fold(0, |position, (dimension, &count)| {
                    let size = blocks.iter().find(|block| block.0 == dimension).map_or(i64::MAX, |block| block.1);
                    Some(position * count + Some(index.get(dimension)? / size).filter(|&block| block < count)?)
                })?
            }
            _ => 0,
        };
        self.grids().get(position as usize).copied()
    }
}

impl StorageType {
    /// The integer that these bits store.
    pub fn read(self, bits: u128) -> i64 {
        if self.is_signed { sign_extend(bits, self.width) as i64 } else { truncate(bits, self.width) as i64 }
    }
}

pub(super) fn quantize(x: &Inputs) -> Outcome {
    QuantizedType::of(x.ir, x.result_type()).ok_or(Undefined::Unsupported)?.quantize(x.ir, &[], x.bits[0])
}

pub(super) fn dequantize(x: &Inputs) -> Outcome {
    QuantizedType::of(x.ir, x.ty(0)).ok_or(Undefined::Unsupported)?.dequantize(x.ir, &[], x.bits[0])
}

fn round(kind: FloatKind, value: f64) -> f64 {
    kind.decode(kind.encode(value))
}
