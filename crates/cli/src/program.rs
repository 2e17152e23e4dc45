//! The flags and steps that the commands which compile a program have in common.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use terrace::host::Signature;
use terrace::ir::Context;
use terrace::ir::pass::PassManager;
use terrace::{Kernel, Link, Module, ReadOptions, Sink, all_cores};

use crate::files::{self, Text, read_pipeline};
use crate::{Failure, Outcome};

#[derive(Args)]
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
    /// A TVM script, or TIRx's JSON
    #[value(alias = "tvm")]
    Tirx,
    /// A Python script that makes a Loopy kernel
    Loopy,
}

impl Language {
    /// How to read a program in the language that was asked for, or else in the one that it seems to be in.
    pub fn options(from: Option<Self>) -> ReadOptions {
        let language = from.map(|from| match from {
            Self::Mlir => terrace::Language::Mlir,
            Self::Jaxpr => terrace::Language::Jaxpr,
            Self::Tirx => terrace::Language::Tirx,
            Self::Loopy => terrace::Language::Loopy,
        });
        ReadOptions { language, ..ReadOptions::default() }
    }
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
    pub options: ReadOptions,
    pub pipeline: String,
    pub entry: Option<String>,
    pub arguments: Vec<String>,
    pub attachments: Vec<terrace::link::Attachment>,
}

impl ProgramFlags {
    pub fn read(self) -> Outcome<Program> {
        let mut program = Program::open(&self.file, self.from)?;
        if self.entry.is_some() && self.entry != program.entry {
            (program.arguments, program.attachments) = Default::default();
        }
        let (pipeline, entry) = (self.pipeline.unwrap_or(program.pipeline), self.entry.or(program.entry));
        Ok(Program { pipeline, entry, ..program })
    }
}

impl Program {
    /// Reads a file, standard input or a permalink.
    pub fn open(file: &Path, from: Option<Language>) -> Outcome<Self> {
        let (name, link) = match as_url(file) {
            Some(url) => ("<link>".into(), Link::from_url(url).map_err(|error| Failure(error.render("", "")))?),
            None => Text::read(file).map(|Text { name, text }| (name, Link { source: text, ..Link::default() }))?,
        };
        let Link { source, pipeline, entry, arguments, attachments, .. } = link;
        let types = attachments.iter().map(|own| (format!("arr_{}", own.position), own.array.element)).collect();
        let options = ReadOptions { types, ..Language::options(from) };
        Ok(Self { text: Text { name, text: source }, options, pipeline, entry, arguments, attachments })
    }

    pub fn language(&self) -> terrace::Language {
        self.options.language_of(self.text.source())
    }

    /// The module as it was read. The remarks on that go to standard error.
    pub fn parse<'c>(&self, ctx: &'c Context) -> Outcome<Module<'c>> {
        let (module, remarks) = Module::read(ctx, self.text.source(), &self.options)
            .map_err(|errors| Failure(self.text.render(&errors)))?;
        files::report(&self.text.render(&remarks));
        Ok(module)
    }

    /// The signature of its entry point as it is read, if it can be read. Nothing is reported.
    pub fn signature(&self) -> Option<Signature> {
        let ctx = context();
        let (mut module, _) = Module::read(&ctx, self.text.source(), &self.options).ok()?;
        Some(module.select_entry(self.entry.as_deref()).ok()?.1)
    }

    /// Its module after the user's passes.
    pub fn transform<'c>(&self, mut module: Module<'c>, threads: usize) -> Outcome<Module<'c>> {
        module
            .transform(&read_pipeline(&self.pipeline)?, &mut PassManager { threads, ..PassManager::default() })
            .map_err(|error| self.text.blame(error))?;
        Ok(module)
    }

    pub fn compile<'c>(&self, module: Module<'c>, flags: EngineFlags, sink: Sink) -> Outcome<Kernel<'c>> {
        let threads = flags.threads();
        Kernel::compile_with_threads(
            self.transform(module, threads)?,
            self.entry.as_deref(),
            flags.engine(),
            sink,
            threads,
        )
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

    /// The flags for one of `jobs` that run at once. Each keeps two threads, so that its loops are still shared.
    pub fn shared_among(self, jobs: usize) -> Self {
        Self { threads: NonZeroUsize::new((self.threads() / jobs).max(2).min(self.threads())), ..self }
    }

    /// The flag that selects this engine.
    pub fn engine_flag(self) -> String {
        format!("--engine={}", self.engine.to_possible_value().expect("no engine is hidden").get_name())
    }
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
