//! Primitives that combine all the elements along some axes.

use terrace_dialects::stablehlo::ComparisonDirection::{self, Gt, Lt};
use terrace_dialects::stablehlo::{self as hlo, ElementwiseBuilder, RegionBuilder, StablehloBuilder};
use terrace_ir::prelude::*;

use super::one;
use super::operand::{Operand, all_arrays, iota, no_keys, numbers, takes};
use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, Dtype, JaxprId, RuleContext};

rules! {
    "reduce_sum" => |b, ctx| reduce_with(b, ctx, SUM), "`stablehlo.reduce` that adds, starting from 0.";
    "reduce_prod" => |b, ctx| reduce_with(b, ctx, PRODUCT), "`stablehlo.reduce` that multiplies, starting from 1.";
    "reduce_max" => |b, ctx| reduce_with(b, ctx, MAXIMUM), "`stablehlo.reduce` that keeps the greater, starting from the least value of the type.";
    "reduce_min" => |b, ctx| reduce_with(b, ctx, MINIMUM), "`stablehlo.reduce` that keeps the lesser, starting from the greatest value of the type.";
    "reduce_and" => |b, ctx| reduce_with(b, ctx, ALL), "`stablehlo.reduce` by `and`, starting with every bit set.";
    "reduce_or" => |b, ctx| reduce_with(b, ctx, Monoid::of::<hlo::OrOp>(ZERO)), "`stablehlo.reduce` by `or`, starting with no bit set.";
    "reduce_xor" => |b, ctx| reduce_with(b, ctx, Monoid::of::<hlo::XorOp>(ZERO)), "`stablehlo.reduce` by `xor`, starting with no bit set.";
    "argmax" => |b, ctx| position_of(b, ctx, Gt, MAXIMUM), "`stablehlo.reduce` of the values with their positions, which keeps the first NaN or else the first greatest.";
    "argmin" => |b, ctx| position_of(b, ctx, Lt, MINIMUM), "`stablehlo.reduce` of the values with their positions, which keeps the first NaN or else the first least.";
    "reduce" => reduce, "`stablehlo.reduce`, with the jaxpr as its body.";
}

/// An associative operation, and the scalar of an element type that it leaves things unchanged by.
#[derive(Clone, Copy)]
pub struct Monoid {
    pub combine: fn(&mut Builder, Value, Value) -> Value,
    pub identity: Identity,
}

type Identity = fn(&mut Builder, Type) -> Value;

const ZERO: Identity = |b, element| b.scalar(element, 0.0);
pub const SUM: Monoid = Monoid::of::<hlo::AddOp>(ZERO);
pub const PRODUCT: Monoid = Monoid::of::<hlo::MultiplyOp>(|b, element| b.scalar(element, 1.0));
pub const MAXIMUM: Monoid = Monoid::of::<hlo::MaximumOp>(|b, element| extreme(b, element, -1.0));
pub const MINIMUM: Monoid = Monoid::of::<hlo::MinimumOp>(|b, element| extreme(b, element, 1.0));
const ALL: Monoid = Monoid::of::<hlo::AndOp>(|b, element| b.integer(element, -1));

impl Monoid {
    const fn of<T: View>(identity: Identity) -> Self {
        Self { combine: |b, lhs, rhs| b.apply::<T>(&[lhs, rhs]), identity }
    }

    /// Its identity for the elements of `input`.
    pub fn start(self, b: &mut Builder, input: Value) -> Value {
        (self.identity)(b, input.ty(b).element(b))
    }

    /// The body that combines elements of `input`.
    pub fn body(self, b: &mut Builder, input: Value) -> Region {
        b.combiner(&[input], |b, so_far, next| [(self.combine)(b, so_far[0], next[0])])
    }
}

/// The end of a type's range on the side that `sign` gives. Some narrow floats have no infinity.
fn extreme(b: &mut Builder, element: Type, sign: f64) -> Value {
    let finite = element.float_kind(b).filter(|kind| !kind.decode(kind.encode(f64::INFINITY)).is_infinite());
    b.scalar(element, sign * finite.map_or(f64::INFINITY, |kind| kind.positive_range().1))
}

/// The jaxpr in a parameter as a region. It takes two scalars like each of `inputs`, and must give scalars of the types `gives`.
pub fn scalar_body(
    b: &mut Builder,
    ctx: &RuleContext,
    name: &str,
    inputs: &[Operand],
    gives: &[Dtype],
) -> Result<Region> {
    let (id, scalar) = (ctx.get::<JaxprId>(b, name)?, |dtype| Aval::new(dtype, &[]));
    let taken: Vec<_> = inputs.iter().chain(inputs).map(|input| scalar(input.dtype)).collect();
    let given: Vec<_> = gives.iter().copied().map(scalar).collect();
    ctx.passes(b, id, &taken)?;
    ctx.require(b, ctx.program[id].avals_out() == given, format_args!("needs `{name}` to give {}", listed(&given)))?;
    ctx.require(b, !ctx.is_ordered(id), format_args!("cannot have an ordered effect in `{name}`"))?;
    let types: Types = taken.iter().map(|aval| aval.ty(b)).collect();
    ctx.region(b, &types, |b, arguments| ctx.lower(b, id, ctx.primitive, arguments, &mut None))
}

/// The arrays of a reduction by a jaxpr, the scalars that it starts from, and the types of their elements.
pub fn variadic<'a>(b: &Builder, ctx: &RuleContext<'a>) -> Result<(Vec<Operand<'a>>, &'a [Value], Vec<Dtype>)> {
    let mut inputs = no_keys(b, ctx).and_then(|()| all_arrays(b, ctx))?;
    let initial = inputs.split_off(inputs.len() / 2);
    let fits = |(input, start): (&Operand, &Operand)| input.shape == inputs[0].shape && *start.aval == input.only(&[]);
    let is_right = inputs.len() == initial.len() && inputs.iter().zip(&initial).all(fits);
    takes(b, ctx, is_right, "arrays of one shape, and then a scalar for each")?;
    let dtypes = inputs.iter().map(|input| input.dtype).collect();
    Ok((inputs, &ctx.inputs[initial.len()..], dtypes))
}

fn reduce_with(b: &mut Builder, ctx: &RuleContext, monoid: Monoid) -> Result<Values> {
    let [x] = numbers(b, ctx)?;
    let axes = ctx.axes(b, "axes", x.rank())?;
    ctx.gives(b, &[x.without(&axes)])?;
    let (start, body) = (monoid.start(b, x.value), monoid.body(b, x.value));
    Ok(b.reduce(&[x.value], &[start], &axes, body))
}

fn position_of(b: &mut Builder, ctx: &RuleContext, better: ComparisonDirection, monoid: Monoid) -> Result<Values> {
    let ([x], dtype) = (numbers(b, ctx)?, ctx.get::<Dtype>(b, "index_dtype")?);
    let [axis] = ctx.axes(b, "axes", x.rank())?[..] else { return Err(ctx.error(b, "needs exactly one axis")) };
    ctx.require(b, dtype.is_integer(), "needs `index_dtype` to be an integer type")?;
    ctx.require(b, x.sizes()[axis as usize] != 0, "cannot choose among no elements")?;
    ctx.gives(b, &[x.without(&[axis]).with_dtype(dtype)])?;
    let inputs = [x.value, iota(b, ctx, &x.with_dtype(dtype), axis as usize)?];
    let initial = [monoid.start(b, x.value), b.integer(dtype.ty(b), 0)];
    let body = b.combiner(&inputs, |b, best, next| {
        let (is_better, is_nan) = (b.compare(better, best[0], next[0]), b.not_equal(best[0], best[0]));
        let (is_tied, is_earlier) = (b.equal(best[0], next[0]), b.less(best[1], next[1]));
        let (wins, wins_tie) = (b.or(is_better, is_nan), b.and(is_tied, is_earlier));
        let stays = b.or(wins, wins_tie);
        [0, 1].map(|part| b.select(stays, best[part], next[part]))
    });
    one(b.reduce(&inputs, &initial, &[axis], body)[1])
}

fn reduce(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (inputs, initial, dtypes) = variadic(b, ctx)?;
    let axes = ctx.axes(b, "dimensions", inputs[0].rank())?;
    ctx.gives(b, &inputs.iter().map(|input| input.without(&axes)).collect::<Vec<_>>())?;
    let body = scalar_body(b, ctx, "jaxpr", &inputs, &dtypes)?;
    Ok(b.reduce(&ctx.inputs[..inputs.len()], initial, &axes, body))
}
