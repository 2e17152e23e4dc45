//! Which vectors, and which operations on them, both emitters have instructions for.

use terrace_ir::prelude::*;

use crate::{arith, math, vector};

/// Whether this is a 128-bit vector of 32-bit or 64-bit numbers, or the mask that comparing two gives.
pub fn is_machine_vector(ctx: &Context, ty: Type) -> bool {
    let is_full = matches!(
        (ty.shape(ctx), ty.element(ctx)),
        ([4], Type::I32 | Type::F32 | Type::I1) | ([2], Type::I64 | Type::F64 | Type::I1)
    );
    is_full && ty.is_vector(ctx) && !ty.is_scalable(ctx)
}

/// Whether an elementwise operation is one instruction on machine vectors of its element types.
pub fn has_vector_instruction(ir: &Ir, op: Operation) -> bool {
    macro_rules! is_any {
        ($($view:ty),*) => { $(op.is::<$view>(ir))||* };
    }
    let (Some(first), Some(result)) = (op.operands(ir).first(), op.results(ir).next()) else { return false };
    let (from, to) = (first.ty(ir).element(ir), result.ty(ir).element(ir));
    let is_by_constant = || op.operands(ir)[1].constant(ir).and_then(|amount| amount.splat_bits(ir)).is_some();
    let is_unsigned_order = |compare: arith::CmpIOp| compare.predicate(ir) as u8 >= arith::IntegerPredicate::Ult as u8;
    match (from, to) {
        _ if is_any!(arith::SelectOp, arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::BitcastOp) => true,
        (Type::I32 | Type::I64, _) if is_any!(arith::AddIOp, arith::SubIOp, arith::MulIOp) => true,
        (Type::I32 | Type::I64, _) if is_any!(arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp) => is_by_constant(),
        (Type::I32, Type::I32) => is_any!(arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp),
        (Type::I32, Type::F32) => is_any!(arith::SIToFPOp, arith::UIToFPOp),
        (Type::F32, Type::I32) => is_any!(arith::FPToSIOp, arith::FPToUIOp),
        (Type::I32 | Type::I64, Type::I1) => {
            op.cast(ir).is_some_and(|compare| from == Type::I32 || !is_unsigned_order(compare))
        }
        (Type::F32 | Type::F64, _) => is_any!(
            arith::AddFOp,
            arith::SubFOp,
            arith::MulFOp,
            arith::DivFOp,
            arith::NegFOp,
            arith::MaximumFOp,
            arith::MinimumFOp,
            arith::CmpFOp,
            vector::FmaOp,
            math::SqrtOp,
            math::AbsFOp,
            math::FloorOp,
            math::CeilOp,
            math::TruncOp,
            math::RoundEvenOp
        ),
        _ => false,
    }
}

/// A selection between two float vectors by their own order, for which machines have one instruction.
#[derive(Clone, Copy)]
pub struct Extreme {
    /// Whether it takes the greater.
    pub is_maximum: bool,
    /// What it gives if the two are equal, or either is NaN.
    pub usual: Value,
    /// What it gives if this one is strictly beyond the other.
    pub rival: Value,
}

impl Extreme {
    /// The extreme that an `arith.select` is, if it is one.
    pub fn of(ir: &Ir, select: Operation) -> Option<Self> {
        let [condition, rival, usual] = select.operand_array(ir);
        let compare = condition.defined_by::<arith::CmpFOp>(ir).filter(|_| condition.ty(ir).is_vector(ir))?;
        let ascending = match compare.predicate(ir) {
            arith::FloatPredicate::Olt => [compare.lhs(ir), compare.rhs(ir)],
            arith::FloatPredicate::Ogt => [compare.rhs(ir), compare.lhs(ir)],
            _ => return None,
        };
        let is_maximum = ascending == [usual, rival];
        (is_maximum || ascending == [rival, usual]).then_some(Self { is_maximum, usual, rival })
    }
}

/// For each byte of the result of a shuffle of machine vectors, the byte of its two operands that it takes.
/// Masks may change their width, since all the bytes of a lane are alike.
pub fn shuffled_bytes(ir: &Ir, op: vector::ShuffleOp) -> [u8; 16] {
    let (mask, from) = (op.mask(ir), 16 / op.operands(ir)[0].ty(ir).shape(ir)[0] as usize);
    let to = 16 / mask.len();
    std::array::from_fn(|byte| (mask[byte / to].max(0) as usize * from + byte % to % from) as u8)
}
