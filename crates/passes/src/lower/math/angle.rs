//! The inverses of sine, cosine and tangent. Each is a multiple of `π/4` plus the function of an
//! argument of at most ½.

use super::pair::Pair;
use super::polynomials::{ASIN, ATAN};
use super::term::Term;
use super::trigonometry::HALF_PI;

pub fn asin(x: Term) -> Term {
    let (is_far, angle) = reduced_arcsine(x.abs());
    let far = HALF_PI.beside(x) - angle.map(|part| part + part);
    angle.high.unless(is_far, far.high).times_sign_of(x)
}

pub fn acos(x: Term) -> Term {
    let (is_far, angle) = reduced_arcsine(x.abs());
    let far_eighths = x.constant(0.0).unless(x.below(0.0), 4.0);
    let factor = x.constant(-1.0).unless(is_far, 2.0).times_sign_of(x);
    (eighths_of_turn(x.constant(2.0).unless(is_far, far_eighths)) + angle.map(|part| part * factor)).high
}

pub fn atan(x: Term) -> Term {
    atan2(x, x.constant(1.0))
}

/// Reflects the point into the first eighth of the plane, and its angle back out.
pub fn atan2<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let is_steep = y.abs().above(x.abs());
    let (rise, run) = (y.abs().unless(is_steep, x.abs()), x.abs().unless(is_steep, y.abs()));
    // Near the diagonal the angle is measured from there. Halving keeps the sum finite.
    let is_diagonal = (rise + rise).above(run) | rise.is_infinite();
    let scale = x.constant(1.0).unless(run.above(1.0), 0.5);
    let (difference, sum) = ((rise - run) * scale, rise * scale + run * scale);
    let slope = rise.unless(is_diagonal, difference) / run.unless(is_diagonal, sum);
    let mut slope = slope.unless(rise.equals(run), 0.0);
    let mut eighths = x.constant(0.0).unless(is_diagonal, 1.0);
    for (is_reflected, mirror) in [(is_steep, 2.0), (x.has_sign_bit(), 4.0)] {
        (eighths, slope) = (eighths.unless(is_reflected, mirror - eighths), slope.unless(is_reflected, -slope));
    }
    (eighths_of_turn(eighths) + slope).plus_small(slope.odd_tail(&ATAN)).high.times_sign_of(y)
}

/// Whether `a` is above ½, and then half of `acos a`, or otherwise `asin a`.
fn reduced_arcsine(a: Term) -> (Term, Pair) {
    let is_far = a.above(0.5);
    let sine = a.unless(is_far, (0.5 - 0.5 * a).sqrt());
    (is_far, Pair::ordered_sum(sine, sine.odd_tail(&ASIN)))
}

/// `count π/4`, for a whole number up to 4.
fn eighths_of_turn(count: Term) -> Pair {
    let (head, rest) = HALF_PI.split(count.format().mantissa - 1);
    Pair::ordered_sum(count * (head / 2.0), count * (rest / 2.0))
}
