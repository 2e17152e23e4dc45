//! Takes reordering and repetition out of transfers, into `vector.transpose` and `vector.broadcast`.
//!
//! Afterwards the dimensions of a masked transfer are in the order of its mask's.

use std::iter::repeat_n;

use terrace_dialects::vector::*;
use terrace_ir::pass::prelude::*;

use super::access::{Access, Direction};

pub fn patterns() -> PatternSet {
    PatternSet::default()
        .with(TransferReadOp::DECLARATION, pattern!(read_then_transpose))
        .with(TransferReadOp::DECLARATION, pattern!(read_then_broadcast))
        .with(TransferWriteOp::DECLARATION, pattern!(transpose_then_write))
        .with(TransferWriteOp::DECLARATION, pattern!(broadcast_then_write))
}

fn changeable(ir: &Ir, op: Operation) -> Option<Access> {
    Access::of(ir, op)
        .filter(|access| access.base.ty(ir).element(ir) == access.element && MaskOp::around(ir, op).is_none())
}

/// The order of the vector's dimensions that lines them up with the last ones of the base, if there is such an
/// order. Those that repeat fill the gaps.
fn aligned_order(access: &Access) -> Option<Vec<usize>> {
    let rank = access.along.len();
    let mut slots = vec![None; rank];
    for (place, along) in access.along.iter().enumerate() {
        if let Some(along) = along {
            slots[(along + rank).checked_sub(access.indices.len())?] = Some(place);
        }
    }
    let mut repeating = (0..rank).filter(|&place| access.along[place].is_none());
    slots.into_iter().map(|slot| slot.or_else(|| repeating.next())).collect()
}

fn read_then_transpose(b: &mut Builder, op: Operation) -> Option<()> {
    let access = changeable(b, op)?;
    let like_mask = || {
        let mut order: Vec<_> = (0..access.along.len()).collect();
        order.sort_by_key(|&place| access.along[place]);
        (access.mask.is_some() && !access.along.iter().flatten().is_sorted()).then_some(order)
    };
    let order = aligned_order(&access).or_else(like_mask).filter(|order| !order.is_sorted())?;
    let read = access.picking(order.iter().copied()).build(b)[0];
    let transposed = b.transpose(read, &inverse_permutation(&order));
    b.replace(op, &[transposed]);
    Some(())
}

fn read_then_broadcast(b: &mut Builder, op: Operation) -> Option<()> {
    let access = changeable(b, op)?;
    let leading = access.along.iter().take_while(|along| along.is_none()).count();
    let rest = access.picking(leading..access.along.len());
    (leading > 0 && rest.along.len() <= rest.indices.len() && aligned_order(&rest)?.is_sorted()).then_some(())?;
    let read = rest.build(b)[0];
    let repeated = b.broadcast(read, access.ty(b));
    b.replace(op, &[repeated]);
    Some(())
}

fn transpose_then_write(b: &mut Builder, op: TransferWriteOp) -> Option<()> {
    let access = changeable(b, *op)?;
    let order = aligned_order(&access).filter(|order| !order.is_sorted())?;
    let value = b.transpose(op.value(b), &order.iter().map(|&place| place as i64).collect::<Vec<_>>());
    let results = Access { direction: Direction::Write { value }, ..access.picking(order.into_iter()) }.build(b);
    b.replace(op, &results);
    Some(())
}

/// Gives the vector a dimension of size 1 for each inner dimension of the base that it does not run along.
fn broadcast_then_write(b: &mut Builder, op: TransferWriteOp) -> Option<()> {
    let mut access = changeable(b, *op)?;
    let inner = (*access.along.iter().min()?)?..access.indices.len();
    let (mut present, skipped): (Vec<_>, Vec<_>) = inner.map(Some).partition(|along| access.along.contains(along));
    (!skipped.is_empty()).then_some(())?;
    let with_units = |b: &mut Builder, vector: Value| {
        let all: Dimensions = repeat_n(Dimension::UNIT, skipped.len()).chain(dimensions(b, vector.ty(b))).collect();
        b.broadcast(vector, vector_of(b, &all, vector.ty(b).element(b)))
    };
    let value = with_units(b, op.value(b));
    access.mask = access.mask.map(|mask| {
        present.splice(..0, skipped.iter().copied());
        let mut order: Vec<_> = (0..present.len() as i64).collect();
        order.sort_by_key(|&place| present[place as usize]);
        let mask = with_units(b, mask);
        b.transpose(mask, &order)
    });
    access.in_bounds.splice(..0, repeat_n(true, skipped.len()));
    access.along.splice(..0, skipped);
    let results = Access { direction: Direction::Write { value }, ..access }.build(b);
    b.replace(op, &results);
    Some(())
}
