//! Transfers a vector with one operation for each row.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::vector::VectorBuilder;
use terrace_ir::prelude::*;

use super::access::{Access, Direction};

/// Unrolls the first `depth` dimensions.
pub fn split(b: &mut Builder, access: &Access, depth: usize) -> Values {
    let carried = access.padded(b, 0).map_or_else(|| access.carried(b), |padded| smallvec![padded]);
    transfer(b, access, depth, &[], carried)
}

/// Transfers the part of the whole vector that is at `position`. What is `carried` from row to row is the vector
/// that has been read so far, or the tensor that has been written.
fn transfer(b: &mut Builder, access: &Access, depth: usize, position: &[i64], carried: Values) -> Values {
    if position.len() == depth {
        let results = access.build(b);
        let Direction::Read { .. } = access.direction else { return results };
        let part = if access.dimensions.is_empty() { b.extract_at(results[0], &[]) } else { results[0] };
        return smallvec![b.insert_at(part, carried[0], position)];
    }
    (0..access.dimensions[0].size).fold(carried, |carried, place| {
        let row = b.index(place);
        let inside = |b: &mut Builder| {
            let mut inner = access.row(b, row, &[]);
            if let Direction::Write { value } = access.direction {
                let part = b.extract_at(value, &[place]);
                let value = if inner.dimensions.is_empty() { b.broadcast(part, inner.ty(b)) } else { part };
                inner.direction = Direction::Write { value };
                inner.base = carried.first().copied().unwrap_or(inner.base);
            }
            if access.has_mask_rows(b) {
                inner.mask = access.mask.map(|mask| b.extract_at(mask, &[place]));
            }
            transfer(b, &inner, depth, &[position, &[place]].concat(), carried.clone())
        };
        access.if_present(b, row, inside, |_| carried.clone())
    })
}
