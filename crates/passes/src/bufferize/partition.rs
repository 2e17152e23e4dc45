//! Values in disjoint sets.

use terrace_ir::prelude::*;

/// A union-find structure in which every value starts alone. Sets are joined by size, so a search
/// takes logarithmic time and changes nothing.
#[derive(Default)]
pub struct Partition {
    parents: HashMap<Value, Value>,
    sizes: HashMap<Value, usize>,
}

impl Partition {
    /// The value that stands for the set of `value`.
    pub fn leader(&self, mut value: Value) -> Value {
        while let Some(&parent) = self.parents.get(&value) {
            value = parent;
        }
        value
    }

    /// Joins the sets of two values.
    pub fn join(&mut self, a: Value, b: Value) {
        let mut sets = [a, b].map(|value| self.leader(value)).map(|set| (*self.sizes.get(&set).unwrap_or(&1), set));
        sets.sort_unstable();
        let [(few, small), (many, large)] = sets;
        if small != large {
            self.parents.insert(small, large);
            self.sizes.insert(large, few + many);
        }
    }
}
