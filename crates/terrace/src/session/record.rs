//! Compiles a program, and keeps the module after each pass.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use terrace_host::Manifest;
use terrace_ir::parse::Source;
use terrace_ir::pass::{Observer, PassManager, Pipeline, Step};
use terrace_ir::{Context, Error, HashMap, Ir, Operation};
use terrace_wasm::Encoding;

use super::{Script, Settings};
use crate::{Module, lowering_manager};

/// The module at one point.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Stage {
    /// The pass that made it, as it is written in a pipeline.
    pub name: String,
    /// What that pass does.
    pub summary: String,
    /// Who asked for the pass.
    pub kind: StageKind,
    /// Whether the pass changed anything.
    pub is_changed: bool,
    /// How long the pass took.
    pub milliseconds: f64,
    /// How many operations of each dialect the module holds, in the order of the dialects' names.
    pub counts: Vec<(String, usize)>,
}

/// Where a stage comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum StageKind {
    /// It is a Loopy kernel, after a line of its script.
    Kernel,
    /// It is a TIRx tree.
    Tree,
    /// It is the first IR: the program as it was read, or the translation of a script's last stage.
    Source,
    /// A pass of the user's pipeline.
    User,
    /// A pass of the optimiser or the lowering.
    Lowering,
}

impl StageKind {
    /// Whether it is a script's, and so comes before the IR.
    pub fn is_of_script(self) -> bool {
        matches!(self, Self::Kernel | Self::Tree)
    }

    /// How the name of a file with its text ends.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Kernel => "txt",
            Self::Tree => "tir.py",
            _ => "mlir",
        }
    }
}

impl Stage {
    /// How many operations the module holds.
    pub fn operations(&self) -> usize {
        self.counts.iter().map(|(_, count)| count).sum()
    }
}

/// The module of each stage. One that a pass left alone is shared.
pub(super) type Snapshots<'c> = Vec<Rc<Module<'c>>>;

pub(super) struct Recorder<'c> {
    pub stages: Vec<Stage>,
    pub steps: Vec<Step>,
    pub snapshots: Snapshots<'c>,
    settings: Settings,
    kind: StageKind,
    started: f64,
}

impl<'c> Recorder<'c> {
    pub fn new(settings: Settings) -> Self {
        let (stages, steps, snapshots) = Default::default();
        Self { stages, steps, snapshots, settings, kind: StageKind::Source, started: (settings.clock)() }
    }

    pub fn read(&mut self, ctx: &'c Context, source: Source) -> Result<Module<'c>, Vec<Error>> {
        let module = (self.settings.read)(ctx, source)?;
        self.record(&module.ir, module.root, "source".into(), "The program as it was read.");
        Ok(module)
    }

    pub fn translate(
        &mut self,
        ctx: &'c Context,
        file: &str,
        script: &Script,
        remarks: &mut Vec<Error>,
    ) -> Result<Module<'c>, Vec<Error>> {
        self.stages.extend(script.drafts.iter().map(|draft| draft.stage.clone()));
        remarks.extend_from_slice(&script.remarks);
        let module = Module::from(script.translate(ctx, file).map_err(|error| vec![error])?);
        self.record(&module.ir, module.root, "translation".into(), "The script's last stage as IR.");
        Ok(module)
    }

    pub fn compile(
        &mut self,
        module: Result<Module<'c>, Vec<Error>>,
        pipeline: Result<Pipeline, Error>,
        remarks: &mut Vec<Error>,
    ) -> Result<(Encoding, Manifest), Vec<Error>> {
        let mut module =
            module.map_err(|errors| errors.into_iter().chain(pipeline.clone().err()).collect::<Vec<_>>())?;

        self.kind = StageKind::User;
        let mut manager = PassManager { observer: Some(self), ..PassManager::default() };
        let outcome = pipeline.and_then(|pipeline| module.transform(&pipeline, &mut manager));
        remarks.append(&mut manager.remarks);
        outcome.map_err(|error| vec![error])?;

        self.kind = StageKind::Lowering;
        let Settings { passes, memory, features, .. } = self.settings;
        let mut manager = PassManager { observer: Some(self), ..lowering_manager() };
        let outcome = module.encode(passes, memory, features, &mut manager);
        remarks.append(&mut manager.remarks);
        outcome.map_err(|error| vec![error])
    }

    fn record(&mut self, ir: &Ir<'c>, root: Operation, name: String, summary: &str) {
        let milliseconds = (self.settings.clock)() - self.started;
        let same = self.snapshots.last().filter(|last| last.ir.revision() == ir.revision()).cloned();
        let earlier = self.stages.last().filter(|_| same.is_some());
        let counts = earlier.map_or_else(|| count(ir, root), |stage| stage.counts.clone());
        let (summary, is_changed) = (summary.into(), same.is_none());
        self.stages.push(Stage { name, summary, kind: self.kind, is_changed, milliseconds, counts });
        self.snapshots.push(same.unwrap_or_else(|| Rc::new(Module { ir: ir.clone(), root })));
    }
}

impl<'c> Observer<'c> for Recorder<'c> {
    fn before(&mut self, _: &Ir<'c>, _: Operation, _: &Step) {
        self.started = (self.settings.clock)();
    }

    fn after(&mut self, ir: &Ir<'c>, root: Operation, step: &Step) {
        self.record(ir, root, step.to_string(), step.pass.summary);
        self.steps.push(step.clone());
    }
}

fn count(ir: &Ir, root: Operation) -> Vec<(String, usize)> {
    // A name has one address in a context, which is quicker to hash than its text.
    let mut kinds = HashMap::<*const u8, (&str, usize)>::default();
    for name in root.preorder(ir).skip(1).map(|op| op.name(ir)) {
        kinds.entry(name.as_ptr()).or_insert((name, 0)).1 += 1;
    }
    let mut dialects = Vec::<(String, usize)>::new();
    for (name, count) in kinds.into_values() {
        let dialect = name.split_once('.').map_or(name, |(dialect, _)| dialect);
        match dialects.binary_search_by(|(own, _)| own.as_str().cmp(dialect)) {
            Ok(position) => dialects[position].1 += count,
            Err(position) => dialects.insert(position, (dialect.into(), count)),
        }
    }
    dialects
}
