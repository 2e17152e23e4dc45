//! The `vector` dialect: making, rearranging, masking and printing vectors.

pub mod memory;
pub mod reduce;

use std::iter::repeat;
use std::ops::Range;

use terrace_dialects::vector::*;
use terrace_host::format_float;
use terrace_ir::{Signedness, sign_extend};

use super::prelude::*;

meanings! {
    VectorScaleOp => |_, _| give(Datum::index(1)),
    StepOp => |e, op| give_numbers(e, *op, (0..).map(Ok)),
    FromElementsOp => |e, op| give_numbers(e, *op, op.elements(e.ir).iter().map(|&element| e.get(element).lane(0))),
    ToElementsOp => |e, op| Ok(numbers(e, op.source(e.ir)).map(Datum::Scalar).collect()),
    BroadcastOp => |e, op| {
        let (source, from, to) = (e.get(op.source(e.ir)), shape(e, op.source(e.ir)), shape(e, op.vector(e.ir)));
        give_numbers(e, *op, broadcast_sources(from, to).map(|position| source.lane(position)))
    },
    ExtractOp => |e, op| match part(e, op.source(e.ir), op.static_position(e.ir), op.dynamic_position(e.ir))? {
        Some(part) => give_numbers(e, *op, e.get(op.source(e.ir)).numbers()[part].iter().copied()),
        None => give_numbers(e, *op, repeat(Err(Origin::Poison(*op)))),
    },
    InsertOp => |e, op| match part(e, op.dest(e.ir), op.static_position(e.ir), op.dynamic_position(e.ir))? {
        Some(part) => insert(e, op.value(e.ir), op.dest(e.ir), part),
        None => give_numbers(e, *op, repeat(Err(Origin::Poison(*op)))),
    },
    ScalableExtractOp => |e, op| {
        let part = run_at(e, op.result(e.ir), op.source(e.ir), op.pos(e.ir))?;
        give_numbers(e, *op, numbers(e, op.source(e.ir)).skip(part.start))
    },
    ScalableInsertOp => |e, op| insert(e, op.value(e.ir), op.dest(e.ir), run_at(e, op.value(e.ir), op.dest(e.ir), op.pos(e.ir))?),
    ExtractStridedSliceOp => |e, op| {
        let (source, strides) = (e.get(op.source(e.ir)), row_major(shape(e, op.source(e.ir))));
        let first = dot(&op.offsets(e.ir), &strides);
        give_numbers(e, *op, positions(shape(e, op.result(e.ir)), first, &strides).map(|position| source.lane(position)))
    },
    InsertStridedSliceOp => |e, op| {
        let (part, strides) = (shape(e, op.value(e.ir)), row_major(shape(e, op.dest(e.ir))));
        let positions = positions(part, dot(&op.offsets(e.ir), &strides), &strides[strides.len() - part.len()..]);
        insert(e, op.value(e.ir), op.dest(e.ir), positions)
    },
    TransposeOp => |e, op| {
        let (source, strides) = (e.get(op.vector(e.ir)), row_major(shape(e, op.vector(e.ir))));
        let strides: Sizes = op.permutation(e.ir).iter().map(|&dimension| strides[dimension as usize]).collect();
        give_numbers(e, *op, positions(shape(e, op.result(e.ir)), 0, &strides).map(|position| source.lane(position)))
    },
    ShuffleOp => |e, op| {
        let both = [e.get(op.v1(e.ir)).numbers(), e.get(op.v2(e.ir)).numbers()].concat();
        let length = count(&shape(e, op.vector(e.ir))[1..]) as usize;
        let number = |row: i64, lane| if row == POISON_POSITION { Err(Origin::Poison(*op)) } else { both[row as usize * length + lane] };
        give_numbers(e, *op, op.mask(e.ir).iter().flat_map(|&row| (0..length).map(move |lane| number(row, lane))))
    },
    InterleaveOp => |e, op| give_numbers(e, *op, numbers(e, op.lhs(e.ir)).zip(numbers(e, op.rhs(e.ir))).flat_map(<[_; 2]>::from)),
    DeinterleaveOp => |e, op| Ok((0..2).map(|first| Datum::Vector(numbers(e, op.source(e.ir)).skip(first).step_by(2).collect())).collect()),
    ShapeCastOp => |e, op| give(e.get(op.source(e.ir)).clone()),
    BitCastOp => bit_cast,
    ConstantMaskOp => |e, op| box_mask(e, *op, op.mask_dim_sizes(e.ir)),
    CreateMaskOp => |e, op| box_mask(e, *op, &e.indices(op.bounds(e.ir))?),
    // The operation inside looks for its mask itself.
    MaskOp => |e, op| e.region(op.mask_region(e.ir), Data::new()),
    PrintOp => print,
}

/// The `vector.mask` that `op` stands in.
fn masking(e: &Evaluator, op: Operation) -> Option<MaskOp> {
    op.parent_op(e.ir)?.cast(e.ir)
}

/// Whether a lane is set in a mask, if there is one.
fn is_on(e: &Evaluator, mask: Option<Value>, lane: usize) -> Outcome<bool> {
    mask.map_or(Ok(true), |mask| Ok(observe(e.get(mask).lane(lane), "a lane of the mask is")? != 0))
}

fn shape<'c>(e: &Evaluator<'_, 'c>, vector: Value) -> &'c [i64] {
    vector.ty(e.ir).shape(e.ir.ctx)
}

fn numbers<'a>(e: &'a Evaluator, vector: Value) -> impl Iterator<Item = Number> + 'a {
    e.get(vector).numbers().iter().copied()
}

/// The lanes of another vector that a box of this shape covers.
fn positions(shape: &[i64], first: i64, strides: &[i64]) -> impl Iterator<Item = usize> {
    points(shape).map(move |point| (first + dot(&point, strides)) as usize)
}

/// The lanes of the part at a position, unless that position asks for poison.
fn part(e: &Evaluator, vector: Value, position: &[i64], dynamic: &[Value]) -> Outcome<Option<Range<usize>>> {
    let (shape, mut dynamic) = (shape(e, vector), e.indices(dynamic)?.into_iter());
    if position.contains(&POISON_POSITION) {
        return Ok(None);
    }
    let position: Sizes =
        position.iter().map(|&index| if index == DYNAMIC { dynamic.next().unwrap_or(0) } else { index }).collect();
    position.iter().zip(shape).try_for_each(|(&index, &size)| require_index(index, size))?;
    let start = dot(&position, &row_major(shape)) as usize;
    Ok(Some(start..start + count(&shape[position.len()..]) as usize))
}

/// The lanes of the row `whole` that the row `part` covers from `start` on.
fn run_at(e: &Evaluator, part: Value, whole: Value, start: i64) -> Outcome<Range<usize>> {
    let last = start.saturating_add(shape(e, part)[0] - 1);
    [start, last].into_iter().try_for_each(|index| require_index(index, shape(e, whole)[0]))?;
    Ok(start as usize..last as usize + 1)
}

fn insert(e: &Evaluator, value: Value, dest: Value, lanes: impl Iterator<Item = usize>) -> Outcome<Data> {
    let mut result = e.get(dest).numbers().to_vec();
    lanes.zip(numbers(e, value)).for_each(|(lane, number)| result[lane] = number);
    give(Datum::Vector(result.into()))
}

fn bit_cast(e: &mut Evaluator, op: BitCastOp) -> Outcome<Data> {
    let width = |value: Value| Format::of(e.ir, value.ty(e.ir)).map(|format| format.width as usize);
    let (source, from, to) = (e.get(op.source(e.ir)), width(op.source(e.ir))?, width(op.result(e.ir))?);
    let append = |bits: u128, bit: usize| Ok(bits << 1 | source.lane(bit / from)? >> (bit % from) & 1);
    give_numbers(e, *op, (0..).map(|lane| (lane * to..(lane + 1) * to).rev().try_fold(0, append)))
}

/// A mask that is set below `bounds`. One of rank 0 counts as having one dimension.
fn box_mask(e: &Evaluator, op: Operation, bounds: &[i64]) -> Outcome<Data> {
    let is_set = |point: Sizes| point.iter().chain([&0]).zip(bounds).all(|(index, bound)| index < bound);
    give_numbers(e, op, points(shape(e, op.result(e.ir))).map(|point| Ok(is_set(point).into())))
}

fn print(e: &mut Evaluator, op: PrintOp) -> Outcome<Data> {
    let (ir, mut text) = (e.ir, String::new());
    for piece in op.pieces(ir) {
        match (piece, op.source(ir)) {
            (Printed::Text(piece), _) => text += &piece,
            (Printed::Element(lane), Some(source)) => {
                text += &number_text(ir, source.ty(ir).element(ir), observe(e.get(source).lane(lane), "this prints")?)
            }
            (Printed::Element(_), None) => {}
        }
    }
    (e.print)(&text);
    Ok(Data::new())
}

pub fn number_text(ir: &Ir, ty: Type, bits: u128) -> String {
    match (ty.float_kind(ir), ty.width(ir)) {
        (Some(kind), _) => format_float(kind.decode(bits)),
        (_, Some(width @ 2..)) if ty != Type::INDEX && ty.signedness(ir) != Some(Signedness::Unsigned) => {
            sign_extend(bits, width).to_string()
        }
        _ => bits.to_string(),
    }
}
