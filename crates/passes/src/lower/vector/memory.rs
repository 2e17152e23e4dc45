//! Accesses that leave out some elements. A row that is all there moves as one vector; otherwise
//! each of its elements moves under its own condition, so nothing else is touched.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::memref;
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::vector::*;
use terrace_ir::prelude::*;

use super::build::*;
use super::expand::outer_mask;
use crate::conversion::{Replacement, replacements};

pub const REPLACEMENTS: &[Replacement] = replacements! {
    TransferReadOp => transfer_read,
    TransferWriteOp => transfer_write,
    MaskedLoadOp => |b, op| Some(smallvec![Access::new(b, op.base(b), op.indices(b), false)?.masked(b, op.mask(b), op.pass_thru(b))]),
    MaskedStoreOp => |b, op| stored(Access::new(b, op.base(b), op.indices(b), true)?.masked(b, op.mask(b), op.value(b))),
    ExpandLoadOp => |b, op| Some(smallvec![Access::new(b, op.base(b), op.indices(b), false)?.scattered(b, None, op.mask(b), op.pass_thru(b))]),
    CompressStoreOp => |b, op| stored(Access::new(b, op.base(b), op.indices(b), true)?.scattered(b, None, op.mask(b), op.value(b))),
    GatherOp => |b, op| {
        let mask = both(b, Some(op.mask(b)), outer_mask(b, *op))?;
        Some(smallvec![Access::new(b, op.base(b), op.offsets(b), false)?.scattered(b, Some(op.indices(b)), mask, op.pass_thru(b))])
    },
    ScatterOp => |b, op| stored(Access::new(b, op.base(b), op.offsets(b), true)?.scattered(b, Some(op.indices(b)), op.mask(b), op.value(b))),
};

fn stored(_: Value) -> Option<Values> {
    Some(Values::new())
}

fn both(b: &mut Builder, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    first.into_iter().chain(second).reduce(|first, second| b.andi(first, second))
}

/// A dimension of a vector, as a buffer sees it.
#[derive(Clone, Copy)]
struct Axis {
    length: i64,
    /// The buffer's dimension that it runs along. It has none only if its length is 1.
    along: Option<usize>,
    /// Whether elements past the end of that dimension are left out.
    is_clipped: bool,
}

/// A load or a store at some element of a buffer. The *data* of a store is what it writes, and that
/// of a load is what it gives for the elements that it leaves out.
#[derive(Clone)]
struct Access {
    base: Value,
    indices: Values,
    is_store: bool,
}

impl Access {
    fn new(ir: &Ir, base: Value, indices: &[Value], is_store: bool) -> Option<Self> {
        base.ty(ir).is_memref(ir).then(|| Self { base, indices: indices.into(), is_store })
    }

    fn moved(&self, b: &mut Builder, along: Option<usize>, distance: Value) -> Self {
        let mut moved = self.clone();
        along.into_iter().for_each(|dimension| moved.indices[dimension] = b.addi(self.indices[dimension], distance));
        moved
    }

    fn masked(&self, b: &mut Builder, mask: Value, data: Value) -> Value {
        let shape = data.ty(b).shape(b.ctx);
        let along = |axis: usize| (self.indices.len() + axis).checked_sub(shape.len());
        let axes: Vec<_> =
            (0..shape.len()).map(|axis| Axis { length: shape[axis], along: along(axis), is_clipped: false }).collect();
        let always = b.integer(Type::I1, 1);
        self.block(b, &axes, always, Some(mask), data)
    }

    /// Moves each element at its own distance along the last dimension, or else at the next one that is free.
    fn scattered(&self, b: &mut Builder, distances: Option<Value>, mask: Value, mut data: Value) -> Value {
        let (mut count, last) = (b.index(0), self.indices.len().checked_sub(1));
        for position in positions(data.ty(b).shape(b.ctx)) {
            let (is_active, element) = (b.extract_at(mask, &position), b.extract_at(data, &position));
            let distance = distances.map_or(count, |distances| b.extract_at(distances, &position));
            let (distance, taken) = (b.resize(distance, Type::INDEX, true), b.resize(is_active, Type::INDEX, false));
            let access = self.moved(b, last, distance);
            let element = self.guarded(b, is_active, |b| access.lane(b, element), |_| element);
            (data, count) = (self.updated(b, data, &position, element), b.addi(count, taken));
        }
        data
    }

    /// Moves a vector whose first dimensions are `axes`, if `is_active`.
    fn block(&self, b: &mut Builder, axes: &[Axis], is_active: Value, mask: Option<Value>, data: Value) -> Value {
        let Some((&axis, inner)) = axes.split_first() else {
            let is_active = both(b, Some(is_active), mask).unwrap_or(is_active);
            return self.guarded(b, is_active, |b| self.element(b, data), |_| data);
        };
        let is_row = inner.is_empty() && self.is_contiguous(b, axis);
        let in_parts = |b: &mut Builder| {
            (0..axis.length).fold(data, |whole, index| {
                let (is_inside, distance) = (self.reaches(b, axis, index), b.index(index));
                let (is_active, access) = (b.andi(is_active, is_inside), self.moved(b, axis.along, distance));
                let (mask, part) = (mask.map(|mask| b.extract_at(mask, &[index])), b.extract_at(data, &[index]));
                let part = match both(b, is_row.then_some(is_active), mask.filter(|_| is_row)) {
                    Some(is_active) => self.guarded(b, is_active, |b| access.lane(b, part), |_| part),
                    None => access.block(b, inner, is_active, mask, part),
                };
                self.updated(b, whole, &[index], part)
            })
        };
        if !is_row {
            return in_parts(b);
        }
        let (lanes, is_inside) = (mask.map(|mask| extract_all(b, mask)), self.reaches(b, axis, axis.length - 1));
        let is_whole = lanes.into_iter().flatten().chain([is_inside]).fold(is_active, |all, lane| b.andi(all, lane));
        self.guarded(b, is_whole, |b| self.row(b, data), in_parts)
    }

    fn is_contiguous(&self, ir: &Ir, axis: Axis) -> bool {
        let ty = self.base.ty(ir);
        let is_dense = ty.strides_and_offset(ir).is_some_and(|(strides, _)| strides.last() == Some(&1));
        is_dense && axis.along == Some(self.indices.len() - 1) && !ty.element(ir).is_vector(ir)
    }

    /// Whether the element at `index` along an axis is not clipped.
    fn reaches(&self, b: &mut Builder, axis: Axis, index: i64) -> Value {
        let Some(dimension) = axis.along.filter(|_| axis.is_clipped) else { return b.integer(Type::I1, 1) };
        let (number, index) = (b.index(dimension as i64), b.index(index));
        let size = memref::DimOp::build(b, self.base, number).folded();
        let room = b.subi(size, index);
        b.cmpi(IntegerPredicate::Slt, self.indices[dimension], room)
    }

    fn updated(&self, b: &mut Builder, data: Value, position: &[i64], part: Value) -> Value {
        if self.is_store { data } else { b.insert_at(part, data, position) }
    }

    fn guarded(
        &self,
        b: &mut Builder,
        condition: Value,
        then: impl FnOnce(&mut Builder) -> Value,
        otherwise: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let yielded = |data: Value| (!self.is_store).then_some(data).into_iter().collect();
        match condition.constant_integer(b) {
            Some(0) => otherwise(b),
            Some(_) => then(b),
            None => b
                .if_else(condition, |b| yielded(then(b)), |b| yielded(otherwise(b)))
                .results(b)
                .next()
                .unwrap_or(condition),
        }
    }

    /// Moves one element, which must lie within each dimension.
    fn element(&self, b: &mut Builder, data: Value) -> Value {
        if self.is_store {
            memref::StoreOp::build(b, data, self.base, &self.indices).finish();
            return data;
        }
        memref::LoadOp::build(b, self.base, &self.indices).value()
    }

    /// Moves one element, which like any part of a vector need only lie within the buffer.
    fn lane(&self, b: &mut Builder, data: Value) -> Value {
        if self.indices.is_empty() {
            return self.element(b, data);
        }
        let single = broadcast(b, data, &[1]);
        let single = self.row(b, single);
        b.extract_at(single, &[0])
    }

    fn row(&self, b: &mut Builder, data: Value) -> Value {
        if self.is_store {
            StoreOp::build(b, data, self.base, &self.indices).finish();
            return data;
        }
        let ty = data.ty(b);
        LoadOp::build(b, self.base, &self.indices).returning(&[ty]).value()
    }
}

/// A transfer as the buffer sees it: without the dimensions that repeat, and in the buffer's order.
struct Compact {
    access: Access,
    axes: Vec<Axis>,
    /// The sizes along `axes`, and then those of an element that is a vector.
    shape: Position,
    /// For each of those, the dimension of the transfer's own vector.
    dimensions: Vec<Option<usize>>,
    mask: Option<Value>,
}

impl Compact {
    fn of(b: &mut Builder, op: Operation) -> Option<Self> {
        let write = op.cast::<TransferWriteOp>(b);
        let transfer = write.map(|op| op.transfer(b)).or_else(|| Some(op.cast::<TransferReadOp>(b)?.transfer(b)))?;
        let (own, mapped) = (transfer.vector.ty(b).shape(b.ctx), &transfer.permutation_map.results);
        let axis = |dimension: usize| {
            let (along, is_clipped) = (mapped[dimension].as_dim(), !transfer.in_bounds[dimension]);
            along.map(|_| (Axis { length: own[dimension], along, is_clipped }, Some(dimension)))
        };
        let mut axes: Vec<_> = (0..mapped.len()).filter_map(axis).collect();
        sort_by_key(&mut axes, |(axis, _)| axis.along);
        axes.extend(axes.is_empty().then_some((Axis { length: 1, along: None, is_clipped: false }, None)));
        let (axes, mut dimensions): (Vec<_>, Vec<_>) = axes.into_iter().unzip();
        dimensions.extend((mapped.len()..own.len()).map(Some));
        let shape = dimensions.iter().map(|dimension| dimension.map_or(1, |dimension| own[dimension])).collect();
        let (access, mask) = (Access::new(b, transfer.base, transfer.indices, write.is_some())?, transfer.mask);
        Some(Self { access, axes, shape, dimensions, mask: both(b, mask, outer_mask(b, op)) })
    }

    fn run(&self, b: &mut Builder, data: Value) -> Value {
        let always = b.integer(Type::I1, 1);
        self.access.block(b, &self.axes, always, self.mask, data)
    }

    /// The compact vector, or its mask, in the transfer's own shape.
    fn spread(&self, b: &mut Builder, compact: Value, own: &[i64]) -> Value {
        let shape = compact.ty(b).shape(b.ctx);
        let index = |position: &[i64], dimension: &Option<usize>| dimension.map_or(0, |dimension| position[dimension]);
        pick(b, compact, own, |position| {
            ordinal(shape, self.dimensions.iter().map(|dimension| index(position, dimension)))
        })
    }
}

fn transfer_read(b: &mut Builder, op: TransferReadOp) -> Option<Values> {
    let (compact, own, padding) = (Compact::of(b, *op)?, op.vector(b).ty(b).shape(b.ctx), op.padding(b));
    let padding = broadcast(b, padding, &compact.shape);
    let read = compact.run(b, padding);
    // The `vector.mask` around it chooses between this and its passthru, in the result's own shape.
    if let Some(outer) =
        op.parent_op(b).and_then(|outer| outer.cast::<MaskOp>(b)).filter(|outer| outer.passthru(b).is_some())
    {
        let mask = outer.mask(b);
        let mask = compact.spread(&mut b.at(InsertionPoint::before(outer)), mask, own);
        b.set_operand_group(outer, "mask", &[mask]);
    }
    Some(smallvec![compact.spread(b, read, own)])
}

fn transfer_write(b: &mut Builder, op: TransferWriteOp) -> Option<Values> {
    let (compact, own) = (Compact::of(b, *op)?, op.value(b).ty(b).shape(b.ctx));
    let index = |position: &[i64], dimension: usize| {
        compact.dimensions.iter().position(|&listed| listed == Some(dimension)).map_or(0, |axis| position[axis])
    };
    let choose = |position: &[i64]| ordinal(own, (0..own.len()).map(|dimension| index(position, dimension)));
    let data = pick(b, op.value(b), &compact.shape, choose);
    stored(compact.run(b, data))
}
