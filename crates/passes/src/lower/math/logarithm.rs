//! Logarithms. With `x = 2ⁿ (1 + f)` and `s = f / (2 + f)`, `ln x = n ln 2 + 2 atanh s`, and the
//! series of `atanh` converges quickly.

use std::f64::consts;

use super::exponential::times_ln_2;
use super::pair::{Pair, Real, halves, leading_bits};
use super::polynomials::{LOG, LOG_REST};
use super::term::Term;

const LOG2_E: Real = Real(consts::LOG2_E, 2.0355273740931033e-17);
const LOG10_E: Real = Real(consts::LOG10_E, 1.098319650216765e-17);
const TWO_THIRDS: Real = Real(2.0 / 3.0, 3.700743415417188e-17);

pub fn log(x: Term) -> Term {
    with_edges(x, natural(x).high)
}

pub fn log2(x: Term) -> Term {
    with_edges(x, (natural(x) * LOG2_E.beside(x)).high)
}

pub fn log10(x: Term) -> Term {
    with_edges(x, (natural(x) * LOG10_E.beside(x)).high)
}

pub fn log1p(x: Term) -> Term {
    let sum = Pair::sum(x, 1.0);
    let (m, n) = sum.high.decomposed();
    // Near zero `x` is `f` itself. Elsewhere the sum's rounding is made up for.
    let is_near = n.equals(0.0);
    let lost = sum.low.map(|low| (low / sum.high).unless(is_near, 0.0));
    with_edges(sum.high, reduced(n, (m - 1.0).unless(is_near, x), lost).high).unless(x.equals(0.0), x)
}

/// `ln x` for a positive, finite `f64`, to some ten bits more than the result has. The pair is loose.
pub fn precise_log(x: Term) -> Pair {
    let (m, n) = x.decomposed();
    let f = m - 1.0;
    if x.is_widened() {
        let s = f / (m + 1.0);
        let square = s * s;
        let series = TWO_THIRDS.0 + square * square.polynomial(&LOG_REST);
        return (n * consts::LN_2 + (s + s) + s * square * series).into();
    }
    // The head of `s` is so short that its cube, times the head of ⅔, is exact.
    let inverse = 1.0 / (m + 1.0);
    let (head, (f_head, f_tail), thirds) = (leading_bits(f * inverse, 14), halves(f), TWO_THIRDS.split(11));
    let tail = (f - (head + head) - head * f_head - head * f_tail) * inverse;
    let (s, cube) = (head + tail, head * head * head);
    let square = s * s;
    let from_tail = tail * (2.0 + TWO_THIRDS.0 * (square + s * head + head * head));
    let (whole, whole_rest) = times_ln_2(n);
    let fraction = Pair::ordered_sum(head + head, cube * thirds.0);
    let sum = Pair::ordered_sum(whole, fraction.high);
    let small = sum.correct(fraction.correct(whole_rest + cube * thirds.1, 1.0), 1.0) + from_tail;
    Pair { high: sum.high, low: Some(small + s * square * square * square.quick_polynomial(&LOG_REST)) }
}

fn natural(x: Term) -> Pair {
    let (m, n) = x.decomposed();
    reduced(n, m - 1.0, None)
}

/// `n ln 2 + ln(1 + f) + extra`. As `2s = f - sf`, the leading term is `f`, which is exact.
fn reduced<'a>(n: Term<'a>, f: Term<'a>, extra: Option<Term<'a>>) -> Pair<'a> {
    let s = f / (2.0 + f);
    let square = s * s;
    let (head, rest) = times_ln_2(n);
    let rest = extra.map_or(rest, |extra| rest + extra);
    Pair::ordered_sum(head, f).plus_small(rest - s * (f - square * square.polynomial(&LOG)))
}

/// `usual`, or the logarithm of an `x` that is not positive and finite.
fn with_edges<'a>(x: Term<'a>, usual: Term<'a>) -> Term<'a> {
    x.unless(x.below(f64::INFINITY), usual).unless(x.equals(0.0), f64::NEG_INFINITY).unless(x.below(0.0), f64::NAN)
}
