//! Memrefs whose rank is only known at run time. One has a descriptor of the highest rank in the
//! module, in which the dimensions that it lacks have one element, and then its rank.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::{CheckBuilder, MemoryBuilder};
use terrace_dialects::memref::{CastOp, DimOp, MemorySpaceCastOp, RankOp, ReshapeOp};
use terrace_dialects::scf::ScfBuilder;
use terrace_host::faults;
use terrace_ir::prelude::*;

use super::descriptor::{Descriptor, check_equal};
use super::view::{dimension, typed};
use crate::conversion::Parts;

/// The most dimensions that `memref.reshape` gives an unranked memref.
pub const MAX_RESHAPED_RANK: usize = 8;

pub fn highest_rank(ir: &Ir, module: Operation) -> usize {
    let rank = |op: Operation| match op.results(ir).next().filter(|result| result.ty(ir).is_unranked(ir)) {
        Some(_) if op.is::<ReshapeOp>(ir) => MAX_RESHAPED_RANK,
        Some(_) if op.is::<CastOp>(ir) => op.operands(ir)[0].ty(ir).rank(ir),
        _ => 0,
    };
    module.preorder(ir).map(rank).max().unwrap_or(0)
}

/// The rank of any memref.
pub fn rank(b: &mut Builder, parts: &Parts, memref: Value) -> Value {
    let ty = memref.ty(b);
    parts.of(memref).pop().filter(|_| ty.is_unranked(b)).unwrap_or_else(|| b.index(ty.rank(b) as i64))
}

pub fn rewrite(b: &mut Builder, parts: &Parts, op: Operation, most: usize) -> Option<SmallVec<[Values; 1]>> {
    let (&source, ty) = (op.operands(b).first()?, op.results(b).next()?.ty(b));
    let is_cast = op.is::<CastOp>(b) || op.is::<MemorySpaceCastOp>(b);
    let asks = op.is::<RankOp>(b) || op.is::<DimOp>(b);
    ((is_cast || asks) && (source.ty(b).is_unranked(b) || ty.is_unranked(b)) || op.is::<ReshapeOp>(b)).then_some(())?;
    let (mut view, mut rank) = (Descriptor::of(b, parts, source), rank(b, parts, source));
    if asks {
        let index = op.cast::<DimOp>(b).map(|op| parts.one(op.index(b)));
        return Some(smallvec![smallvec![index.map_or(rank, |index| dimension(b, &view, rank, index))]]);
    }
    let count = ty.ranked_shape(b).map_or(most, <[_]>::len);
    if let Some(op) = op.cast::<ReshapeOp>(b) {
        (view, rank) = reshape(b, parts, op, view, count);
    }
    let (view, limit) = (view.with_rank(b, count), b.index(count as i64));
    if ty.is_unranked(b) {
        return Some(smallvec![view.into_parts().into_iter().chain([rank]).collect()]);
    }
    check_equal(b, rank, limit, None);
    Some(smallvec![typed(b, view, ty).into_parts()])
}

/// The reshaped descriptor, of `count` dimensions, and its rank.
fn reshape(b: &mut Builder, parts: &Parts, op: ReshapeOp, source: Descriptor, count: usize) -> (Descriptor, Value) {
    let (list, element) = (Descriptor::of(b, parts, op.shape(b)), op.shape(b).ty(b).element(b));
    let (rank, most, one) = (list.sizes[0], b.index(count as i64), b.index(1));
    let fits = b.cmpi(IntegerPredicate::Ule, rank, most);
    b.check(fits, faults::SHAPE_MISMATCH, &[rank, most]);
    let size = |index: usize| {
        let index = b.index(index as i64);
        let exists = b.cmpi(IntegerPredicate::Ult, index, rank);
        let load = |b: &mut Builder| {
            let position = list.position(b, &[index]);
            let address = list.address(b, position);
            let size = b.load_at(address, 0, element);
            smallvec![b.resize(size, Type::INDEX, true)]
        };
        b.if_else(exists, load, |_| smallvec![one]).result(b)
    };
    let sizes: Values = (0..count).map(size).collect();
    let ((strides, count), (_, own)) = (Descriptor::row_major(b, &sizes), Descriptor::row_major(b, &source.sizes));
    check_equal(b, count, own, None);
    (Descriptor { sizes, strides, ..source }.checked(b), rank)
}
