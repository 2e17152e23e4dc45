//! One compilation with every stage kept, behind an interface of plain data.
//!
//! In that data an operation is the index of its handle, which means the same in every stage, and in every
//! session on the same source and pipeline.

mod diff;
mod family;
mod listing;
mod message;
mod names;
mod pipeline;
mod record;
mod rewrites;

use std::cell::OnceCell;

use terrace_frontends::Statement;
use terrace_host::Manifest;
use terrace_ir::declare::Dialect;
use terrace_ir::parse::Source;
use terrace_ir::pass::{Pipeline, Registry, Step};
use terrace_ir::{Context, Diagnostic, Error, Result};
use terrace_wasm::Encoding;

pub use self::family::{Family, Focus};
pub use self::listing::Listing;
pub use self::message::Message;
pub use self::pipeline::{Offer, OptionInfo, PassInfo, PipelineItem};
use self::record::{Recorder, Snapshots};
pub use self::record::{Stage, StageKind};
pub use self::rewrites::{Rewrite, Rewrites};
use crate::{Module, lowering_manager};

/// A program taken as far towards WebAssembly as it goes. Stages are printed only when asked for.
pub struct Session {
    /// The errors and then the remarks, up to [`Message::MOST`].
    pub messages: Vec<Message>,
    /// The stages that were reached.
    pub stages: Vec<Stage>,
    /// The WebAssembly module and its manifest, if the last stage was reached.
    pub wasm: Option<(Encoding, Manifest)>,
    modules: Modules,
    /// The pass that made each stage but the first.
    steps: Vec<Step>,
    /// The name and the text.
    source: [String; 2],
    settings: Settings,
    tree: OnceCell<family::Tree>,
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
    /// Gives the time in milliseconds.
    pub clock: fn() -> f64,
    /// The most bytes that a kernel's memory may grow to.
    pub memory: u64,
}

impl Settings {
    /// MLIR's own dialects and the commonest passes, with a clock that stands still.
    pub const fn essential() -> Self {
        let (dialects, passes) = (terrace_dialects::ESSENTIALS, &terrace_passes::ESSENTIALS);
        Self {
            dialects,
            passes,
            read: |ctx, source| Module::parse_mlir(ctx, source),
            statements: family::of_mlir,
            clock: || 0.0,
            memory: terrace_wasm::MAX_MEMORY,
        }
    }

    /// Every language, dialect and pass, with a clock that stands still.
    pub const fn full() -> Self {
        Self {
            dialects: terrace_dialects::ALL,
            passes: &terrace_passes::REGISTRY,
            read: |ctx, source| Module::parse(ctx, source),
            statements: family::of_any_language,
            ..Self::essential()
        }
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
        owner: Context,
        #[covariant]
        dependent: Snapshots,
    }
}

impl Session {
    /// Reads `source`, runs `pipeline`, and lowers the result.
    pub fn new(source: Source, pipeline: &str) -> Self {
        Self::with(Settings::full(), source, pipeline)
    }

    /// Like [`Session::new`], with other settings.
    pub fn with(settings: Settings, source: Source, pipeline: &str) -> Self {
        let (mut diagnostics, mut stages, mut steps, mut wasm) = Default::default();
        let modules = Modules::new(settings.context(), |ctx| {
            let mut recorder = Recorder::new(settings);
            match recorder.compile(ctx, source, Pipeline::parse(pipeline, settings.passes), &mut diagnostics) {
                Ok(compiled) => wasm = Some(compiled),
                Err(errors) => _ = diagnostics.splice(..0, errors),
            }
            (stages, steps) = (recorder.stages, recorder.steps);
            recorder.snapshots
        });
        let messages = diagnostics.iter().take(Message::MOST).map(|error| Message::new(error, source.name));
        let (messages, source) = (messages.collect(), [source.name, source.text].map(String::from));
        Self { messages, stages, wasm, modules, steps, source, settings, tree: OnceCell::new() }
    }

    /// The module of a stage.
    ///
    /// # Errors
    /// If that stage was not reached.
    pub fn module(&self, stage: usize) -> Result<&Module<'_>> {
        let module = self.modules.borrow_dependent().get(stage);
        module.map(|module| &**module).ok_or_else(|| Diagnostic::error("the program does not get as far as this stage"))
    }

    /// The stage that the user's pipeline ends in.
    pub fn last_user_stage(&self) -> usize {
        self.stages.iter().rposition(|stage| stage.kind != StageKind::Lowering).unwrap_or(0)
    }

    /// Compiles a stage as it stands, without the user's passes that come after it.
    pub fn compile_stage(&self, stage: usize, memory: u64) -> Result<(Encoding, Manifest)> {
        self.module(stage)?.clone().encode(self.settings.passes, memory, &mut lowering_manager())
    }
}
