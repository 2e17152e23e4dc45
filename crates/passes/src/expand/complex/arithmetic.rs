//! Products, quotients and comparisons.

use terrace_dialects::arith::FloatPredicate::{Olt, One, Ord, Uno};
use terrace_dialects::math::CopySignOp;

use super::{Parts, create};
use crate::term::Term;

pub(super) fn negate([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    z.strictly(|| create(-a, -b))
}

pub(super) fn conjugate([z]: [Term; 1]) -> Term {
    let (a, b) = z.parts();
    z.strictly(|| create(a, -b))
}

pub(super) fn equal(operands: [Term; 2]) -> Term {
    let [(a, b), (c, d)] = operands.map(Term::parts);
    a.equals(c) & b.equals(d)
}

pub(super) fn differ(operands: [Term; 2]) -> Term {
    let [(a, b), (c, d)] = operands.map(Term::parts);
    a.differs(c) | b.differs(d)
}

pub(super) fn multiply(operands: [Term; 2]) -> Term {
    let [(a, b), (c, d)] = operands.map(Term::parts);
    create(a * c - b * d, b * c + a * d)
}

pub(super) fn divide_naively(operands: [Term; 2]) -> Term {
    let [(a, b), (c, d)] = operands.map(Term::parts);
    let (square, real, imaginary) = (c * c + d * d, a * c + b * d, b * c - a * d);
    create(real / square, imaginary / square)
}

/// Smith's algorithm ("Complex division", 1962) scales by the larger part of the divisor. Where that
/// gives only NaNs, zeros and infinities are recovered as in annex G of the C standard.
pub(super) fn divide<'a>(operands: [Term<'a>; 2]) -> Term<'a> {
    let [(a, b), (c, d)] = operands.map(Term::parts);
    let ratio = c / d;
    let scale = d + ratio * c;
    let steep = ((a * ratio + b) / scale, (b * ratio - a) / scale);
    let ratio = d / c;
    let scale = c + ratio * d;
    let shallow = ((a + b * ratio) / scale, (b - a * ratio) / scale);

    // The tests for special values must not assume that there are none.
    let test = |x: Term<'a>, predicate, y: Term<'a>| x.strictly(|| x.compare(predicate, y));
    let signed = |x: Term<'a>, sign: Term<'a>| x.strictly(|| x.combine::<CopySignOp>(sign));
    let measure = |x: Term<'a>, special: Term<'a>| {
        let size = x.abs();
        (size, x.strictly(|| size.equals(special)))
    };
    let zero = a.constant(0.0);
    let [(c_size, c_is_zero), (d_size, d_is_zero)] = [c, d].map(|part| measure(part, zero));
    let is_by_zero = (test(a, Ord, zero) | test(b, Ord, zero)) & (c_is_zero & d_is_zero);
    let infinity = a.constant(f64::INFINITY);
    let pole = signed(infinity, c);
    let by_zero = (pole * a, pole * b);

    let is_by_finite = test(c_size, One, infinity) & test(d_size, One, infinity);
    let [(a_size, a_is_infinite), (b_size, b_is_infinite)] = [a, b].map(|part| measure(part, infinity));
    let is_infinite = (a_is_infinite | b_is_infinite) & is_by_finite;
    let one = a.constant(1.0);
    let unit = |is_infinite: Term<'a>, part| signed(is_infinite.select(one, zero), part);
    let (e, f) = (unit(a_is_infinite, a), unit(b_is_infinite, b));
    let (real, subtrahend) = (infinity * (e * c + f * d), e * d);
    let infinite = (real, infinity * (f * c - subtrahend));

    let is_finite = test(a_size, One, infinity) & test(b_size, One, infinity);
    let [c_is_infinite, d_is_infinite] = a.strictly(|| [c_size, d_size].map(|size| size.equals(infinity)));
    let vanishes = is_finite & (c_is_infinite | d_is_infinite);
    let (e, f) = (unit(c_is_infinite, c), unit(d_is_infinite, d));
    let vanished = (zero * (a * e + b * f), zero * (b * e - a * f));

    let usual = choose(test(c_size, Olt, d_size), steep, shallow);
    let special = choose(is_by_zero, by_zero, choose(is_infinite, infinite, choose(vanishes, vanished, usual)));
    let (real, imaginary) = choose(test(usual.0, Uno, zero) & test(usual.1, Uno, zero), special, usual);
    create(real, imaginary)
}

fn choose<'a>(condition: Term<'a>, yes: Parts<'a>, no: Parts<'a>) -> Parts<'a> {
    (condition.select(yes.0, no.0), condition.select(yes.1, no.1))
}
