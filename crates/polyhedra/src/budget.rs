//! The limit on a query's work, and the answer of a query that gives up.

use std::fmt;

/// The work that queries may still do. A step is about one operation on one coefficient, so a budget
/// limits memory as well as time, and runs out at the same point on every machine.
#[derive(Clone, Debug)]
pub struct Budget {
    steps: u64,
}

impl Budget {
    /// A budget of `steps` steps, for one query or to share among several.
    pub fn new(steps: u64) -> Self {
        Self { steps }
    }

    /// Pays for a pass over a matrix. Once a payment fails, so does every later one.
    pub(crate) fn spend(&mut self, rows: usize, width: usize) -> Result<(), Undecided> {
        // A pass and a row each cost something however small they are.
        let cost = (rows as u64).saturating_add(1).saturating_mul(width as u64 + 4);
        let left = self.steps.checked_sub(cost);
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Undecided)
    }
}

impl Default for Budget {
    /// A few milliseconds of work, which is a thousand times what a typical query needs.
    fn default() -> Self {
        Self::new(3_000_000)
    }
}

/// A query gave up, because its budget ran out or a coefficient overflowed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Undecided;

impl fmt::Display for Undecided {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the integer constraints are too large to solve")
    }
}

impl std::error::Error for Undecided {}
