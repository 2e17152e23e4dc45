//! A program on its way from text to machine form.

use terrace_dialects::func::FuncOp;
use terrace_dialects::memref::GlobalOp;
use terrace_frontends::{History, Translation, jaxpr, loopy, tirx};
use terrace_host::{Element, Manifest, Place, Signature, Trap, choose_entry};
use terrace_ir::parse::{Source, parse_module};
use terrace_ir::pass::{Observer, PassManager, Pipeline, Registry, Step};
use terrace_ir::print::{PrintOptions, print};
use terrace_ir::{Context, Diagnostic, Error, Ir, Operation, Position, Result, Severity, SymbolTables, verify};
use terrace_passes::{Target, interface};
use terrace_wasm::{Encoding, Features, MAX_MEMORY};

use crate::Language;

/// The most bytes of source text.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

/// Reads a pipeline of any of Terrace's passes.
pub fn parse_pipeline(text: &str) -> Result<Pipeline> {
    Pipeline::parse(text, &terrace_passes::REGISTRY)
}

/// What runs a kernel.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Engine {
    /// WebAssembly, in wasmtime's sandbox.
    Wasm,
    /// This machine's code, from Cranelift.
    Native,
    /// The reference interpreter.
    Interpreter,
}

/// How to read a program.
#[derive(Clone, Default, Debug)]
pub struct ReadOptions {
    /// Its language, if that is not left to its name and its text.
    pub language: Option<Language>,
    /// The element types of the inputs, by name or as `arr_0`, `arr_1`, …. They settle those that a Loopy script leaves open.
    pub types: Vec<(String, Element)>,
}

impl ReadOptions {
    /// The language that a source is read in.
    pub fn language_of(&self, source: Source) -> Language {
        self.language.unwrap_or_else(|| Language::of(source))
    }
}

/// The forms that a Python script's program takes before it is IR.
pub fn history(source: Source, options: &ReadOptions) -> History {
    let refusal = |message: &str| {
        let start = Position { file: source.name.into(), line: source.first_line, column: 1 };
        Diagnostic::error(message).at(Some(start))
    };
    let failure = match (within_limit(source), options.language_of(source)) {
        (Err(error), _) => error,
        (_, Language::Tirx) => return tirx::history(source, &tirx::Registry::standard()),
        (_, Language::Loopy) => {
            let types = options.types.iter().filter_map(|(name, element)| Some((name.clone(), dtype(*element)?)));
            return loopy::history(source, &loopy::Options { types: types.collect() });
        }
        (_, other) => refusal(&format!("this is {}, not a TVM or Loopy script", other.name())),
    };
    History { failure: Some(failure), ..History::default() }
}

fn dtype(element: Element) -> Option<tirx::tree::Dtype> {
    let kind = match element {
        Element::Bool => return Some(tirx::tree::Dtype::BOOL),
        Element::BF16 => "bfloat",
        Element::Complex64 | Element::Complex128 => "complex",
        _ if element.is_float() => "float",
        _ if element.is_signed() => "int",
        _ => "uint",
    };
    tirx::tree::Dtype::parse(&format!("{kind}{}", 8 * element.size()))
}

/// A verified module. Cloning one is cheap.
#[derive(Clone)]
pub struct Module<'c> {
    /// The storage.
    pub ir: Ir<'c>,
    /// The `builtin.module` in it.
    pub root: Operation,
}

impl<'c> Module<'c> {
    /// Reads and verifies a program, in the language that its name or its text suggests.
    pub fn parse(ctx: &'c Context, source: Source) -> Result<Self, Vec<Error>> {
        Self::read(ctx, source, &ReadOptions::default()).map(|(module, _)| module)
    }

    /// Reads and verifies a program, and gives the remarks on how it was read.
    pub fn read(ctx: &'c Context, source: Source, options: &ReadOptions) -> Result<(Self, Vec<Error>), Vec<Error>> {
        let translation = match options.language_of(source) {
            Language::Mlir | Language::StableHlo => return Ok((Self::parse_mlir(ctx, source)?, Vec::new())),
            Language::Jaxpr => within_limit(source)
                .and_then(|()| jaxpr::translate(ctx, source, &jaxpr::Registry::standard(), &Default::default())),
            Language::Tirx | Language::Loopy => history(source, options).translate(ctx, source.name),
        };
        let Translation { ir, root, remarks, .. } = translation.map_err(|error| vec![error])?;
        Ok((Self { ir, root }, remarks))
    }

    /// Reads and verifies MLIR, without linking the front ends.
    pub fn parse_mlir(ctx: &'c Context, source: Source) -> Result<Self, Vec<Error>> {
        within_limit(source).map_err(|error| vec![error])?;
        let (ir, root) = parse_module(ctx, source)?;
        verify(&ir, root).map(|()| Self { ir, root })
    }

    /// Its text.
    pub fn print(&self, options: &PrintOptions) -> String {
        print(&self.ir, self.root, options)
    }

    /// Runs passes.
    pub fn transform(&mut self, pipeline: &Pipeline, manager: &mut PassManager<'_, 'c>) -> Result {
        manager.run(&mut self.ir, self.root, pipeline)
    }

    /// The public functions that have a body.
    pub fn public_functions(&self) -> Vec<FuncOp> {
        interface::public_functions(&self.ir, self.root)
    }

    /// Makes one function the only entry point: the one that is wanted, even if it is private, or
    /// else `main`, or else the only public one.
    pub fn select_entry(&mut self, wanted: Option<&str>) -> Result<(FuncOp, Signature)> {
        let ir = &mut self.ir;
        let mut functions: Vec<_> = self.root.children(ir).filter_map(|op| op.cast::<FuncOp>(ir)).collect();
        functions.retain(|function| !function.is_external(ir));
        if wanted.is_none() || interface::is_exported(ir, self.root) {
            functions = interface::public_functions(ir, self.root);
        }
        let names: Vec<_> = functions.iter().map(|&function| interface::entry_name(ir, function)).collect();
        let entry = functions[choose_entry(&names, wanted).map_err(Diagnostic::error)?];
        // A global without contents is another module's if it is public, but only uninitialised if it is private.
        let is_own = |op: &Operation| !op.cast::<GlobalOp>(ir).is_some_and(|global| global.is_external(ir));
        let public = self.root.children(ir).filter(|op| op.symbol_name(ir).is_some() && op.is_public(ir));
        for symbol in public.filter(is_own).collect::<Vec<_>>() {
            ir.set_attribute(symbol, "sym_visibility", "private");
        }
        ir.remove_attribute(entry, "sym_visibility");
        Ok((entry, interface::signature(ir, entry, &mut SymbolTables::default())?))
    }

    /// Optimises the module and takes it down to machine form. Every public function becomes an
    /// entry point; one that a host cannot call gets a warning among the manager's remarks.
    pub fn lower(&mut self, target: Target, manager: &mut PassManager<'_, 'c>) -> Result<Manifest> {
        self.lower_with(&terrace_passes::REGISTRY, target, manager)
    }

    pub(crate) fn lower_with(
        &mut self,
        passes: &Registry,
        target: Target,
        manager: &mut PassManager<'_, 'c>,
    ) -> Result<Manifest> {
        let mut symbols = SymbolTables::default();
        let mut entries = Vec::new();
        for function in self.public_functions() {
            match interface::signature(&self.ir, function, &mut symbols) {
                Ok(signature) => entries.push(signature),
                Err(refusal) => manager.remarks.push(Box::new(Diagnostic { severity: Severity::Warning, ..*refusal })),
            }
        }
        terrace_passes::lower(&mut self.ir, self.root, target, passes, manager)?;
        Ok(Manifest { entries, sites: interface::sites(&self.ir, self.root) })
    }

    /// Defines the runner utilities that it declares and spells out its prints, which is all that the interpreter needs done.
    pub fn link_runtime(&mut self) -> Result {
        self.transform(&parse_pipeline("stablehlo-expand-prints, link-runtime")?, &mut lowering_manager())
    }

    /// The passes that [`Module::lower`] would change it with, as a pipeline.
    pub fn suggest_pipeline(mut self, target: Target) -> Result<String> {
        let mut changes = Changes { revision: self.ir.revision(), steps: Vec::new() };
        self.lower(target, &mut PassManager { observer: Some(&mut changes), ..lowering_manager() })?;
        Ok(format!("builtin.module({})", changes.steps.join(",")))
    }

    /// Lowers the module, and encodes it as WebAssembly for any engine. The loader makes use of what one has besides.
    pub fn into_wasm(self, manager: &mut PassManager<'_, 'c>) -> Result<(Vec<u8>, Manifest)> {
        self.into_portable(&terrace_passes::REGISTRY, manager)
    }

    pub(crate) fn into_portable(
        mut self,
        passes: &Registry,
        manager: &mut PassManager<'_, 'c>,
    ) -> Result<(Vec<u8>, Manifest)> {
        let manifest = self.lower_with(passes, Target::Wasm, manager)?;
        Ok((terrace_wasm::encode_portable(&self.ir, self.root, &manifest)?, manifest))
    }

    /// Lowers the module, and encodes it as WebAssembly for wasmtime with these features.
    pub fn into_wasm_for(
        mut self,
        features: Features,
        manager: &mut PassManager<'_, 'c>,
    ) -> Result<(Vec<u8>, Manifest)> {
        let manifest = self.lower(Target::Wasmtime, manager)?;
        Ok((terrace_wasm::encode(&self.ir, self.root, &manifest, MAX_MEMORY, features)?.bytes, manifest))
    }

    pub(crate) fn encode(
        &mut self,
        passes: &Registry,
        memory: u64,
        features: Features,
        manager: &mut PassManager<'_, 'c>,
    ) -> Result<(Encoding, Manifest)> {
        let manifest = self.lower_with(passes, Target::Wasm, manager)?;
        Ok((terrace_wasm::encode(&self.ir, self.root, &manifest, memory, features)?, manifest))
    }
}

impl<'c> From<Translation<'c>> for Module<'c> {
    fn from(Translation { ir, root, .. }: Translation<'c>) -> Self {
        Self { ir, root }
    }
}

fn within_limit(source: Source) -> Result {
    let refusal =
        || Diagnostic::error(format_args!("{} is larger than the limit of {MAX_SOURCE_BYTES} bytes", source.name));
    if source.text.len() > MAX_SOURCE_BYTES { Err(refusal()) } else { Ok(()) }
}

/// Lists the passes that change something.
struct Changes {
    revision: u64,
    steps: Vec<String>,
}

impl Observer<'_> for Changes {
    fn after(&mut self, ir: &Ir, _: Operation, step: &Step) {
        if std::mem::replace(&mut self.revision, ir.revision()) != ir.revision() {
            self.steps.push(step.to_string());
        }
    }
}

/// A manager for Terrace's own lowering, whose passes are only checked in development.
pub fn lowering_manager<'o, 'c>() -> PassManager<'o, 'c> {
    PassManager { verify_each: cfg!(debug_assertions), ..PassManager::default() }
}

/// A trap as a diagnostic.
pub fn diagnose(trap: Trap) -> Error {
    Diagnostic::error(trap.message).at(trap.place.map(|Place(file, line, column)| Position { file, line, column }))
}
