//! The instructions for arithmetic and memory.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, Endianness, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::FunctionBuilder;
use terrace_dialects::arith::{CmpFOp, CmpIOp, FloatPredicate};
use terrace_dialects::machine::{Class, Extreme, LoadOp, Opcode, StoreOp, refusal, shuffled_bytes};
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;

use crate::clif_type;

/// In the order of `IntegerPredicate`.
const INTEGER_CONDITIONS: [IntCC; 10] = [
    IntCC::Equal,
    IntCC::NotEqual,
    IntCC::SignedLessThan,
    IntCC::SignedLessThanOrEqual,
    IntCC::SignedGreaterThan,
    IntCC::SignedGreaterThanOrEqual,
    IntCC::UnsignedLessThan,
    IntCC::UnsignedLessThanOrEqual,
    IntCC::UnsignedGreaterThan,
    IntCC::UnsignedGreaterThanOrEqual,
];

pub fn store(ir: &Ir, b: &mut FunctionBuilder, op: StoreOp, value: clif::Value, address: clif::Value) {
    let (flags, offset) = (MemFlagsData::new(), op.offset(ir) as i32);
    match op.bytes(ir) {
        Some(1) => b.ins().istore8(flags, value, address, offset),
        Some(_) => b.ins().istore16(flags, value, address, offset),
        None => b.ins().store(flags, value, address, offset),
    };
}

/// The result of an operation that has one.
pub fn value(
    ir: &Ir,
    b: &mut FunctionBuilder,
    op: Operation,
    opcode: Opcode,
    operands: &[clif::Value],
    isa: &dyn TargetIsa,
) -> Result<clif::Value> {
    let class = Class::of(ir, op, op.result(ir).ty(ir))?;
    let ty = clif_type(class);
    let lane = || {
        op.attribute(ir, "static_position")
            .and_then(|position| position.as_dense_array(ir, Type::I64)?.first().map(|&lane| lane as u8))
    };
    let built = match (opcode, operands) {
        (Opcode::Constant, _) => op
            .result(ir)
            .constant(ir)
            .and_then(|value| class.constant_bits(ir, value))
            .map(|bits| constant(b, ty, bits)),
        (Opcode::Load, &[address]) => {
            let (flags, offset) = (MemFlagsData::new(), LoadOp::wrap(op).offset(ir) as i32);
            Some(match LoadOp::wrap(op).bytes(ir) {
                Some(1) => b.ins().uload8(ty, flags, address, offset),
                Some(_) => b.ins().uload16(ty, flags, address, offset),
                None => b.ins().load(ty, flags, address, offset),
            })
        }
        (Opcode::AtomicLoad, &[address]) => Some(b.ins().atomic_load(ty, MemFlagsData::trusted(), address)),
        (Opcode::AtomicAdd, &[address, x]) => {
            Some(b.ins().atomic_rmw(ty, MemFlagsData::trusted(), AtomicRmwOp::Add, address, x))
        }
        (Opcode::CompareAndSwap, &[address, expected, x]) => {
            Some(b.ins().atomic_cas(MemFlagsData::trusted(), address, expected, x))
        }
        // The host gives a native call all the memory that it can have.
        (Opcode::Grow, _) => Some(b.ins().iconst(ty, 0)),
        (Opcode::Select, &[mask, yes, no]) if b.func.dfg.value_type(mask).is_vector() => {
            // Cranelift knows an extreme only by a comparison that says "less than".
            let mask = match Extreme::of(ir, op) {
                Some(Extreme { is_maximum: true, .. }) => b.ins().fcmp(FloatCC::LessThan, no, yes),
                Some(_) => b.ins().fcmp(FloatCC::LessThan, yes, no),
                None => mask,
            };
            let mask = bitcast(b, ty, mask);
            Some(b.ins().bitselect(mask, yes, no))
        }
        (Opcode::MultiplyAdd, &[x, y, addend]) if isa.has_native_fma() => Some(b.ins().fma(x, y, addend)),
        (Opcode::MultiplyAdd, &[x, y, addend]) => Some(b.ins().fmul(x, y)).map(|product| b.ins().fadd(product, addend)),
        (Opcode::Select, &[condition, yes, no]) => Some(b.ins().select(condition, yes, no)),
        (Opcode::CmpI, &[x, y]) => {
            Some(b.ins().icmp(INTEGER_CONDITIONS[CmpIOp::wrap(op).predicate(ir) as usize], x, y))
        }
        (Opcode::CmpF, &[x, y]) => {
            float_condition(CmpFOp::wrap(op).predicate(ir)).map(|condition| b.ins().fcmp(condition, x, y))
        }
        (Opcode::Shl | Opcode::ShrS | Opcode::ShrU, &[x, _]) if class.is_vector() => {
            let amount = op.operands(ir)[1].constant(ir).and_then(|amount| amount.splat_bits(ir));
            amount.map(|amount| constant(b, types::I32, amount)).and_then(|amount| binary(b, opcode, x, amount))
        }
        (Opcode::Splat, &[x]) => Some(as_lane(b, class, x)).map(|x| b.ins().splat(ty, x)),
        (Opcode::Shuffle, &[x, y]) => {
            let mask = b.func.dfg.immediates.push(shuffled_bytes(ir, Wrap::wrap(op))[..].into());
            let [x, y] = [x, y].map(|operand| bitcast(b, types::I8X16, operand));
            Some(b.ins().shuffle(x, y, mask)).map(|bytes| bitcast(b, ty, bytes))
        }
        (Opcode::InsertLane, &[x, vector]) => {
            Some(as_lane(b, class, x)).zip(lane()).map(|(x, lane)| b.ins().insertlane(vector, x, lane))
        }
        (Opcode::ExtractLane, &[vector]) => lane().map(|lane| {
            let x = b.ins().extractlane(vector, lane);
            let zero = (class == Class::I1).then(|| constant(b, b.func.dfg.value_type(x), 0));
            zero.map_or(x, |zero| b.ins().icmp(IntCC::NotEqual, x, zero))
        }),
        (_, &[x]) => unary(b, opcode, ty, x),
        (_, &[x, y]) => binary(b, opcode, x, y),
        _ => None,
    };
    built.ok_or_else(|| refusal(ir, op))
}

fn constant(b: &mut FunctionBuilder, ty: clif::Type, bits: u128) -> clif::Value {
    match ty {
        types::F32 => b.ins().f32const(Ieee32::with_bits(bits as u32)),
        types::F64 => b.ins().f64const(Ieee64::with_bits(bits as u64)),
        _ if ty.is_vector() => {
            let pooled = b.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
            b.ins().vconst(ty, pooled)
        }
        _ => b.ins().iconst(ty, terrace_ir::truncate(bits, ty.bits()) as i64),
    }
}

fn bitcast(b: &mut FunctionBuilder, ty: clif::Type, x: clif::Value) -> clif::Value {
    if b.func.dfg.value_type(x) == ty {
        x
    } else {
        b.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), x)
    }
}

/// A scalar as a lane of `vector` holds it.
fn as_lane(b: &mut FunctionBuilder, vector: Class, x: clif::Value) -> clif::Value {
    if matches!(vector, Class::Mask4 | Class::Mask2) { b.ins().bmask(clif_type(vector).lane_type(), x) } else { x }
}

fn float_condition(predicate: FloatPredicate) -> Option<FloatCC> {
    Some(match predicate {
        FloatPredicate::Oeq => FloatCC::Equal,
        FloatPredicate::Une => FloatCC::NotEqual,
        FloatPredicate::Olt => FloatCC::LessThan,
        FloatPredicate::Ole => FloatCC::LessThanOrEqual,
        FloatPredicate::Ogt => FloatCC::GreaterThan,
        FloatPredicate::Oge => FloatCC::GreaterThanOrEqual,
        _ => return None,
    })
}

fn unary(b: &mut FunctionBuilder, opcode: Opcode, ty: clif::Type, x: clif::Value) -> Option<clif::Value> {
    let ins = b.ins();
    Some(match opcode {
        Opcode::LeadingZeros => ins.clz(x),
        Opcode::TrailingZeros => ins.ctz(x),
        Opcode::Ones => ins.popcnt(x),
        Opcode::Negate => ins.fneg(x),
        Opcode::Sqrt => ins.sqrt(x),
        Opcode::Abs => ins.fabs(x),
        Opcode::Floor => ins.floor(x),
        Opcode::Ceil => ins.ceil(x),
        Opcode::Trunc => ins.trunc(x),
        Opcode::Nearest => ins.nearest(x),
        Opcode::ExtendS => ins.sextend(ty, x),
        Opcode::ExtendU => ins.uextend(ty, x),
        Opcode::Wrap => ins.ireduce(ty, x),
        Opcode::Promote => ins.fpromote(ty, x),
        Opcode::Demote => ins.fdemote(ty, x),
        Opcode::FromSigned => ins.fcvt_from_sint(ty, x),
        Opcode::FromUnsigned => ins.fcvt_from_uint(ty, x),
        Opcode::ToSigned => ins.fcvt_to_sint_sat(ty, x),
        Opcode::ToUnsigned => ins.fcvt_to_uint_sat(ty, x),
        Opcode::Bitcast => bitcast(b, ty, x),
        _ => return None,
    })
}

fn binary(b: &mut FunctionBuilder, opcode: Opcode, x: clif::Value, y: clif::Value) -> Option<clif::Value> {
    let ins = b.ins();
    Some(match opcode {
        Opcode::AddI => ins.iadd(x, y),
        Opcode::SubI => ins.isub(x, y),
        Opcode::MulI => ins.imul(x, y),
        Opcode::DivS => ins.sdiv(x, y),
        Opcode::DivU => ins.udiv(x, y),
        Opcode::RemS => ins.srem(x, y),
        Opcode::RemU => ins.urem(x, y),
        Opcode::And => ins.band(x, y),
        Opcode::Or => ins.bor(x, y),
        Opcode::Xor => ins.bxor(x, y),
        Opcode::Shl => ins.ishl(x, y),
        Opcode::ShrS => ins.sshr(x, y),
        Opcode::ShrU => ins.ushr(x, y),
        Opcode::MinS => ins.smin(x, y),
        Opcode::MaxS => ins.smax(x, y),
        Opcode::MinU => ins.umin(x, y),
        Opcode::MaxU => ins.umax(x, y),
        Opcode::AddF => ins.fadd(x, y),
        Opcode::SubF => ins.fsub(x, y),
        Opcode::MulF => ins.fmul(x, y),
        Opcode::DivF => ins.fdiv(x, y),
        Opcode::MinF => ins.fmin(x, y),
        Opcode::MaxF => ins.fmax(x, y),
        Opcode::CopySign => ins.fcopysign(x, y),
        _ => return None,
    })
}
