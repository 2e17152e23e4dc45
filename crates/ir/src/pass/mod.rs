//! Passes, pipelines of them, and running those.

mod manager;
mod pipeline;

use std::cell::OnceCell;

pub use self::manager::{Observer, PassManager};
pub use self::pipeline::{Pipeline, Step, write_step};
use crate::rewrite::{GreedyOptions, PatternSet, apply_greedily};
use crate::{Diagnostic, Error, HashSet, Ir, Operation, Result, Severity, did_you_mean};

/// A named transformation of an operation's contents.
pub struct Pass {
    /// Its name in a pipeline.
    pub name: &'static str,
    /// One sentence on what it does.
    pub summary: &'static str,
    /// Its options.
    pub options: &'static [PassOption],
    /// What it may look at and change.
    pub scope: Scope,
    /// Does the work.
    pub run: fn(&mut PassContext, Operation) -> Result,
}

/// The passes that a pipeline may name.
pub struct Registry {
    /// The passes, in families.
    pub families: &'static [Family],
    /// Names that older text uses, each with what to write today.
    pub retired: &'static [(&'static str, &'static str)],
}

/// Passes that belong together.
pub struct Family {
    /// What they have in common, as a heading.
    pub title: &'static str,
    /// The passes.
    pub passes: &'static [&'static Pass],
}

impl Registry {
    /// Every pass.
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> + use<> {
        self.families.iter().flat_map(|family| family.passes).copied()
    }

    /// What someone who wrote the unknown `name` may have meant.
    fn advice(&self, name: &str) -> Option<String> {
        let names = || self.passes().map(|pass| pass.name);
        let Some((_, new)) = self.retired.iter().find(|&&(old, _)| old == name) else {
            return did_you_mean(name, names());
        };
        let is_here = names().any(|known| new.starts_with(known));
        Some(format!(
            "that is an older spelling of `{new}`{}",
            if is_here { "" } else { ", which Terrace does not have" }
        ))
    }
}

/// What a pass runs on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Scope {
    /// Any isolated operation. Running it on a module is the same as running it on each function,
    /// so the manager may do that on several threads.
    Local,
    /// Any isolated operation, with a view of the whole module.
    Any,
    /// Operations of this name. In a pipeline for another, it is nested.
    On(&'static str),
}

/// An option of a pass.
pub struct PassOption {
    /// Its name.
    pub name: &'static str,
    /// What it does.
    pub summary: &'static str,
    /// What it may be.
    pub kind: OptionKind,
    /// Its value when it is not given.
    pub default: &'static str,
}

impl PassOption {
    /// An option of any kind.
    pub const fn new(name: &'static str, kind: OptionKind, default: &'static str, summary: &'static str) -> Self {
        Self { name, summary, kind, default }
    }

    /// A flag that is off unless it is given.
    pub const fn flag(name: &'static str, summary: &'static str) -> Self {
        Self::new(name, OptionKind::Flag, "false", summary)
    }
}

/// The values that an option may have.
#[derive(Clone, Copy)]
pub enum OptionKind {
    /// `true` or `false`; the name alone means `true`.
    Flag,
    /// An integer.
    Integer,
    /// An integer that is no less than this.
    AtLeast(i64),
    /// Integers no less than this, with commas between them.
    Integers(i64),
    /// A number that may have a fraction.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Any text.
    Text,
}

/// What a running pass is given. It dereferences to the IR.
pub struct PassContext<'a, 'c> {
    /// The IR.
    pub ir: &'a mut Ir<'c>,
    step: &'a Step,
    remarks: &'a mut Vec<Error>,
    referenced: &'a OnceCell<HashSet<String>>,
}

impl PassContext<'_, '_> {
    /// From now until the pass ends, builders make each constant once, at the start of its function.
    pub fn share_constants(&mut self) {
        self.ir.constants.get_or_insert_default();
    }

    /// The text of an option.
    ///
    /// # Panics
    /// If the pass does not declare it.
    pub fn option(&self, name: &str) -> &str {
        let given = self.step.options.iter().rfind(|(own, _)| *own == name).map(|(_, value)| value.as_str());
        given
            .or_else(|| Some(self.step.pass.options.iter().find(|option| option.name == name)?.default))
            .expect("the pass declares the option")
    }

    /// The value of an [`OptionKind::Flag`].
    pub fn flag(&self, name: &str) -> bool {
        self.option(name) == "true"
    }

    /// The items of an option that has commas between them.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.option(name).split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
    }

    /// The value of an [`OptionKind::Integers`].
    pub fn integers(&self, name: &str) -> Vec<i64> {
        self.list(name).iter().filter_map(|item| item.parse().ok()).collect()
    }

    /// The value of an [`OptionKind::Number`].
    pub fn number(&self, name: &str) -> f64 {
        self.option(name).parse().expect("options are checked when the pipeline is read")
    }

    /// The value of an [`OptionKind::Integer`] or an [`OptionKind::AtLeast`].
    pub fn integer(&self, name: &str) -> i64 {
        self.option(name).parse().expect("options are checked when the pipeline is read")
    }

    /// Whether anything in the whole module refers to a symbol with the name of `symbol`. The module
    /// is searched once, however many functions the pass is run on. A [`Scope::Local`] pass may not ask.
    pub fn is_referenced(&self, symbol: Operation) -> bool {
        debug_assert!(self.step.pass.scope != Scope::Local, "`{}` looks beyond its function", self.step.pass.name);
        let search = || {
            let top = symbol.ancestors(self).last().unwrap_or(symbol);
            top.preorder(self).flat_map(|op| op.referenced_symbols(self)).map(String::from).collect()
        };
        symbol.symbol_name(self).is_none_or(|name| self.referenced.get_or_init(search).contains(name))
    }

    /// Tells the user why something was or was not done.
    pub fn remark(&mut self, op: impl Into<Operation>, message: impl std::fmt::Display) {
        let remark = Diagnostic::error_at(self.ir, op.into().location(self.ir), message);
        self.remarks.push(Box::new(Diagnostic { severity: Severity::Remark, ..*remark }));
    }

    /// Runs another pass on `op` as a part of this one.
    ///
    /// # Errors
    /// If that pass fails.
    pub fn run(&mut self, step: &Step, op: Operation) -> Result {
        let inner = &mut PassContext { ir: self.ir, step, remarks: self.remarks, referenced: self.referenced };
        manager::targets(inner, op, &step.nesting).into_iter().try_for_each(|target| (step.pass.run)(inner, target))
    }

    /// Runs the greedy driver.
    pub fn apply_greedily(&mut self, root: Operation, patterns: &PatternSet, options: GreedyOptions) -> bool {
        apply_greedily(self.ir, root, patterns, options)
    }
}

impl<'c> std::ops::Deref for PassContext<'_, 'c> {
    type Target = Ir<'c>;

    fn deref(&self) -> &Ir<'c> {
        self.ir
    }
}

impl<'c> std::ops::DerefMut for PassContext<'_, 'c> {
    fn deref_mut(&mut self) -> &mut Ir<'c> {
        self.ir
    }
}

/// What a file with a pass in it needs.
pub mod prelude {
    pub use super::{Family, OptionKind, Pass, PassContext, PassOption, Scope};
    pub use crate::declare::Traits;
    pub use crate::prelude::*;
    pub use crate::rewrite::{GreedyOptions, PatternSet};
}
