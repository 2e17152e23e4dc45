//! Finds the first pass that changes what a program computes.
//!
//! The interpreter runs the program as it was read, and again after each pass that changes the IR,
//! for as long as it works on buffers and not on addresses. The compiled kernel comes last.

mod compare;
mod tolerance;

use std::fmt;

use serde::{Deserialize, Serialize};
use terrace_host::{Array, CLOCK, Outputs, Signature};
use terrace_interpreter::{Cause, Options, run_with};
use terrace_ir::pass::{Observer, PassManager, Pipeline, Step};
use terrace_ir::{Ir, Operation, Result};
use terrace_passes::{Target, interface};

use self::compare::{Answer, Comparison};
use crate::{Engine, Module, lowering_manager};

/// A stage that takes this many times the steps of the input, and [`SPARE_STEPS`] more, is taken never to end.
const SLOWDOWN: u64 = 1000;
const SPARE_STEPS: u64 = 10_000_000;

/// What became of the answer at one stage.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Verdict {
    /// It is the same, to the bit.
    Same,
    /// It differs, but by no more than the program's own permissions allow. This is the first difference.
    Rounding(String),
    /// It cannot be compared, for this reason.
    Skipped(String),
    /// It is wrong. This is the first difference.
    Changed(String),
}

/// One stage, and what became of the answer.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Checked {
    /// The pass that made the stage, or the engine that ran the last one.
    pub stage: String,
    /// What became of the answer.
    pub verdict: Verdict,
}

/// What to check.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    /// The function to run, as for [`Module::select_entry`].
    pub entry: Option<&'a str>,
    /// The passes.
    pub pipeline: &'a Pipeline,
    /// What runs the last stage. Unless it is the interpreter, the lowering's passes are checked too.
    pub engine: Engine,
    /// The arguments.
    pub inputs: &'a [Array],
}

/// Compiles a module and calls its entry point on the inputs of the check. It fails if it cannot compile.
pub type Execute<'a> = &'a dyn Fn(Module) -> Result<Execution>;

/// What a compiled kernel did.
pub struct Execution {
    /// The signature that it was called by.
    pub signature: Signature,
    /// What it gave, or its trap.
    pub outputs: Result<Outputs>,
    /// What it printed.
    pub printed: String,
}

impl Check<'_> {
    /// The stages that changed the IR, up to the first that is [`Verdict::Changed`].
    ///
    /// # Errors
    /// If the program cannot be run as it is, has undefined behaviour, or is refused by a pass.
    #[cfg(feature = "runtime")]
    pub fn run(self, module: Module) -> Result<Vec<Checked>> {
        self.run_on(module, crate::all_cores())
    }

    /// Like `run`, with at most `threads` threads for the engine.
    #[cfg(feature = "runtime")]
    pub fn run_on(self, module: Module, threads: usize) -> Result<Vec<Checked>> {
        use std::sync::{Arc, Mutex, PoisonError};

        let execute = move |module: Module| {
            let printed = Arc::new(Mutex::new(String::new()));
            let sink = printed.clone();
            let sink = Arc::new(move |text: &str| sink.lock().unwrap_or_else(PoisonError::into_inner).push_str(text));
            let mut kernel = crate::Kernel::compile_with_threads(module, self.entry, self.engine, sink, threads)?;
            let outputs = kernel.call(self.inputs);
            let printed = std::mem::take(&mut *printed.lock().unwrap_or_else(PoisonError::into_inner));
            Ok(Execution { signature: kernel.signature().clone(), outputs, printed })
        };
        crate::kernel::DeepStack::new()?.run(move || self.run_with(module, Options::default(), &execute))
    }

    /// Like `run`, within the interpreter's `limits`, and with an engine that `execute` stands for.
    pub fn run_with(self, mut module: Module, limits: Options, execute: Execute) -> Result<Vec<Checked>> {
        let (signature, steps, expected) = self.reference(module.clone(), limits)?;
        let comparison =
            Comparison { signature, expected, is_exact: !tolerance::permits_rounding(&module.ir, module.root) };
        let limits = Options { steps: Some(steps.saturating_mul(SLOWDOWN).saturating_add(SPARE_STEPS)), ..limits };
        let mut checker =
            Checker { check: self, comparison, limits, revision: module.ir.revision(), stages: Vec::new() };
        let outcome = checker.check(&mut module, execute);
        if checker.has_culprit() { Ok(checker.stages) } else { outcome.map(|()| checker.stages) }
    }

    fn reference(&self, module: Module, limits: Options) -> Result<(Signature, u64, Answer)> {
        let (signature, steps, answer) = self.interpret(module, limits)?;
        match answer.outcome {
            Err(stop) if stop.cause == Cause::UndefinedBehavior => Err(stop
                .diagnostic
                .hint("the input has undefined behaviour, so no pass is to blame for what it computes".to_string())),
            Err(stop) if stop.cause != Cause::Assertion => Err(stop.diagnostic),
            _ => Ok((signature, steps, answer)),
        }
    }

    fn interpret(&self, mut module: Module, limits: Options) -> Result<(Signature, u64, Answer)> {
        let (function, signature) = module.select_entry(self.entry)?;
        module.link_runtime()?;
        let (options, mut printed) = (Options { masks_undefined: true, clock: None, ..limits }, String::new());
        let outcome = run_with(&module.ir, function, &signature, self.inputs, options, &mut |text| printed += text);
        Ok((signature, outcome.as_ref().map_or(0, |finished| finished.steps), Answer { outcome, printed }))
    }
}

struct Checker<'a> {
    check: Check<'a>,
    comparison: Comparison,
    limits: Options,
    revision: u64,
    stages: Vec<Checked>,
}

impl Checker<'_> {
    fn has_culprit(&self) -> bool {
        self.stages.last().is_some_and(|last| matches!(last.verdict, Verdict::Changed(_)))
    }

    fn check(&mut self, module: &mut Module, execute: Execute) -> Result {
        module.transform(self.check.pipeline, &mut PassManager { observer: Some(self), ..PassManager::default() })?;
        let (target, name) = match self.check.engine {
            _ if self.has_culprit() => return Ok(()),
            Engine::Interpreter => return Ok(()),
            Engine::Wasm => (Target::Wasmtime, "the `wasm` engine"),
            Engine::Native => (Target::Native, "the `native` engine"),
        };
        let mut lowered = module.clone();
        lowered.select_entry(self.check.entry)?;
        self.revision = lowered.ir.revision();
        lowered.lower(target, &mut PassManager { observer: Some(self), ..lowering_manager() })?;
        if !self.has_culprit() {
            let verdict = self.compiled(module.clone(), execute)?;
            self.stages.push(Checked { stage: name.into(), verdict });
        }
        Ok(())
    }

    fn compiled(&self, module: Module, execute: Execute) -> Result<Verdict> {
        if module.root.children(&module.ir).any(|op| op.symbol_name(&module.ir) == Some(CLOCK)) {
            return Ok(Verdict::Skipped("the program reads the clock".into()));
        }
        let Execution { signature, outputs, printed } = execute(module)?;
        Ok(self.comparison.verdict(&signature, &Answer::compiled(outputs, printed)))
    }
}

impl<'c> Observer<'c> for Checker<'_> {
    fn after(&mut self, ir: &Ir<'c>, root: Operation, step: &Step) {
        let is_changed = std::mem::replace(&mut self.revision, ir.revision()) != ir.revision();
        if is_changed && !self.has_culprit() && !interface::is_exported(ir, root) {
            let verdict = match self.check.interpret(Module { ir: ir.clone(), root }, self.limits) {
                Ok((signature, _, answer)) => self.comparison.verdict(&signature, &answer),
                Err(error) => Verdict::Skipped(error.message),
            };
            self.stages.push(Checked { stage: format!("`{step}`"), verdict });
        }
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.verdict {
            Verdict::Same => write!(f, "{} keeps the answer", self.stage),
            Verdict::Rounding(difference) => write!(f, "{} differs only by rounding: {difference}", self.stage),
            Verdict::Skipped(reason) => write!(f, "{} is not checked: {reason}", self.stage),
            Verdict::Changed(difference) => write!(f, "{} changes the answer: {difference}", self.stage),
        }
    }
}
