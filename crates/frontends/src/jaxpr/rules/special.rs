//! Special functions that CHLO lacks, as loops that sum a series or a continued fraction in `f64`. The numbers of the
//! formulas are those of the NIST Digital Library of Mathematical Functions.

use std::f64::consts::TAU;

use terrace_ir::prelude::*;

use super::elementwise::broadcast_operands;
use super::formula::{Array, formula};
use super::operand::takes;
use crate::jaxpr::{Dtype, RuleContext};

rules! {
    "bessel_i0e" => |b, ctx| in_doubles(b, ctx, bessel_i0e), "A loop that sums the power series, or for a large argument the asymptotic one.";
    "igamma" => |b, ctx| in_doubles(b, ctx, |[a, x]| gamma_tails(a, x)[0]), "Loops that sum a series where `x` is small, and a continued fraction where it is large.";
    "igammac" => |b, ctx| in_doubles(b, ctx, |[a, x]| gamma_tails(a, x)[1]), "The loops of `igamma`, for the other tail.";
    "igamma_grad_a" => |b, ctx| in_doubles(b, ctx, igamma_grad_a), "The loops of `igamma` with a tiny imaginary part added to `a`, which carries the derivative.";
    "regularized_incomplete_beta" => |b, ctx| in_doubles(b, ctx, incomplete_beta), "A loop that evaluates a continued fraction until it settles.";
}

/// The terms that are needed grow as the square root of the parameters, so this serves them up to about `10^8`.
const MAX_TERMS: i64 = 100_000;
const TOLERANCE: f64 = 1e-15;
/// The imaginary part whose square is lost beside any real one.
const STEP: f64 = 1e-30;

fn in_doubles<const COUNT: usize>(
    b: &mut Builder,
    ctx: &RuleContext,
    function: for<'a> fn([Array<'a>; COUNT]) -> Array<'a>,
) -> Result<Values> {
    ctx.operands::<COUNT>(b)?;
    let dtype = ctx.avals_in[0].dtype;
    takes(
        b,
        ctx,
        matches!(dtype, Dtype::Float(_)) && ctx.avals_in.iter().all(|aval| aval.dtype == dtype),
        "floats of one type",
    )?;
    let inputs = &broadcast_operands(b, ctx)?;
    formula(b, &RuleContext { inputs, ..*ctx }, |operands| {
        vec![function(operands.map(|operand| operand.to(Dtype::Float(FloatKind::F64)))).to(dtype)]
    })
}

/// 10.25.2 and 10.40.1. At 20, the fortieth term of each is below the last place.
fn bessel_i0e([x]: [Array; 1]) -> Array {
    let (x, one) = (x.abs(), x.filled(1.0));
    let is_large = x.above(20.0);
    let [sum, _] = x.index(40).times([one, one], |step, [sum, term]| {
        let k = step.cast_like(x) + 1.0;
        let term = term * (x * x / (4.0 * k * k)).unless(is_large, (2.0 * k - 1.0) * (2.0 * k - 1.0) / (8.0 * k * x));
        [sum + term, term]
    });
    sum * (-x).exp().unless(is_large, 1.0 / (TAU * x).sqrt())
}

/// `P(a, x)` and `Q(a, x)`, which add up to 1.
fn gamma_tails<'a>(a: Array<'a>, x: Array<'a>) -> [Array<'a>; 2] {
    let (is_upper, factor, ratio) = gamma_tail(a, x);
    let (tail, is_all) = (factor * ratio, a.equals(0.0) | x.equals(f64::INFINITY));
    let is_undefined = !(a.at_least(0.0) & x.at_least(0.0)) | a.equals(0.0) & x.equals(0.0);
    [(tail.unless(is_upper, 1.0 - tail), 1.0), ((1.0 - tail).unless(is_upper, tail), 0.0)]
        .map(|(usual, all)| usual.unless(is_all, all).unless(is_undefined, f64::NAN))
}

fn igamma_grad_a([a, x]: [Array; 2]) -> Array {
    let (is_upper, factor, ratio) = gamma_tail(a.plus_i(STEP), x);
    let slope = factor * (ratio.re() * (x.log() - a.digamma()) + ratio.im() / STEP);
    slope.unless(is_upper, -slope).unless(x.equals(0.0), 0.0).unless(!(a.above(0.0) & x.at_least(0.0)), f64::NAN)
}

/// Whether `Q` is the quicker to work out, and that or `P` as two factors: `x^a e^-x / Γ(a)`, and 8.9.2 or 8.7.1.
fn gamma_tail<'a>(a: Array<'a>, x: Array<'a>) -> (Array<'a>, Array<'a>, Array<'a>) {
    let (is_upper, factor) = (x.above(a.re().abs() + 1.0), (a.re() * x.log() - x - a.re().lgamma()).exp());
    // Each loop is given NaN where it is not wanted, which ends it at once.
    let (small, large) = (x.unless(is_upper, f64::NAN), x.unless(!is_upper, f64::NAN));
    let [series, _] = Array::converge(MAX_TERMS, [1.0 / a; 2], |step, [sum, term]| {
        let term = term * small / (a + (step.cast_like(x) + 1.0));
        (is_significant(term / sum), [sum + term, term])
    });
    let fraction = continued_fraction(large + 1.0 - a, |k| [k * (a - k), large + (2.0 * k + 1.0) - a]);
    (is_upper, factor, series.unless(is_upper, 1.0 / fraction))
}

/// 8.17.22, on the side of the mean where it converges quickly.
fn incomplete_beta([a, b, x]: [Array; 3]) -> Array {
    let (is_all_at_zero, is_all_at_one) =
        (a.equals(0.0) | b.equals(f64::INFINITY), b.equals(0.0) | a.equals(f64::INFINITY));
    let is_defined =
        a.at_least(0.0) & b.at_least(0.0) & x.at_least(0.0) & x.at_most(1.0) & !(is_all_at_zero & is_all_at_one);
    let factor = (a * x.log() + b * (-x).log1p() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp();
    let is_mirrored = x.above((a + 1.0) / (a + b + 2.0));
    let (p, q, y) = (
        a.unless(is_mirrored, b),
        b.unless(is_mirrored, a),
        x.unless(is_mirrored, 1.0 - x).unless(!is_defined, f64::NAN),
    );
    let fraction = continued_fraction(x.filled(1.0), |k| {
        let (parity, m) = (k % 2.0, (k - k % 2.0) / 2.0);
        let numerator = (m * (q - m)).unless(parity.equals(1.0), -(p + m) * (p + q + m));
        [numerator * y / ((p + k - 1.0) * (p + k)), x.filled(1.0)]
    });
    let tail = factor / (p * fraction);
    let usual = tail.unless(is_mirrored, 1.0 - tail);
    usual
        .unless(is_all_at_zero, x.above(0.0).cast_like(x))
        .unless(is_all_at_one, x.equals(1.0).cast_like(x))
        .unless(!is_defined, f64::NAN)
}

/// `first + a₁ / (b₁ + a₂ / (b₂ + …))` by Lentz's method, where `terms` gives `aₖ` and `bₖ`.
fn continued_fraction<'a>(first: Array<'a>, terms: impl FnOnce(Array<'a>) -> [Array<'a>; 2]) -> Array<'a> {
    let [value, ..] = Array::converge(
        MAX_TERMS,
        [first, first, first.filled(0.0), first.equals(first)],
        |step, [value, upper, lower, is_open]| {
            let [numerator, denominator] = terms(step.cast_like(first.re()) + 1.0);
            let [upper, lower] = [denominator + numerator / upper, denominator + numerator * lower]
                .map(|part| part.unless(part.equals(0.0), 1e-150));
            let change = upper / lower;
            // An element that has settled stays so, or else rounding could keep a large array going for ever.
            let stays_open = is_open & is_significant(change - 1.0);
            (stays_open, [value.unless(is_open, value * change), upper, 1.0 / lower, stays_open])
        },
    );
    value
}

/// Whether a relative change still matters, to the value or to the derivative in the imaginary part.
fn is_significant(change: Array) -> Array {
    let size = if change.is_complex() { change.re().abs() + change.im().abs() * (0.1 / STEP) } else { change.abs() };
    size.above(TOLERANCE)
}
