//! Positions in a vector, and short ways to move its elements.

use terrace_dialects::arith::{self, ArithBuilder};
use terrace_dialects::vector::*;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;

use crate::conversion::unsupported;

/// The most elements in a vector that is compiled.
pub const MAX_ELEMENTS: i64 = 4096;

/// An index for each dimension.
pub type Position = SmallVec<[i64; 4]>;

/// Every position in a shape, in row-major order.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = Position> {
    (0..shape.iter().product()).map(move |index: i64| {
        (0..shape.len())
            .map(|dimension| index / shape[dimension + 1..].iter().product::<i64>() % shape[dimension])
            .collect()
    })
}

/// How many elements come before a position, in row-major order.
pub fn ordinal(shape: &[i64], position: impl IntoIterator<Item = i64>) -> i64 {
    shape.iter().zip(position).fold(0, |before, (size, index)| before * size + index)
}

/// Refuses an operation that has a vector which is too large to compile.
pub fn ensure_modest(ir: &Ir, op: Operation) -> Result {
    let mut types = op.operands(ir).iter().copied().chain(op.results(ir)).map(|value| value.ty(ir));
    let is_huge = |ty: &Type| ty.is_vector(ir) && ty.element_count(ir).is_none_or(|count| count > MAX_ELEMENTS);
    let limit = || format!("a vector that is compiled has at most {MAX_ELEMENTS} elements");
    types.find(is_huge).map_or(Ok(()), |ty| Err(unsupported(ir, op, ty).hint(limit())))
}

/// Every element of a vector, or none if it has too many to be compiled.
pub fn extract_all(b: &mut Builder, vector: Value) -> Values {
    let ty = vector.ty(b);
    let is_modest = ty.element_count(b).is_some_and(|count| count <= MAX_ELEMENTS);
    positions(if is_modest { ty.shape(b.ctx) } else { &[0] }).map(|position| b.extract_at(vector, &position)).collect()
}

pub fn broadcast(b: &mut Builder, value: Value, shape: &[i64]) -> Value {
    let ty = b.vector_type(shape, value.ty(b).element(b));
    b.broadcast(value, ty)
}

pub fn reshape(b: &mut Builder, vector: Value, shape: &[i64]) -> Value {
    let ty = b.vector_type(shape, vector.ty(b).element(b));
    if vector.ty(b) == ty { vector } else { ShapeCastOp::build(b, vector).returning(&[ty]).value() }
}

pub fn flatten(b: &mut Builder, vector: Value) -> Value {
    reshape(b, vector, &[vector.ty(b).shape(b).iter().product()])
}

/// A vector of this shape, whose element at each position is the one of `source` with the ordinal `choose` gives.
pub fn pick(b: &mut Builder, source: Value, shape: &[i64], choose: impl Fn(&[i64]) -> i64) -> Value {
    let ordinals: Vec<_> = positions(shape).map(|position| choose(&position)).collect();
    let is_whole = ordinals.iter().copied().eq(0..source.ty(b).shape(b).iter().product());
    let flat = flatten(b, source);
    let picked = if is_whole { flat } else { ShuffleOp::build(b, flat, flat).with("mask", &ordinals[..]).value() };
    reshape(b, picked, shape)
}

/// Vectors of one dimension, end to end.
pub fn joined(b: &mut Builder, vectors: &[Value]) -> Value {
    if let &[whole] = vectors {
        return whole;
    }
    let (front, back) = vectors.split_at(vectors.len() / 2);
    let (front, back) = (joined(b, front), joined(b, back));
    let all: Vec<_> = (0..front.ty(b).shape(b)[0] + back.ty(b).shape(b)[0]).collect();
    ShuffleOp::build(b, front, back).with("mask", &all[..]).value()
}

/// The same bits as elements of another type, where one of the two is a signless integer.
pub fn reinterpret(b: &mut Builder, value: Value, element: Type) -> Value {
    let (own, ty) = (value.ty(b).element(b), value.ty(b).with_element(b, element));
    if own == element {
        value
    } else if own.is_float(b) || element.is_float(b) {
        b.convert::<arith::BitcastOp>(value, ty)
    } else if own == Type::INDEX || element == Type::INDEX {
        b.resize(value, ty, true)
    } else {
        b.convert::<UnrealizedConversionCastOp>(value, ty)
    }
}
