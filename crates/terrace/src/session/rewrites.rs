//! The steps inside a pass. They are not kept: the pass is run again, from the stage before, with a listener.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use terrace_ir::pass::{PassManager, Pipeline};
use terrace_ir::print::PrintOptions;
use terrace_ir::{Diagnostic, Ir, Operation, Result, verify};

use super::{Listing, Session, diff};

/// How many rewrites are listed on each side of the one that is shown.
const REACH: usize = 100;

/// One rewrite of a pass, among the others.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Rewrites {
    /// How many the pass makes.
    pub count: usize,
    /// The number of the one that is shown, from 0.
    pub shown: usize,
    /// That one and those around it.
    pub nearby: Vec<Rewrite>,
    /// The IR after it against the IR before it.
    pub listing: Listing,
}

/// One step of a pass.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    /// Its number, from 0.
    pub number: usize,
    /// The name of the pattern; or that of the pass, for what it does without patterns.
    pub name: String,
    /// The name of the operation that the pattern matched.
    pub subject: Option<String>,
}

impl Session {
    /// The rewrite with this number in the pass that made `stage`, or its last if it has fewer.
    ///
    /// # Errors
    /// If the stage was not made by a pass of the IR, or its pass changes nothing.
    pub fn rewrites(&self, stage: usize, number: usize) -> Result<Rewrites> {
        let step = stage.checked_sub(self.first_ir_stage() + 1).and_then(|index| self.steps.get(index));
        let step = step.ok_or_else(|| Diagnostic::error("choose a pass to see its rewrites"))?;
        let mut module = self.module(stage - 1)?.clone();
        let mut log = Log {
            pass: step.pass.name,
            root: module.root,
            revision: module.ir.revision(),
            rewrites: Rewrites::default(),
            versions: Vec::new(),
        };
        log.rewrites.shown = number;
        log.keep_if_wanted(&module.ir);

        let log = Arc::new(Mutex::new(log));
        let listener = log.clone();
        module.ir.listener =
            Some(Arc::new(move |ir, firing| listener.lock().unwrap_or_else(PoisonError::into_inner).hear(ir, firing)));
        module.transform(
            &Pipeline { steps: vec![step.clone()] },
            &mut PassManager { verify_each: false, ..PassManager::default() },
        )?;
        module.ir.report(None);

        let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = match (log.rewrites.count, &log.versions[..]) {
            (0, _) => return Err(Diagnostic::error(format_args!("`{}` changes nothing here", step.pass.name))),
            (_, [[Some(old), _], [Some(new), _]] | [[_, Some(old)], [_, Some(new)]]) => diff::compare(old, new),
            (count, _) => return self.rewrites(stage, count - 1),
        };
        Ok(Rewrites { listing, ..std::mem::take(&mut log.rewrites) })
    }
}

struct Log {
    pass: &'static str,
    root: Operation,
    revision: u64,
    rewrites: Rewrites,
    /// The IR before and after the rewrite that is shown, in custom and in generic form. Halfway through a
    /// pass it may be invalid, and then it has only the second.
    versions: Vec<[Option<Listing>; 2]>,
}

impl Log {
    fn hear(&mut self, ir: &Ir, firing: Option<(&'static str, Operation)>) {
        if std::mem::replace(&mut self.revision, ir.revision()) == ir.revision() {
            return;
        }
        let number = self.rewrites.count;
        if number.abs_diff(self.rewrites.shown) <= REACH {
            // A pattern is named by the path to its function, as it was written in a list.
            let name = firing.and_then(|(path, _)| path.rsplit("::").next()).unwrap_or(self.pass).trim().into();
            let subject = firing.filter(|&(_, op)| op != self.root).map(|(_, op)| op.name(ir).into());
            self.rewrites.nearby.push(Rewrite { number, name, subject });
        }
        self.rewrites.count += 1;
        self.keep_if_wanted(ir);
    }

    fn keep_if_wanted(&mut self, ir: &Ir) {
        if self.rewrites.count.checked_sub(self.rewrites.shown).is_some_and(|since| since < 2) {
            let print = |generic| Listing::of(ir, self.root, &PrintOptions { generic, ..PrintOptions::default() });
            self.versions.push([verify(ir, self.root).ok().map(|()| print(false)), Some(print(true))]);
        }
    }
}
