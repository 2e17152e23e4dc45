//! Transfers a vector of one dimension element by element, if those are not neighbours in memory.

use terrace_dialects::memref::{LoadOp, StoreOp};
use terrace_dialects::vector::{InsertOp, VectorBuilder, is_contiguous};
use terrace_ir::prelude::*;

use super::access::{Access, Direction};
use super::{bounds, for_each};

pub fn transfer_each(b: &mut Builder, access: &Access) -> Option<Values> {
    let (base, &[dimension], &[along]) = (access.base, &access.dimensions[..], &access.along[..]) else { return None };
    let is_contiguous = along.is_some_and(|along| along + 1 == access.indices.len()) && is_contiguous(b, base.ty(b));
    // The one bit that masks a repeated element has no row to be tested in.
    if is_contiguous || !base.ty(b).is_memref(b) || along.is_none() && access.mask.is_some() {
        return None;
    }
    let (places, initial) = (bounds(b, dimension), access.padded(b, 0));
    Some(for_each(b, places, initial.as_slice(), |b, place, carried| {
        let indices = access.row(b, place, &[]).indices;
        let inside = |b: &mut Builder| match access.direction {
            Direction::Read { .. } => {
                let element = LoadOp::build(b, base, &indices).value();
                smallvec![
                    InsertOp::build(b, element, carried[0], &[place]).with("static_position", &[DYNAMIC][..]).value()
                ]
            }
            Direction::Write { value } => {
                let element = b.extract_row(value, place);
                StoreOp::build(b, element, base, &indices).finish();
                Values::new()
            }
        };
        access.if_present(b, place, inside, |_| carried.into())
    }))
}
