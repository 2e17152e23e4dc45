//! Looking through a slice: from positions in the part to positions in the whole.

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::shaped::{MixedSlice, are_all, kept};
use terrace_dialects::vector::{MaskOp, Transfer, TransferReadOp, TransferWriteOp};
use terrace_ir::prelude::*;

/// A slice of a tensor or a memref.
pub(super) struct Window {
    pub whole: Value,
    pub slice: MixedSlice,
    /// For each dimension of the whole, whether the part leaves it out.
    pub dropped: Vec<bool>,
}

impl Window {
    /// Where the element at `indices` of the part is in the whole.
    pub fn indices(&self, b: &mut Builder, indices: &[Value]) -> Values {
        let mut indices = indices.iter().map(|&index| index.into());
        let place = |dimension| {
            let index = self.coordinate(b, dimension, &mut indices);
            b.index_of(index)
        };
        (0..self.dropped.len()).map(place).collect()
    }

    /// A slice of the part, as a slice of the whole. Neither may have a stride but 1.
    pub fn narrowed(&self, b: &mut Builder, inner: &Self) -> Option<Self> {
        (self.is_contiguous(b) && inner.is_contiguous(b)).then_some(())?;
        let (mut slice, mut dropped) = (self.slice.clone(), self.dropped.clone());
        let mut offsets = inner.slice.offsets.iter().copied();
        slice.offsets = (0..dropped.len()).map(|dimension| self.coordinate(b, dimension, &mut offsets)).collect();
        for (position, dimension) in self.dimensions().into_iter().enumerate() {
            (slice.sizes[dimension], dropped[dimension]) = (inner.slice.sizes[position], inner.dropped[position]);
        }
        let is_valid = slice.offsets.iter().all(|offset| offset.as_integer(b).is_none_or(|offset| offset >= 0));
        (is_valid && slice.is_inside(b, self.whole.ty(b))).then_some(Self { whole: self.whole, slice, dropped })
    }

    /// Whether a transfer that is given the part stays inside it, and would find the same neighbours in the whole.
    pub fn admits_transfer(&self, ir: &Ir, op: Operation) -> bool {
        self.is_contiguous(ir) && transfer_of(ir, op).is_some_and(|transfer| !transfer.in_bounds.contains(&false))
    }

    /// Makes such a transfer work on the whole.
    pub fn widen_transfer(&self, b: &mut Builder, op: Operation) -> Option<()> {
        let Transfer { indices, permutation_map, .. } = transfer_of(b, op).filter(|_| self.admits_transfer(b, op))?;
        let map = permutation_map.compose(&AffineMap::projection(self.dropped.len(), self.dimensions()));
        let indices = Values::from(indices);
        let indices = self.indices(&mut b.at(before_mask(b, op)), &indices);
        b.set_attribute(op, "permutation_map", map);
        redirect(b, op, "base", self.whole, &indices)
    }

    /// The dimension of the whole that each of the part is.
    fn dimensions(&self) -> SmallVec<[usize; 4]> {
        kept(&Vec::from_iter(0..self.dropped.len()), &self.dropped)
    }

    /// The position in one dimension of the whole. If the part has that dimension, this takes the next of its `indices`.
    fn coordinate(
        &self,
        b: &mut Builder,
        dimension: usize,
        indices: &mut dyn Iterator<Item = FoldResult>,
    ) -> FoldResult {
        let (offset, stride) = (self.slice.offsets[dimension], self.slice.strides[dimension]);
        let Some(index) = (!self.dropped[dimension]).then(|| indices.next()).flatten() else { return offset };
        b.evaluate(AffineExpr::symbol(0) + AffineExpr::symbol(1) * AffineExpr::symbol(2), &[offset, index, stride])
    }

    fn is_contiguous(&self, ir: &Ir) -> bool {
        are_all(ir, &self.slice.strides, 1)
    }
}

/// Gives an access another tensor or memref, as its operand of this name, and indices into that.
pub(super) fn redirect(ir: &mut Ir, op: Operation, name: &str, base: Value, indices: &[Value]) -> Option<()> {
    ir.set_operand_group(op, name, &[base]);
    ir.set_operand_group(op, "indices", indices);
    Some(())
}

/// Where to compute operands for `op`: a `vector.mask` holds nothing but the operation that it masks.
pub(super) fn before_mask(ir: &Ir, op: Operation) -> InsertionPoint {
    InsertionPoint::before(op.parent_op(ir).filter(|parent| parent.is::<MaskOp>(ir)).unwrap_or(op))
}

pub(super) fn transfer_of<'a>(ir: &'a Ir, op: Operation) -> Option<Transfer<'a>> {
    let read = op.cast::<TransferReadOp>(ir).map(|read| read.transfer(ir));
    read.or_else(|| Some(op.cast::<TransferWriteOp>(ir)?.transfer(ir)))
}
