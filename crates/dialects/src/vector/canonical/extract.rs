//! `vector.extract` looks through whatever only moved its elements, to where they came from.

use terrace_ir::prelude::*;

use super::broadcast::broadcast_source;
use super::window::{Position, Window, delinearize, linearize};
use super::{MAX_CHAIN, constant, have_same_count, redirect, replace_by};
use crate::shaped::{Mixed, MixedList, split_mixed};
use crate::ub;
use crate::vector::element::part_type;
use crate::vector::shape::can_broadcast;
use crate::vector::*;

pub fn fold(ir: &mut Ir, op: ExtractOp) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    if op.static_position(ir).is_empty() && source.ty(ir) == ty {
        return Some(source.into());
    }
    let changed = fold_position(ir, *op, source, op.static_position(ir), op.dynamic_position(ir).into());
    if op.static_position(ir).contains(&POISON_POSITION) {
        return Some(ub::poison(ir).into());
    }
    constant::uniform(ir, source, ty).or_else(|| fold_source(ir, op)).or(changed)
}

/// Moves the constants among the `values` of an extraction's or an insertion's position into its `numbers`.
/// One that is out of range stays, because the verifier would refuse it.
pub(super) fn fold_position(
    ir: &mut Ir,
    op: Operation,
    whole: Value,
    numbers: &[i64],
    values: Values,
) -> Option<Folded> {
    values.iter().find_map(|value| value.constant(ir))?;
    let mut position = MixedList::new(numbers, &values).entries(ir);
    for (entry, &size) in position.iter_mut().zip(whole.ty(ir).shape(ir)) {
        if let Some(number) = entry.as_integer(ir).filter(|number| (POISON_POSITION..size).contains(number)) {
            *entry = FoldResult::index(ir, number);
        }
    }
    let left = position.iter().filter(|entry| matches!(entry, FoldResult::Value(_))).count();
    (left < values.len()).then(|| {
        set_position(ir, op, &position);
        Folded::InPlace
    })
}

fn set_position(ir: &mut Ir, op: Operation, position: &[FoldResult]) {
    let (values, numbers) = split_mixed(ir, position);
    ir.set_operand_group(op, "dynamic_position", &values);
    ir.set_attribute(op, "static_position", &numbers[..]);
}

/// Finds a value and a position in it that hold what `source` has at a constant position.
type Origin = fn(&Ir, Value, &[i64]) -> Option<(Value, Position)>;

const ORIGINS: [Origin; 6] =
    [through_extract, through_inserts, through_shuffle, through_shape_cast, through_slices, through_elements];

fn fold_source(ir: &mut Ir, op: ExtractOp) -> Option<Folded> {
    let (source, ty, position) = (op.source(ir), op.result(ir).ty(ir), op.static_position(ir));
    // The verifier lets some sizes disagree, so whatever is found is checked.
    let fits = |(origin, position): &(Value, Mixed)| {
        let shape = origin.ty(ir).shape(ir);
        let is_inside = |(entry, size): (&FoldResult, &i64)| match entry {
            FoldResult::Constant(number) => number.as_integer(ir) < Some(*size),
            FoldResult::Value(_) => true,
        };
        position.len() <= shape.len()
            && position.iter().zip(shape).all(is_inside)
            && part_type(ir, origin.ty(ir), position.len()) == ty
    };
    let mut found = through_broadcast(ir, op).filter(fits);
    if found.is_none() && !position.contains(&DYNAMIC) {
        if source.constant(ir).is_some() {
            return constant::extracted(ir, source, &Window::new(ir, source.ty(ir), ty, position), ty)
                .filter(|_| part_type(ir, source.ty(ir), position.len()) == ty);
        }
        let origins = ORIGINS.iter().filter_map(|origin| origin(ir, source, position));
        found = origins.map(|(origin, position)| (origin, MixedList::new(&position, &[]).entries(ir))).find(fits);
    }
    let (origin, position) = found?;
    if position.is_empty() && origin.ty(ir) == ty {
        return Some(origin.into());
    }
    set_position(ir, *op, &position);
    redirect(ir, op, origin)
}

fn through_broadcast(ir: &Ir, op: ExtractOp) -> Option<(Value, Mixed)> {
    let origin = broadcast_source(ir, op.source(ir))?;
    let own = dimensions(ir, origin.ty(ir));
    let position = MixedList::new(op.static_position(ir), op.dynamic_position(ir)).entries(ir);
    let inner = position.get(op.source(ir).ty(ir).rank(ir) - own.len()..)?;
    let entry = |(&entry, &dimension)| if dimension == Dimension::UNIT { FoldResult::index(ir, 0) } else { entry };
    Some((origin, inner.iter().zip(&own).map(entry).collect()))
}

fn through_extract(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    let outer = source.defined_by::<ExtractOp>(ir).filter(|outer| outer.dynamic_position(ir).is_empty())?;
    Some((outer.source(ir), outer.static_position(ir).iter().chain(position).copied().collect()))
}

/// What an extraction does with one dimension.
#[derive(Clone, Copy, PartialEq)]
enum Pick {
    At(i64),
    /// It takes all of it, as this dimension of its result.
    Whole(usize),
}

/// Goes back past transpositions and past insertions elsewhere, and into an insertion that covers the position.
fn through_inserts(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    let whole: SmallVec<[_; 4]> = (0..source.ty(ir).rank(ir) - position.len()).map(Pick::Whole).collect();
    let mut picks: SmallVec<[_; 4]> = position.iter().map(|&entry| Pick::At(entry)).chain(whole.clone()).collect();
    let mut origin = source;
    for step in 0.. {
        (step < MAX_CHAIN).then_some(())?;
        if let Some(transpose) = origin.defined_by::<TransposeOp>(ir) {
            for (&dimension, pick) in transpose.permutation(ir).iter().zip(picks.clone()) {
                picks[dimension as usize] = pick;
            }
            origin = transpose.vector(ir);
            continue;
        }
        let Some(insert) = origin.defined_by::<InsertOp>(ir) else { break };
        let target = insert.static_position(ir);
        if target.iter().zip(&picks).all(|(&entry, &pick)| pick == Pick::At(entry)) {
            picks.drain(..target.len());
            origin = insert.value(ir);
            break;
        }
        let differs = |(&entry, &pick): (&i64, &Pick)| matches!(pick, Pick::At(own) if entry >= 0 && entry != own);
        origin = target.iter().zip(&picks).any(differs).then(|| insert.dest(ir))?;
    }
    let entry = |&pick| if let Pick::At(entry) = pick { Some(entry) } else { None };
    (origin != source && picks.ends_with(&whole)).then(|| (origin, picks.iter().filter_map(entry).collect()))
}

fn through_shuffle(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    let shuffle = source.defined_by::<ShuffleOp>(ir).filter(|shuffle| shuffle.v1(ir).ty(ir).rank(ir) == 1)?;
    let (origin, entry) = shuffle.picked(ir, shuffle.mask(ir)[*position.first()? as usize]);
    Some((origin, smallvec![entry]))
}

fn through_shape_cast(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    let origin = source.defined_by::<ShapeCastOp>(ir)?.source(ir);
    let (from, to) = (origin.ty(ir), source.ty(ir));
    let depth = (from.rank(ir) + position.len()).checked_sub(to.rank(ir))?;
    let place = linearize(position.iter().copied(), to.shape(ir));
    let is_fixed = !from.scalable_dimensions(ir)[..depth].contains(&true);
    is_fixed.then(|| (origin, delinearize(place, &from.shape(ir)[..depth])))
}

fn through_slices(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    if let Some(slice) = source.defined_by::<ExtractStridedSliceOp>(ir) {
        let offsets = Window::read_by(ir, slice).offsets;
        return Some((slice.source(ir), position.iter().zip(offsets).map(|(entry, offset)| entry + offset).collect()));
    }
    let part = part_type(ir, source.defined_by::<InsertStridedSliceOp>(ir)?.result(ir).ty(ir), position.len());
    let (origin, mut offsets) = Window::new(ir, source.ty(ir), part, position).find_inserted(ir, source)?;
    offsets.truncate(offsets.len().checked_sub(part.rank(ir))?);
    Some((origin, offsets))
}

fn through_elements(ir: &Ir, source: Value, position: &[i64]) -> Option<(Value, Position)> {
    let (elements, shape) = (source.defined_by::<FromElementsOp>(ir)?.elements(ir), source.ty(ir).shape(ir));
    let place = linearize(position.iter().copied(), shape);
    (position.len() == shape.len()).then(|| (elements[place as usize], Position::new()))
}

/// A part of a broadcast is a smaller broadcast.
pub fn extract_of_broadcast(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let (origin, ty) = (broadcast_source(b, op.source(b))?, op.result(b).ty(b));
    (ty.is_vector(b) && can_broadcast(b, origin.ty(b), ty)).then_some(())?;
    replace_by(b, op, |b, ty| b.broadcast(origin, ty))
}

/// Taking all the elements of a shape cast is another shape cast.
pub fn extract_of_shape_cast(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let origin = op.source(b).defined_by::<ShapeCastOp>(b)?.source(b);
    have_same_count(b, origin.ty(b), op.result(b).ty(b)).then_some(())?;
    replace_by(b, op, |b, ty| b.shape_cast(origin, &dimensions(b, ty)))
}

/// A part of a list of elements is a shorter list.
pub fn extract_of_elements(b: &mut Builder, op: ExtractOp) -> Option<()> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let elements = source.defined_by::<FromElementsOp>(b)?.elements(b);
    let has_all_dimensions = ty == part_type(b, source.ty(b), op.static_position(b).len());
    (ty.is_vector(b) && has_all_dimensions && op.dynamic_position(b).is_empty()).then_some(())?;
    let window = Window::new(b, source.ty(b), ty, op.static_position(b));
    let part: Values = window.places(source.ty(b).shape(b)).map(|place| elements[place]).collect();
    replace_by(b, op, |b, ty| b.assemble(&part, ty))
}
