//! Transfers a vector row by row in loops, through a buffer that a loop counter can index.

use terrace_dialects::memref::{AllocaOp, LoadOp, StoreOp};
use terrace_dialects::vector::{TypeCastOp, dimensions, vector_of};
use terrace_ir::prelude::*;

use super::access::{Access, Direction};
use super::{bounds, for_each};

/// Loops over the first `depth` dimensions. The buffers are allocated at the start of `entry`.
pub fn split(b: &mut Builder, access: &Access, depth: usize, entry: Block) -> Values {
    let start = InsertionPoint::at_start(b, entry);
    let allocate = |b: &mut Builder, ty| {
        let ty = b.memref_type(&[], ty);
        Slot { buffer: AllocaOp::build(&mut b.at(start), &[], &[]).returning(&[ty]).value(), indices: Values::new() }
    };
    let data = allocate(b, access.ty(b));
    let mask = access.mask.map(|mask| {
        let slot = allocate(b, mask.ty(b));
        slot.store(b, mask);
        slot
    });
    let access = &Access { mask: mask.as_ref().map(|mask| mask.load(b)), ..access.clone() };
    if let Direction::Write { value } = access.direction {
        data.store(b, value);
        return transfer(b, access, depth, &data, mask);
    }
    transfer(b, access, depth, &data, mask);
    smallvec![data.load(b)]
}

/// Moves a vector between the base and `data`, and returns the tensor that this gives, if any.
fn transfer(b: &mut Builder, access: &Access, depth: usize, data: &Slot, mask: Option<Slot>) -> Values {
    if depth == 0 {
        let results = access.build(b);
        let Direction::Read { .. } = access.direction else { return results };
        data.store(b, results[0]);
        return Values::new();
    }
    let (data, has_mask_rows) = (data.in_rows(b), access.has_mask_rows(b));
    let mask =
        if has_mask_rows { mask.map(|mask| mask.in_rows(b)) } else { mask.filter(|_| access.along[0].is_none()) };
    let rows = bounds(b, access.dimensions[0]);
    for_each(b, rows, &access.carried(b), |b, row, carried| {
        let (data, mask) = (data.row(row), mask.map(|mask| if has_mask_rows { mask.row(row) } else { mask }));
        let inside = |b: &mut Builder| {
            let mut inner = access.row(b, row, carried);
            if let Direction::Write { value } = &mut inner.direction {
                *value = data.load(b);
            }
            inner.mask = mask.as_ref().map(|mask| mask.load(b));
            transfer(b, &inner, depth - 1, &data, mask)
        };
        let outside = |b: &mut Builder| {
            if let Some(padded) = access.padded(b, 1) {
                data.store(b, padded);
            }
            carried.into()
        };
        access.if_present(b, row, inside, outside)
    })
}

/// One vector in a buffer of vectors.
struct Slot {
    buffer: Value,
    indices: Values,
}

impl Slot {
    fn load(&self, b: &mut Builder) -> Value {
        LoadOp::build(b, self.buffer, &self.indices).value()
    }

    fn store(&self, b: &mut Builder, vector: Value) {
        StoreOp::build(b, vector, self.buffer, &self.indices).finish();
    }

    /// The same memory with the first dimension of the vectors as a dimension of the buffer. It lacks one index.
    fn in_rows(&self, b: &mut Builder) -> Self {
        let (ty, vector) = (self.buffer.ty(b), self.buffer.ty(b).element(b));
        let row = vector_of(b, &dimensions(b, vector)[1..], vector.element(b));
        let ty = b.memref_type(&[ty.shape(b), &vector.shape(b)[..1]].concat(), row);
        Self { buffer: TypeCastOp::build(b, self.buffer).returning(&[ty]).value(), indices: self.indices.clone() }
    }

    fn row(&self, row: Value) -> Self {
        Self { buffer: self.buffer, indices: self.indices.iter().copied().chain([row]).collect() }
    }
}
