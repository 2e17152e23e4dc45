//! Affine maps: lists of expressions over the same dimensions and symbols.

use std::fmt;

use super::AffineExpr;

/// `(d0, d1)[s0] -> (d0 + s0, d1)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct AffineMap {
    /// The number of dimensions.
    pub dims: usize,
    /// The number of symbols.
    pub symbols: usize,
    /// The expressions.
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    /// A map with these results.
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into_iter().collect() }
    }

    /// `(d0, …) -> (d0, …)`.
    pub fn identity(dims: usize) -> Self {
        Self::new(dims, 0, (0..dims as u32).map(AffineExpr::Dim))
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
    }

    /// The number of dimensions and symbols together.
    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    /// Where a dimension or a symbol comes among all the inputs.
    pub fn input_position(&self, expr: &AffineExpr) -> Option<usize> {
        expr.as_dim().or_else(|| Some(self.dims + expr.as_symbol()?))
    }

    /// Whether this is `() -> ()`.
    pub fn is_empty(&self) -> bool {
        self.inputs() == 0 && self.results.is_empty()
    }

    /// Whether the results are the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims).map(Some))
    }

    /// The value of a map whose only result is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [only] = &self.results[..] { only.as_constant() } else { None }
    }

    /// The values of a map whose results are all constants.
    pub fn as_constants(&self) -> Option<crate::SmallVec<[i64; 4]>> {
        self.results.iter().map(AffineExpr::as_constant).collect()
    }

    /// The largest number known to divide every result; 0 if they are all 0.
    pub fn largest_known_divisor(&self) -> u64 {
        self.results.iter().map(AffineExpr::largest_known_divisor).fold(0, num_integer::gcd)
    }

    /// The map with only the results at `positions`, in that order.
    ///
    /// # Panics
    /// If a position is past the last result.
    pub fn sub_map(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(self.dims, self.symbols, positions.into_iter().map(|position| self.results[position].clone()))
    }

    /// The map with at most its first `count` results.
    pub fn major_sub_map(&self, count: usize) -> Self {
        self.sub_map(0..count.min(self.results.len()))
    }

    /// The map with at most its last `count` results.
    pub fn minor_sub_map(&self, count: usize) -> Self {
        self.sub_map(self.results.len().saturating_sub(count)..self.results.len())
    }

    /// The map with only the first of each set of equal results.
    pub fn without_duplicates(&self) -> Self {
        let mut seen = crate::HashSet::default();
        Self::new(self.dims, self.symbols, self.results.iter().filter(|&result| seen.insert(result)).cloned())
    }

    /// The results at a point, given as the dimensions and then the symbols.
    pub fn evaluate(&self, inputs: &[i64]) -> Option<crate::SmallVec<[i64; 4]>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inputs(f, self.dims, self.symbols)?;
        f.write_str(" -> (")?;
        write_list(f, &self.results)?;
        f.write_str(")")
    }
}

/// `(d0, d1)[s0]`.
pub(super) fn write_inputs(f: &mut fmt::Formatter<'_>, dims: usize, symbols: usize) -> fmt::Result {
    f.write_str("(")?;
    write_list(f, (0..dims as u32).map(AffineExpr::Dim))?;
    f.write_str(if symbols > 0 { ")[" } else { ")" })?;
    write_list(f, (0..symbols as u32).map(AffineExpr::Symbol))?;
    f.write_str(if symbols > 0 { "]" } else { "" })
}

pub(super) fn write_list(f: &mut fmt::Formatter<'_>, items: impl IntoIterator<Item: fmt::Display>) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", if index > 0 { ", " } else { "" }))
}
