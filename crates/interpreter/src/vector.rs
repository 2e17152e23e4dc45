//! The `vector` dialect.

use terrace_dialects::vector::*;
use terrace_host::{faults, format_float};
use terrace_ir::prelude::*;
use terrace_ir::{Signedness, sign_extend};

use crate::buffer::row_major;
use crate::datum::{Data, Datum};
use crate::evaluator::{Evaluator, Fault, Outcome, meanings};
use crate::memref::{load, store};

meanings! {
    LoadOp => |e, op| load(e, *op, op.base(e.ir), &e.indices(op.indices(e.ir))),
    StoreOp => |e, op| store(e, op.value(e.ir), op.base(e.ir), &e.indices(op.indices(e.ir))),
    BroadcastOp => |e, op| {
        let (source, from, to) = (e.get(op.source(e.ir)), op.source(e.ir).ty(e.ir), op.result(e.ir).ty(e.ir));
        give(e, *op, broadcast_sources(from.shape(e.ir), to.shape(e.ir)).map(|position| source.element(position)))
    },
    FromElementsOp => |e, op| give(e, *op, op.operands(e.ir).iter().map(|&element| e.get(element).bits())),
    StepOp => |e, op| give(e, *op, 0..op.result(e.ir).ty(e.ir).element_count(e.ir).unwrap_or(0) as u128),
    ExtractOp => |e, op| {
        let part = part(e, op.source(e.ir), op.static_position(e.ir), op.dynamic_position(e.ir))?;
        give(e, *op, e.get(op.source(e.ir)).elements()[part].iter().copied())
    },
    InsertOp => |e, op| {
        let part = part(e, op.dest(e.ir), op.static_position(e.ir), op.dynamic_position(e.ir))?;
        let mut elements = e.get(op.dest(e.ir)).elements().to_vec();
        let inserted = e.get(op.value(e.ir)).elements();
        Fault::unless(inserted.len() == part.len(), faults::SHAPE_MISMATCH, &[inserted.len() as i64, part.len() as i64])?;
        elements[part].copy_from_slice(inserted);
        give(e, *op, elements)
    },
    ShuffleOp => |e, op| {
        let both = [e.get(op.v1(e.ir)).elements(), e.get(op.v2(e.ir)).elements()].concat();
        let rows: Vec<_> = both.chunks(op.v1(e.ir).ty(e.ir).shape(e.ir).iter().skip(1).product::<i64>() as usize).collect();
        give(e, *op, op.mask(e.ir).iter().flat_map(|&row| rows[row.max(0) as usize]).copied())
    },
    ReductionOp => |e, op| {
        let (ir, ty) = (e.ir, op.result(e.ir).ty(e.ir));
        let elements = op.acc(ir).into_iter().chain([op.vector(ir)]).flat_map(|value| e.get(value).elements()).copied();
        give(e, *op, elements.reduce(|total, element| op.kind(ir).on(ir, ty).combine(ir, ty, total, element)))
    },
    PrintOp => print,
}

fn give(e: &Evaluator, op: Operation, elements: impl IntoIterator<Item = u128>) -> Outcome {
    Ok(smallvec![Datum::of(op.result(e.ir).ty(e.ir).is_vector(e.ir), elements)])
}

/// Where the part at a position lies among a vector's elements.
fn part(e: &Evaluator, vector: Value, position: &[i64], dynamic: &[Value]) -> Outcome<std::ops::Range<usize>> {
    let (shape, mut dynamic, mut start) = (vector.ty(e.ir).shape(e.ir), e.indices(dynamic).into_iter(), 0);
    for ((&index, &size), stride) in position.iter().zip(shape).zip(row_major(shape)) {
        // A constant -1 asks for poison, which may be anything.
        let index = if index == DYNAMIC { dynamic.next().unwrap_or(0) } else { index.max(0) };
        Fault::unless((0..size).contains(&index), faults::INDEX_OUT_OF_BOUNDS, &[index, size])?;
        start += (index * stride) as usize;
    }
    Ok(start..start + shape[position.len()..].iter().product::<i64>() as usize)
}

fn print(e: &mut Evaluator, op: PrintOp) -> Outcome {
    let ir = e.ir;
    let mut text = String::new();
    for piece in op.pieces(ir) {
        match (piece, op.source(ir)) {
            (Printed::Text(piece), _) => text += &piece,
            (Printed::Element(position), Some(source)) => {
                text += &number(ir, source.ty(ir).element(ir), e.get(source).element(position))
            }
            (Printed::Element(_), None) => {}
        }
    }
    (e.print)(&text);
    Ok(Data::new())
}

fn number(ir: &Ir, ty: Type, bits: u128) -> String {
    match (ty.float_kind(ir), ty.width(ir)) {
        (Some(kind), _) => format_float(kind.decode(bits)),
        (_, Some(width @ 2..)) if ty != Type::INDEX && ty.signedness(ir) != Some(Signedness::Unsigned) => {
            sign_extend(bits, width).to_string()
        }
        _ => bits.to_string(),
    }
}
