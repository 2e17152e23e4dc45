//! Random numbers, bit for bit as JAX has them on a CPU. A key is stored as a last dimension of `u32`.

mod gamma;
mod keys;
mod threefry;

use terrace_dialects::stablehlo::{ArrayBuilder, ElementwiseBuilder, RngAlgorithm, RngDistribution};
use terrace_ir::prelude::*;

use self::gamma::Sampler;
use self::keys::Keys;
use super::elementwise::broadcast_operands;
use super::formula::formula;
use super::one;
use super::operand::choice;
use super::stacks::for_each;
use crate::jaxpr::aval::listed;
use crate::jaxpr::{Aval, Dimension, Dtype, RuleContext};

rules! {
    "random_seed" => seed, "The high and the low 32 bits of the seed, as the words of a key.";
    "random_wrap" => wrap, "Nothing: a key is stored as the words that it is made from.";
    "random_unwrap" => unwrap, "Nothing: a key is already stored as its words.";
    "random_clone" => clone, "Nothing: it only tells JAX that a key is used twice on purpose.";
    "random_split" => split, "New keys, which the generator makes from the old key and the position of each.";
    "random_fold_in" => fold_in, "A new key, which the generator makes from the old key and the number.";
    "random_bits" => bits, "The Threefry hash of the key and each element's position; or, for the `rbg` keys, `stablehlo.rng_bit_generator`.";
    "random_gamma" => gamma, "A loop over the elements, each with its own key, that draws candidates until one is accepted.";
    "threefry2x32" => threefry2x32, "A call of a function that does 20 rounds of adding, rotating and exclusive or.";
    "rng_bit_generator" => rng_bit_generator, "`stablehlo.rng_bit_generator`, with the state as two 64-bit words.";
    "rng_uniform" => rng_uniform, "`stablehlo.rng`, which has no key, so its numbers differ from one system to another.";
}

const WORD: Dtype = Dtype::Unsigned(32);
/// Positions are counted in 32 bits, and a key has two words.
const MAX_COUNT: i64 = i32::MAX as i64;

fn seed(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([_], generator) = (ctx.operands(b)?, generator(b, ctx)?);
    let seeds = &ctx.avals_in[0];
    let (Dtype::Signed(width) | Dtype::Unsigned(width)) = seeds.dtype else {
        return Err(ctx.error(b, format_args!("takes integers, not {seeds}")));
    };
    ctx.gives(b, &[seeds.with_dtype(generator)])?;
    formula(b, ctx, |[values]| vec![Keys::seeded(values, width == 64, seeds.with_dtype(generator)).pack()])
}

fn wrap(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([words], keys) = (ctx.operands(b)?, ctx.result(b)?.with_dtype(generator(b, ctx)?));
    ctx.require(b, keys.physical() == ctx.avals_in[0], format_args!("cannot make {keys} from {}", ctx.avals_in[0]))?;
    ctx.gives(b, &[keys]).and(one(words))
}

fn unwrap(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [words] = ctx.operands(b)?;
    ctx.gives(b, &[keys(b, ctx)?.physical()]).and(one(words))
}

fn clone(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [words] = ctx.operands(b)?;
    ctx.gives(b, ctx.avals_in).and(one(words))
}

fn split(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let keys = keys(b, ctx)?;
    let shape = shape_for_each_key(b, ctx, keys.dtype)?;
    formula(b, ctx, |[stored]| vec![Keys::unpack(stored, keys).split(&shape).pack()])
}

fn fold_in(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([_, _], keys, result) = (ctx.operands(b)?, keys(b, ctx)?, ctx.result(b)?);
    let (data, unit) = (&ctx.avals_in[1], Dimension::from(1));
    ctx.require(b, data.dtype == WORD, format_args!("folds in u32, not {data}"))?;
    let rank = keys.shape.len().max(data.shape.len());
    let sizes =
        |axis: usize| ctx.avals_in.iter().filter_map(move |aval| aval.shape.get(axis)).filter(|&size| *size != unit);
    let fits = ctx.avals_in.iter().all(|aval| [0, rank].contains(&aval.shape.len()))
        && (0..rank).all(|axis| sizes(axis).min() == sizes(axis).max());
    ctx.require(b, fits, format_args!("cannot broadcast {} to one shape", listed(ctx.avals_in)))?;
    ctx.gives(
        b,
        &[Aval { shape: (0..rank).map(|axis| sizes(axis).next().unwrap_or(&unit).clone()).collect(), ..*keys }],
    )?;
    formula(b, ctx, |[stored, words]| vec![Keys::unpack(stored, keys).fold_in(words, data, &result.shape).pack()])
}

fn bits(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let (keys, width): (_, i64) = (keys(b, ctx)?, ctx.get(b, "bit_width")?);
    ctx.require(b, [8, 16, 32, 64].contains(&width), "needs `bit_width` to be 8, 16, 32 or 64")?;
    let shape = shape_for_each_key(b, ctx, Dtype::Unsigned(width as u32))?;
    formula(b, ctx, |[stored]| vec![Keys::unpack(stored, keys).bits(width as u32, &shape)])
}

fn gamma(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([_, alphas], keys, is_logarithm) = (ctx.operands(b)?, keys(b, ctx)?, ctx.get(b, "log_space")?);
    let aval = &ctx.avals_in[1];
    let (kind, shape) = match (aval.dtype, aval.shape.strip_prefix(&keys.shape[..])) {
        (Dtype::Float(kind), Some(shape)) if kind.width() >= 16 => (kind, shape),
        _ => {
            return Err(ctx.error(
                b,
                format_args!("takes floats of at least 16 bits for each key, not {}", listed(ctx.avals_in)),
            ));
        }
    };
    ctx.gives(b, &ctx.avals_in[1..])?;
    let own_keys = formula(b, ctx, |[stored, _]| vec![Keys::unpack(stored, keys).split(shape).pack()])?[0];
    let sampler = Sampler { key: Aval::new(keys.dtype, &[]), kind };
    let ctx =
        RuleContext { inputs: &[own_keys, alphas], avals_in: &[aval.with_dtype(keys.dtype), aval.clone()], ..*ctx };
    for_each(b, &ctx, aval.shape.len(), &|b, ctx| {
        formula(b, ctx, |[key, alpha]| vec![sampler.gamma(key, alpha, is_logarithm)])
    })
}

fn threefry2x32(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    ctx.operands::<4>(b)?;
    ctx.require(
        b,
        ctx.avals_in.iter().all(|aval| aval.dtype == WORD),
        format_args!("takes u32, not {}", listed(ctx.avals_in)),
    )?;
    ctx.require(b, matches!(ctx.avals_out, [first, second] if first == second), "gives 2 results of one type")?;
    let inputs = &broadcast_operands(b, &RuleContext { avals_out: &ctx.avals_out[..1], ..*ctx })?;
    formula(b, &RuleContext { inputs, ..*ctx }, |[k0, k1, x0, x1]| threefry::hash([k0, k1], [x0, x1]).into())
}

fn rng_bit_generator(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let ([state], output) = (ctx.operands(b)?, Aval { dtype: ctx.get(b, "dtype")?, shape: ctx.get(b, "shape")? });
    let is_state = [Aval::new(WORD, &[4]), Aval::new(Dtype::Unsigned(64), &[2])].contains(&ctx.avals_in[0]);
    ctx.require(b, is_state, format_args!("takes u32[4] or u64[2], not {}", ctx.avals_in[0]))?;
    ctx.gives(b, &[ctx.avals_in[0].clone(), output.clone()])?;
    let number = choice(b, ctx, "algorithm", &["RNG_DEFAULT", "RNG_THREE_FRY", "RNG_PHILOX"])?;
    let algorithm = [RngAlgorithm::Default, RngAlgorithm::ThreeFry, RngAlgorithm::Philox][number];
    let drawn = if matches!(output.dtype, Dtype::Unsigned(8..)) { output.dtype } else { WORD };
    let results = keys::generate(b, ctx, state, algorithm, &output.with_dtype(drawn))?;
    Ok(smallvec![results[0], b.convert(results[1], output.dtype.ty(b))])
}

fn rng_uniform(b: &mut Builder, ctx: &RuleContext) -> Result<Values> {
    let [low, high] = ctx.operands(b)?;
    let result = Aval { shape: ctx.get(b, "shape")?, ..ctx.avals_in[0] };
    ctx.require(b, result.is_static(), "cannot make an array of symbolic size")?;
    ctx.gives(b, std::slice::from_ref(&result))?;
    one(b.rng(low, high, &result.sizes(), RngDistribution::Uniform))
}

/// The type of key that the parameter `impl` names.
fn generator(b: &Builder, ctx: &RuleContext) -> Result<Dtype> {
    let name = ctx.parameters.text("impl").unwrap_or_default();
    Dtype::named(&format!("key<{name}>"))
        .ok_or_else(|| ctx.error(b, format_args!("has the generator `{name}`, which is not fry, rbg or urbg")))
}

/// The type of the first operand, which must be keys.
fn keys<'a>(b: &Builder, ctx: &RuleContext<'a>) -> Result<&'a Aval> {
    let keys = ctx.avals_in.first().filter(|aval| matches!(aval.dtype, Dtype::Key(_)));
    keys.ok_or_else(|| ctx.error(b, format_args!("takes keys first, not {}", listed(ctx.avals_in))))
}

/// The parameter `shape`, once it is checked that the result is an array of that shape for each key.
fn shape_for_each_key(b: &Builder, ctx: &RuleContext, dtype: Dtype) -> Result<Vec<Dimension>> {
    let shape: Vec<Dimension> = ctx.get(b, "shape")?;
    let count = shape.iter().filter_map(Dimension::constant).fold(1, i64::saturating_mul);
    ctx.require(
        b,
        count <= MAX_COUNT,
        format_args!("draws more than {MAX_COUNT} elements from one key, which is the limit"),
    )?;
    ctx.gives(b, &[Aval { dtype, shape: [&ctx.avals_in[0].shape[..], &shape].concat() }]).map(|()| shape)
}
