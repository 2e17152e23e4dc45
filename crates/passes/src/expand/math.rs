//! `math-expand-ops`: writes functions in terms of a few others, by upstream's textbook formulas.
//!
//! ```mlir
//! %0 = math.tan %x : f32   =>   %0 = math.sin %x : f32
//!                               %1 = math.cos %x : f32
//!                               %2 = arith.divf %0, %1 : f32
//! ```
//!
//! The formulas are lossy: `sinh` cancels near zero, `ceil` needs a number that fits an `i64`, `powf`
//! needs a positive base, and zero to a constant negative power is -∞. A run never uses them.

use std::f64::consts::LN_2;

use terrace_dialects::arith::IntegerPredicate::Ule;
use terrace_dialects::arith::{FPToSIOp, MaxSIOp, MaximumFOp, MinSIOp, MinimumFOp, SIToFPOp, UIToFPOp};
use terrace_dialects::math::*;
use terrace_ir::declare::{Declaration, Wrap};
use terrace_ir::pass::prelude::*;
use terrace_ir::sign_extend;

use super::{NO_CONSTANTS, can_have_constants};
use crate::term::{Formula, Term, expand};

/// The pass.
pub static MATH_EXPAND_OPS: Pass = Pass {
    name: "math-expand-ops",
    summary: "Writes hyperbolic functions, powers, rounding and the like in simpler operations. The formulas are \
              lossy: they lose digits, and are wrong for some zeros, negative bases and very large numbers.",
    options: &[PassOption::new(
        "ops",
        OptionKind::Text,
        "",
        "The operations to expand, such as `tanh,tan`; all, if none is named.",
    )],
    scope: Scope::Local,
    run,
};

/// Lists a pattern for each operation, from a function that builds what replaces it.
macro_rules! expansions {
    ($($view:ident => $name:ident $expansion:expr,)*) => {
        &[$(($view::DECLARATION, Pattern {
            name: stringify!($name),
            rewrite: |b, op| {
                let expansion: fn(&mut Builder, $view) -> Option<Values> = $expansion;
                expansion(b, Wrap::wrap(op)).map(|values| b.replace(op, &values))
            },
        })),*]
    };
}

const EXPANSIONS: &[(&Declaration, Pattern)] = expansions! {
    SinhOp => expand_sinh |b, op| with_constants(b, *op, &|[x]| (exp(x) - exp(-x)) * 0.5),
    CoshOp => expand_cosh |b, op| with_constants(b, *op, &|[x]| (exp(x) + exp(-x)) * 0.5),
    TanhOp => expand_tanh |b, op| with_constants(b, *op, &tanh),
    TanOp => expand_tan |b, op| strictly(b, *op, &|[x]| x.map::<SinOp>() / x.map::<CosOp>()),
    AsinhOp => expand_asinh |b, op| with_constants(b, *op, &|[x]| inverse_hyperbolic(x, 1.0)),
    AcoshOp => expand_acosh |b, op| with_constants(b, *op, &|[x]| inverse_hyperbolic(x, -1.0)),
    AtanhOp => expand_atanh |b, op| with_constants(b, *op, &|[x]| ((x + 1.0) / (-x + 1.0)).map::<LogOp>() * 0.5),
    Exp2Op => expand_exp2 |b, op| with_constants(b, *op, &|[x]| exp(x * LN_2)),
    RsqrtOp => expand_rsqrt |b, op| with_constants(b, *op, &|[x]| 1.0 / x.sqrt()),
    PowFOp => expand_powf power,
    FPowIOp => expand_fpowi integer_power,
    FmaOp => expand_fma |b, op| strictly(b, *op, &|[x, y, z]| x * y + z),
    ClampFOp => expand_clampf |b, op| expand(b, *op, &|[x, min, max]| x.combine::<MinimumFOp>(max).combine::<MaximumFOp>(min)),
    CeilOp => expand_ceil |b, op| with_constants(b, *op, &ceil),
    RoundOp => expand_round |b, op| (element(b, *op) == Type::F32).then(|| with_constants(b, *op, &round))?,
    RoundEvenOp => expand_roundeven |b, op| {
        let kind = element(b, *op).float_kind(b).filter(|kind| (16..=64).contains(&kind.width()))?;
        with_constants(b, *op, &|[x]| round_even(x, kind))
    },
    CountLeadingZerosOp => expand_ctlz |b, op| {
        let width = element(b, *op).width(b).filter(|&width| width <= 64)?;
        with_constants(b, *op, &|[x]| leading_zeros(x, width))
    },
};

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let names = pass.list("ops");
    let is_called = |declaration: &Declaration, name: &str| declaration.name.strip_prefix("math.") == Some(name);
    if let Some(name) = names.iter().find(|name| !EXPANSIONS.iter().any(|(root, _)| is_called(root, name))) {
        pass.remark(root, format_args!("`math-expand-ops` has no formula for `{name}`"));
    }
    let chosen: Vec<_> = EXPANSIONS
        .iter()
        .filter(|(root, _)| names.is_empty() || names.iter().any(|name| is_called(root, name)))
        .collect();
    let patterns = chosen.iter().fold(PatternSet::default(), |set, (root, pattern)| set.with(root, *pattern));
    pass.apply_greedily(root, &patterns, GreedyOptions { top_down: false, ..GreedyOptions::default() });
    let is_left = |op: &Operation| chosen.iter().any(|(root, _)| root.name == op.name(pass));
    for op in root.preorder(pass).filter(is_left).collect::<Vec<_>>() {
        let reason =
            if can_have_constants(pass, op) { "not expanded: there is no formula for its type" } else { NO_CONSTANTS };
        pass.remark(op, reason);
    }
    Ok(())
}

fn element(ir: &Ir, op: Operation) -> Type {
    op.result(ir).ty(ir).element(ir)
}

/// The steps of a formula do not inherit the liberties that were allowed for the whole.
fn strictly<const N: usize>(b: &mut Builder, op: Operation, formula: Formula<N>) -> Option<Values> {
    expand(b, op, &|terms: [Term; N]| terms[0].strictly(|| formula(terms)))
}

fn with_constants<const N: usize>(b: &mut Builder, op: Operation, formula: Formula<N>) -> Option<Values> {
    can_have_constants(b, op).then(|| strictly(b, op, formula))?
}

fn exp(x: Term) -> Term {
    x.map::<ExpOp>()
}

/// Works on the magnitude, so that the exponential cannot overflow.
fn tanh([x]: [Term; 1]) -> Term {
    let [zero, one, minus_two] = [0.0, 1.0, -2.0].map(|value| x.constant(value));
    let sign = x.below(zero).convert::<UIToFPOp>(x.element()) * minus_two + one;
    let decay = exp(sign * x * minus_two);
    sign * ((one - decay) / (decay + one))
}

fn inverse_hyperbolic(x: Term, offset: f64) -> Term {
    (x + (x * x + offset).sqrt()).map::<LogOp>()
}

fn power(b: &mut Builder, op: PowFOp) -> Option<Values> {
    let kind = element(b, *op).float_kind(b)?;
    let bits = op.rhs(b).constant(b).and_then(|constant| constant.splat_bits(b));
    let exponent = bits.filter(|&bits| kind.encode(kind.decode(bits)) == bits).map(|bits| kind.decode(bits));
    strictly(b, *op, &|[x, y]| match exponent {
        Some(0.0) => x.constant(1.0),
        Some(1.0) => x,
        Some(-1.0) => 1.0 / x,
        Some(0.5) => x.sqrt(),
        Some(-0.5) => x.map::<RsqrtOp>(),
        Some(2.0) => x * x,
        Some(-2.0) => 1.0 / (x * x),
        Some(3.0) => x * x * x,
        _ => exp(y * x.map::<LogOp>()),
    })
}

/// A constant power is a product of repeated squares. Any other becomes a float.
fn integer_power(b: &mut Builder, op: FPowIOp) -> Option<Values> {
    let (ty, base) = (op.rhs(b).ty(b), op.lhs(b).ty(b));
    let width =
        ty.element(b).width(b).filter(|_| ty.element(b) != Type::INDEX && base.with_element(b, ty.element(b)) == ty)?;
    let Some(exponent) = op.rhs(b).constant(b).and_then(|constant| Some(sign_extend(constant.splat_bits(b)?, width)))
    else {
        return strictly(b, *op, &|[x, n]| x.combine::<PowFOp>(n.convert::<SIToFPOp>(x.element())));
    };
    with_constants(b, *op, &|[x, _]| {
        let (mut product, mut square) = (x.constant(1.0), x);
        for bit in 0..128 - exponent.unsigned_abs().leading_zeros() {
            product = if exponent.unsigned_abs() >> bit & 1 == 1 { square * product } else { product };
            square = square * square;
        }
        if exponent >= 0 {
            return product;
        }
        let [is_zero, is_minus_zero] = [0.0, -0.0].map(|zero| product.equals(zero));
        (1.0 / product).unless(is_zero, f64::INFINITY).unless(is_minus_zero, f64::NEG_INFINITY)
    })
}

/// The whole part, by way of an `i64`.
fn whole(x: Term) -> Term {
    x.convert::<FPToSIOp>(Type::I64).convert::<SIToFPOp>(x.element()).combine::<CopySignOp>(x)
}

fn ceil([x]: [Term; 1]) -> Term {
    let (whole, zero) = (whole(x), x.constant(0.0));
    whole + zero.unless(x.above(whole), 1.0)
}

/// A number with no room for a fraction is whole already.
fn round([x]: [Term; 1]) -> Term {
    let rounded = whole(x + x.constant(0.5).combine::<CopySignOp>(x));
    rounded.unless(exponent(x.bits(), FloatKind::F32).at_least(23), x)
}

/// The unbiased exponent in the bits of a float.
fn exponent(bits: Term, kind: FloatKind) -> Term {
    let field = (1_i64 << (kind.width() - kind.precision())) - 1;
    (bits >> i64::from(kind.precision() - 1) & field) - field / 2
}

/// Rounds ties away from zero, and then steps back if that made a tie odd.
fn round_even<'a>(x: Term<'a>, kind: FloatKind) -> Term<'a> {
    let (mantissa, last_bit) = (i64::from(kind.precision() - 1), i64::from(kind.width() - 1));
    let (bits, rounded) = (x.bits(), x.map::<RoundOp>());
    let rounded_bits = rounded.bits();
    let [scale, rounded_scale] = [bits, rounded_bits].map(|bits| exponent(bits, kind));
    let shifted =
        |mask: i64, by: Term<'a>| bits.constant(mask) >> by.combine::<MaxSIOp>(0).combine::<MinSIOp>(last_bit);
    let (fraction, half) = ((1 << mantissa) - 1, 1 << (mantissa - 1));
    let is_one = rounded_scale.equals(0);
    let is_odd = (rounded_bits & shifted(fraction, rounded_scale - 1)).differs(0) | is_one;
    let tie = scale.equals(-1).select(bits.constant(0), shifted(half, scale));
    let (looks_tied, reaches_half) = ((bits & shifted(fraction, scale)).equals(tie), scale.at_least(-1));
    let is_tie = looks_tied & scale.below(mantissa) & reaches_half;
    let stepped = rounded - x.constant(1.0).combine::<CopySignOp>(x);
    (is_odd & is_tie).select(stepped, rounded).combine::<CopySignOp>(x)
}

/// A binary search, which shifts out the zeros that it has counted.
fn leading_zeros(x: Term, width: u32) -> Term {
    let (mut rest, mut count) = (x, x.constant(0));
    for step in (0..width.next_power_of_two().ilog2()).rev().map(|power| 1_i64 << power) {
        let is_clear = rest.compare(Ule, (u64::MAX >> (64 - i64::from(width) + step)) as i64);
        let (raised, shifted) = (count + step, rest << step);
        (rest, count) = (is_clear.select(shifted, rest), is_clear.select(raised, count));
    }
    count.unless(x.equals(0), i64::from(width))
}
