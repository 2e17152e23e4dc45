//! Unique names.

use terrace_ir::HashMap;

/// Gives out names, each only once.
#[derive(Clone, Default, Debug)]
pub struct NameSupply {
    /// Each name that is taken, with the last suffix that was tried on it.
    taken: HashMap<String, usize>,
}

impl NameSupply {
    /// `name` if it is free, or else `name_1`, `name_2` and so on.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut fresh = name.to_string();
        while self.contains(&fresh) {
            let suffix = self.taken.entry(name.into()).or_default();
            *suffix += 1;
            fresh = format!("{name}_{suffix}");
        }
        self.reserve(&fresh);
        fresh
    }

    /// Keeps a name from being given out.
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(name.into()).or_default();
    }

    /// Whether a name is taken.
    pub fn contains(&self, name: &str) -> bool {
        self.taken.contains_key(name)
    }
}
