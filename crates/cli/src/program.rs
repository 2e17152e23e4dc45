//! The flags and steps that the commands which compile a program have in common.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use terrace::ir::Context;
use terrace::ir::pass::PassManager;
use terrace::{Kernel, Link, Module, Sink};

use crate::files::{Text, read_pipeline};
use crate::{Failure, Outcome};

#[derive(Args, Clone)]
pub struct ProgramFlags {
    /// The program: a file, `-` for standard input, or a permalink
    file: PathBuf,
    /// Passes to run first, as `builtin.module(…)` or a comma-separated list
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pipeline: Option<String>,
    /// The function to run [default: main, or else the only public function]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The program's language
    #[arg(long, value_enum)]
    from: Option<Language>,
}

#[derive(Args, Clone, Copy)]
pub struct EngineFlags {
    /// What runs the program
    #[arg(long, value_enum, default_value = "wasm")]
    engine: Engine,
    /// The most threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Language {
    /// MLIR in any dialect, StableHLO among them
    #[value(alias = "stablehlo")]
    Mlir,
    /// What `jax.make_jaxpr` prints
    Jaxpr,
}

/// Reads a program in the language that was asked for, or else in the one that it seems to be in.
pub fn parse<'c>(
    ctx: &'c Context,
    source: terrace::Source,
    from: Option<Language>,
) -> Result<Module<'c>, Vec<terrace::Error>> {
    let language = match from {
        Some(Language::Mlir) => terrace::Language::Mlir,
        Some(Language::Jaxpr) => terrace::Language::Jaxpr,
        None => terrace::Language::of(source),
    };
    Module::parse_as(ctx, source, language)
}

#[derive(ValueEnum, Clone, Copy)]
enum Engine {
    /// WebAssembly, in wasmtime's sandbox
    Wasm,
    /// This machine's code, from Cranelift
    Native,
    /// The reference interpreter
    Interp,
}

/// A program, with what the flags or its link say about it.
pub struct Program {
    pub text: Text,
    pub from: Option<Language>,
    pub pipeline: String,
    pub entry: Option<String>,
    pub arguments: Vec<String>,
    pub attachments: Vec<terrace::link::Attachment>,
}

impl ProgramFlags {
    pub fn read(self) -> Outcome<Program> {
        let (name, mut link) = match as_url(&self.file) {
            Some(url) => ("<link>".into(), Link::from_url(url).map_err(|error| Failure(error.render("", "")))?),
            None => {
                Text::read(&self.file).map(|Text { name, text }| (name, Link { source: text, ..Link::default() }))?
            }
        };
        if self.entry.is_some() && self.entry != link.entry {
            (link.arguments, link.attachments) = Default::default();
        }
        let (pipeline, entry) = (self.pipeline.unwrap_or(link.pipeline), self.entry.or(link.entry));
        Ok(Program {
            text: Text { name, text: link.source },
            from: self.from,
            pipeline,
            entry,
            arguments: link.arguments,
            attachments: link.attachments,
        })
    }
}

impl Program {
    /// The module as it was read.
    pub fn parse<'c>(&self, ctx: &'c Context) -> Outcome<Module<'c>> {
        parse(ctx, self.text.source(), self.from).map_err(|errors| Failure(self.text.render(&errors)))
    }

    /// The module after the user's passes.
    pub fn module<'c>(&self, ctx: &'c Context, threads: usize) -> Outcome<Module<'c>> {
        let pipeline = read_pipeline(&self.pipeline)?;
        let mut module = self.parse(ctx)?;
        module
            .transform(&pipeline, &mut PassManager { threads, ..PassManager::default() })
            .map_err(|error| self.text.blame(error))?;
        Ok(module)
    }

    pub fn kernel<'c>(&self, ctx: &'c Context, flags: EngineFlags, sink: Sink) -> Outcome<Kernel<'c>> {
        Kernel::compile(self.module(ctx, flags.threads())?, self.entry.as_deref(), flags.engine(), sink)
            .map_err(|error| self.text.blame(error))
    }
}

impl EngineFlags {
    pub fn engine(self) -> terrace::Engine {
        match self.engine {
            Engine::Wasm => terrace::Engine::Wasm,
            Engine::Native => terrace::Engine::Native,
            Engine::Interp => terrace::Engine::Interpreter,
        }
    }

    pub fn threads(self) -> usize {
        self.threads.map_or_else(all_cores, NonZeroUsize::get)
    }

    /// The flag that selects this engine.
    pub fn engine_flag(self) -> String {
        format!("--engine={}", self.engine.to_possible_value().expect("no engine is hidden").get_name())
    }
}

pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}

fn as_url(argument: &Path) -> Option<&str> {
    argument.to_str().filter(|text| (text.contains("://") || text.starts_with('#')) && !argument.exists())
}

/// A context for running, in which every refusal and trap has a line: a `loc(…)` that names none is passed over.
pub fn context() -> Context {
    let mut ctx = terrace::context();
    ctx.takes_location = |ctx, location| location.position(ctx).is_some();
    ctx
}
