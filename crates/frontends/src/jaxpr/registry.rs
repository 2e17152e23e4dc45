//! The lowering rules, by primitive and by platform.

use std::sync::Arc;

use terrace_ir::{Builder, HashMap, Result, Values};

use super::{RuleContext, rules};

/// Builds what an equation becomes, and gives a value for each of its outputs.
pub type Rule = Arc<dyn Fn(&mut Builder, &RuleContext) -> Result<Values> + Send + Sync>;

/// Rules for primitives.
#[derive(Clone, Default)]
pub struct Registry {
    /// For each primitive, its rules, with their platforms. A later one takes the place of an earlier.
    rules: HashMap<String, Vec<Entry>>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub platform: Option<String>,
    pub summary: String,
    pub rule: Rule,
}

impl Registry {
    /// The rules for the primitives of `jax.lax`, `jax.random` and `jax.debug` that one device can run.
    pub fn standard() -> Self {
        let mut registry = Self::default();
        for &(primitive, summary, rule) in rules::ALL.iter().copied().flatten() {
            registry.register(primitive, summary, rule);
        }
        registry
    }

    /// Sets the rule for a primitive. The summary is a sentence on what it makes.
    pub fn register(
        &mut self,
        primitive: &str,
        summary: &str,
        rule: impl Fn(&mut Builder, &RuleContext) -> Result<Values> + Send + Sync + 'static,
    ) {
        self.add(primitive, Entry { platform: None, summary: summary.into(), rule: Arc::new(rule) });
    }

    /// Sets the rule for a primitive on one platform, where it wins over the general one.
    pub fn register_for(
        &mut self,
        platform: &str,
        primitive: &str,
        summary: &str,
        rule: impl Fn(&mut Builder, &RuleContext) -> Result<Values> + Send + Sync + 'static,
    ) {
        self.add(primitive, Entry { platform: Some(platform.into()), summary: summary.into(), rule: Arc::new(rule) });
    }

    /// Each primitive with the summary of its latest rule, in the order of their names.
    pub fn primitives(&self) -> Vec<(&str, &str)> {
        let mut all: Vec<_> = self
            .rules
            .iter()
            .filter_map(|(name, entries)| Some((name.as_str(), entries.last()?.summary.as_str())))
            .collect();
        all.sort_unstable();
        all
    }

    pub(super) fn find(&self, primitive: &str, platform: &str) -> Option<&Entry> {
        let latest = |platform: Option<&str>| {
            self.rules.get(primitive)?.iter().rfind(|entry| entry.platform.as_deref() == platform)
        };
        latest(Some(platform)).or_else(|| latest(None))
    }

    fn add(&mut self, primitive: &str, entry: Entry) {
        self.rules.entry(primitive.into()).or_default().push(entry);
    }
}
