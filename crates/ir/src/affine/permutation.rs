//! Maps that only pick and reorder dimensions, as the indexing maps of transposes and broadcasts do.

use super::{AffineExpr, AffineMap};

impl AffineMap {
    /// The map from `dims` dimensions to those at `positions`.
    pub fn projection(dims: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, 0, positions.into_iter().map(AffineExpr::dim))
    }

    /// The map whose result `i` is dimension `order[i]`; `None` unless `order` holds each position once.
    pub fn permutation(order: &[usize]) -> Option<Self> {
        let is_in_range = order.iter().all(|&position| position < order.len());
        is_in_range.then(|| Self::projection(order.len(), order.iter().copied())).filter(Self::is_permutation)
    }

    /// The map from `dims` dimensions to the last `results` of them, or to all if there are fewer.
    pub fn minor_identity(dims: usize, results: usize) -> Self {
        Self::projection(dims, dims.saturating_sub(results)..dims)
    }

    /// The position of each result, if every one is a dimension.
    pub fn dim_positions(&self) -> Option<Vec<usize>> {
        self.results.iter().map(AffineExpr::as_dim).collect()
    }

    /// The position of the first result that is dimension `dim`.
    pub fn result_position(&self, dim: usize) -> Option<usize> {
        self.results.iter().position(|result| result.as_dim() == Some(dim))
    }

    /// Whether there is no symbol, and the results are the last dimensions, in order.
    pub fn is_minor_identity(&self) -> bool {
        *self == Self::minor_identity(self.dims, self.results.len())
    }

    /// Whether there is no symbol, and the results are the dimensions in some order.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims && self.is_projected_permutation()
    }

    /// Whether there is no symbol, and the results are different dimensions.
    pub fn is_projected_permutation(&self) -> bool {
        self.symbols == 0 && self.are_distinct_dims(&self.results)
    }

    /// The same, except that some results may be 0, which is how a broadcast is written.
    pub fn is_projected_permutation_with_zeros(&self) -> bool {
        let others = self.results.iter().filter(|result| result.as_constant() != Some(0));
        self.symbols == 0 && self.results.len() <= self.dims && self.are_distinct_dims(others)
    }

    /// The map that gets each dimension back from the first result that equals it; `None` if one
    /// has no such result.
    pub fn inverse_permutation(&self) -> Option<Self> {
        let positions: Vec<_> = (0..self.dims).map(|dim| self.result_position(dim)).collect::<Option<_>>()?;
        Some(Self::projection(self.results.len(), positions))
    }

    /// Like [`AffineMap::inverse_permutation`], with 0 for each dimension that has no result.
    pub fn inverse_with_zeros(&self) -> Self {
        let source = |dim| self.result_position(dim).map_or(0.into(), AffineExpr::dim);
        Self::new(self.results.len(), 0, (0..self.dims).map(source))
    }

    /// The item of the dimension that each result is; `None` if one is anything else.
    pub fn permute<T: Clone>(&self, items: &[T]) -> Option<Vec<T>> {
        self.results.iter().map(|result| items.get(result.as_dim()?).cloned()).collect()
    }

    fn are_distinct_dims<'a>(&self, results: impl IntoIterator<Item = &'a AffineExpr>) -> bool {
        let mut seen = vec![false; self.dims];
        let mut is_new = |dim| seen.get_mut(dim).is_some_and(|seen: &mut bool| !std::mem::replace(seen, true));
        results.into_iter().all(|result| result.as_dim().is_some_and(&mut is_new))
    }
}
