//! Chernikov's rule, which tames a run of real shadows: once `k` variables are gone, an inequality
//! that sums more than `k + 1` of the original ones is redundant over the rationals.

/// For each inequality, the set of original ones that it was summed from. The default tracks nothing.
///
/// A set that is too small only spares a redundant row, so originals may share a bit.
#[derive(Clone, Default)]
pub(crate) struct Ancestry {
    sets: Vec<u64>,
    eliminated: usize,
    is_tracked: bool,
}

impl Ancestry {
    /// Takes the present inequalities as the originals.
    pub fn track(rows: usize) -> Self {
        Self { sets: (0..rows).map(|row| 1 << (row % 64)).collect(), eliminated: 0, is_tracked: true }
    }

    pub fn is_tracked(&self) -> bool {
        self.is_tracked
    }

    pub fn of(&self, row: usize) -> u64 {
        self.sets.get(row).copied().unwrap_or(0)
    }

    pub fn count_eliminated(&mut self, variables: usize) {
        self.eliminated += variables;
    }

    /// Records a new last row, unless the rule shows that it is not needed.
    pub fn try_push(&mut self, set: u64) -> bool {
        let is_needed = set.count_ones() as usize <= self.eliminated + 1;
        if is_needed && self.is_tracked {
            self.sets.push(set);
        }
        is_needed
    }

    /// Lets one row stand for a parallel one too. It must then survive wherever either would have.
    pub fn merge(&mut self, survivor: usize, parallel: usize) {
        if self.is_tracked {
            self.sets[survivor] &= self.sets[parallel];
        }
    }

    pub fn swap_remove(&mut self, row: usize) {
        if self.is_tracked {
            self.sets.swap_remove(row);
        }
    }
}
