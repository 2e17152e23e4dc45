//! Rewriting: folds, named patterns, and the driver that applies them until nothing changes.

mod constants;
mod fold;
mod greedy;
mod merge;
mod regions;

use std::sync::Arc;

pub(crate) use self::constants::SharedConstants;
pub use self::fold::{FoldResult, Folded, fold};
pub use self::greedy::{GreedyOptions, apply_greedily};
use crate::declare::{Declaration, OperationMap};
use crate::{Builder, Ir, Operation};

/// Is given the IR just after each rewrite, with the rewrite's name and the operation that it started from,
/// which may be erased by now. Before a run of rewrites it is given `None`, so that what a pass has done by
/// other means is not taken for the work of the first. A rewrite that found nothing to do leaves the
/// [revision](Ir::revision) as it was.
pub type Listener = Arc<dyn Fn(&Ir, Option<(&'static str, Operation)>) + Send + Sync>;

impl Ir<'_> {
    /// Tells the [listener](Ir::listener), if there is one.
    #[inline]
    pub fn report(&self, firing: Option<(&'static str, Operation)>) {
        if let Some(listener) = &self.listener {
            listener(self, firing);
        }
    }
}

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
