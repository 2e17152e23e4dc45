//! The block of elements that an extraction reads or an insertion replaces.

use std::iter::{repeat, repeat_n, successors};

use terrace_ir::prelude::*;

use super::MAX_CHAIN;
use crate::vector::{ExtractStridedSliceOp, InsertStridedSliceOp};

/// A number for each of some dimensions.
pub(super) type Position = SmallVec<[i64; 4]>;

/// A block of a vector, with an offset and a size in each of that vector's dimensions.
pub(super) struct Window {
    pub offsets: Position,
    pub sizes: Position,
}

impl Window {
    /// The block of `whole` that has the shape of `part`. Offsets that are not given are 0.
    pub fn new(ctx: &Context, whole: Type, part: Type, offsets: &[i64]) -> Self {
        let (rank, part) = (whole.rank(ctx), part.shape(ctx));
        Self {
            offsets: offsets.iter().copied().chain(repeat(0)).take(rank).collect(),
            sizes: repeat_n(1, rank.saturating_sub(part.len())).chain(part.iter().copied()).collect(),
        }
    }

    pub fn read_by(ir: &Ir, op: ExtractStridedSliceOp) -> Self {
        Self::new(ir, op.source(ir).ty(ir), op.result(ir).ty(ir), &op.offsets(ir))
    }

    pub fn written_by(ir: &Ir, op: InsertStridedSliceOp) -> Self {
        Self::new(ir, op.dest(ir).ty(ir), op.value(ir).ty(ir), &op.offsets(ir))
    }

    /// The row-major places of its elements, in a vector of this shape.
    pub fn places(&self, shape: &[i64]) -> impl Iterator<Item = usize> {
        (0..self.sizes.iter().product()).map(move |place| {
            let position = delinearize(place, &self.sizes);
            linearize(position.iter().zip(&self.offsets).map(|(within, offset)| within + offset), shape) as usize
        })
    }

    /// The vector that a `vector.insert_strided_slice` put over all of this block of `source`, and the block's
    /// offsets in it.
    pub fn find_inserted(&self, ir: &Ir, source: Value) -> Option<(Value, Position)> {
        let chain = successors(source.defined_by::<InsertStridedSliceOp>(ir), |op| op.dest(ir).defined_by(ir));
        let mut windows = chain.take(MAX_CHAIN).map(|op| (op.value(ir), Self::written_by(ir, op)));
        let (value, written) = windows.find(|(_, written)| self.overlaps(written))?;
        let is_inside = self.spans().zip(written.spans()).all(|(own, other)| other.0 <= own.0 && own.1 <= other.1);
        let offsets = self.offsets.iter().zip(&written.offsets).map(|(own, other)| own - other);
        is_inside.then(|| (value, offsets.skip(self.offsets.len() - value.ty(ir).rank(ir)).collect()))
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.spans().zip(other.spans()).all(|(own, other)| own.0 < other.1 && other.0 < own.1)
    }

    /// Where it starts and ends in each dimension.
    fn spans(&self) -> impl Iterator<Item = (i64, i64)> {
        self.offsets.iter().zip(&self.sizes).map(|(&offset, &size)| (offset, offset.saturating_add(size)))
    }
}

/// The row-major place of a position, in a shape whose elements 64 bits can count.
pub(super) fn linearize(position: impl IntoIterator<Item = i64>, shape: &[i64]) -> i64 {
    position.into_iter().zip(shape).fold(0, |place, (entry, size)| place * size + entry)
}

/// The position of a row-major place.
pub(super) fn delinearize(mut place: i64, shape: &[i64]) -> Position {
    let mut position = Position::from(shape);
    for entry in position.iter_mut().rev() {
        (place, *entry) = (place / *entry, place % *entry);
    }
    position
}
