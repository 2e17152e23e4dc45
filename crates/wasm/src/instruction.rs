//! The instructions for each operation that is not a branch.

use terrace_dialects::arith::{CmpFOp, CmpIOp, FloatPredicate, IntegerPredicate, NegFOp};
use terrace_dialects::func::CallOp;
use terrace_dialects::machine::Class::{self, *};
use terrace_dialects::machine::{AddressOp, Extreme, LoadOp, Opcode, StoreOp, refusal, shuffled_bytes};
use terrace_ir::declare::Wrap;
use terrace_ir::prelude::*;
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{Ieee32, Ieee64, MemArg, ValType};

use crate::function::{Body, value_type};
use crate::module::PAGE_BITS;

/// An aligned `i32`.
const WORD: MemArg = MemArg { offset: 0, align: 2, memory_index: 0 };
const NO_TIMEOUT: i64 = -1;
const ALL_WAITERS: i32 = -1;

impl Body<'_, '_> {
    /// Leaves the results of `op` on the stack.
    pub fn operation(&mut self, op: Operation) -> Result {
        let (ir, opcode, operands) = (self.ir, Opcode::of(self.ir, op)?, op.operands(self.ir));
        let class_of = |value: Option<Value>| value.map_or(Ok(I1), |value| Class::of(ir, op, value.ty(ir)));
        let (from, to) = (class_of(operands.first().copied())?, class_of(op.results(ir).next())?);
        let lane = || Some(*op.attribute(ir, "static_position")?.as_dense_array(ir, Type::I64)?.first()? as u8);
        let instruction = match opcode {
            Opcode::Select if let Some(Extreme { is_maximum, usual, rival }) = Extreme::of(ir, op) => {
                self.skip(operands[0]);
                self.push(&[usual, rival])?;
                pick(if is_maximum { [Nop, Nop, F32x4PMax, F64x2PMax] } else { [Nop, Nop, F32x4PMin, F64x2PMin] }, to)
            }
            Opcode::Select => {
                self.push(&[operands[1], operands[2], operands[0]])?;
                match self.features.relaxed {
                    true => pick([Select, Nop, I32x4RelaxedLaneselect, I64x2RelaxedLaneselect], from),
                    false => Some(if from.is_vector() { V128Bitselect } else { Select }),
                }
            }
            Opcode::MultiplyAdd => self.multiply_add(op.operand_array(ir), to)?,
            Opcode::Splat | Opcode::InsertLane if let Some(load) = self.deferred::<LoadOp>(operands[0]) => {
                self.push(&[load.address(ir)])?;
                self.push(&operands[1..])?;
                let at = |align| MemArg { offset: load.offset(ir) as u64, align, memory_index: 0 };
                let row = match lane() {
                    Some(lane) => {
                        [Nop, Nop, V128Load32Lane { memarg: at(2), lane }, V128Load64Lane { memarg: at(3), lane }]
                    }
                    None => [Nop, Nop, V128Load32Splat(at(2)), V128Load64Splat(at(3))],
                };
                pick(row, to)
            }
            Opcode::Store => {
                let op = StoreOp::wrap(op);
                self.push(&[op.address(ir), op.value(ir)])?;
                Some(access(from, op.offset(ir), op.bytes(ir)).1)
            }
            Opcode::Shl | Opcode::ShrS | Opcode::ShrU if from.is_vector() => {
                self.push(&operands[..1])?;
                let amount = operands[1].constant(ir).and_then(|amount| amount.splat_bits(ir));
                self.code().i32_const(amount.ok_or_else(|| refusal(ir, op))? as i32);
                arithmetic(opcode, from)
            }
            Opcode::Splat | Opcode::InsertLane => {
                self.push(&operands[1..])?;
                self.push_lane(operands[0], to)?;
                lanewise(to, lane().unwrap_or(0))
                    .map(|[splat, _, insert]| if opcode == Opcode::Splat { splat } else { insert })
            }
            Opcode::ExtractLane => {
                self.push(operands)?;
                self.emit(&lane().and_then(|lane| lanewise(from, lane)).ok_or_else(|| refusal(ir, op))?[1]);
                let to_condition: &[_] = match from {
                    Mask4 => &[I32Eqz, I32Eqz],
                    Mask2 => &[I64Eqz, I32Eqz],
                    _ => &[],
                };
                to_condition.iter().for_each(|instruction| self.emit(instruction));
                return Ok(());
            }
            Opcode::Grow => return self.push(operands).map(|()| self.grow()),
            _ => {
                self.push(operands)?;
                match opcode {
                    Opcode::Bitcast if to.is_vector() => return Ok(()),
                    Opcode::ExtendU if to == I32 => return Ok(()),
                    Opcode::Constant => op
                        .result(ir)
                        .constant(ir)
                        .and_then(|value| to.constant_bits(ir, value))
                        .map(|bits| constant(to, bits)),
                    Opcode::Load => Some(access(to, LoadOp::wrap(op).offset(ir), LoadOp::wrap(op).bytes(ir)).0),
                    Opcode::Address => self
                        .symbols
                        .addresses
                        .get(AddressOp::wrap(op).symbol(ir))
                        .map(|&address| I32Const(address as i32)),
                    Opcode::Shuffle => Some(I8x16Shuffle(shuffled_bytes(ir, Wrap::wrap(op)))),
                    Opcode::Copy => Some(MemoryCopy { src_mem: 0, dst_mem: 0 }),
                    Opcode::AtomicLoad => Some(I32AtomicLoad(WORD)),
                    Opcode::AtomicStore => Some(I32AtomicStore(WORD)),
                    Opcode::AtomicAdd => Some(I32AtomicRmwAdd(WORD)),
                    Opcode::CompareAndSwap => Some(I32AtomicRmwCmpxchg(WORD)),
                    Opcode::Wait => {
                        self.code().i64_const(NO_TIMEOUT).memory_atomic_wait32(WORD);
                        Some(Drop)
                    }
                    Opcode::Notify => {
                        self.code().i32_const(ALL_WAITERS).memory_atomic_notify(WORD);
                        Some(Drop)
                    }
                    Opcode::Return => Some(Return),
                    Opcode::Call => {
                        let callee = CallOp::wrap(op).callee(ir);
                        let index = self.symbols.functions.get(callee);
                        Some(Call(*index.ok_or_else(|| {
                            Diagnostic::error_at(ir, op.location(ir), format_args!("`@{callee}` has no body to run"))
                        })?))
                    }
                    Opcode::CmpI => compare_integers(CmpIOp::wrap(op).predicate(ir), from),
                    Opcode::CmpF => compare_floats(CmpFOp::wrap(op).predicate(ir), from),
                    _ if from == to => arithmetic(opcode, from),
                    _ => conversion(opcode, from, to),
                }
            }
        };
        self.emit(&instruction.ok_or_else(|| refusal(ir, op))?);
        Ok(())
    }

    /// Does all but the last instruction, which it returns.
    fn multiply_add(&mut self, [lhs, rhs, addend]: [Value; 3], class: Class) -> Result<Option<Instruction<'static>>> {
        let negated = self.deferred::<NegFOp>(lhs).map(|op| op.operands(self.ir)[0]);
        if self.features.relaxed {
            self.push(&[negated.unwrap_or(lhs), rhs, addend])?;
            return Ok(match negated {
                Some(_) => pick([Nop, Nop, F32x4RelaxedNmadd, F64x2RelaxedNmadd], class),
                None => pick([Nop, Nop, F32x4RelaxedMadd, F64x2RelaxedMadd], class),
            });
        }
        self.push(&[addend, negated.unwrap_or(lhs), rhs])?;
        arithmetic(Opcode::MulF, class).iter().for_each(|multiply| self.emit(multiply));
        Ok(arithmetic(if negated.is_some() { Opcode::SubF } else { Opcode::AddF }, class))
    }

    /// Pushes a scalar as a lane of `vector` holds it.
    fn push_lane(&mut self, scalar: Value, vector: Class) -> Result {
        self.push(&[scalar])?;
        match vector {
            Mask4 => _ = self.code().i32_const(-1).i32_mul(),
            Mask2 => _ = self.code().i64_extend_i32_u().i64_const(-1).i64_mul(),
            _ => {}
        }
        Ok(())
    }

    /// Takes the wanted end of the memory, and leaves the actual one.
    fn grow(&mut self) {
        let (wanted, bits) = (self.scratch(ValType::I64), i64::from(PAGE_BITS));
        let mut code = self.code();
        code.i64_const((1 << bits) - 1).i64_add().i64_const(bits).i64_shr_u().local_set(wanted);
        code.local_get(wanted).i32_wrap_i64().memory_size(0).i32_sub().memory_grow(0).drop();
        code.memory_size(0).i64_extend_i32_u().i64_const(bits).i64_shl();
    }
}

fn constant(class: Class, bits: u128) -> Instruction<'static> {
    match value_type(class) {
        ValType::I32 => I32Const(bits as i32),
        ValType::I64 => I64Const(bits as i64),
        ValType::F32 => F32Const(Ieee32::new(bits as u32)),
        ValType::F64 => F64Const(Ieee64::new(bits as u64)),
        _ => V128Const(bits as i128),
    }
}

/// The load and the store. Nothing is promised about alignment, which engines do not need.
fn access(class: Class, offset: i64, bytes: Option<i64>) -> (Instruction<'static>, Instruction<'static>) {
    let at = |align| MemArg { offset: offset as u64, align, memory_index: 0 };
    match (value_type(class), bytes) {
        (_, Some(1)) => (I32Load8U(at(0)), I32Store8(at(0))),
        (_, Some(_)) => (I32Load16U(at(1)), I32Store16(at(1))),
        (ValType::I32, _) => (I32Load(at(2)), I32Store(at(2))),
        (ValType::I64, _) => (I64Load(at(3)), I64Store(at(3))),
        (ValType::F32, _) => (F32Load(at(2)), F32Store(at(2))),
        (ValType::F64, _) => (F64Load(at(3)), F64Store(at(3))),
        _ => (V128Load(at(4)), V128Store(at(4))),
    }
}

/// The splat, the extraction and the insertion.
fn lanewise(class: Class, lane: u8) -> Option<[Instruction<'static>; 3]> {
    Some(match class {
        I32x4 | Mask4 => [I32x4Splat, I32x4ExtractLane(lane), I32x4ReplaceLane(lane)],
        I64x2 | Mask2 => [I64x2Splat, I64x2ExtractLane(lane), I64x2ReplaceLane(lane)],
        F32x4 => [F32x4Splat, F32x4ExtractLane(lane), F32x4ReplaceLane(lane)],
        F64x2 => [F64x2Splat, F64x2ExtractLane(lane), F64x2ReplaceLane(lane)],
        _ => return None,
    })
}

/// Picks from a row that has an entry for 32 bits, 64 bits, and a vector of each. `Nop` marks a gap.
fn pick(row: [Instruction<'static>; 4], class: Class) -> Option<Instruction<'static>> {
    let column = match class {
        I1 | I32 | F32 => 0,
        I64 | F64 => 1,
        I32x4 | F32x4 | Mask4 => 2,
        I64x2 | F64x2 | Mask2 => 3,
    };
    row.into_iter().nth(column).filter(|instruction| !matches!(instruction, Nop))
}

fn arithmetic(opcode: Opcode, class: Class) -> Option<Instruction<'static>> {
    let row = match opcode {
        Opcode::AddI => [I32Add, I64Add, I32x4Add, I64x2Add],
        Opcode::SubI => [I32Sub, I64Sub, I32x4Sub, I64x2Sub],
        Opcode::MulI => [I32Mul, I64Mul, I32x4Mul, I64x2Mul],
        Opcode::DivS => [I32DivS, I64DivS, Nop, Nop],
        Opcode::DivU => [I32DivU, I64DivU, Nop, Nop],
        Opcode::RemS => [I32RemS, I64RemS, Nop, Nop],
        Opcode::RemU => [I32RemU, I64RemU, Nop, Nop],
        Opcode::And => [I32And, I64And, V128And, V128And],
        Opcode::Or => [I32Or, I64Or, V128Or, V128Or],
        Opcode::Xor => [I32Xor, I64Xor, V128Xor, V128Xor],
        Opcode::Shl => [I32Shl, I64Shl, I32x4Shl, I64x2Shl],
        Opcode::ShrS => [I32ShrS, I64ShrS, I32x4ShrS, I64x2ShrS],
        Opcode::ShrU => [I32ShrU, I64ShrU, I32x4ShrU, I64x2ShrU],
        Opcode::MinS => [Nop, Nop, I32x4MinS, Nop],
        Opcode::MaxS => [Nop, Nop, I32x4MaxS, Nop],
        Opcode::MinU => [Nop, Nop, I32x4MinU, Nop],
        Opcode::MaxU => [Nop, Nop, I32x4MaxU, Nop],
        Opcode::LeadingZeros => [I32Clz, I64Clz, Nop, Nop],
        Opcode::TrailingZeros => [I32Ctz, I64Ctz, Nop, Nop],
        Opcode::Ones => [I32Popcnt, I64Popcnt, Nop, Nop],
        Opcode::AddF => [F32Add, F64Add, F32x4Add, F64x2Add],
        Opcode::SubF => [F32Sub, F64Sub, F32x4Sub, F64x2Sub],
        Opcode::MulF => [F32Mul, F64Mul, F32x4Mul, F64x2Mul],
        Opcode::DivF => [F32Div, F64Div, F32x4Div, F64x2Div],
        Opcode::Negate => [F32Neg, F64Neg, F32x4Neg, F64x2Neg],
        Opcode::MinF => [F32Min, F64Min, F32x4Min, F64x2Min],
        Opcode::MaxF => [F32Max, F64Max, F32x4Max, F64x2Max],
        Opcode::Sqrt => [F32Sqrt, F64Sqrt, F32x4Sqrt, F64x2Sqrt],
        Opcode::Abs => [F32Abs, F64Abs, F32x4Abs, F64x2Abs],
        Opcode::CopySign => [F32Copysign, F64Copysign, Nop, Nop],
        Opcode::Floor => [F32Floor, F64Floor, F32x4Floor, F64x2Floor],
        Opcode::Ceil => [F32Ceil, F64Ceil, F32x4Ceil, F64x2Ceil],
        Opcode::Trunc => [F32Trunc, F64Trunc, F32x4Trunc, F64x2Trunc],
        Opcode::Nearest => [F32Nearest, F64Nearest, F32x4Nearest, F64x2Nearest],
        _ => return None,
    };
    pick(row, class)
}

fn compare_integers(predicate: IntegerPredicate, class: Class) -> Option<Instruction<'static>> {
    let row = match predicate {
        IntegerPredicate::Eq => [I32Eq, I64Eq, I32x4Eq, I64x2Eq],
        IntegerPredicate::Ne => [I32Ne, I64Ne, I32x4Ne, I64x2Ne],
        IntegerPredicate::Slt => [I32LtS, I64LtS, I32x4LtS, I64x2LtS],
        IntegerPredicate::Sle => [I32LeS, I64LeS, I32x4LeS, I64x2LeS],
        IntegerPredicate::Sgt => [I32GtS, I64GtS, I32x4GtS, I64x2GtS],
        IntegerPredicate::Sge => [I32GeS, I64GeS, I32x4GeS, I64x2GeS],
        IntegerPredicate::Ult => [I32LtU, I64LtU, I32x4LtU, Nop],
        IntegerPredicate::Ule => [I32LeU, I64LeU, I32x4LeU, Nop],
        IntegerPredicate::Ugt => [I32GtU, I64GtU, I32x4GtU, Nop],
        IntegerPredicate::Uge => [I32GeU, I64GeU, I32x4GeU, Nop],
    };
    pick(row, class)
}

fn compare_floats(predicate: FloatPredicate, class: Class) -> Option<Instruction<'static>> {
    let row = match predicate {
        FloatPredicate::Oeq => [F32Eq, F64Eq, F32x4Eq, F64x2Eq],
        FloatPredicate::Une => [F32Ne, F64Ne, F32x4Ne, F64x2Ne],
        FloatPredicate::Olt => [F32Lt, F64Lt, F32x4Lt, F64x2Lt],
        FloatPredicate::Ole => [F32Le, F64Le, F32x4Le, F64x2Le],
        FloatPredicate::Ogt => [F32Gt, F64Gt, F32x4Gt, F64x2Gt],
        FloatPredicate::Oge => [F32Ge, F64Ge, F32x4Ge, F64x2Ge],
        _ => return None,
    };
    pick(row, class)
}

/// Conversions to an integer saturate: MLIR makes one out of range poison, which must not trap.
fn conversion(opcode: Opcode, from: Class, to: Class) -> Option<Instruction<'static>> {
    let row = match (opcode, to) {
        (Opcode::ExtendS, I64) => [I64ExtendI32S, Nop, Nop, Nop],
        (Opcode::ExtendU, I64) => [I64ExtendI32U, Nop, Nop, Nop],
        (Opcode::Wrap, I32) => [Nop, I32WrapI64, Nop, Nop],
        (Opcode::Promote, F64) => [F64PromoteF32, Nop, Nop, Nop],
        (Opcode::Demote, F32) => [Nop, F32DemoteF64, Nop, Nop],
        (Opcode::FromSigned, F32 | F32x4) => [F32ConvertI32S, F32ConvertI64S, F32x4ConvertI32x4S, Nop],
        (Opcode::FromUnsigned, F32 | F32x4) => [F32ConvertI32U, F32ConvertI64U, F32x4ConvertI32x4U, Nop],
        (Opcode::FromSigned, F64) => [F64ConvertI32S, F64ConvertI64S, Nop, Nop],
        (Opcode::FromUnsigned, F64) => [F64ConvertI32U, F64ConvertI64U, Nop, Nop],
        (Opcode::ToSigned, I32 | I32x4) => [I32TruncSatF32S, I32TruncSatF64S, I32x4TruncSatF32x4S, Nop],
        (Opcode::ToUnsigned, I32 | I32x4) => [I32TruncSatF32U, I32TruncSatF64U, I32x4TruncSatF32x4U, Nop],
        (Opcode::ToSigned, I64) => [I64TruncSatF32S, I64TruncSatF64S, Nop, Nop],
        (Opcode::ToUnsigned, I64) => [I64TruncSatF32U, I64TruncSatF64U, Nop, Nop],
        (Opcode::Bitcast, I32 | I64) => [I32ReinterpretF32, I64ReinterpretF64, Nop, Nop],
        (Opcode::Bitcast, F32 | F64) => [F32ReinterpretI32, F64ReinterpretI64, Nop, Nop],
        _ => return None,
    };
    pick(row, from)
}
