//! `split-complex`: holds each complex number as its two parts, once `expand-complex`
//! has written the arithmetic in those.

use terrace_dialects::arith::{self, ArithBuilder};
use terrace_dialects::complex::{BitcastOp, ConstantOp, CreateOp, ImOp, ReOp};
use terrace_dialects::machine::{self, MemoryBuilder, size_of};
use terrace_dialects::ub;
use terrace_ir::pass::prelude::*;

use crate::conversion::{Conversion, Converted, Parts, convert, nothing, one};

/// The pass.
pub static SPLIT_COMPLEX: Pass = Pass {
    name: "split-complex",
    summary: "Holds each complex number as its real and its imaginary part.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| convert(pass, module, &mut Splitter),
};

struct Splitter;

impl Conversion for Splitter {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        ty.complex_part(ctx).map(|part| smallvec![part; 2])
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let mut values = op.operands(b).iter().copied().chain(op.results(b));
        let Some(part) = values.find_map(|value| value.ty(b).complex_part(b)) else { return Ok(None) };
        let (operands, size) = (parts.all(op.operands(b)), size_of(b, part).unwrap_or(0));
        if op.is::<CreateOp>(b) {
            one(operands)
        } else if op.is::<ReOp>(b) || op.is::<ImOp>(b) {
            one([operands[usize::from(op.is::<ImOp>(b))]])
        } else if let Some(op) = op.cast::<ConstantOp>(b) {
            one(op.value(b).iter().map(|&part| b.constant(part)))
        } else if op.is::<ub::PoisonOp>(b) {
            one([b.splat(part, 0); 2])
        } else if let Some(op) = op.cast::<machine::LoadOp>(b) {
            one([op.offset(b), op.offset(b) + size].map(|offset| b.load_at(operands[0], offset as u64, part)))
        } else if let Some(op) = op.cast::<machine::StoreOp>(b) {
            let offsets = [op.offset(b), op.offset(b) + size];
            operands.iter().zip(offsets).for_each(|(&part, offset)| b.store_at(part, operands[2], offset as u64));
            nothing()
        } else if op.is::<BitcastOp>(b) {
            let ty = op.result(b).ty(b);
            one(bitcast(b, &operands, part, ty))
        } else {
            Ok(None)
        }
    }
}

/// Between a complex number and another type. The real part has the lower bits.
fn bitcast(b: &mut Builder, operands: &[Value], part: Type, ty: Type) -> Values {
    if operands.len() == 2 && ty.complex_part(b).is_some() {
        return operands.into();
    }
    let width = part.width(b).unwrap_or(0);
    let (half, whole) = (b.integer_type(width), b.integer_type(2 * width));
    let (distance, cast) = (b.integer(whole, width.into()), Builder::convert::<arith::BitcastOp>);
    if let &[real, imaginary] = operands {
        let [low, high] = [real, imaginary].map(|part| cast(b, part, half));
        let [low, high] = [low, high].map(|bits| b.resize(bits, whole, false));
        let high = b.shli(high, distance);
        let bits = b.ori(low, high);
        return smallvec![cast(b, bits, ty)];
    }
    let low = cast(b, operands[0], whole);
    let halves = [low, b.shrui(low, distance)].map(|bits| b.resize(bits, half, false));
    halves.into_iter().map(|bits| cast(b, bits, part)).collect()
}
