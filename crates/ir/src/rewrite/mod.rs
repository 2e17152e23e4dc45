//! Rewriting: folds, named patterns, and the driver that applies them until nothing changes.

mod fold;
mod greedy;
mod merge;
mod regions;

pub use self::fold::{FoldResult, Folded, fold};
pub use self::greedy::{GreedyOptions, Listener, apply_greedily};
use crate::declare::{Declaration, OperationMap};
use crate::{Builder, Ir, Operation};

/// A named rewrite of one kind of operation. Make one with [`pattern!`](crate::pattern).
#[derive(Clone, Copy)]
pub struct Pattern {
    /// What the playground shows when it fires.
    pub name: &'static str,
    /// Rewrites the operation, or changes nothing and returns `None`. The builder inserts before it.
    pub rewrite: fn(&mut Builder, Operation) -> Option<()>,
}

/// The [`Pattern`] of a function `fn(&mut Builder, SomeOp) -> Option<()>`, named after it.
#[macro_export]
macro_rules! pattern {
    ($function:path) => {
        $crate::rewrite::Pattern {
            name: stringify!($function),
            rewrite: |b, op| $function(b, $crate::declare::Wrap::wrap(op)),
        }
    };
}

/// The patterns that a driver tries on each kind of operation, in order.
#[derive(Default)]
pub struct PatternSet {
    added: OperationMap<Vec<Pattern>>,
    is_canonical: bool,
}

impl PatternSet {
    /// The canonicalisation patterns of every operation.
    pub fn canonical() -> Self {
        Self { is_canonical: true, ..Self::default() }
    }

    /// Adds a pattern for the operations that `root` declares.
    pub fn with(mut self, root: &'static Declaration, pattern: Pattern) -> Self {
        self.added.entry(root).push(pattern);
        self
    }

    #[inline]
    fn get(&self, ir: &Ir, op: Operation) -> impl Iterator<Item = &Pattern> + use<'_> {
        let canonical = if self.is_canonical { op.declaration(ir).canonicalize } else { &[] };
        self.added.get(ir, op).into_iter().flatten().chain(canonical)
    }
}
