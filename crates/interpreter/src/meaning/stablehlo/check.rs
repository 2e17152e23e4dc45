//! The `check` dialect.

use std::ops::RangeInclusive;

use terrace_dialects::check::*;

use super::prelude::*;
use crate::meaning::constant::numbers;
use crate::stop::Cause;

meanings! {
    ExpectEqOp => |e, op| between(e, &[op.lhs(e.ir), op.rhs(e.ir)], Tolerance::Absolute(0.0)),
    ExpectAlmostEqOp => |e, op| between(e, &[op.lhs(e.ir), op.rhs(e.ir)], Tolerance::Absolute(op.tolerance(e.ir))),
    ExpectEqConstOp => |e, op| against(e, op.lhs(e.ir), op.value(e.ir), 0.0),
    ExpectAlmostEqConstOp => |e, op| against(e, op.lhs(e.ir), op.value(e.ir), op.tolerance(e.ir)),
    ExpectCloseOp => |e, op| {
        let steps = op.min_ulp_difference(e.ir)..=op.max_ulp_difference(e.ir);
        between(e, &[op.actual(e.ir), op.expected(e.ir)], Tolerance::Steps(steps))
    },
}

/// How far apart two floats may be. Integers must be equal, and a NaN is as good as another.
pub enum Tolerance {
    Absolute(f64),
    /// In units in the last place.
    Steps(RangeInclusive<u64>),
}

impl Tolerance {
    fn admits(&self, actual: Element, expected: Element) -> bool {
        let parts = [(actual.real(), expected.real()), (actual.imaginary(), expected.imaginary())];
        let is_same = |a: Element, b: Element| a == b || a.float().is_nan() && b.float().is_nan();
        let steps = |(a, b): (Element, Element)| match () {
            _ if is_same(a, b) => 0,
            _ if a.float().is_finite() && b.float().is_finite() => {
                a.steps_from_zero().abs_diff(b.steps_from_zero()) as u64
            }
            _ => u64::MAX,
        };
        match self {
            _ if actual.kind.format().is_none() => actual == expected,
            Self::Absolute(most) => {
                parts.into_iter().all(|(a, b)| is_same(a, b) || (a.float() - b.float()).abs() <= *most)
            }
            Self::Steps(range) => range.contains(&steps(parts[0]).max(steps(parts[1]))),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Absolute(0.0) => "be".into(),
            Self::Absolute(most) => format!("be within {most} of"),
            Self::Steps(range) => format!("be {} to {} units in the last place from", range.start(), range.end()),
        }
    }
}

pub fn between(e: &Evaluator, pair: &[Value], tolerance: Tolerance) -> Outcome<Data> {
    if Kind::of(e.ir, pair[0].ty(e.ir))? != Kind::of(e.ir, pair[1].ty(e.ir))? {
        return Err(Fault::unsupported("a check between elements of two types"));
    }
    let tensors = e.tensors(pair)?;
    expect(&tensors[0], &tensors[1], &tolerance)
}

fn against(e: &Evaluator, actual: Value, constant: Attribute, tolerance: f64) -> Outcome<Data> {
    let (ty, actual) = (actual.ty(e.ir), e.tensor(actual)?);
    let kind = Kind::of(e.ir, ty)?;
    let expected = Tensor::new(&actual.sizes, numbers(e.ir, constant, ty)?.flatten().map(|bits| kind.with_bits(bits)))?;
    expect(&actual, &expected, &Tolerance::Absolute(tolerance))
}

fn expect(actual: &Tensor, expected: &Tensor, tolerance: &Tolerance) -> Outcome<Data> {
    let mut pairs = points(&actual.sizes).zip(actual.elements.iter().zip(&expected.elements));
    let Some((point, (actual, expected))) = pairs.find(|&(_, (&a, &b))| !tolerance.admits(a, b)) else {
        return Ok(Data::new());
    };
    let message =
        format!("check failed: the element at {point:?} is {actual}, but must {} {expected}", tolerance.describe());
    Err(Fault::new(Cause::Assertion, &message, &[]))
}
