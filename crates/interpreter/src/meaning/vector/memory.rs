//! Moving vectors to and from memrefs and tensors.
//!
//! Each operation only says where its lanes lie. A vector may run past the end of a row, so it is
//! checked against the extent of its buffer. A lane that is off touches no memory.

use terrace_dialects::vector::*;

use super::{is_on, masking, shape};
use crate::meaning::prelude::*;

meanings! {
    LoadOp => |e, op| load_vector(e, *op, op.base(e.ir), &e.indices(op.indices(e.ir))?),
    StoreOp => |e, op| store_vector(e, op.value(e.ir), op.base(e.ir), &e.indices(op.indices(e.ir))?),
    MaskedLoadOp => |e, op| {
        let view = e.view(op.base(e.ir))?;
        read(e, *op, &view, masked(e, &view, op.indices(e.ir), op.mask(e.ir))?, e.get(op.pass_thru(e.ir)))
    },
    MaskedStoreOp => |e, op| {
        let view = e.view(op.base(e.ir))?;
        write(e, op.value(e.ir), &view, masked(e, &view, op.indices(e.ir), op.mask(e.ir))?)
    },
    ExpandLoadOp => |e, op| {
        let view = e.view(op.base(e.ir))?;
        read(e, *op, &view, packed(e, &view, op.indices(e.ir), op.mask(e.ir))?, e.get(op.pass_thru(e.ir)))
    },
    CompressStoreOp => |e, op| {
        let view = e.view(op.base(e.ir))?;
        write(e, op.value(e.ir), &view, packed(e, &view, op.indices(e.ir), op.mask(e.ir))?)
    },
    GatherOp => |e, op| {
        let (ir, view) = (e.ir, e.view(op.base(e.ir))?);
        let masks = [Some(op.mask(ir)), masking(e, *op).map(|outer| outer.mask(ir))];
        read(e, *op, &view, scattered(e, &view, op.offsets(ir), op.indices(ir), masks)?, e.get(op.pass_thru(ir)))
    },
    ScatterOp => |e, op| {
        let (ir, view) = (e.ir, e.destination(*op, op.base(e.ir))?);
        write(e, op.value(ir), &view, scattered(e, &view, op.offsets(ir), op.indices(ir), [Some(op.mask(ir)), None])?)?;
        give(view)
    },
    TransferReadOp => transfer_read,
    TransferWriteOp => |e, op| {
        let view = e.destination(*op, op.base(e.ir))?;
        write(e, op.value(e.ir), &view, transferred(e, &view, &op.transfer(e.ir))?)?;
        give(view)
    },
}

/// The position of each element that a vector is made of, unless that element is left out.
type Places = Vec<Option<i64>>;

pub fn load_vector(e: &Evaluator, op: Operation, memref: Value, indices: &[i64]) -> Outcome<Data> {
    let view = e.view(memref)?;
    read(e, op, &view, unmasked(e, &view, indices, op.result(e.ir))?, &Datum::Scalar(Err(Origin::Poison(op))))
}

pub fn store_vector(e: &Evaluator, value: Value, memref: Value, indices: &[i64]) -> Outcome<Data> {
    let view = e.view(memref)?;
    write(e, value, &view, unmasked(e, &view, indices, value)?)
}

/// The positions that a vector of this shape covers, along the last dimensions from `indices` on.
pub fn block_positions(view: &BufferView, indices: &[i64], shape: &[i64]) -> impl Iterator<Item = Outcome<i64>> {
    let (first, mut strides) = (view.position(indices), row_major(shape));
    strides.iter_mut().rev().zip(view.strides.iter().rev()).skip(1).for_each(|(ours, &theirs)| *ours = theirs);
    points(shape).map(move |point| inside(view, first.wrapping_add(dot(&point, &strides))))
}

fn inside(view: &BufferView, position: i64) -> Outcome<i64> {
    require(view.holds(position), faults::VECTOR_OUT_OF_BOUNDS, &[]).map(|()| position)
}

fn unmasked(e: &Evaluator, view: &BufferView, indices: &[i64], vector: Value) -> Outcome<Places> {
    match view.format.is_vector {
        true => Ok(vec![Some(view.locate(indices)?)]),
        false => block_positions(view, indices, shape(e, vector)).map(|position| position.map(Some)).collect(),
    }
}

fn masked(e: &Evaluator, view: &BufferView, indices: &[Value], mask: Value) -> Outcome<Places> {
    let indices = e.indices(indices)?;
    let place = |(lane, position): (usize, Outcome<i64>)| is_on(e, Some(mask), lane)?.then_some(position).transpose();
    block_positions(view, &indices, shape(e, mask)).enumerate().map(place).collect()
}

/// The lanes that are on lie next to each other.
fn packed(e: &Evaluator, view: &BufferView, indices: &[Value], mask: Value) -> Outcome<Places> {
    let (indices, lanes) = (e.indices(indices)?, [count(shape(e, mask))]);
    let mut positions = block_positions(view, &indices, &lanes);
    (0..lanes[0] as usize)
        .map(|lane| if is_on(e, Some(mask), lane)? { positions.next().transpose() } else { Ok(None) })
        .collect()
}

/// Each lane lies at its own distance along the last dimension.
fn scattered(
    e: &Evaluator,
    view: &BufferView,
    offsets: &[Value],
    distances: Value,
    [inner, outer]: [Option<Value>; 2],
) -> Outcome<Places> {
    let (first, stride) = (view.position(&e.indices(offsets)?), view.strides.last().copied().unwrap_or(1));
    let place = |lane| inside(view, first.wrapping_add(e.index_at(distances, lane)?.wrapping_mul(stride)));
    let lanes = 0..count(shape(e, distances)) as usize;
    lanes.map(|lane| (is_on(e, outer, lane)? && is_on(e, inner, lane)?).then(|| place(lane)).transpose()).collect()
}

fn transferred(e: &Evaluator, view: &BufferView, transfer: &Transfer) -> Outcome<Places> {
    let (start, map) = (e.indices(transfer.indices)?, &transfer.permutation_map.results);
    let outer = masking(e, transfer.op).map(|outer| outer.mask(e.ir));
    let place = |(point, lane): (Sizes, usize)| {
        let (mut indices, mut is_taken) = (start.clone(), is_on(e, outer, lane)? && is_on(e, transfer.mask, lane)?);
        for ((result, step), &is_promised) in map.iter().zip(point).zip(&transfer.in_bounds) {
            if let Some(dimension) = result.as_dim() {
                indices[dimension] = indices[dimension].saturating_add(step);
                is_taken &= is_promised || indices[dimension] < view.sizes[dimension];
            }
        }
        let is_mapped = |dimension| transfer.permutation_map.result_position(dimension).is_some();
        let locate = || match transfer.base.ty(e.ir).is_tensor(e.ir) {
            true => view.locate(&indices),
            false => {
                let mut checked = (0..start.len()).filter(|&dimension| !is_mapped(dimension) || indices[dimension] < 0);
                checked.try_for_each(|dimension| require_index(indices[dimension], view.sizes[dimension]))?;
                inside(view, view.position(&indices))
            }
        };
        is_taken.then(locate).transpose()
    };
    points(&shape(e, transfer.vector)[..map.len()]).zip(mask_lanes(e, transfer)).map(place).collect()
}

/// The lane of the mask for each element of a transfer. A mask has its dimensions in the order of the base's.
fn mask_lanes(e: &Evaluator, transfer: &Transfer) -> Vec<usize> {
    let map = &transfer.permutation_map.results;
    let sizes = &shape(e, transfer.vector)[..map.len()];
    let stride = |own: usize| {
        map.iter().zip(sizes).filter(|(other, _)| other.as_dim() > Some(own)).map(|(_, size)| size).product()
    };
    let strides: Sizes = map.iter().map(|result| result.as_dim().map_or(0, stride)).collect();
    super::positions(sizes, 0, &strides).collect()
}

fn transfer_read(e: &mut Evaluator, op: TransferReadOp) -> Outcome<Data> {
    let (ir, view, transfer) = (e.ir, e.view(op.base(e.ir))?, op.transfer(e.ir));
    let (places, padding) = (transferred(e, &view, &transfer)?, e.get(op.padding(ir)));
    let Some((outer, passthru)) = masking(e, *op).and_then(|outer| Some((outer, outer.passthru(ir)?))) else {
        return read(e, *op, &view, places, padding);
    };
    let mut fallback = Vec::new();
    for (lane, kept) in mask_lanes(e, &transfer).into_iter().zip(e.get(passthru).numbers().chunks(view.format.lanes)) {
        fallback.extend_from_slice(if is_on(e, Some(outer.mask(ir)), lane)? { padding.numbers() } else { kept });
    }
    read(e, *op, &view, places, &Datum::Vector(fallback.into()))
}

/// Gives the result of `op`. An element that is left out comes from `fallback`, which repeats if it is short.
fn read(e: &Evaluator, op: Operation, view: &BufferView, places: Places, fallback: &Datum) -> Outcome<Data> {
    check_lanes(e, op.result(e.ir), view, &places)?;
    let mut numbers = Vec::new();
    for (place, fallback) in places.into_iter().zip(fallback.numbers().chunks(view.format.lanes).cycle()) {
        match place {
            Some(position) => numbers.extend(view.read(position)?),
            None => numbers.extend_from_slice(fallback),
        }
    }
    give(Datum::Vector(numbers.into()))
}

fn write(e: &Evaluator, value: Value, view: &BufferView, places: Places) -> Outcome<Data> {
    check_lanes(e, value, view, &places)?;
    let mut elements = places.into_iter().zip(e.get(value).numbers().chunks(view.format.lanes));
    nothing(elements.try_for_each(|(place, numbers)| place.map_or(Ok(()), |position| view.write(position, numbers))))
}

/// A transfer may be written between types that only agree in their bits, which has no settled meaning.
fn check_lanes(e: &Evaluator, vector: Value, view: &BufferView, places: &Places) -> Outcome<()> {
    let format = Format::of(e.ir, vector.ty(e.ir))?;
    let fits = format.width == view.format.width && format.lanes == places.len() * view.format.lanes;
    if fits {
        Ok(())
    } else {
        Err(Fault::unsupported("an access whose vector is not made of the elements of its base"))
    }
}
