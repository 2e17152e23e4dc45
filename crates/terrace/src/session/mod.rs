//! One compilation with every stage kept, behind an interface of plain data.
//!
//! In that data an operation is the index of its handle, which means the same in every stage, and in every
//! session on the same source and pipeline. In the stages of a script, which come before the IR, its lines have
//! numbers of their own that stand for operations.

mod aspects;
mod diff;
mod family;
mod listing;
mod message;
mod names;
mod pipeline;
mod record;
mod rewrites;
mod script;

use std::cell::OnceCell;
use std::rc::Rc;

use terrace_frontends::{Statement, jaxpr};
use terrace_host::{Element, Manifest};
use terrace_ir::declare::Dialect;
use terrace_ir::parse::Source;
use terrace_ir::pass::{Pipeline, Registry, Step};
use terrace_ir::{Context, Diagnostic, Error, Result};
use terrace_wasm::{Encoding, Features};

pub use self::aspects::{Counterpart, Selectors, Table};
pub use self::family::{Family, Focus};
pub use self::listing::Listing;
pub use self::message::Message;
pub use self::pipeline::{Offer, OptionInfo, PassInfo, PipelineItem};
use self::record::{Recorder, Snapshots};
pub use self::record::{Stage, StageKind};
pub use self::rewrites::{Rewrite, Rewrites};
use self::script::Script;
use crate::{Language, Module, ReadOptions, lowering_manager};

/// A program taken as far towards WebAssembly as it goes. Stages are printed only when asked for.
pub struct Session {
    /// The errors and then the remarks, up to [`Message::MOST`].
    pub messages: Vec<Message>,
    /// The stages that were reached.
    pub stages: Vec<Stage>,
    /// The WebAssembly module and its manifest, if the last stage was reached.
    pub wasm: Option<(Encoding, Manifest)>,
    script: Script,
    /// The module of each stage that is IR.
    modules: Modules,
    /// The pass that made each of those but the first.
    steps: Vec<Step>,
    /// The name and the text.
    source: [String; 2],
    settings: Settings,
    lineage: OnceCell<family::Lineage>,
}

/// What a session works with. The linker leaves out the dialects and passes that are not named.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The dialects that a program may use.
    pub dialects: &'static [&'static Dialect],
    /// The passes that a pipeline may name.
    pub passes: &'static Registry,
    /// Reads a program.
    pub read: for<'c> fn(&'c Context, Source) -> Result<Module<'c>, Vec<Error>>,
    /// Says which of its lines each operation was read from.
    pub statements: fn(&Context, Source) -> Vec<Statement>,
    /// Follows a program through its forms, if it is a Python script. Those take the place of `read`.
    pub follow: fn(Source, &ReadOptions) -> Option<Script>,
    /// Gives the time in milliseconds.
    pub clock: fn() -> f64,
    /// The most bytes that a kernel's memory may grow to.
    pub memory: u64,
    /// What the engine that runs a kernel has.
    pub features: Features,
}

impl Settings {
    /// Enough for a program that [is essential](crate::is_essential), and the commonest passes, with a clock that
    /// stands still.
    pub const fn essential() -> Self {
        let (dialects, passes) = (terrace_dialects::ESSENTIALS, &terrace_passes::ESSENTIALS);
        Self {
            dialects,
            passes,
            read: |ctx, source| Module::parse_mlir(ctx, source),
            statements: family::of_mlir,
            follow: |_, _| None,
            clock: || 0.0,
            memory: terrace_wasm::MAX_MEMORY,
            features: Features { relaxed: false, shared: false },
        }
    }

    /// Every dialect and pass, and every language but those of Python scripts.
    pub const fn without_python() -> Self {
        Self {
            dialects: terrace_dialects::ALL,
            passes: &terrace_passes::REGISTRY,
            read: |ctx, source| match Language::of(source) {
                Language::Jaxpr => jaxpr::translate(ctx, source, &jaxpr::Registry::standard(), &Default::default())
                    .map(Module::from)
                    .map_err(|error| vec![error]),
                _ => Module::parse_mlir(ctx, source),
            },
            statements: family::of_mlir_or_jaxpr,
            ..Self::essential()
        }
    }

    /// Every language, dialect and pass, with a clock that stands still.
    pub const fn full() -> Self {
        Self { read: |ctx, source| Module::parse(ctx, source), follow: Script::read, ..Self::without_python() }
    }

    /// A context with its dialects, which lets the operations of others through. Messages point into the source, whatever
    /// its locations say, since that is the text that is on show.
    pub fn context(&self) -> Context {
        let mut ctx = Context::new(self.dialects);
        ctx.allow_unregistered_dialects = true;
        ctx.takes_location = |_, _| false;
        ctx
    }
}

self_cell::self_cell! {
    struct Modules {
        owner: Rc<Context>,
        #[covariant]
        dependent: Snapshots,
    }
}

impl Session {
    /// Reads `source`, runs `pipeline`, and lowers the result.
    pub fn new(source: Source, pipeline: &str) -> Self {
        Self::with(Settings::full(), source, &[], pipeline)
    }

    /// Like [`Session::new`], with other settings, and the [types](ReadOptions::types) of the inputs.
    pub fn with(settings: Settings, source: Source, types: &[(String, Element)], pipeline: &str) -> Self {
        let (mut diagnostics, mut stages, mut steps, mut wasm) = Default::default();
        let mut script = None;
        let modules = Modules::new(settings.context().into(), |ctx| {
            let mut recorder = Recorder::new(settings);
            script = (settings.follow)(source, &ReadOptions { language: None, types: types.into() });
            let module = match &script {
                Some(script) => recorder.translate(ctx, source.name, script, &mut diagnostics),
                None => recorder.read(ctx, source),
            };
            match recorder.compile(module, Pipeline::parse(pipeline, settings.passes), &mut diagnostics) {
                Ok(compiled) => wasm = Some(compiled),
                Err(errors) => _ = diagnostics.splice(..0, errors),
            }
            (stages, steps) = (recorder.stages, recorder.steps);
            recorder.snapshots
        });
        let messages = diagnostics.iter().take(Message::MOST).map(|error| Message::new(error, source.name));
        let (messages, source) = (messages.collect(), [source.name, source.text].map(String::from));
        let script = script.unwrap_or_default();
        Self { messages, stages, wasm, script, modules, steps, source, settings, lineage: OnceCell::new() }
    }

    /// The module of a stage, which for a script's is its translation.
    ///
    /// # Errors
    /// If that stage was not reached, or cannot be translated.
    pub fn module(&self, stage: usize) -> Result<&Module<'_>> {
        let module = match self.script.drafts.get(stage) {
            Some(draft) => {
                draft.translation(self.modules.borrow_owner(), &self.source[0])?.0.borrow_dependent().first()
            }
            None => self.modules.borrow_dependent().get(stage - self.first_ir_stage()),
        };
        module.map(|module| &**module).ok_or_else(|| Diagnostic::error("the program does not get as far as this stage"))
    }

    /// The stage that the user's pipeline starts from. Those before it are a script's.
    pub fn first_ir_stage(&self) -> usize {
        self.script.drafts.len()
    }

    /// The stage to show unless another is chosen: the one that a script asks for, or else the first that a pass
    /// changed. Unless that pass is the user's, a script's own first stage comes before it.
    pub fn opening_stage(&self) -> usize {
        let is_news = |stage: &Stage| match stage.kind {
            StageKind::User => stage.is_changed,
            StageKind::Lowering => stage.is_changed && self.script.drafts.is_empty(),
            _ => false,
        };
        self.script.shown.or_else(|| self.stages.iter().position(is_news)).unwrap_or(0)
    }

    /// The stage that the user's pipeline ends in.
    pub fn last_user_stage(&self) -> usize {
        self.stages.iter().rposition(|stage| stage.kind != StageKind::Lowering).unwrap_or(0)
    }

    /// Compiles a stage as it stands, without the user's passes that come after it.
    pub fn compile_stage(&self, stage: usize, memory: u64) -> Result<(Encoding, Manifest)> {
        self.module(stage)?.clone().encode(
            self.settings.passes,
            memory,
            self.settings.features,
            &mut lowering_manager(),
        )
    }

    /// Compiles a stage for any engine, as [`Module::into_wasm`] does.
    pub fn build_stage(&self, stage: usize) -> Result<(Vec<u8>, Manifest)> {
        self.module(stage)?.clone().into_portable(self.settings.passes, &mut lowering_manager())
    }
}
