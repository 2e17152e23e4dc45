//! Primitives that compare elements, or choose among them.

use terrace_dialects::stablehlo::ComparisonDirection::{self, Eq, Ge, Gt, Le, Lt, Ne};
use terrace_dialects::stablehlo::{self as hlo, ComparisonType, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::elementwise::{apply, broadcast_operands, uniform};
use super::one;
use super::operand::{all_arrays, arrays, numbers, takes};
use crate::jaxpr::{Dtype, RuleContext};

rules! {
    "eq" => |b, ctx| equality(b, ctx, Eq), "`stablehlo.compare EQ`, which for keys must hold of every word.";
    "ne" => |b, ctx| equality(b, ctx, Ne), "`stablehlo.compare NE`, which for keys must hold of some word.";
    "lt" => |b, ctx| compare(b, ctx, Lt), "`stablehlo.compare LT`, after broadcasting.";
    "le" => |b, ctx| compare(b, ctx, Le), "`stablehlo.compare LE`, after broadcasting.";
    "gt" => |b, ctx| compare(b, ctx, Gt), "`stablehlo.compare GT`, after broadcasting.";
    "ge" => |b, ctx| compare(b, ctx, Ge), "`stablehlo.compare GE`, after broadcasting.";
    "eq_to" => |b, ctx| total(b, ctx, Eq), "`stablehlo.compare EQ` in the total order, where -0 is not +0 and a NaN equals itself.";
    "lt_to" => |b, ctx| total(b, ctx, Lt), "`stablehlo.compare LT` in the total order, where NaNs lie beyond the infinities.";
    "le_to" => |b, ctx| total(b, ctx, Le), "`stablehlo.compare LE` in the total order, where NaNs lie beyond the infinities.";
    "is_finite" => apply::<hlo::IsFiniteOp, 1>, "`stablehlo.is_finite`.";
    "select_n" => select_n, "`stablehlo.select`; or, for an integer selector, a binary search made of them.";
    "clamp" => clamp, "`stablehlo.clamp`, whose bounds may be scalars.";
}

/// Compares in an order that has a place for every float.
pub fn compare_totally(b: &mut Builder, direction: ComparisonDirection, lhs: Value, rhs: Value) -> Value {
    match lhs.ty(b).element(b).float_kind(b) {
        Some(_) => b.compare_as(direction, ComparisonType::TotalOrder, lhs, rhs),
        None => b.compare(direction, lhs, rhs),
    }
}

fn compare(b: &mut Builder, ctx: &RuleContext, direction: ComparisonDirection) -> Result<Values> {
    let [lhs, rhs] = uniform(b, ctx)?;
    one(b.compare(direction, lhs, rhs))
}

fn total(b: &mut Builder, ctx: &RuleContext, direction: ComparisonDirection) -> Result<Values> {
    let [lhs, rhs] = uniform(b, ctx)?;
    one(compare_totally(b, direction, lhs, rhs))
}

fn equality(b: &mut Builder, ctx: &RuleContext, direction: ComparisonDirection) -> Result<Values> {
    let [lhs, rhs] = arrays(b, ctx)?;
    if lhs.dtype.words().is_none() || lhs.dtype != rhs.dtype {
        return compare(b, ctx, direction);
    }
    let keys = broadcast_operands(b, ctx)?;
    let (differences, none) = (b.not_equal(keys[0], keys[1]), b.scalar(Type::I1, 0.0));
    let differ = b.reduce_with::<hlo::OrOp>(differences, none, &[ctx.result(b)?.rank() as i64]);
    one(if direction == Ne { differ } else { b.not(differ) })
}

fn select_n(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let operands = all_arrays(b, ctx)?;
    let (which, cases) = (operands[0], &operands[1..]);
    takes(
        b,
        ctx,
        !cases.is_empty() && cases.iter().all(|case| case.aval == cases[0].aval),
        "a selector and cases of one type",
    )?;
    let is_right = which.dtype.is_integer() || which.dtype == Dtype::Bool && cases.len() <= 2;
    takes(b, ctx, is_right, "an integer selector, or a boolean and at most two cases")?;
    takes(
        b,
        ctx,
        which.rank() == 0 || which.shape == cases[0].shape,
        "a selector that is a scalar or has the shape of the cases",
    )?;
    ctx.gives(b, std::slice::from_ref(cases[0].aval))?;
    let selector = match which.rank() {
        0 => which.value,
        rank => which.broadcast(b, ctx, &cases[0].physical(), &Vec::from_iter(0..rank as i64))?,
    };
    // A narrow selector cannot name every case.
    let reach = match which.dtype {
        Dtype::Signed(width) => 1_usize << (width - 1).min(31),
        Dtype::Unsigned(width) => 1 << width.min(31),
        _ => 2,
    };
    one(match ctx.inputs[1..] {
        [on_false, on_true] if which.dtype == Dtype::Bool => b.select(selector, on_true, on_false),
        ref cases => search(b, selector, 0, &cases[..cases.len().min(reach)]),
    })
}

/// The case that `selector` names, where they are numbered from `first`.
fn search(b: &mut Builder, selector: Value, first: usize, cases: &[Value]) -> Value {
    let (lower, upper) = cases.split_at(cases.len() / 2);
    if lower.is_empty() {
        return upper[0];
    }
    let is_lower = b.compare_with(Lt, selector, (first + lower.len()) as f64);
    let (lower, upper) = (search(b, selector, first, lower), search(b, selector, first + lower.len(), upper));
    b.select(is_lower, lower, upper)
}

fn clamp(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [min, x, max] = numbers(b, ctx)?;
    let is_right = [min, max].iter().all(|bound| bound.rank() == 0 || bound.shape == x.shape);
    takes(b, ctx, is_right, "bounds that are scalars or have the shape of the operand")?;
    ctx.gives(b, std::slice::from_ref(x.aval))?;
    one(b.clamp(min.value, x.value, max.value))
}
