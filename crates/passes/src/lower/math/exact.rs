//! The operations that have one right answer, to the bit.

use terrace_dialects::arith::{MaximumFOp, MinimumFOp, SIToFPOp};

use super::float::{Format, power_of_two};
use super::pair::{Pair, sum_error};
use super::term::Term;

pub fn round(x: Term) -> Term {
    let whole = x.trunc();
    whole.unless((x - whole).abs().at_least(0.5), whole + x.constant(1.0).times_sign_of(x))
}

pub fn rsqrt(x: Term) -> Term {
    1.0 / x.sqrt()
}

pub fn clampf<'a>(x: Term<'a>, min: Term<'a>, max: Term<'a>) -> Term<'a> {
    x.combine::<MinimumFOp>(max).combine::<MaximumFOp>(min)
}

/// Long division of the mantissas, as many bits at a time as fit beside one in an `i64`.
pub fn remf<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let Format { mantissa, bias } = x.format();
    let [(dividend, high), (divisor, low)] = [x, y].map(|value| integer_parts(value.abs()));
    let divisor = divisor.raised(1);
    let [rest, _] = Term::iterate(
        [dividend % divisor, high - low],
        |[_, places]| places.above(0),
        |[rest, places]| {
            let step = places.capped(63 - mantissa);
            [(rest << step) % divisor, places - step]
        },
    );
    let [rest, exponent] = [rest, low - (bias + mantissa)].map(|integer| integer.convert::<SIToFPOp>(x.element()));
    let is_undefined = !(x.is_finite() & y.abs().above(0.0));
    rest.scaled(exponent).times_sign_of(x).unless(x.abs().below(y.abs()), x).unless(is_undefined, f64::NAN)
}

/// `ab + c`, rounded once (Boldo and Melquiond, "Emulation of FMA and correctly rounded sums").
pub fn fma<'a>(a: Term<'a>, b: Term<'a>, c: Term<'a>) -> Term<'a> {
    if a.is_widened() {
        return sum_rounded_to_odd(a * b, c);
    }
    let product = (a * b).abs();
    let is_moderate =
        product.above(power_of_two(-900)) & (product + a.abs() + b.abs() + c.abs()).below(power_of_two(1000));
    (!is_moderate).rarely(&[moderate_fma(a, b, c).high], || extreme_fma(a, b, c).into())[0]
}

/// The mantissa of a positive number as an integer, and its stored exponent, which is 1 for a subnormal.
pub fn integer_parts(x: Term) -> (Term, Term) {
    let mantissa = x.format().mantissa;
    let exponent = (x.bits() >> mantissa).raised(1);
    (x.bits() - ((exponent - 1) << mantissa), exponent)
}

/// Right if nothing overflows and the product's error is not too small to hold. Of the low part,
/// only the sign is exact.
fn moderate_fma<'a>(a: Term<'a>, b: Term<'a>, c: Term<'a>) -> Pair<'a> {
    let product = Pair::product(a, b);
    let sum = Pair::sum(product.high, c);
    let errors = [product.low, sum.low].into_iter().flatten().reduce(sum_rounded_to_odd);
    errors.map_or(sum, |errors| Pair::sum(sum.high, errors))
}

/// Scales the product to about 1, and the result back.
fn extreme_fma<'a>(a: Term<'a>, b: Term<'a>, c: Term<'a>) -> Term<'a> {
    let [(ma, na), (mb, nb), (mc, nc)] = [a, b, c].map(|x| {
        let (m, n) = x.abs().decomposed();
        (m.times_sign_of(x), n)
    });
    // An addend far below the product only breaks ties, and one far above it is the result.
    let gap = nc - (na + nb);
    let sum = moderate_fma(ma, mb, mc.scaled(gap.raised(-200.0).capped(60.0)).unless(c.equals(0.0), 0.0));
    let is_addend = (gap.above(60.0) & c.differs(0.0)) | !c.is_finite();
    let result = scaled_once(sum, (na + nb).raised(-1200.0).capped(1200.0));
    result.unless(is_addend, c).unless(a.is_special() | b.is_special(), a * b + c)
}

/// `x 2ⁿ`. If the high part falls halfway between two subnormals, the low part decides.
fn scaled_once<'a>(x: Pair<'a>, n: Term<'a>) -> Term<'a> {
    let result = x.high.scaled(n);
    let Some(low) = x.low else { return result };
    let lost = x.high - result.scaled(-n);
    let is_tie = lost.abs().equals(n.constant(1.0).scaled((-1075.0 - n).raised(-1200.0)));
    let step = n.constant(f64::from_bits(1)).times_sign_of(lost);
    result.unless(is_tie & (lost * low).above(0.0), result + step)
}

/// `a + b` if that is exact, and otherwise whichever of its two neighbours has an odd last bit.
pub fn sum_rounded_to_odd<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let sum = a + b;
    let error = sum_error(a, b, sum);
    let towards_zero = sum.bits() - ((sum.bits() ^ error.bits()) >> 63);
    sum.unless(error.abs().above(0.0), (towards_zero | 1).as_float())
}
