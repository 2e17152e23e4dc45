//! Integer sets: conjunctions of affine constraints.

use std::fmt;

use super::AffineExpr;
use super::map::{write_inputs, write_list};

/// `expr >= 0` or `expr == 0`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Constraint {
    /// The expression that is compared with zero.
    pub expr: AffineExpr,
    /// Whether it must equal zero, and not merely reach it.
    pub is_equality: bool,
}

/// `(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    /// The number of dimensions.
    pub dims: usize,
    /// The number of symbols.
    pub symbols: usize,
    /// What every point satisfies.
    pub constraints: Vec<Constraint>,
}

impl IntegerSet {
    /// The number of dimensions and symbols together.
    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    /// Whether the set holds a point, given as the dimensions and then the symbols.
    pub fn contains(&self, inputs: &[i64]) -> Option<bool> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.constraints.iter().try_fold(true, |all, constraint| {
            let value = constraint.expr.evaluate(dims, symbols)?;
            Some(all && if constraint.is_equality { value == 0 } else { value >= 0 })
        })
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl fmt::Display for IntegerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims, self.symbols)?;
        f.write_str(" : (")?;
        write_list(f, &self.constraints)?;
        f.write_str(")")
    }
}
