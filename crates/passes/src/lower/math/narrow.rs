//! `emulate-floats`: holds each float that is narrower than `f32` as its bits. An operation on them
//! is done in `f32` or `f64`, which have so many more digits that rounding twice changes nothing.
//!
//! ```mlir
//! %0 = arith.addf %a, %b : f16   =>   %0 = encode (arith.addf (decode %a), (decode %b) : f32) : i16
//! ```

use terrace_dialects::arith::{self, ArithBuilder, RoundingMode};
use terrace_dialects::math;
use terrace_ir::pass::prelude::*;

use super::exact::sum_rounded_to_odd;
use crate::conversion::retype;
use crate::term::{self, Term};

/// The pass.
pub static EMULATE_FLOATS: Pass = Pass {
    name: "emulate-floats",
    summary: "Holds `f16`, `bf16` and smaller floats as integers, and rounds in software where machines cannot.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// Whether an operation rounds in a way that machines have no instruction for.
pub fn rounds_directedly(ir: &Ir, op: Operation) -> bool {
    rounding(ir, op) != RoundingMode::NearestEven
}

/// The format of the elements of `ty`, if it is narrower than `f32`.
pub fn narrow_format(ctx: &Context, ty: Type) -> Option<FloatKind> {
    ty.element(ctx).float_kind(ctx).filter(|kind| kind.width() < 32)
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let computes = |&op: &Operation| {
        let mut values = op.operands(pass).iter().copied().chain(op.results(pass));
        op.has(pass, Traits::ELEMENTWISE)
            && !(op.is::<arith::SelectOp>(pass) || op.is::<arith::BitcastOp>(pass))
            && (values.any(|value| narrow_format(pass, value.ty(pass)).is_some()) || rounds_directedly(pass, op))
    };
    for op in module.preorder(pass).filter(computes).collect::<Vec<_>>() {
        let results = emulate(&mut Builder::rewriting(pass, op), op);
        pass.replace(op, &results);
    }
    retype(pass, module, &|ctx, ty| match narrow_format(ctx, ty) {
        Some(kind) if !ty.is_shaped(ctx) => ctx.integer_type(kind.width()),
        _ => ty,
    });
    Ok(())
}

fn rounding(ir: &Ir, op: Operation) -> RoundingMode {
    let usual = || op.result(ir).ty(ir).element(ir).float_kind(ir).map(RoundingMode::usual);
    op.cast::<arith::TruncFOp>(ir).and_then(|op| op.rounding(ir).or_else(usual)).unwrap_or(RoundingMode::NearestEven)
}

fn emulate(b: &mut Builder, op: Operation) -> Values {
    let (mut state, mode, first) = (op.state(b), rounding(b, op), op.operands(b)[0].ty(b));
    let is_from_integer = op.is::<arith::SIToFPOp>(b) || op.is::<arith::UIToFPOp>(b);
    let wide = if is_from_integer || op.is::<math::FmaOp>(b) { Type::F64 } else { Type::F32 };
    for operand in &mut state.operands {
        if let Some(kind) = narrow_format(b, operand.ty(b)) {
            let bits =
                b.convert::<arith::BitcastOp>(*operand, operand.ty(b).with_element(b, b.integer_type(kind.width())));
            *operand =
                term::build(b, &[bits], |bits| as_float(decode(as_integer(bits[0], Type::I32), kind), wide).into())[0];
        }
    }
    for (digits, lost) in STICKY_BITS.into_iter().filter(|_| is_from_integer) {
        if first.element(b).width(b) > Some(digits) {
            let is_signed = op.is::<arith::SIToFPOp>(b);
            state.operands =
                term::build(b, &state.operands, |x| rounded_to_odd(x[0], digits.into(), lost, is_signed).into());
        }
    }
    let widen = |ty: &mut Type| *ty = narrow_format(b, *ty).map_or(*ty, |_| ty.with_element(b, wide));
    state.result_types.iter_mut().for_each(widen);
    let exact = if op.is::<arith::ExtFOp>(b) || op.is::<arith::TruncFOp>(b) {
        state.operands
    } else if op.is::<math::FmaOp>(b) {
        term::build(b, &state.operands, |x| sum_rounded_to_odd(x[0] * x[1], x[2]).into())
    } else if let Some(kind) = narrow_format(b, first).filter(|_| op.is::<math::IsNormalOp>(b)) {
        term::build(b, &state.operands, |x| (x[0].is_finite() & x[0].abs().at_least(smallest_normal(kind))).into())
    } else {
        b.insert(&state).results(b).collect()
    };
    let types = op.result_types(b);
    let round = |(exact, ty): (Value, Type)| match ty.element(b).float_kind(b) {
        Some(kind) if kind.width() < 32 || mode != RoundingMode::NearestEven => {
            let bits = b.integer_type(kind.width());
            let bits = term::build(b, &[exact], |x| as_integer(encode(x[0], kind, mode), bits).into())[0];
            b.convert::<arith::BitcastOp>(bits, ty)
        }
        _ if exact.ty(b) != ty => b.convert::<arith::ExtFOp>(exact, ty),
        _ => exact,
    };
    exact.into_iter().zip(types).map(round).collect()
}

fn as_integer(x: Term<'_>, element: Type) -> Term<'_> {
    x.derive(|b| b.resize(x.value, x.value.ty(b).with_element(b, element), false))
}

fn as_float(x: Term<'_>, element: Type) -> Term<'_> {
    if x.element() == element { x } else { x.convert::<arith::ExtFOp>(element) }
}

/// An integer of more than so many digits may have so many folded away. That leaves it few enough for an
/// `f64`, and more than any narrow format has, so only the final rounding counts.
const STICKY_BITS: [(u32, i64); 3] = [(53, 11), (64, 43), (96, 75)];

/// If an integer has more than so many `digits`, its `lost` lowest are folded into the next.
fn rounded_to_odd(x: Term<'_>, digits: i64, lost: i64, is_signed: bool) -> Term<'_> {
    let (lost, limit) = ((x.constant(1) << lost) - 1, x.constant(1) << digits);
    let is_exact = if is_signed { (x + limit) >> digits >> 1 } else { x >> digits }.equals(0);
    ((x | ((x & lost) + lost)) & !lost).unless(is_exact, x)
}

fn bits_of(kind: FloatKind, value: f64) -> i64 {
    kind.encode(value) as i64
}

/// The sign bit, or 0 if the format has none.
fn sign_bit(kind: FloatKind) -> i64 {
    bits_of(kind, -1.0) ^ bits_of(kind, 1.0)
}

fn smallest_normal(kind: FloatKind) -> f64 {
    kind.positive_range().0 * f64::from(1 << (kind.precision() - 1))
}

/// What must be added to a normal number's bits, shifted to the same place, to give those of the wider format.
fn rebias(kind: FloatKind, one: i64, shift: i64) -> i64 {
    one - (bits_of(kind, 1.0) << shift)
}

/// The `f32` that the `i32` of a float's bits stands for.
fn decode(bits: Term<'_>, kind: FloatKind) -> Term<'_> {
    let (shift, (smallest, largest)) = (i64::from(24 - kind.precision()), kind.positive_range());
    let bias = rebias(kind, 1_f32.to_bits().into(), shift);
    if bias == 0 && sign_bit(kind) != 0 {
        return (bits << shift).as_float();
    }
    let magnitude = bits & !sign_bit(kind);
    let subnormal =
        (if kind.precision() > 1 { magnitude } else { magnitude + 1 }).convert::<arith::SIToFPOp>(Type::F32) * smallest;
    let value =
        ((magnitude << shift) + bias).as_float().unless(magnitude.below(1 << (kind.precision() - 1)), subnormal);
    let value = value.unless(magnitude.above(bits_of(kind, largest)), f64::NAN);
    let value = match kind.decode(kind.encode(f64::INFINITY)) {
        f64::INFINITY => value.unless(magnitude.equals(bits_of(kind, f64::INFINITY)), f64::INFINITY),
        _ if bits_of(kind, f64::NAN) == sign_bit(kind) => value.unless(bits.equals(sign_bit(kind)), f64::NAN),
        _ => value,
    };
    (value.bits() | (bits ^ magnitude) << i64::from(32 - kind.width())).as_float()
}

/// The bits of `x` in a narrower format. Neighbouring floats have neighbouring magnitudes.
fn encode(x: Term<'_>, kind: FloatKind, mode: RoundingMode) -> Term<'_> {
    // A format with no mantissa has normal numbers where `f32` has subnormal ones.
    let x = if kind.precision() == 1 || mode != RoundingMode::NearestEven { as_float(x, Type::F64) } else { x };
    let largest = bits_of(kind, kind.positive_range().1);
    let magnitude = match mode {
        RoundingMode::NearestEven => nearest_magnitude(x, kind),
        // Setting the last bit moves a tie outwards, and takes nothing else past one.
        RoundingMode::NearestAway => nearest_magnitude((x.bits() | 1).as_float().unless(!x.is_finite(), x), kind),
        _ => {
            let nearest = nearest_magnitude(x, kind);
            let nearest = nearest.unless(nearest.above(largest), largest);
            let size = as_float(decode(as_integer(nearest, Type::I32), kind), Type::F64);
            let goes_outward = match mode {
                RoundingMode::Upward => x.above(0.0),
                RoundingMode::Downward => x.below(0.0),
                _ => x.is_nan(),
            } | !x.is_finite();
            nearest
                .unless(size.above(x.abs()) & !goes_outward & nearest.differs(0), nearest - 1)
                .unless(size.below(x.abs()) & goes_outward, nearest + 1)
        }
    };
    let magnitude = magnitude.unless(magnitude.above(largest), bits_of(kind, f64::INFINITY));
    let is_negative = if bits_of(kind, -0.0) == 0 { x.has_sign_bit() & magnitude.differs(0) } else { x.has_sign_bit() };
    magnitude.unless(is_negative, magnitude | sign_bit(kind)).unless(x.is_nan(), bits_of(kind, f64::NAN))
}

/// The bits of the float nearest to the size of `x`, as if the format had no largest one, in an integer as wide as `x`.
fn nearest_magnitude(x: Term<'_>, kind: FloatKind) -> Term<'_> {
    let (format, (smallest, _)) = (x.format(), kind.positive_range());
    let shift = format.mantissa + 1 - i64::from(kind.precision());
    let scaled = x.abs().bits() - rebias(kind, format.bias << format.mantissa, shift);
    let is_odd = if kind.precision() == 1 { scaled.constant(1) } else { (scaled >> shift) & 1 };
    let normal = (scaled + is_odd + ((1 << (shift - 1)) - 1)) >> shift;
    // Adding a number whose last digit is worth `smallest` rounds to a multiple of that.
    let shifter = x.constant(smallest * (1_i64 << format.mantissa) as f64);
    let subnormal =
        if kind.precision() == 1 { scaled.constant(0) } else { (x.abs() + shifter).bits() - shifter.bits() };
    normal.unless(x.abs().below(smallest_normal(kind)), subnormal)
}
