//! `expand-operations`: writes in simpler operations the ones that machine form does not have, or
//! has only slowly, and fuses the products and sums of vectors that allow it.
//!
//! ```mlir
//! %0 = arith.maxsi %a, %b : i64   =>   %0 = arith.select (%a > %b), %a, %b : i64
//! ```

use terrace_dialects::arith::IntegerPredicate::{Eq, Sgt, Slt, Ugt, Ult};
use terrace_dialects::arith::*;
use terrace_dialects::machine::{has_vector_instruction, is_machine_vector};
use terrace_dialects::{cf, llvm, math, ub, vector};
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::pass::{Pass, Scope};
use terrace_ir::prelude::*;

use crate::conversion::{Replacement, replace_all, replacements};
use crate::expand::{ceiling_quotient, floor_quotient, integer_extreme, unsigned_ceiling_quotient};
use crate::term::expand;

/// The pass.
pub static EXPAND_OPERATIONS: Pass = Pass {
    name: "expand-operations",
    summary: "Writes rounding divisions, extremes, switches and the like in simpler operations.",
    options: &[],
    scope: Scope::Local,
    run: |pass, root| replace_all(pass, root, REPLACEMENTS),
};

const REPLACEMENTS: &[Replacement] = replacements! {
    MaxSIOp => |b, op| extreme(b, *op, Sgt),
    MinSIOp => |b, op| extreme(b, *op, Slt),
    MaxUIOp => |b, op| extreme(b, *op, Ugt),
    MinUIOp => |b, op| extreme(b, *op, Ult),
    MaxNumFOp => |b, op| ignoring_nan(b, *op).map(|[lhs, rhs]| smallvec![MaximumFOp::build(b, lhs, rhs).value()]),
    MinNumFOp => |b, op| ignoring_nan(b, *op).map(|[lhs, rhs]| smallvec![MinimumFOp::build(b, lhs, rhs).value()]),
    FloorDivSIOp => |b, op| operands::<2>(b, *op).and_then(|_| expand(b, *op, &floor_quotient)),
    CeilDivSIOp => |b, op| operands::<2>(b, *op).and_then(|_| expand(b, *op, &ceiling_quotient)),
    CeilDivUIOp => |b, op| operands::<2>(b, *op).and_then(|_| expand(b, *op, &unsigned_ceiling_quotient)),
    AddUIExtendedOp => |b, op| {
        let sum = b.addi(op.lhs(b), op.rhs(b));
        Some(smallvec![sum, b.cmpi(Ult, sum, op.lhs(b))])
    },
    MulUIExtendedOp => |b, op| extended_product(b, *op, false),
    MulSIExtendedOp => |b, op| extended_product(b, *op, true),
    CmpFOp => compare_floats,
    math::AbsIOp => |b, op| {
        let ([value], ty) = operands(b, *op)?;
        let zero = b.integer(ty, 0);
        let (is_negative, negated) = (b.cmpi(Slt, value, zero), b.subi(zero, value));
        Some(smallvec![b.select(is_negative, negated, value)])
    },
    MaximumFOp => |b, op| clamp(b, *op, true),
    MinimumFOp => |b, op| clamp(b, *op, false),
    AddFOp => |b, op| fuse(b, *op, false),
    SubFOp => |b, op| fuse(b, *op, true),
    // The pieces that `split-vectors` makes of these two are fused again, and the lanes that are left over are not.
    vector::FmaOp => |b, op| {
        let [lhs, rhs, addend] = Some(op.operand_array::<3>(b)).filter(|[lhs, ..]| !is_machine_vector(b, lhs.ty(b)))?;
        let product = MulFOp::build(b, lhs, rhs).with("fastmath", FastMath::CONTRACT).value();
        Some(smallvec![AddFOp::build(b, product, addend).with("fastmath", FastMath::CONTRACT).value()])
    },
    llvm::UndefOp => |b, op| zero(b, *op),
    ub::PoisonOp => |b, op| zero(b, *op),
    cf::SwitchOp => switch,
};

/// The operands and the result type, if constants of that type can be made.
fn operands<const N: usize>(ir: &Ir, op: Operation) -> Option<([Value; N], Type)> {
    let ty = op.results(ir).get(0).ty(ir);
    let element = ty.element(ir);
    let is_signless = !element.is_integer(ir) || element.is_signless_integer(ir);
    (element.width(ir)? <= if element.is_float(ir) { 64 } else { 128 }
        && is_signless
        && (ty == element || ty.is_vector(ir)))
    .then(|| (op.operand_array(ir), ty))
}

/// Where any value will do, every engine takes zero.
fn zero(b: &mut Builder, op: Operation) -> Option<Values> {
    operands::<0>(b, op).map(|(_, ty)| smallvec![b.splat(ty, 0)])
}

fn extreme(b: &mut Builder, op: Operation, wins: IntegerPredicate) -> Option<Values> {
    let (_, ty) = operands::<2>(b, op)?;
    (!ty.is_vector(b) || !has_vector_instruction(b, op)).then(|| integer_extreme(b, op, wins))?
}

/// The operands, with the other in place of one that is NaN.
fn ignoring_nan(b: &mut Builder, op: Operation) -> Option<[Value; 2]> {
    let ([lhs, rhs], _) = operands(b, op)?;
    Some([(lhs, rhs), (rhs, lhs)].map(|(own, other)| {
        let is_number = b.cmpf(FloatPredicate::Oeq, own, own);
        b.select(is_number, own, other)
    }))
}

/// An extreme that must pass on either operand's NaN takes x86 eight instructions. Against a constant, a comparison does.
fn clamp(b: &mut Builder, op: Operation, is_maximum: bool) -> Option<Values> {
    let ([lhs, rhs], ty) = operands(b, op).filter(|&(_, ty)| is_machine_vector(b, ty))?;
    let kind = ty.element(b).float_kind(b)?;
    let (value, limit, number) = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(value, limit)| {
        let number = kind.decode(limit.constant(b)?.splat_bits(b)?);
        (!number.is_nan()).then_some((value, limit, number))
    })?;
    // Zeros compare as equal, but the positive one is the greater.
    let wins_ties = number == 0.0
        && number.is_sign_positive() == is_maximum
        && !FastMath::of(b, op).contains(FastMath::NO_SIGNED_ZEROS);
    let (low, high) = if is_maximum { (value, limit) } else { (limit, value) };
    let is_beyond = b.cmpf(if wins_ties { FloatPredicate::Ole } else { FloatPredicate::Olt }, low, high);
    Some(smallvec![b.select(is_beyond, limit, value)])
}

/// A sum or difference of machine vectors, with a product that nothing else needs.
fn fuse(b: &mut Builder, op: Operation, is_difference: bool) -> Option<Values> {
    let may_contract = |op: Operation| FastMath::of(b, op).contains(FastMath::CONTRACT);
    let (terms, _) = operands::<2>(b, op).filter(|&(_, ty)| is_machine_vector(b, ty) && may_contract(op))?;
    let (side, product) = (0..2).find_map(|side| {
        let product = terms[side].defined_by::<MulFOp>(b).filter(|_| terms[side].has_one_use(b))?;
        (may_contract(*product) && product.parent_block(b) == op.parent_block(b)).then_some((side, product))
    })?;
    let (mut factor, other, mut addend) = (product.lhs(b), product.rhs(b), terms[1 - side]);
    if is_difference {
        let subtracted = if side == 0 { &mut addend } else { &mut factor };
        *subtracted = NegFOp::build(b, *subtracted).folded();
    }
    Some(smallvec![vector::FmaOp::build(b, factor, other, addend).value()])
}

/// Multiplies in halves of 32 bits, and then takes the two halves of the operands' own width.
fn extended_product(b: &mut Builder, op: Operation, is_signed: bool) -> Option<Values> {
    let (factors, ty) = operands::<2>(b, op)?;
    let (wide, width) =
        (ty.with_element(b, Type::I64), i64::from(ty.element(b).width(b).filter(|&width| width <= 64)?));
    let [half, mask, sign, own, rest] =
        [32, 0xFFFF_FFFF, 63, width % 64, (64 - width) % 64].map(|value| b.integer(wide, value));
    let [x, y] = factors.map(|factor| b.resize(factor, wide, is_signed));
    let [[x0, x1], [y0, y1]] = [x, y].map(|factor| [b.andi(factor, mask), b.shrui(factor, half)]);
    let [low_low, high_low, low_high, high_high] =
        [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(|(lhs, rhs)| b.muli(lhs, rhs));
    let carry = b.shrui(low_low, half);
    let first = b.addi(high_low, carry);
    let first_low = b.andi(first, mask);
    let second = b.addi(low_high, first_low);
    let mut high = [first, second].into_iter().fold(high_high, |sum, middle| {
        let carry = b.shrui(middle, half);
        b.addi(sum, carry)
    });
    for (factor, other) in [(x, y), (y, x)].into_iter().filter(|_| is_signed) {
        let signs = b.shrsi(factor, sign);
        let excess = b.andi(signs, other);
        high = b.subi(high, excess);
    }
    let low = b.muli(x, y);
    if width < 64 {
        let (upper, lower) = (b.shli(high, rest), b.shrui(low, own));
        high = b.ori(upper, lower);
    }
    Some([low, high].map(|half| b.resize(half, ty, is_signed)).into_iter().collect())
}

/// Machines have the ordered comparisons and "not equal". The others are made of those.
fn compare_floats(b: &mut Builder, op: CmpFOp) -> Option<Values> {
    use FloatPredicate::*;
    let ([lhs, rhs], ty) = operands(b, *op)?;
    let either = |b: &mut Builder, first, second| {
        let (first, second) = (b.cmpf(first, lhs, rhs), b.cmpf(second, lhs, rhs));
        b.ori(first, second)
    };
    let (value, is_negated) = match op.predicate(b) {
        Oeq | Ogt | Oge | Olt | Ole | Une => return None,
        predicate @ (True | False) => (b.integer(ty, 0), predicate == True),
        predicate @ (One | Ueq) => (either(b, Olt, Ogt), predicate == Ueq),
        predicate @ (Ord | Uno) => (either(b, Olt, Oge), predicate == Uno),
        Ugt => (b.cmpf(Ole, lhs, rhs), true),
        Uge => (b.cmpf(Olt, lhs, rhs), true),
        Ult => (b.cmpf(Oge, lhs, rhs), true),
        Ule => (b.cmpf(Ogt, lhs, rhs), true),
    };
    let flip = b.integer(ty, is_negated.into());
    Some(smallvec![b.xori(value, flip)])
}

/// Tests the cases in turn.
fn switch(b: &mut Builder, op: cf::SwitchOp) -> Option<Values> {
    let (flag, region, after) = (op.flag(b), op.parent_region(b)?, op.parent_block(b)?.next(b));
    let signless = b.integer_type(flag.ty(b).width(b).filter(|&width| width <= 64)?);
    let flag = b.convert::<UnrealizedConversionCastOp>(flag, signless);
    for (case, index) in op.cases(b).into_iter().zip(1..) {
        let (target, arguments, case) =
            (op.successors(b)[index], Values::from(op.successor_operands(b, index)), b.splat(signless, case));
        let (matches, next) = (b.cmpi(Eq, flag, case), b.create_block(&[], Location::UNKNOWN));
        b.move_block(next, region, after);
        cf::CondBranchOp::build(b, matches, &arguments, &[]).to(&[target, next]).finish();
        b.point = InsertionPoint::at_end(next);
    }
    let (target, arguments) = (op.default_dest(b), Values::from(op.default_arguments(b)));
    cf::BranchOp::build(b, &arguments).to(&[target]).finish();
    Some(Values::new())
}
