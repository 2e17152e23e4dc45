//! One compilation with every stage kept, behind an interface of plain data.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use terrace_host::Manifest;
use terrace_ir::parse::Source;
use terrace_ir::pass::{Observer, PassManager, Pipeline, Registry, Step};
use terrace_ir::print::PrintOptions;
use terrace_ir::{Context, Error, Ir, Operation};

use crate::{Module, lowering_manager};

/// A diagnostic.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Message {
    /// `error`, `warning` or `remark`.
    pub severity: String,
    /// What is wrong.
    pub message: String,
    /// Whether it is about the pipeline, and not the source.
    pub is_in_pipeline: bool,
    /// The line and the byte within it, both from 1.
    pub position: Option<(u32, u32)>,
    /// The message as a terminal shows it, with its excerpt and notes.
    pub rendered: String,
}

/// The module at one point.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Stage {
    /// The pass that made it, as it is written in a pipeline.
    pub name: String,
    /// What that pass does.
    pub summary: String,
    /// Who asked for the pass.
    pub kind: StageKind,
    /// Whether the pass changed anything.
    pub is_changed: bool,
}

/// Where a stage comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum StageKind {
    /// It is the program as it was read.
    Source,
    /// A pass of the user's pipeline.
    User,
    /// A pass of the optimiser or the lowering.
    Lowering,
}

/// A program taken as far towards WebAssembly as it goes. Stages are printed only when asked for.
pub struct Session {
    /// The errors and remarks, in order.
    pub messages: Vec<Message>,
    /// The stages that were reached.
    pub stages: Vec<Stage>,
    /// The WebAssembly module and its manifest, if the last stage was reached.
    pub wasm: Option<(Vec<u8>, Manifest)>,
    modules: Modules,
}

/// The module of each stage. One that a pass left alone is shared.
type Snapshots<'c> = Vec<Rc<Module<'c>>>;

self_cell::self_cell! {
    struct Modules {
        owner: Context,
        #[covariant]
        dependent: Snapshots,
    }
}

impl Session {
    /// Reads `source`, runs `pipeline`, and lowers the result. Operations of unknown dialects are let through.
    pub fn new(source: Source, pipeline: &str) -> Self {
        Self::with_passes(source, pipeline, &terrace_passes::REGISTRY)
    }

    /// Like [`Session::new`], where the pipeline may name only these passes.
    pub fn with_passes(source: Source, pipeline: &str, passes: &Registry) -> Self {
        let (mut diagnostics, mut stages, mut wasm) = (Vec::new(), Vec::new(), None);
        let mut ctx = crate::context();
        ctx.allow_unregistered_dialects = true;
        let modules = Modules::new(ctx, |ctx| {
            let mut recorder = Recorder { kind: StageKind::Source, stages: Vec::new(), snapshots: Vec::new() };
            match recorder.compile(ctx, source, Pipeline::parse(pipeline, passes), &mut diagnostics) {
                Ok(compiled) => wasm = Some(compiled),
                Err(errors) => _ = diagnostics.splice(..0, errors),
            }
            stages = recorder.stages;
            recorder.snapshots
        });
        Self {
            messages: diagnostics.iter().map(|diagnostic| message(diagnostic, source, pipeline)).collect(),
            stages,
            wasm,
            modules,
        }
    }

    /// The IR of a stage.
    pub fn stage_text(&self, stage: usize) -> Option<String> {
        Some(self.modules.borrow_dependent().get(stage)?.print(&PrintOptions::default()))
    }

    /// The WebAssembly module as text.
    pub fn wasm_text(&self) -> Option<String> {
        let text = wasmprinter::print_bytes(&self.wasm.as_ref()?.0).ok()?;
        Some(text.lines().filter(|line| !line.starts_with("  (@custom")).flat_map(|line| [line, "\n"]).collect())
    }
}

struct Recorder<'c> {
    kind: StageKind,
    stages: Vec<Stage>,
    snapshots: Snapshots<'c>,
}

impl<'c> Recorder<'c> {
    fn compile(
        &mut self,
        ctx: &'c Context,
        source: Source,
        pipeline: Result<Pipeline, Error>,
        remarks: &mut Vec<Error>,
    ) -> Result<(Vec<u8>, Manifest), Vec<Error>> {
        let mut module = Module::parse(ctx, source)
            .map_err(|errors| errors.into_iter().chain(pipeline.clone().err()).collect::<Vec<_>>())?;
        self.record(&module.ir, module.root, "source".into(), "The program as it was read.");
        let mut run = || {
            self.kind = StageKind::User;
            let mut manager = PassManager { observer: Some(self), ..PassManager::default() };
            module.transform(&pipeline.clone()?, &mut manager)?;
            remarks.append(&mut manager.remarks);
            self.kind = StageKind::Lowering;
            let mut manager = PassManager { observer: Some(self), ..lowering_manager() };
            module.clone().into_wasm(&mut manager).inspect(|_| remarks.append(&mut manager.remarks))
        };
        run().map_err(|error| vec![error])
    }

    fn record(&mut self, ir: &Ir<'c>, root: Operation, name: String, summary: &str) {
        let same = self.snapshots.last().filter(|last| last.ir.revision() == ir.revision()).cloned();
        self.stages.push(Stage { name, summary: summary.into(), kind: self.kind, is_changed: same.is_none() });
        self.snapshots.push(same.unwrap_or_else(|| Rc::new(Module { ir: ir.clone(), root })));
    }
}

impl<'c> Observer<'c> for Recorder<'c> {
    fn after(&mut self, ir: &Ir<'c>, root: Operation, step: &Step) {
        self.record(ir, root, step.to_string(), step.pass.summary);
    }
}

fn message(diagnostic: &Error, source: Source, pipeline: &str) -> Message {
    let is_in_pipeline = diagnostic.position.as_ref().is_some_and(|position| position.file == Pipeline::FILE);
    let (file, text) = if is_in_pipeline { (Pipeline::FILE, pipeline) } else { (source.name, source.text) };
    let position = diagnostic.position.as_ref().filter(|position| position.file == file && position.line > 0);
    Message {
        severity: diagnostic.severity.name().into(),
        message: diagnostic.message.clone(),
        is_in_pipeline,
        position: position.map(|position| (position.line, position.column)),
        rendered: diagnostic.render(file, text),
    }
}
