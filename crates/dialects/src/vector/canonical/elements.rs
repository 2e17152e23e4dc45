//! Splitting a vector into its elements and putting it together again.

use terrace_ir::prelude::*;

use super::broadcast::splat_source;
use super::window::{Window, delinearize};
use super::{constant, listed_count, replace_by};
use crate::arith::{ArithBuilder, CmpIOp, IntegerPredicate};
use crate::vector::element::part_type;
use crate::vector::*;

pub fn fold_to_elements(ir: &mut Ir, op: ToElementsOp) -> Option<Folded> {
    match op.source(ir).defined_by::<FromElementsOp>(ir) {
        Some(list) => Some(Folded::values(list.elements(ir))),
        None => Some(Folded::values(&vec![splat_source(ir, op.source(ir))?; op.elements(ir).len()])),
    }
}

/// The elements of a broadcast are those of its source, repeated.
pub fn elements_of_broadcast(b: &mut Builder, op: ToElementsOp) -> Option<()> {
    let origin = op.source(b).defined_by::<BroadcastOp>(b)?.source(b);
    listed_count(b, origin.ty(b)).filter(|_| !op.source(b).ty(b).is_scalable(b))?;
    let own = ToElementsOp::build(b, origin).finish().elements(b);
    let places = broadcast_sources(origin.ty(b).shape(b), op.source(b).ty(b).shape(b));
    let elements: Values = places.map(|place| own.get(place)).collect();
    b.replace(op, &elements);
    Some(())
}

pub fn fold_from_elements(ir: &mut Ir, op: FromElementsOp) -> Option<Folded> {
    let (elements, ty) = (op.elements(ir), op.dest(ir).ty(ir));
    if let Some(split) = elements.first()?.defined_by::<ToElementsOp>(ir) {
        let is_same = split.source(ir).ty(ir) == ty && split.elements(ir).eq(elements.iter().copied());
        return is_same.then(|| split.source(ir).into());
    }
    constant::listed(ir, ty, elements.iter().map(|&element| constant::bits_at(ir, element, 0)))
}

/// A list of one value over and over is a broadcast.
pub fn equal_elements_to_broadcast(b: &mut Builder, op: FromElementsOp) -> Option<()> {
    let first = *op.elements(b).first().filter(|&first| op.elements(b).iter().all(|other| other == first))?;
    replace_by(b, op, |b, ty| b.broadcast(first, ty))
}

/// A list of the elements of one part of a vector, in their order, is that part in another shape.
pub fn extracted_elements_to_shape_cast(b: &mut Builder, op: FromElementsOp) -> Option<()> {
    let elements = op.elements(b);
    let first = elements.first()?.defined_by::<ExtractOp>(b)?;
    let (source, start) = (first.source(b), first.static_position(b.ir));
    let whole = Some(source.ty(b)).filter(|ty| !ty.is_scalable(b) && ty.element_count(b).is_some())?;
    let holds_all = |&depth: &usize| part_type(b, whole, depth).element_count(b) == Some(elements.len() as i64);
    let position = &start[..(0..start.len()).rfind(holds_all)?];
    position.iter().all(|&entry| entry >= 0).then_some(())?;
    let window = Window::new(b, whole, part_type(b, whole, position.len()), position);
    for (place, element) in window.places(whole.shape(b)).zip(elements) {
        let extract = element.defined_by::<ExtractOp>(b).filter(|extract| extract.source(b) == source)?;
        (extract.static_position(b) == &delinearize(place as i64, whole.shape(b))[..]).then_some(())?;
    }
    let part = b.extract_at(source, position);
    replace_by(b, op, |b, ty| b.shape_cast(part, &dimensions(b, ty)))
}

/// Comparing 0, 1, 2… with a constant beyond them all has one answer.
pub fn step_compared_with_constant(b: &mut Builder, op: StepOp) -> Option<()> {
    use IntegerPredicate::*;
    let steps = op.result(b);
    let length = steps.ty(b).element_count(b).filter(|_| !steps.ty(b).is_scalable(b))? as u128;
    let (comparison, answer) = steps.users(b).find_map(|user| {
        let comparison = user.cast::<CmpIOp>(b).filter(|comparison| comparison.lhs(b) == steps)?;
        let limit = comparison.rhs(b).constant(b)?.splat_bits(b)?;
        match comparison.predicate(b) {
            predicate @ (Ult | Uge | Eq | Ne) if length <= limit => Some((comparison, matches!(predicate, Ult | Ne))),
            predicate @ (Ule | Ugt) if length - 1 <= limit => Some((comparison, predicate == Ule)),
            _ => None,
        }
    })?;
    replace_by(&mut Builder::rewriting(b, comparison), comparison, |b, ty| b.splat(ty, answer.into()))
}
