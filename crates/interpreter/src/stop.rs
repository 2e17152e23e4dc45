//! Why a run ends early.

use std::fmt;

use terrace_host::faults;
use terrace_ir::Error;
use terrace_ir::prelude::*;

use crate::datum::{Number, Origin};

/// A run that ended early.
#[derive(Debug)]
pub struct Stop {
    /// The kind of reason.
    pub cause: Cause,
    /// What happened, and where.
    pub diagnostic: Error,
}

/// The kinds of reason for which a run ends early.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Cause {
    /// The inputs do not fit the signature.
    Inputs,
    /// The program has undefined behaviour, so a pass may turn it into anything.
    UndefinedBehavior,
    /// A `cf.assert` or a `machine.check` failed.
    Assertion,
    /// It needs too many steps, too much memory or too deep a recursion.
    Limit,
    /// It reached an operation or a type that has no meaning here.
    Unsupported,
}

pub type Outcome<T> = Result<T, Fault>;

/// A [`Stop`] on its way out of the evaluator.
pub struct Fault {
    cause: Cause,
    message: String,
    place: Option<Operation>,
    /// An earlier operation that is to blame, and what it did.
    culprit: Option<(Operation, &'static str)>,
}

impl Fault {
    /// Each `{}` in the message stands for the next of `values`.
    pub fn new(cause: Cause, message: &str, values: &[i64]) -> Self {
        let fill = |text: String, value: &i64| text.replacen("{}", &value.to_string(), 1);
        Self { cause, message: values.iter().fold(message.into(), fill), place: None, culprit: None }
    }

    pub fn undefined(message: &str) -> Self {
        Self::new(Cause::UndefinedBehavior, message, &[])
    }

    pub fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(Cause::Unsupported, &format!("{what} cannot be run"), &[])
    }

    pub fn unsupported_type(ir: &Ir, ty: Type) -> Self {
        Self::unsupported(format_args!("values of type `{}`", ty.display(ir)))
    }

    /// The fault of an `action`, such as "this prints", whose object has no value.
    pub fn observing(origin: Origin, action: &str) -> Self {
        let (what, op, deed) = match origin {
            Origin::Poison(op) => ("poison", op, "made the poison"),
            Origin::Uninitialized(op) => ("an uninitialised value", op, "left it uninitialised"),
        };
        Self::undefined(&format!("{action} {what}")).blaming(op, deed)
    }

    pub fn blaming(self, culprit: Operation, deed: &'static str) -> Self {
        Self { culprit: Some((culprit, deed)), ..self }
    }

    /// Places it at `op`, unless an operation inside that one has claimed it.
    pub fn at(self, op: Operation) -> Self {
        Self { place: self.place.or(Some(op)), ..self }
    }

    pub fn into_stop(self, ir: &Ir, entry: Operation) -> Stop {
        let mut diagnostic = Diagnostic::error_at(ir, self.place.unwrap_or(entry).location(ir), self.message);
        if let Some((op, deed)) = self.culprit {
            diagnostic = diagnostic.note(ir, op.location(ir), format_args!("this `{}` {deed}", op.name(ir)));
        }
        Stop { cause: self.cause, diagnostic }
    }
}

/// It is undefined behaviour unless the condition holds.
pub fn require(condition: bool, message: &str, values: &[i64]) -> Outcome<()> {
    if condition { Ok(()) } else { Err(Fault::new(Cause::UndefinedBehavior, message, values)) }
}

/// A limit is reached unless the condition holds.
pub fn limit(condition: bool, message: &str, values: &[i64]) -> Outcome<()> {
    if condition { Ok(()) } else { Err(Fault::new(Cause::Limit, message, values)) }
}

/// Requires the numbers to be as expected, wherever that is not [`DYNAMIC`].
pub fn require_equal(actual: &[i64], expected: &[i64]) -> Outcome<()> {
    let ranks = [actual.len() as i64, expected.len() as i64];
    require(ranks[0] == ranks[1], "the rank is {}, but must be {}", &ranks)?;
    actual.iter().zip(expected).try_for_each(|(&actual, &expected)| {
        require(expected == DYNAMIC || actual == expected, faults::SHAPE_MISMATCH, &[actual, expected])
    })
}

pub fn require_index(index: i64, size: i64) -> Outcome<()> {
    require((0..size).contains(&index), faults::INDEX_OUT_OF_BOUNDS, &[index, size])
}

/// The bits of a number that an `action` depends on.
pub fn observe(number: Number, action: &str) -> Outcome<u128> {
    number.map_err(|origin| Fault::observing(origin, action))
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        stop.diagnostic
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Stop {}
