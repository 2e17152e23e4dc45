//! `expand-shorthands`: writes in plainer operations the ones that say nothing more than those do,
//! so that the optimiser has fewer to know.
//!
//! ```mlir
//! %0 = index.divs %a, %b   =>   %0 = arith.divsi %a, %b : index
//! ```

use terrace_dialects::arith::{self, ArithBuilder};
use terrace_dialects::quant::{self, QuantizedType};
use terrace_dialects::{index, memref, tensor};
use terrace_ir::pass::prelude::*;

use super::vector::reinterpret;
use crate::conversion::{Replacement, replace_all, replacements, retype};
use crate::expand::{scale_down, scale_up};

/// The pass.
pub static EXPAND_SHORTHANDS: Pass = Pass {
    name: "expand-shorthands",
    summary: "Writes the `index` dialect, storage and scaling casts, gathers and generic atomics in plainer operations.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| {
        retype(pass, module, &|ctx, ty| {
            QuantizedType::of(ctx, ty).and_then(|quantized| quantized.storage).map_or(ty, |storage| storage.ty(ctx))
        });
        replace_all(pass, module, SHORTHANDS)
    },
};

pub const SHORTHANDS: &[Replacement] = replacements! {
    index::AddOp => like::<arith::AddIOp, _>,
    index::SubOp => like::<arith::SubIOp, _>,
    index::MulOp => like::<arith::MulIOp, _>,
    index::DivSOp => like::<arith::DivSIOp, _>,
    index::DivUOp => like::<arith::DivUIOp, _>,
    index::CeilDivSOp => like::<arith::CeilDivSIOp, _>,
    index::CeilDivUOp => like::<arith::CeilDivUIOp, _>,
    index::FloorDivSOp => like::<arith::FloorDivSIOp, _>,
    index::RemSOp => like::<arith::RemSIOp, _>,
    index::RemUOp => like::<arith::RemUIOp, _>,
    index::MaxSOp => like::<arith::MaxSIOp, _>,
    index::MaxUOp => like::<arith::MaxUIOp, _>,
    index::MinSOp => like::<arith::MinSIOp, _>,
    index::MinUOp => like::<arith::MinUIOp, _>,
    index::ShlOp => like::<arith::ShLIOp, _>,
    index::ShrSOp => like::<arith::ShRSIOp, _>,
    index::ShrUOp => like::<arith::ShRUIOp, _>,
    index::AndOp => like::<arith::AndIOp, _>,
    index::OrOp => like::<arith::OrIOp, _>,
    index::XOrOp => like::<arith::XOrIOp, _>,
    index::CmpOp => |b, op| Some(smallvec![b.cmpi(op.pred(b), op.lhs(b), op.rhs(b))]),
    index::CastSOp => |b, op| cast(b, *op, true),
    index::CastUOp => |b, op| cast(b, *op, false),
    index::ConstantOp => |b, op| Some(smallvec![b.constant(op.result(b).constant(b)?)]),
    index::BoolConstantOp => |b, op| Some(smallvec![b.constant(op.result(b).constant(b)?)]),
    index::SizeOfOp => |b, _| Some(smallvec![b.index(64)]),
    arith::ScalingExtFOp => scale_up,
    arith::ScalingTruncFOp => scale_down,
    quant::StorageCastOp => |b, op| Some(smallvec![op.input(b)]),
    tensor::BitcastOp => |b, op| {
        let (source, ty) = (op.source(b), op.result(b).ty(b));
        let is_plain = |ty: Type| !ty.is_unranked(b) && (ty.element(b).is_float(b) || ty.element(b).is_signless_integer(b));
        (is_plain(ty) && is_plain(source.ty(b))).then(|| smallvec![b.convert::<arith::BitcastOp>(source, ty)])
    },
    tensor::GatherOp => super::slices::gather,
    tensor::ScatterOp => super::slices::scatter,
    memref::DistinctObjectsOp => |b, op| Some(op.memrefs(b).into()),
    memref::GenericAtomicRMWOp => |b, op| {
        let (memref, indices, body, point) = (op.memref(b), Values::from(op.indices(b)), op.atomic_body(b).entry(b)?, b.point);
        let old = memref::LoadOp::build(b, memref, &indices).value();
        let new = b.inline_body(body, point, &[old])[0];
        memref::StoreOp::build(b, new, memref, &indices).finish();
        Some(smallvec![old])
    },
};

fn like<T: View, Old: Into<Operation>>(b: &mut Builder, op: Old) -> Option<Values> {
    let operands = op.into().operand_array::<2>(b);
    let mut draft = b.draft::<T>();
    operands.iter().for_each(|&operand| draft.state.add_operands(&[operand]));
    Some(smallvec![draft.value()])
}

/// Unlike those of `arith`, these casts take signed and unsigned types.
fn cast(b: &mut Builder, op: Operation, is_signed: bool) -> Option<Values> {
    let signless =
        |b: &Builder, ty: Type| ty.width(b).filter(|_| ty != Type::INDEX).map_or(ty, |width| b.integer_type(width));
    let ([input], ty) = (op.operand_array(b), op.result(b).ty(b));
    let (from, to) = (signless(b, input.ty(b)), signless(b, ty));
    let input = reinterpret(b, input, from);
    let output = b.resize(input, to, is_signed);
    Some(smallvec![reinterpret(b, output, ty)])
}
