//! Reading, writing and copying elements, and checking that they are there.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::{self, CheckAccessOp, CheckBuilder, MemoryBuilder};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::VectorBuilder;
use terrace_dialects::{memref, ub, vector};
use terrace_host::faults;
use terrace_ir::prelude::*;

use super::descriptor::{Descriptor, all, check_equal};
use crate::conversion::Parts;
use crate::lower::serialize::nest;
use crate::lower::vector::positions;

pub fn rewrite(b: &mut Builder, parts: &Parts, op: Operation) -> Option<SmallVec<[Values; 1]>> {
    let place = |b: &mut Builder, memref: Value, indices: Values| Place {
        descriptor: Descriptor::of(b, parts, memref),
        indices: parts.all(&indices),
        element: memref.ty(b).element(b),
    };
    let mut results = SmallVec::new();
    if let Some(op) = op.cast::<memref::LoadOp>(b) {
        results.push(smallvec![place(b, op.memref(b), op.indices(b).into()).load(b, op.result(b).ty(b))]);
    } else if let Some(op) = op.cast::<vector::LoadOp>(b) {
        results.push(smallvec![place(b, op.base(b), op.indices(b).into()).load(b, op.result(b).ty(b))]);
    } else if let Some(op) = op.cast::<memref::StoreOp>(b) {
        place(b, op.memref(b), op.indices(b).into()).store(b, parts.one(op.value(b)));
    } else if let Some(op) = op.cast::<vector::StoreOp>(b) {
        place(b, op.base(b), op.indices(b).into()).store(b, parts.one(op.value(b)));
    } else if let Some(op) = op.cast::<memref::AtomicRMWOp>(b) {
        let (place, value) = (place(b, op.memref(b), op.indices(b).into()), parts.one(op.value(b)));
        let old = place.load(b, place.element);
        let new = op.kind(b).build(b, old, value);
        place.store(b, new);
        results.push(smallvec![old]);
    } else if let Some(op) = op.cast::<CheckAccessOp>(b) {
        place(b, op.memref(b), op.indices(b).into()).check(b, op.vector(b));
    } else if let Some(op) = op.cast::<memref::CopyOp>(b) {
        let [source, target] = [op.source(b), op.target(b)];
        let is_contiguous =
            [source, target].iter().all(|memref| !memref.ty(b).is_unranked(b) && memref.ty(b).layout(b).is_none());
        let [actual, expected] = [source, target].map(|memref| super::unranked::rank(b, parts, memref));
        check_equal(b, actual, expected, None);
        let places = [source, target].map(|memref| place(b, memref, Values::new()));
        let rank = places[0].descriptor.sizes.len().min(places[1].descriptor.sizes.len());
        let [source, target] = places.map(|place| Place { descriptor: place.descriptor.with_rank(b, rank), ..place });
        copy(b, source, target, is_contiguous);
    } else if let Some(op) = op.cast::<memref::DmaStartOp>(b) {
        let transfer = op.transfer(b).ok()?;
        let [source, target] = [transfer.source, transfer.target].map(|end| (end.memref, Values::from(end.indices)));
        let (count, stride) = (parts.one(transfer.count), parts.all(transfer.stride));
        let space = |memref: Value| memref.ty(b).memory_space(b).and_then(|space| space.as_integer(b)).unwrap_or(0);
        let strided_end = usize::from(space(target.0) < space(source.0));
        let ends = [source, target].map(|(memref, indices)| place(b, memref, indices));
        (ends[0].element == ends[1].element).then(|| transfer_directly(b, &ends, count, &stride, strided_end))?;
    } else {
        (op.is::<memref::PrefetchOp>(b) || op.is::<memref::DmaWaitOp>(b)).then_some(())?;
    }
    Some(results)
}

/// An element of a memref, which may be the first of a vector.
struct Place {
    descriptor: Descriptor,
    indices: Values,
    element: Type,
}

impl Place {
    fn load(&self, b: &mut Builder, ty: Type) -> Value {
        let mut whole = None;
        for (row, position) in self.rows(b, if ty == self.element { &[] } else { ty.shape(b.ctx) }) {
            let address = self.descriptor.address(b, position);
            let part_type = if row.is_empty() { ty } else { b.vector_type(&ty.shape(b)[row.len()..], self.element) };
            let part = b.load_at(address, 0, part_type);
            if row.is_empty() {
                return part;
            }
            let dest = whole.unwrap_or_else(|| ub::PoisonOp::build(b).returning(&[ty]).value());
            whole = Some(b.insert_at(part, dest, &row));
        }
        whole.expect("a vector has a row")
    }

    fn store(&self, b: &mut Builder, value: Value) {
        let ty = value.ty(b);
        for (row, position) in self.rows(b, if ty == self.element { &[] } else { ty.shape(b.ctx) }) {
            let (address, part) =
                (self.descriptor.address(b, position), if row.is_empty() { value } else { b.extract_at(value, &row) });
            b.store_at(part, address, 0);
        }
    }

    fn check(&self, b: &mut Builder, vector: Option<&[i64]>) {
        let Some(shape) = vector else {
            for (&index, &size) in self.indices.iter().zip(&self.descriptor.sizes) {
                let is_inside = b.cmpi(IntegerPredicate::Ult, index, size);
                b.check(is_inside, faults::INDEX_OUT_OF_BOUNDS, &[index, size]);
            }
            return;
        };
        let (capacity, length, zero) =
            (self.descriptor.element_capacity(b), b.index(shape.last().copied().unwrap_or(1)), b.index(0));
        let (last_start, rows) = (b.subi(capacity, length), self.rows(b, shape));
        let ends =
            |(_, start)| [b.cmpi(IntegerPredicate::Sge, start, zero), b.cmpi(IntegerPredicate::Sle, start, last_start)];
        let conditions: Vec<_> = rows.into_iter().flat_map(ends).collect();
        let is_inside = all(b, conditions);
        b.check(is_inside, faults::VECTOR_OUT_OF_BOUNDS, &[]);
    }

    /// Each contiguous row of a vector of this shape: where it is in the vector, and in the buffer.
    fn rows(&self, b: &mut Builder, shape: &[i64]) -> Vec<(SmallVec<[i64; 4]>, Value)> {
        let (start, strides) = (self.descriptor.position(b, &self.indices), &self.descriptor.strides);
        let row = |row: SmallVec<[i64; 4]>| {
            let position = row.iter().zip(&strides[strides.len().saturating_sub(shape.len())..]).fold(
                start,
                |sum, (&index, &stride)| {
                    let index = b.index(index);
                    let step = b.muli(stride, index);
                    b.addi(sum, step)
                },
            );
            (row, position)
        };
        positions(&shape[..shape.len().saturating_sub(1)]).map(row).collect()
    }
}

fn copy(b: &mut Builder, mut source: Place, mut target: Place, is_contiguous: bool) {
    let (sizes, zero, one) = (source.descriptor.sizes.clone(), b.index(0), b.index(1));
    sizes.iter().zip(&target.descriptor.sizes).for_each(|(&actual, &expected)| check_equal(b, actual, expected, None));
    if is_contiguous {
        let length = sizes.iter().fold(b.index(source.descriptor.element_size), |length, &size| b.muli(length, size));
        return copy_bytes(b, &source.descriptor, &target.descriptor, length);
    }
    let bounds = [smallvec![zero; sizes.len()], sizes.clone(), smallvec![one; sizes.len()]];
    nest(b, &bounds, &mut Values::new(), &[], &mut |b, indices, _| {
        (source.indices, target.indices) = (indices.into(), indices.into());
        let value = source.load(b, source.element);
        target.store(b, value);
        Values::new()
    });
}

/// A DMA, which is over at once. With a `stride`, the elements at one of the ends lie in runs: it
/// has how far apart those start, and then their length.
fn transfer_directly(b: &mut Builder, ends: &[Place; 2], count: Value, stride: &[Value], strided_end: usize) {
    let (zero, one) = (b.index(0), b.index(1));
    b.for_loop(zero, count, one, &[], |b, element, _| {
        let [from, to] = [0, 1].map(|end| {
            let (buffer, mut distance) = (&ends[end].descriptor, element);
            if let (&[apart, length], true) = (stride, end == strided_end) {
                let is_positive = b.cmpi(IntegerPredicate::Sgt, length, zero);
                b.check(is_positive, faults::DIVISION_BY_ZERO, &[]);
                let (run, rest) = (b.divui(element, length), b.remui(element, length));
                let start = b.muli(run, apart);
                distance = b.addi(start, rest);
            }
            let (first, capacity) = (buffer.position(b, &ends[end].indices), buffer.element_capacity(b));
            let position = b.addi(first, distance);
            let is_inside = b.cmpi(IntegerPredicate::Ult, position, capacity);
            b.check(is_inside, faults::TRANSFER_OUT_OF_BOUNDS, &[]);
            buffer.address(b, position)
        });
        let value = b.load_at(from, 0, ends[0].element);
        b.store_at(value, to, 0);
        Values::new()
    });
}

/// Copies the first bytes of one row-major buffer to another.
pub fn copy_bytes(b: &mut Builder, source: &Descriptor, target: &Descriptor, length: Value) {
    let length = b.resize(length, source.base.ty(b), true);
    machine::CopyOp::build(b, target.base, source.base, length).finish();
}
