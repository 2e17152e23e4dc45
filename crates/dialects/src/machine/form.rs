//! The types and operations of machine form, as closed sets for the emitters to match on.

use std::sync::LazyLock;

use terrace_ir::Error;
use terrace_ir::declare::OperationMap;
use terrace_ir::prelude::*;

use super::is_machine_vector;
use crate::{arith, cf, func, math, vector};

/// A type of machine form. An `I1` is 0 or 1, and each lane of a mask is all zeros or all ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[expect(missing_docs, reason = "each variant is named after its type")]
pub enum Class {
    I1,
    I32,
    I64,
    F32,
    F64,
    I32x4,
    I64x2,
    F32x4,
    F64x2,
    Mask4,
    Mask2,
}

impl Class {
    /// The class of a type that `op` uses.
    ///
    /// # Errors
    /// If machine form has no such type.
    pub fn of(ir: &Ir, op: Operation, ty: Type) -> Result<Self> {
        let is_vector = ty.is_vector(ir) && is_machine_vector(ir, ty);
        let either = |scalar, vector| if is_vector { vector } else { scalar };
        Ok(match if is_vector { ty.element(ir) } else { ty } {
            Type::I1 => either(Self::I1, if ty.shape(ir) == [4] { Self::Mask4 } else { Self::Mask2 }),
            Type::I32 => either(Self::I32, Self::I32x4),
            Type::I64 => either(Self::I64, Self::I64x2),
            Type::F32 => either(Self::F32, Self::F32x4),
            Type::F64 => either(Self::F64, Self::F64x2),
            _ => return Err(op.error(ir, format_args!("cannot be run on values of type `{}`", ty.display(ir)))),
        })
    }

    /// Whether it has 128 bits.
    pub fn is_vector(self) -> bool {
        self as u8 >= Self::I32x4 as u8
    }

    /// The bits of a constant of this class, with the first lane lowest.
    pub fn constant_bits(self, ctx: &Context, value: Attribute) -> Option<u128> {
        let Some(dense) = value.as_dense(ctx).filter(|_| self.is_vector()) else { return value.splat_bits(ctx) };
        let width = 128 / dense.ty.element_count(ctx)? as usize;
        let fill = if matches!(self, Self::Mask4 | Self::Mask2) { u128::MAX >> (128 - width) } else { 1 };
        Some(dense.iter(ctx).enumerate().fold(0, |bits, (lane, element)| bits | (element * fill) << (lane * width)))
    }
}

macro_rules! opcodes {
    ($($opcode:ident: $view:ty),* $(,)?) => {
        /// An operation of machine form, inside a function.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Opcode {
            $(#[doc = concat!("`", stringify!($view), "`.")] $opcode),*
        }

        static OPCODES: LazyLock<OperationMap<Opcode>> = LazyLock::new(|| [$((<$view>::DECLARATION, Opcode::$opcode)),*].into_iter().collect());
    };
}

opcodes! {
    Constant: arith::ConstantOp, Select: arith::SelectOp, CmpI: arith::CmpIOp, CmpF: arith::CmpFOp,
    AddI: arith::AddIOp, SubI: arith::SubIOp, MulI: arith::MulIOp, DivS: arith::DivSIOp, DivU: arith::DivUIOp,
    RemS: arith::RemSIOp, RemU: arith::RemUIOp, And: arith::AndIOp, Or: arith::OrIOp, Xor: arith::XOrIOp,
    Shl: arith::ShLIOp, ShrS: arith::ShRSIOp, ShrU: arith::ShRUIOp,
    MinS: arith::MinSIOp, MaxS: arith::MaxSIOp, MinU: arith::MinUIOp, MaxU: arith::MaxUIOp,
    LeadingZeros: math::CountLeadingZerosOp, TrailingZeros: math::CountTrailingZerosOp, Ones: math::CtPopOp,
    AddF: arith::AddFOp, SubF: arith::SubFOp, MulF: arith::MulFOp, DivF: arith::DivFOp, Negate: arith::NegFOp,
    MultiplyAdd: vector::FmaOp,
    MinF: arith::MinimumFOp, MaxF: arith::MaximumFOp, Sqrt: math::SqrtOp, Abs: math::AbsFOp, CopySign: math::CopySignOp,
    Floor: math::FloorOp, Ceil: math::CeilOp, Trunc: math::TruncOp, Nearest: math::RoundEvenOp,
    ExtendS: arith::ExtSIOp, ExtendU: arith::ExtUIOp, Wrap: arith::TruncIOp, Promote: arith::ExtFOp, Demote: arith::TruncFOp,
    FromSigned: arith::SIToFPOp, FromUnsigned: arith::UIToFPOp, ToSigned: arith::FPToSIOp, ToUnsigned: arith::FPToUIOp, Bitcast: arith::BitcastOp,
    Splat: vector::BroadcastOp, ExtractLane: vector::ExtractOp, InsertLane: vector::InsertOp, Shuffle: vector::ShuffleOp,
    Load: super::LoadOp, Store: super::StoreOp, Copy: super::CopyOp, Address: super::AddressOp, Grow: super::GrowOp,
    AtomicLoad: super::AtomicLoadOp, AtomicStore: super::AtomicStoreOp, AtomicAdd: super::AtomicAddOp,
    CompareAndSwap: super::CompareAndSwapOp, Wait: super::WaitOp, Notify: super::NotifyOp, Gemm: super::GemmOp,
    Call: func::CallOp, Return: func::ReturnOp, Jump: cf::BranchOp, Branch: cf::CondBranchOp,
}

impl Opcode {
    /// The opcode of `op`.
    ///
    /// # Errors
    /// If machine form has no such operation.
    pub fn of(ir: &Ir, op: Operation) -> Result<Self> {
        let is_directed =
            |op: arith::TruncFOp| op.rounding(ir).is_some_and(|mode| mode != arith::RoundingMode::NearestEven);
        OPCODES.get(ir, op).copied().filter(|_| !op.cast(ir).is_some_and(is_directed)).ok_or_else(|| refusal(ir, op))
    }
}

/// The error for an operation that an emitter has no instruction for.
pub fn refusal(ir: &Ir, op: Operation) -> Error {
    op.error(ir, "cannot be run: no pass lowers it to machine form")
}
