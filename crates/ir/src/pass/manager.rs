//! Runs a pipeline.
//!
//! To use several threads, each gets storage of its own with a share of the functions and the
//! globals that they may refer to; afterwards their results are imported in order. Types and
//! attributes need no copying, since the context is shared. The outcome is the same as on one thread.

use std::cell::OnceCell;

use super::{PassContext, Pipeline, Scope, Step};
use crate::builtin::ModuleOp;
use crate::declare::Traits;
use crate::{Error, InsertionPoint, Ir, Operation, Result, verify};

/// A thread is worth starting for this many operations.
const OPERATIONS_PER_THREAD: usize = 20_000;

/// Watches a pipeline run.
pub trait Observer<'c> {
    /// A pass is about to run.
    fn before(&mut self, _ir: &Ir<'c>, _root: Operation, _step: &Step) {}

    /// A pass has run, and its result has been verified.
    fn after(&mut self, _ir: &Ir<'c>, _root: Operation, _step: &Step) {}
}

/// Runs pipelines, and gathers their remarks.
pub struct PassManager<'o, 'c> {
    /// Whether the IR is verified after each pass.
    pub verify_each: bool,
    /// How many threads may be used. With an observer, only one is.
    pub threads: usize,
    /// Who is told of each pass.
    pub observer: Option<&'o mut dyn Observer<'c>>,
    /// What the passes have had to say.
    pub remarks: Vec<Error>,
}

impl Default for PassManager<'_, '_> {
    fn default() -> Self {
        Self { verify_each: true, threads: 1, observer: None, remarks: Vec::new() }
    }
}

impl<'c> PassManager<'_, 'c> {
    /// Runs `pipeline` on the module `root`. After an error the IR may be invalid.
    pub fn run(&mut self, ir: &mut Ir<'c>, root: Operation, pipeline: &Pipeline) -> Result {
        let is_local = |step: &Step| step.pass.scope == Scope::Local;
        for steps in pipeline.steps.chunk_by(|a, b| is_local(a) && is_local(b)) {
            let threads =
                self.threads.min(ir.operation_capacity() / OPERATIONS_PER_THREAD).min(root.children(ir).count());
            let is_divisible = root.children(ir).all(|op| op.has(ir, Traits::ISOLATED) || op.has(ir, Traits::SYMBOL));
            if threads > 1 && self.observer.is_none() && is_local(&steps[0]) && is_divisible {
                self.run_in_parallel(ir, root, steps, threads)?;
                continue;
            }
            for step in steps {
                self.observer.iter_mut().for_each(|observer| observer.before(ir, root, step));
                self.run_step(ir, root, step, &step.nesting)?;
                self.check(ir, root, step)?;
                self.observer.iter_mut().for_each(|observer| observer.after(ir, root, step));
            }
        }
        Ok(())
    }

    fn run_step(&mut self, ir: &mut Ir, op: Operation, step: &Step, nesting: &[String]) -> Result {
        let referenced = &OnceCell::new();
        let pass = &mut PassContext { ir, step, remarks: &mut self.remarks, referenced };
        let outcome = targets(pass, op, nesting).into_iter().try_for_each(|target| (step.pass.run)(pass, target));
        ir.constants = None;
        outcome
    }

    fn check(&self, ir: &Ir, op: Operation, step: &Step) -> Result {
        let blame = |mut errors: Vec<Error>| {
            errors.swap_remove(0).hint(format!("the pass `{}` left the IR in this state", step.pass.name))
        };
        if self.verify_each { verify(ir, op).map_err(blame) } else { Ok(()) }
    }

    fn run_in_parallel(&mut self, ir: &mut Ir, root: Operation, steps: &[Step], threads: usize) -> Result {
        let functions: Vec<_> = root.children(ir).filter(|op| op.has(ir, Traits::ISOLATED)).collect();
        let shares: Vec<_> = functions.chunks(functions.len().div_ceil(threads).max(1)).collect();
        let verify_each = self.verify_each;
        let work = |ir: &mut Ir, share: &[Operation]| {
            let mut manager = PassManager { verify_each, ..PassManager::default() };
            for (&function, step) in share.iter().flat_map(|function| steps.iter().map(move |step| (function, step))) {
                if step.nesting.first().is_none_or(|name| is_selected(ir, function, name)) {
                    manager.run_step(ir, function, step, step.nesting.get(1..).unwrap_or_default())?;
                    manager.check(ir, function, step)?;
                }
            }
            Result::<_>::Ok(manager.remarks)
        };
        std::thread::scope(|scope| {
            let start = |&share| {
                let (mut own, copies) = extract(ir, root, share);
                (share, scope.spawn(move || (work(&mut own, &copies), own, copies)))
            };
            let others: Vec<_> = shares.iter().skip(1).map(start).collect();
            self.remarks.extend(work(ir, shares.first().copied().unwrap_or_default())?);
            for (share, thread) in others {
                let (remarks, own, copies) = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                self.remarks.extend(remarks?);
                for (&function, copy) in share.iter().zip(copies) {
                    let finished = ir.import(&own, copy);
                    ir.move_to(finished, InsertionPoint::before(function));
                    ir.erase(function);
                }
            }
            Ok(())
        })
    }
}

/// A module with copies of some of the functions of `root`, which are returned, and of its other symbols.
fn extract<'c>(ir: &Ir<'c>, root: Operation, functions: &[Operation]) -> (Ir<'c>, Vec<Operation>) {
    let mut own = Ir::new(ir.ctx);
    let end = InsertionPoint::at_end(ModuleOp::create(&mut own, root.location(ir)).body(&own));
    let others = root.children(ir).filter(|op| !op.has(ir, Traits::ISOLATED));
    let copy = |op| {
        let copy = own.import(ir, op);
        own.move_to(copy, end);
        copy
    };
    let mut copies: Vec<_> = functions.iter().copied().chain(others).map(copy).collect();
    copies.truncate(functions.len());
    (own, copies)
}

/// The operations that are reached from `root` by descending through these names.
pub(super) fn targets(ir: &Ir, root: Operation, nesting: &[String]) -> Vec<Operation> {
    nesting.iter().fold(vec![root], |found, name| {
        found.into_iter().flat_map(|op| op.children(ir)).filter(|&child| is_selected(ir, child, name)).collect()
    })
}

fn is_selected(ir: &Ir, op: Operation, name: &str) -> bool {
    op.has(ir, Traits::ISOLATED) && (name == "any" || op.name(ir) == name)
}
