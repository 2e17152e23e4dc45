//! The assertions of StableHLO's tests. Each finds the first element that is wrong, and stops the run if there is one.
//!
//! ```mlir
//! check.expect_eq %a, %b : tensor<4xi32>   =>   %0 = linalg.generic … { the least position at which they differ }
//!                                               machine.check (%0 == none), "… at element {}"(%0)
//! ```

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate, MaxUIOp};
use terrace_dialects::check::*;
use terrace_ir::prelude::*;

use super::rewrite::position;
use crate::stablehlo::scalar::Kind;
use crate::term::{self, Term, structured};

/// How near two floats must be. Integers must always be equal.
#[derive(Clone, Copy)]
pub enum Nearness {
    Equal,
    /// They differ by at most this much.
    Within(f64),
    /// They are at least and at most so many units in the last place apart.
    Units(u64, u64),
}

pub fn expect_eq(b: &mut Builder, op: ExpectEqOp) -> Option<Values> {
    expect(b, op.name(b), [op.lhs(b), op.rhs(b)], Nearness::Equal)
}

pub fn expect_eq_const(b: &mut Builder, op: ExpectEqConstOp) -> Option<Values> {
    let expected = b.constant(op.value(b));
    expect(b, op.name(b), [op.lhs(b), expected], Nearness::Equal)
}

pub fn expect_almost_eq(b: &mut Builder, op: ExpectAlmostEqOp) -> Option<Values> {
    expect(b, op.name(b), [op.lhs(b), op.rhs(b)], Nearness::Within(op.tolerance(b)))
}

pub fn expect_almost_eq_const(b: &mut Builder, op: ExpectAlmostEqConstOp) -> Option<Values> {
    let expected = b.constant(op.value(b));
    expect(b, op.name(b), [op.lhs(b), expected], Nearness::Within(op.tolerance(b)))
}

pub fn expect_close(b: &mut Builder, op: ExpectCloseOp) -> Option<Values> {
    expect(
        b,
        op.name(b),
        [op.actual(b), op.expected(b)],
        Nearness::Units(op.min_ulp_difference(b), op.max_ulp_difference(b)),
    )
}

pub fn expect(b: &mut Builder, name: &str, tensors: [Value; 2], nearness: Nearness) -> Option<Values> {
    let [ours, theirs] = tensors.map(|tensor| tensor.ty(b));
    let is_comparable = ours.ranked_shape(b).and(theirs.ranked_shape(b)).and(Kind::of(b, ours)).is_some();
    (is_comparable && ours.has_compatible_shape(b, theirs) && ours.element(b) == theirs.element(b)).then_some(())?;
    Some(term::build(b, &tensors, |tensors| {
        let (actual, expected, sizes) = (tensors[0], tensors[1], tensors[0].sizes());
        for (&own, other) in sizes.iter().zip(expected.sizes()) {
            own.equals(other).require(&format!("`{name}` fails: a size is {{}}, not {{}}"), &[own, other]);
        }
        let none = actual.index(i64::MAX);
        let first = structured(
            sizes.len(),
            &[actual.in_order(), expected.in_order()],
            &[none.to_tensor().in_order()],
            |pair, first| {
                let position = position(none, &none.counters(sizes.len()), &sizes);
                vec![first[0].min(position.unless(are_near(pair[0], pair[1], nearness), none))]
            },
        );
        let first = first[0].scalar();
        first.equals(none).require(&format!("`{name}` fails at element {{}}"), &[first]);
        Vec::new()
    }))
}

/// A NaN is near to a NaN, and an infinity only to itself.
fn are_near<'a>(x: Term<'a>, y: Term<'a>, nearness: Nearness) -> Term<'a> {
    match (x.kind(), nearness) {
        (Kind::Complex, Nearness::Units(least, most)) => {
            let [real, imaginary] = [units_apart(x.re(), y.re()), units_apart(x.im(), y.im())];
            is_between(real.combine::<MaxUIOp>(imaginary), least, most)
        }
        (Kind::Complex, _) => are_near(x.re(), y.re(), nearness) & are_near(x.im(), y.im(), nearness),
        (Kind::Float, Nearness::Units(least, most)) => is_between(units_apart(x, y), least, most),
        (Kind::Float, Nearness::Within(tolerance)) => {
            let distance = (x.to(Type::F64) - y.to(Type::F64)).abs();
            are_near(x, y, Nearness::Equal) | distance.constant(tolerance).at_least(distance)
        }
        (Kind::Float, Nearness::Equal) => x.equals(y) | x.is_nan() & y.is_nan(),
        _ => x.to_bits().equals(y.to_bits()),
    }
}

fn is_between(distance: Term, least: u64, most: u64) -> Term {
    distance.compare(IntegerPredicate::Uge, least as i64) & distance.compare(IntegerPredicate::Ule, most as i64)
}

/// How many floats lie from one up to the other, as an unsigned `i64`.
fn units_apart<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let [from, to] = [x, y].map(|float| {
        let magnitude = float.abs().bits().resized(Type::I64, false);
        magnitude.unless(float.widened().below(0.0), -magnitude)
    });
    let are_finite = x.widened().is_finite() & y.widened().is_finite();
    (from.max(to) - from.min(to)).unless(!are_finite, -1).unless(are_near(x, y, Nearness::Equal), 0)
}
