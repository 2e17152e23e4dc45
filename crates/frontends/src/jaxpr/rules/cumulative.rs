//! Running totals, by Hillis and Steele's scan: each element is combined with the one 1 before it, then with the
//! one 2 before, then 4, and so on. That is `n log n` work, and rounding errors grow only as `log n`.

use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::one;
use super::operand::{numbers, takes};
use super::reductions::{MAXIMUM, MINIMUM, Monoid, PRODUCT, SUM};
use crate::jaxpr::{Dtype, RuleContext};

rules! {
    "cumsum" => |b, ctx| scan(b, ctx, SUM), "Additions of the array to itself, shifted by 1, then 2, then 4, and so on.";
    "cumprod" => |b, ctx| scan(b, ctx, PRODUCT), "Multiplications of the array by itself, shifted by 1, then 2, then 4, and so on.";
    "cummax" => |b, ctx| scan(b, ctx, MAXIMUM), "Maxima of the array and itself, shifted by 1, then 2, then 4, and so on.";
    "cummin" => |b, ctx| scan(b, ctx, MINIMUM), "Minima of the array and itself, shifted by 1, then 2, then 4, and so on.";
    "cumlogsumexp" => cumlogsumexp, "`log(exp(x) + exp(y))` of the array and itself, shifted by 1, then 2, then 4, and so on.";
}

fn scan(b: &mut Builder, ctx: &RuleContext, monoid: Monoid) -> Result<Values> {
    let [x] = numbers(b, ctx)?;
    let (axis, is_reversed) = (ctx.axis(b, "axis", x.rank())?, ctx.get::<bool>(b, "reverse")?);
    ctx.gives(b, ctx.avals_in)?;
    // A shift is padding at one end, and as much negative padding at the other.
    let along = |amount: i64| Vec::from_iter((0..x.rank()).map(|own| if own == axis { amount } else { 0 }));
    let amounts = |shift: i64| [shift, -shift, 0].map(|amount| along(if is_reversed { -amount } else { amount }));
    let identity = monoid.start(b, x.value);
    if let Some(length) = x.shape[axis].constant() {
        let step = |totals, [low, high, interior]: [Vec<i64>; 3]| {
            let shifted = b.pad(totals, identity, &low, &high, &interior);
            (monoid.combine)(b, shifted, totals)
        };
        return one((0..).map(|round| 1 << round).take_while(|&shift| shift < length).map(amounts).fold(x.value, step));
    }
    let (length, initial) = (ctx.size(b, &x.shape[axis])?, [b.integer(Type::I32, 1), x.value]);
    let step = |b: &mut Builder, carried: &[Value]| {
        let (shift, totals) = (carried[0], carried[1]);
        let shifts = b.broadcast_in_dim(shift, &[x.rank() as i64], &[]);
        let lists = amounts(1).map(|unit| {
            let unit = b.integers(Type::I32, &unit);
            b.multiply(unit, shifts)
        });
        let shifted = b.dynamic_pad(totals, identity, lists, &x.sizes());
        [b.add(shift, shift), (monoid.combine)(b, shifted, totals)]
    };
    one(b.while_loop(&initial, |b, carried| b.less(carried[0], length), step)[1])
}

fn cumlogsumexp(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    takes(b, ctx, ctx.avals_in.iter().all(|aval| matches!(aval.dtype, Dtype::Float(_))), "floats")?;
    scan(b, ctx, Monoid { combine: log_add_exp, ..MAXIMUM })
}

/// Takes the greater term out, so that nothing overflows.
fn log_add_exp(b: &mut Builder, x: Value, y: Value) -> Value {
    let (greater, lesser) = (b.maximum(x, y), b.minimum(x, y));
    let gap = b.subtract(lesser, greater);
    let ratio = b.exponential(gap);
    let excess = b.log_plus_one(ratio);
    let (sum, is_finite) = (b.add(greater, excess), b.is_finite(greater));
    b.select(is_finite, sum, greater)
}
