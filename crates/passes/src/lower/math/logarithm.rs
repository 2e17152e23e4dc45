//! Logarithms. With `x = 2ⁿ (1 + f)` and `s = f / (2 + f)`, `ln x = n ln 2 + 2 atanh s`, and the
//! series of `atanh` converges quickly.

use std::f64::consts;

use super::exponential::times_ln_2;
use super::pair::{Pair, Real};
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

/// `ln x` for a positive, finite `x`, to some ten bits more than the result has.
pub fn precise_log(x: Term) -> Pair {
    let (m, n) = x.decomposed();
    let s = Pair::from(m - 1.0) / Pair::sum(m, 1.0);
    let square = s * s;
    let series = TWO_THIRDS.beside(x).plus_small(square.high * square.high.polynomial(&LOG_REST));
    let (head, rest) = times_ln_2(n);
    Pair::ordered_sum(head, rest) + (s.map(|part| part + part) + s * square * series)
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
    let edge = x.unless(x.below(0.0), f64::NAN).unless(x.equals(0.0), f64::NEG_INFINITY);
    edge.unless(x.above(0.0) & x.below(f64::INFINITY), usual)
}
