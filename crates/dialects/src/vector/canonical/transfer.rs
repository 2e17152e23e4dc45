//! Transfers that provably stay in bounds, and reads and writes of tensors that undo one another.

use std::iter::successors;

use terrace_ir::prelude::*;

use super::mask::known_value;
use super::{MAX_CHAIN, replace_by};
use crate::memref;
use crate::shaped::{MixedSlice, ShapeBuilder, are_all};
use crate::tensor::{self, ExtractSliceOp, InsertSliceOp};
use crate::vector::*;

pub fn fold_read(ir: &mut Ir, op: TransferReadOp) -> Option<Folded> {
    if let Some(written) = written_before(ir, op) {
        return Some(written.into());
    }
    let (in_bounds, mask) = (op.transfer(ir).proved_in_bounds(ir), op.mask(ir));
    fold_in_place(ir, *op, in_bounds, mask).or_else(|| tensor::fold_casts(ir, *op))
}

pub fn fold_write(ir: &mut Ir, op: TransferWriteOp) -> Option<Folded> {
    if let Some(tensor) = read_before(ir, op) {
        return Some(tensor.into());
    }
    let (in_bounds, mask) = (op.transfer(ir).proved_in_bounds(ir), op.mask(ir));
    fold_in_place(ir, *op, in_bounds, mask)
}

fn fold_in_place(ir: &mut Ir, op: Operation, in_bounds: Attribute, mask: Option<Value>) -> Option<Folded> {
    if op.attribute(ir, "in_bounds") != Some(in_bounds) {
        ir.set_attribute(op, "in_bounds", in_bounds);
    } else if mask.is_some_and(|mask| known_value(ir, mask) == Some(true)) {
        ir.set_operand_group(op, "mask", &[]);
    } else {
        return memref::fold_casts(ir, op);
    }
    Some(Folded::InPlace)
}

/// The writes that a tensor is the result of, from the last to the first.
fn writes(ir: &Ir, tensor: Value) -> impl Iterator<Item = TransferWriteOp> {
    successors(tensor.defined_by::<TransferWriteOp>(ir), |write| write.base(ir).defined_by(ir)).take(MAX_CHAIN)
}

/// The vector that was written just where `op` reads.
fn written_before(ir: &Ir, op: TransferReadOp) -> Option<Value> {
    let read = MaskOp::around(ir, op).is_none().then(|| op.transfer(ir))?;
    let write = writes(ir, read.base).map(|write| write.transfer(ir)).find(|write| !write.is_apart_from(ir, &read))?;
    // What a mask hides is read as the padding, which will do if all that was written is that too.
    let bits = |value: Value| value.constant(ir)?.splat_bits(ir);
    let is_padding = read.is_plain(ir) && bits(write.vector).is_some_and(|own| bits(op.padding(ir)) == Some(own));
    let masks_agree = write.mask.is_none_or(|mask| read.mask == Some(mask)) && (read.mask.is_none() || is_padding);
    (write.is_in_bounds() && write.has_place_of(ir, &read) && masks_agree).then_some(write.vector)
}

/// The tensor that `op` gives if it writes back what was read from that tensor, or copies all of it.
fn read_before(ir: &Ir, op: TransferWriteOp) -> Option<Value> {
    let (read, write) = (op.value(ir).defined_by::<TransferReadOp>(ir)?.transfer(ir), op.transfer(ir));
    let is_written_back = read.base == write.base && read.has_place_of(ir, &write);
    let is_whole = |transfer: &Transfer| transfer.covers_base(ir) && transfer.permutation_map.is_identity();
    let is_copy = read.base.ty(ir) == write.base.ty(ir) && is_whole(&read) && is_whole(&write);
    (op.result(ir).is_some() && !read.is_masked(ir) && !write.is_masked(ir) && (is_written_back || is_copy))
        .then_some(read.base)
}

/// Reading the elements that were just written, in another arrangement, rearranges the written vector.
pub fn read_after_write_to_broadcast(b: &mut Builder, op: TransferReadOp) -> Option<()> {
    let (write, read) = (op.base(b).defined_by::<TransferWriteOp>(b)?.transfer(b), op.transfer(b));
    let is_simple = |transfer: &Transfer| transfer.is_in_bounds() && !transfer.is_masked(b);
    (is_simple(&read) && is_simple(&write) && read.indices == write.indices && read.extents(b)? == write.extents(b)?)
        .then_some(())?;
    let written = |result: &AffineExpr| write.permutation_map.result_position(result.as_dim()?);
    let origins: Vec<_> = read.permutation_map.results.iter().map(written).collect();
    (origins.iter().flatten().count() == write.permutation_map.results.len()).then_some(())?;
    // The dimensions that the write does not have come first, as a broadcast needs.
    let mut order: Vec<_> = (0..origins.len()).collect();
    sort_by_key(&mut order, |&dimension| origins[dimension]);
    let (vector, own) = (write.vector, dimensions(b, read.vector.ty(b)));
    replace_by(b, op, |b, ty| {
        let stretched: Dimensions = order.iter().map(|&dimension| own[dimension]).collect();
        let broadcast = b.broadcast(vector, vector_of(b, &stretched, ty.element(b)));
        b.transpose(broadcast, &inverse_permutation(&order))
    })
}

/// A write to a tensor that a later one covers is skipped.
pub fn skip_overwritten(b: &mut Builder, op: TransferWriteOp) -> Option<()> {
    let last = MaskOp::around(b, op).is_none().then(|| op.transfer(b))?;
    let (mut next, mut covered) = (op, None);
    for write in writes(b, last.base) {
        let earlier = write.transfer(b);
        if earlier.has_place_of(b, &last) && earlier.mask == last.mask {
            covered = Some(earlier.base);
            break;
        }
        // A write in between is given another tensor, so nothing else may see its result.
        next = (earlier.is_apart_from(b, &last) && write.result(b)?.has_one_use(b)).then_some(write)?;
    }
    b.set_operand_group(next, "base", &[covered?]);
    Some(())
}

/// A tensor that is overwritten only for its corner to be put into another is replaced by a slice of that other,
/// so that bufferization can write in place.
pub fn write_into_slice(b: &mut Builder, op: TransferWriteOp) -> Option<()> {
    let only_user = |value: Value| value.users(b).next().filter(|_| value.has_one_use(b));
    let corner = only_user(op.result(b)?)?.cast::<ExtractSliceOp>(b)?;
    let insert =
        only_user(corner.result(b))?.cast::<InsertSliceOp>(b).filter(|insert| insert.source(b) == corner.result(b))?;
    let (write, ty, target) = (op.transfer(b), corner.result(b).ty(b), insert.mixed_slice(b));
    let [taken, put] = [corner.mixed_slice(b), target.clone()].map(|slice| slice.with_constants(b).unwrap_or(slice));
    let is_corner = taken == MixedSlice::leading(b, &put.sizes) && put.sizes.len() == ty.rank(b);
    (write.covers_base(b) && write.mask.is_none() && is_corner && are_all(b, &put.strides, 1)).then_some(())?;

    let b = &mut b.at(InsertionPoint::before(insert));
    let slice = b.slice_as(insert.dest(b), &target, ty);
    let (value, indices, map) = (op.value(b), Values::from(op.indices(b)), op.permutation_map(b).clone());
    let in_bounds = in_bounds_attribute(b, &vec![false; map.results.len()]);
    let write = TransferWriteOp::build(b, value, slice, &indices, None).with("permutation_map", map);
    let written = write.with("in_bounds", in_bounds).value();
    b.set_operand_group(insert, "source", &[written]);
    Some(())
}

impl Transfer<'_> {
    fn is_in_bounds(&self) -> bool {
        !self.in_bounds.contains(&false)
    }

    /// Whether it has a mask of its own or stands in a `vector.mask`.
    fn is_masked(&self, ir: &Ir) -> bool {
        self.mask.is_some() || MaskOp::around(ir, self.op).is_some()
    }

    /// Its `in_bounds`, with all that constant indices and static sizes add to it.
    fn proved_in_bounds(&self, ir: &Ir) -> Attribute {
        let (shape, own) = (self.base.ty(ir).shape(ir), dimensions(ir, self.vector.ty(ir)));
        let along = |place: usize| self.permutation_map.results[place].as_dim();
        let fits = |place: usize| {
            let (along, Dimension { size, is_scalable }) = (along(place)?, own[place]);
            let start = self.indices[along].constant_integer(ir)?;
            Some(!is_scalable && start >= 0 && start.checked_add(size)? <= shape[along])
        };
        let places = 0..self.in_bounds.len();
        let is_proved = |place: usize| self.in_bounds[place] || fits(place) == Some(true);
        let is_all_proved = places.clone().all(|place| along(place).is_none() || is_proved(place));
        in_bounds_attribute(ir, &places.map(|place| is_all_proved || is_proved(place)).collect::<Vec<_>>())
    }

    /// How far it reaches along each dimension of the base.
    fn extents(&self, ir: &Ir) -> Option<Dimensions> {
        let own = self.is_plain(ir).then(|| dimensions(ir, self.vector.ty(ir)))?;
        let extent = |along| self.permutation_map.result_position(along).map_or(Dimension::UNIT, |place| own[place]);
        Some((0..self.indices.len()).map(extent).collect())
    }

    /// Whether each element of its vector goes with the same element of a base as in `other`.
    fn has_place_of(&self, ir: &Ir, other: &Self) -> bool {
        (self.indices, self.permutation_map, self.vector.ty(ir))
            == (other.indices, other.permutation_map, other.vector.ty(ir))
    }

    /// Whether it provably touches no element that `other` does.
    fn is_apart_from(&self, ir: &Ir, other: &Self) -> bool {
        let ends_before = |first: &Self, second: &Self| {
            let starts = first.indices.iter().zip(second.indices);
            starts.zip(first.extents(ir).unwrap_or_default()).any(|((first, second), extent)| {
                let end = first.constant_integer(ir).and_then(|start| start.checked_add(extent.size));
                !extent.is_scalable && end.is_some() && end <= second.constant_integer(ir)
            })
        };
        ends_before(self, other) || ends_before(other, self)
    }

    /// Whether its vector has exactly the elements of the base.
    fn covers_base(&self, ir: &Ir) -> bool {
        let sizes = self.base.ty(ir).shape(ir).iter().map(|&size| Dimension::fixed(size));
        self.extents(ir).is_some_and(|extents| sizes.eq(extents))
            && self.indices.iter().all(|index| index.constant_integer(ir) == Some(0))
    }
}
