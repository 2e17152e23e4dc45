//! `expand-vectors`: writes products, reductions, masks and irregular accesses in operations that
//! only move elements, or work on each by itself. A scalable vector gets its smallest size.
//!
//! ```mlir
//! %0 = vector.outerproduct %a, %b, %c   =>   %0 = arith.addf %c, (arith.mulf (a0 a0 a1 a1), (b0 b1 b0 b1))
//! ```

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::vector::*;
use terrace_ir::pass::prelude::*;

use super::build::{broadcast, ensure_modest, extract_all, pick, positions, reinterpret};
use super::{memory, reduce};
use crate::conversion::{Replacement, replace_all, replacements, retype};

/// The pass.
pub static EXPAND_VECTORS: Pass = Pass {
    name: "expand-vectors",
    summary: "Writes vector products, reductions, masks and transfers in shuffles, elementwise operations and plain accesses.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

fn run(pass: &mut PassContext, module: Operation) -> Result {
    retype(pass, module, &|ctx, ty| {
        if ty.is_scalable(ctx) { ctx.vector_type(ty.shape(ctx), ty.element(ctx)) } else { ty }
    });
    module.preorder(pass).try_for_each(|op| ensure_modest(pass, op).and_then(|()| reduce::ensure_brief(pass, op)))?;
    replace_all(pass, module, &[reduce::REPLACEMENTS, memory::REPLACEMENTS, REPLACEMENTS].concat())
}

const REPLACEMENTS: &[Replacement] = replacements! {
    VectorScaleOp => |b, _| Some(smallvec![b.index(1)]),
    ScalableExtractOp => |b, op| {
        let first = op.pos(b);
        Some(smallvec![pick(b, op.source(b), op.result(b).ty(b).shape(b.ctx), |position| first + position[0])])
    },
    ScalableInsertOp => |b, op| {
        let (value, dest, first) = (op.value(b), op.dest(b), op.pos(b));
        let (inserted, length) = (first..first + value.ty(b).shape(b)[0], dest.ty(b).shape(b)[0]);
        let mask: Vec<_> = (0..length).map(|own| if inserted.contains(&own) { length + own - first } else { own }).collect();
        Some(smallvec![ShuffleOp::build(b, dest, value).with("mask", &mask[..]).value()])
    },
    ConstantMaskOp => |b, op| {
        let (ty, bounds) = (op.result(b).ty(b), op.mask_dim_sizes(b));
        let is_set = |position: &[i64]| bounds.iter().enumerate().all(|(axis, &bound)| index(position, axis) < bound);
        let bits = positions(ty.shape(b)).map(|position| is_set(&position).into());
        Some(smallvec![b.constant(b.dense_attribute(ty, bits))])
    },
    CreateMaskOp => create_mask,
    MaskOp => |b, op| {
        // What was inside has seen to the mask already.
        let (body, point) = (op.mask_region(b).entry(b)?, b.point);
        let mut results = b.inline_body(body, point, &[]);
        if let (Some(result), Some(passthru)) = (results.first_mut(), op.passthru(b)) {
            *result = b.select(op.mask(b), *result, passthru);
        }
        Some(results)
    },
    BitCastOp => bitcast,
};

/// The mask of the `vector.mask` that `op` stands in.
pub fn outer_mask(ir: &Ir, op: Operation) -> Option<Value> {
    Some(MaskOp::around(ir, op)?.mask(ir))
}

/// A vector with no dimensions has one bound, as if it had one.
fn index(position: &[i64], axis: usize) -> i64 {
    position.get(axis).copied().unwrap_or(0)
}

/// Bounds are compared in 32 bits, which gives four lanes at a time.
fn create_mask(b: &mut Builder, op: CreateMaskOp) -> Option<Values> {
    let (ty, bounds) = (op.result(b).ty(b), Values::from(op.bounds(b)));
    let (shape, zero, most) = (ty.shape(b.ctx), b.index(0), b.index(super::MAX_ELEMENTS));
    let mask = bounds.into_iter().enumerate().fold(b.integer(ty, 1), |mask, (axis, bound)| {
        let bound = b.maxsi(bound, zero);
        let bound = b.minsi(bound, most);
        let bound = b.resize(bound, Type::I32, true);
        let indices = positions(shape).map(|position| index(&position, axis) as u128);
        let (indices, bound) =
            (b.constant(b.dense_attribute(ty.with_element(b, Type::I32), indices)), broadcast(b, bound, shape));
        let is_below = b.cmpi(IntegerPredicate::Slt, indices, bound);
        b.andi(is_below, mask)
    });
    Some(smallvec![mask])
}

/// The first element has the lowest bits.
fn bitcast(b: &mut Builder, op: BitCastOp) -> Option<Values> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let (from, to) = (i64::from(source.ty(b).element(b).width(b)?), i64::from(ty.element(b).width(b)?));
    let [from_bits, to_bits, wide] = [from, to, from.max(to)].map(|width| b.integer_type(width as u32));
    let source = reinterpret(b, source, from_bits);
    if from == to {
        return Some(smallvec![reinterpret(b, source, ty.element(b))]);
    }
    let pieces: Values = extract_all(b, source).into_iter().map(|piece| b.resize(piece, wide, false)).collect();
    let count = ty.element_count(b)?;
    let element = |start: i64| {
        let bits = (start / from..=(start + to - 1) / from).fold(b.integer(wide, 0), |bits, piece| {
            let (value, distance) = (pieces[piece as usize], b.integer(wide, (piece * from - start).abs()));
            let moved = if piece * from < start { b.shrui(value, distance) } else { b.shli(value, distance) };
            b.ori(moved, bits)
        });
        b.resize(bits, to_bits, false)
    };
    let elements: Values = (0..count).map(|position| position * to).map(element).collect();
    let integers = ty.with_element(b, to_bits);
    let result = b.assemble(&elements, integers);
    Some(smallvec![reinterpret(b, result, ty.element(b))])
}
