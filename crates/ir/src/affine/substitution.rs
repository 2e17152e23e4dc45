//! Makes new expressions and maps from old ones by replacing their inputs.

use super::{AffineExpr, AffineMap};

impl AffineExpr {
    /// Replaces each dimension by the matching result of `inner`.
    pub fn compose(&self, inner: &AffineMap) -> Self {
        self.substitute(&inner.results, &[])
    }

    /// Moves the dimensions from position `from` on up by `by` places.
    pub fn shift_dims(&self, from: usize, by: usize) -> Self {
        self.replace(&mut |part| part.as_dim().filter(|&at| at >= from).map(|at| Self::dim(at + by)))
    }

    /// Moves the symbols from position `from` on up by `by` places.
    pub fn shift_symbols(&self, from: usize, by: usize) -> Self {
        self.replace(&mut |part| part.as_symbol().filter(|&at| at >= from).map(|at| Self::symbol(at + by)))
    }
}

impl AffineMap {
    /// A map over `dims` dimensions and `symbols` symbols, with what `change` makes of each result.
    pub fn map_results(&self, dims: usize, symbols: usize, change: impl FnMut(&AffineExpr) -> AffineExpr) -> Self {
        Self::new(dims, symbols, self.results.iter().map(change))
    }

    /// Replaces `old` wherever it appears, giving a map over `dims` dimensions and `symbols` symbols.
    pub fn replace(&self, old: &AffineExpr, new: &AffineExpr, dims: usize, symbols: usize) -> Self {
        self.map_results(dims, symbols, |result| result.replace(&mut |part| (part == old).then(|| new.clone())))
    }

    /// Replaces the dimensions and then the symbols by `inputs`, which are over `dims` dimensions and
    /// `symbols` symbols. Those past the end of the list stay.
    pub fn substitute(&self, inputs: &[AffineExpr], dims: usize, symbols: usize) -> Self {
        let (new_dims, new_symbols) = inputs.split_at(self.dims.min(inputs.len()));
        self.map_results(dims, symbols, |result| result.substitute(new_dims, new_symbols))
    }

    /// The map that applies `inner` and then this one. Its symbols are those of this one, followed
    /// by those of `inner`.
    ///
    /// # Panics
    /// If `inner` does not have a result for each dimension.
    pub fn compose(&self, inner: &Self) -> Self {
        assert_eq!(self.dims, inner.results.len(), "the inner map gives each dimension of the outer one");
        let inner = inner.shift_symbols(0, self.symbols);
        self.map_results(inner.dims, inner.symbols, |result| result.compose(&inner))
    }

    /// Inserts `by` unused dimensions at position `from`.
    pub fn shift_dims(&self, from: usize, by: usize) -> Self {
        self.map_results(self.dims + by, self.symbols, |result| result.shift_dims(from, by))
    }

    /// Inserts `by` unused symbols at position `from`.
    pub fn shift_symbols(&self, from: usize, by: usize) -> Self {
        self.map_results(self.dims, self.symbols + by, |result| result.shift_symbols(from, by))
    }

    /// The results of all of `maps`, which share their dimensions and keep their symbols apart.
    pub fn concat<'a>(maps: impl IntoIterator<Item = &'a Self>) -> Self {
        maps.into_iter().fold(Self::default(), |mut all, map| {
            all.results.extend(map.shift_symbols(0, all.symbols).results);
            Self { dims: all.dims.max(map.dims), symbols: all.symbols + map.symbols, ..all }
        })
    }

    /// For each dimension and then each symbol, whether a result mentions it.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.inputs()];
        let mut mark = |part: &AffineExpr| {
            if let Some(position) = self.input_position(part) {
                used[position] = true;
            }
            false
        };
        self.results.iter().for_each(|result| _ = result.any(&mut mark));
        used
    }

    /// Keeps the inputs whose positions pass `keep`, and numbers them afresh. The others become 0.
    pub fn retain_inputs(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut counts = [0, 0];
        let renumber = |position| {
            let kind = usize::from(position >= self.dims);
            if !keep(position) {
                return 0.into();
            }
            counts[kind] += 1;
            [AffineExpr::dim, AffineExpr::symbol][kind](counts[kind] - 1)
        };
        let inputs: Vec<_> = (0..self.inputs()).map(renumber).collect();
        self.substitute(&inputs, counts[0], counts[1])
    }

    /// Drops the dimensions that none of `maps` uses.
    pub fn compress_unused_dims(maps: &[Self]) -> Vec<Self> {
        let used: Vec<_> = maps.iter().map(|map| map.used_inputs()[..map.dims].to_vec()).collect();
        maps.iter().map(|map| map.retain_inputs(|at| at >= map.dims || is_any_set(&used, at))).collect()
    }

    /// Drops the symbols that none of `maps` uses.
    pub fn compress_unused_symbols(maps: &[Self]) -> Vec<Self> {
        let used: Vec<_> = maps.iter().map(|map| map.used_inputs().split_off(map.dims)).collect();
        maps.iter().map(|map| map.retain_inputs(|at| at < map.dims || is_any_set(&used, at - map.dims))).collect()
    }
}

fn is_any_set(lists: &[Vec<bool>], position: usize) -> bool {
    lists.iter().any(|list| list.get(position) == Some(&true))
}
