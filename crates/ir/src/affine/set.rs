//! Integer sets: conjunctions of affine constraints.

use std::fmt;

use super::map::{write_inputs, write_list};
use super::{AffineExpr, AffineMap};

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

impl Constraint {
    /// Whether it holds where its expression has this value.
    pub fn holds_for(&self, value: i64) -> bool {
        if self.is_equality { value == 0 } else { value >= 0 }
    }
}

impl IntegerSet {
    /// The set with no points, in its usual form: `1 == 0`.
    pub fn empty(dims: usize, symbols: usize) -> Self {
        Self { dims, symbols, constraints: vec![Constraint { expr: 1.into(), is_equality: true }] }
    }

    /// Whether this is [`IntegerSet::empty`]. Other sets may have no points either.
    pub fn is_canonical_empty(&self) -> bool {
        *self == Self::empty(self.dims, self.symbols)
    }

    /// How many of the constraints are equalities.
    pub fn equality_count(&self) -> usize {
        self.constraints.iter().filter(|constraint| constraint.is_equality).count()
    }

    /// How many of the constraints are inequalities.
    pub fn inequality_count(&self) -> usize {
        self.constraints.len() - self.equality_count()
    }

    /// The expressions of the constraints, so that what changes a map can change a set.
    pub fn expressions(&self) -> AffineMap {
        AffineMap::new(self.dims, self.symbols, self.constraints.iter().map(|constraint| constraint.expr.clone()))
    }

    /// The set that compares the results of `map` with zero, as this one does its own expressions.
    pub fn with_expressions(&self, map: AffineMap) -> Self {
        let constraints = self.constraints.iter().zip(map.results).map(|(old, expr)| Constraint { expr, ..*old });
        Self { dims: map.dims, symbols: map.symbols, constraints: constraints.collect() }
    }

    /// Replaces the inputs, as [`AffineMap::substitute`] does.
    pub fn substitute(&self, inputs: &[AffineExpr], dims: usize, symbols: usize) -> Self {
        self.with_expressions(self.expressions().substitute(inputs, dims, symbols))
    }

    /// The number of dimensions and symbols together.
    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    /// Whether the set holds a point, given as the dimensions and then the symbols.
    pub fn contains(&self, inputs: &[i64]) -> Option<bool> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.constraints.iter().try_fold(true, |all, constraint| {
            let value = constraint.expr.evaluate(dims, symbols)?;
            Some(all && constraint.holds_for(value))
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
