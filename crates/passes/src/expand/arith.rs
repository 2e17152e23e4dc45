//! `arith-expand`: writes rounding divisions, extremes and scaled casts in simpler arithmetic.
//!
//! ```mlir
//! %0 = arith.maxsi %a, %b : i32   =>   %0 = arith.cmpi sgt, %a, %b : i32
//!                                      %1 = arith.select %0, %a, %b : i32
//! ```

use terrace_dialects::arith::IntegerPredicate::{Sgt, Slt, Ugt, Ult};
use terrace_dialects::arith::*;
use terrace_ir::pass::prelude::*;

use super::{NO_CONSTANTS, can_have_constants, small_floats};
use crate::conversion::{Replacement, legalize, replacements};
use crate::term::{Term, expand};

/// The pass.
pub static ARITH_EXPAND: Pass = Pass {
    name: "arith-expand",
    summary: "Writes rounding divisions, minima, maxima and scaled casts in simpler arithmetic.",
    options: &[
        PassOption::flag("include-bf16", "Also write casts between `bf16` and `f32` in integer arithmetic."),
        PassOption::flag("include-f4e2m1", "Also write casts to and from `f4E2M1FN` in simpler arithmetic."),
        PassOption::flag("include-f8e8m0", "Also write casts to and from `f8E8M0FNU` in integer arithmetic."),
    ],
    scope: Scope::Local,
    run,
};

const REPLACEMENTS: &[Replacement] = replacements! {
    CeilDivSIOp => |b, op| expand(b, *op, &ceiling_quotient),
    CeilDivUIOp => |b, op| expand(b, *op, &unsigned_ceiling_quotient),
    FloorDivSIOp => |b, op| expand(b, *op, &floor_quotient),
    MaxSIOp => |b, op| integer_extreme(b, *op, Sgt),
    MinSIOp => |b, op| integer_extreme(b, *op, Slt),
    MaxUIOp => |b, op| integer_extreme(b, *op, Ugt),
    MinUIOp => |b, op| integer_extreme(b, *op, Ult),
    MaximumFOp => |b, op| expand(b, *op, &|[x, y]| keeping_nan(x, y, FloatPredicate::Ugt)),
    MinimumFOp => |b, op| expand(b, *op, &|[x, y]| keeping_nan(x, y, FloatPredicate::Ult)),
    MaxNumFOp => |b, op| expand(b, *op, &|[x, y]| ignoring_nan(x, y, FloatPredicate::Ugt)),
    MinNumFOp => |b, op| expand(b, *op, &|[x, y]| ignoring_nan(x, y, FloatPredicate::Ult)),
    ScalingExtFOp => scale_up,
    ScalingTruncFOp => scale_down,
    ExtFOp => small_floats::widen,
    TruncFOp => small_floats::narrow,
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let options = [
        ("include-bf16", FloatKind::BF16),
        ("include-f4e2m1", FloatKind::F4E2M1FN),
        ("include-f8e8m0", FloatKind::F8E8M0FNU),
    ];
    let formats: Vec<_> = options.into_iter().filter(|(name, _)| pass.flag(name)).map(|(_, kind)| kind).collect();
    let is_cast = |ir: &Ir, op: Operation| op.is::<ExtFOp>(ir) || op.is::<TruncFOp>(ir);
    let needs_shape = |ir: &Ir, op: Operation| match is_cast(ir, op) {
        true => small_floats::format(ir, op).is_some_and(|format| formats.contains(&format)),
        // These need a cast, which no unranked tensor has.
        false if op.is::<MaximumFOp>(ir) || op.is::<MinimumFOp>(ir) => op.result(ir).ty(ir).is_unranked(ir),
        false => op.is::<CeilDivSIOp>(ir) || op.is::<CeilDivUIOp>(ir) || op.is::<FloorDivSIOp>(ir),
    };
    legalize(pass, root, REPLACEMENTS, &|ir, op| match needs_shape(ir, op) {
        true => !can_have_constants(ir, op),
        false => is_cast(ir, op),
    })?;
    let left: Vec<_> = root.preorder(pass).filter(|&op| needs_shape(pass, op)).collect();
    left.into_iter().for_each(|op| pass.remark(op, NO_CONSTANTS));
    Ok(())
}

/// Selects the left operand where it `wins`.
pub fn integer_extreme(b: &mut Builder, op: Operation, wins: IntegerPredicate) -> Option<Values> {
    expand(b, op, &|[x, y]| x.compare(wins, y).select(x, y))
}

/// An inexact quotient was rounded down if it is positive.
pub fn ceiling_quotient([x, y]: [Term; 2]) -> Term {
    let [zero, one] = [0, 1].map(|value| x.constant(value));
    let quotient = x.combine::<DivSIOp>(y);
    (x.differs(quotient * y) & x.below(zero).equals(y.below(zero))).select(quotient + one, quotient)
}

/// An inexact quotient was rounded up if it is negative.
pub fn floor_quotient([x, y]: [Term; 2]) -> Term {
    let quotient = x.combine::<DivSIOp>(y);
    let (is_inexact, zero) = (x.differs(quotient * y), x.constant(0));
    (is_inexact & x.below(zero).differs(y.below(zero))).select(quotient + -1, quotient)
}

/// Adding the divisor first could overflow.
pub fn unsigned_ceiling_quotient([x, y]: [Term; 2]) -> Term {
    let zero = x.constant(0);
    let (is_zero, one) = (x.equals(zero), x.constant(1));
    is_zero.select(zero, (x - one).combine::<DivUIOp>(y) + one)
}

/// An unordered comparison chooses `x` if either is NaN. It cannot tell the two zeros apart: the
/// larger has the sign only if both do, and the smaller if either does.
fn keeping_nan<'a>(x: Term<'a>, y: Term<'a>, wins: FloatPredicate) -> Term<'a> {
    let has_signed_zeros = !x.flags().contains(FastMath::NO_SIGNED_ZEROS);
    x.strictly(|| {
        let mut winner = x.compare(wins, y).select(x, y);
        if has_signed_zeros {
            let [left, right] = [x, y].map(Term::bits);
            let merged = if wins == FloatPredicate::Ugt { left & right } else { left | right };
            winner = x.equals(y).select(merged.convert::<BitcastOp>(x.element()), winner);
        }
        winner.unless(y.compare(FloatPredicate::Uno, y), y)
    })
}

/// Of two zeros, either will do.
fn ignoring_nan<'a>(x: Term<'a>, y: Term<'a>, wins: FloatPredicate) -> Term<'a> {
    x.strictly(|| x.compare(wins, y).select(x, y).unless(x.compare(FloatPredicate::Uno, x), y))
}

pub(crate) fn scale_up(b: &mut Builder, op: ScalingExtFOp) -> Option<Values> {
    let (wide, exponent) = (op.result(b).ty(b).element(b), exponent_type(b, *op)?);
    (wide.width(b)? > 8).then(|| {
        expand(b, *op, &|[x, scale]| {
            let scale = scale.to_float(exponent).to_float(wide);
            x.to_float(wide) * scale
        })
    })?
}

pub(crate) fn scale_down(b: &mut Builder, op: ScalingTruncFOp) -> Option<Values> {
    let (narrow, exponent) = (op.result(b).ty(b).element(b), exponent_type(b, *op)?);
    op.input(b).ty(b).element(b).width(b).filter(|&width| width > 8)?;
    let results = expand(b, *op, &|[x, scale]| (x / scale.to_float(exponent).to_float(x.element())).to_float(narrow))?;
    if let (Some(mode), Some(cast)) = (op.rounding(b), results[0].defining_op(b)) {
        b.set_attribute(cast, "roundingmode", mode);
    }
    Some(results)
}

/// `f8E8M0FNU`, if the scale has that type or a wider one, and the shape of the input.
fn exponent_type(ir: &Ir, op: Operation) -> Option<Type> {
    let ([input, scale], exponent) =
        (op.operand_array(ir).map(|operand| operand.ty(ir)), ir.ty(TypeKind::Float(FloatKind::F8E8M0FNU)));
    let element = scale.element(ir);
    (input.with_element(ir, element) == scale && (element == exponent || element.width(ir)? > 8)).then_some(exponent)
}
