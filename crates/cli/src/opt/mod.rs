//! `terrace opt`, which takes `mlir-opt`'s flags.

mod dump;
mod expected;
mod passes;
mod timing;

use std::path::PathBuf;

use clap::{ArgAction, Args};
use terrace::ir::pass::{PassManager, Pipeline};
use terrace::ir::print::PrintOptions;
use terrace::ir::{Context, Severity};
use terrace::{Error, Module, Source, Target, lowering_manager};

use self::dump::{DumpFlags, Dumper};
pub use self::passes::gather_passes;
use self::timing::Timer;
use crate::files::{self, Text};
use crate::program::Language;
use crate::{Failure, Outcome};

const SPLIT_MARKER: &str = "// -----";

/// Reads a program, runs passes on it, and prints it as MLIR
#[derive(Args)]
#[command(args_override_self = true, after_help = passes::EXAMPLES, after_long_help = passes::help())]
pub struct Opt {
    /// The program; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where the result goes
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Passes to run, as `builtin.module(…)` or a comma-separated list. Each pass is also a flag of its own
    #[arg(long, alias = "pipeline", value_name = "TEXT", allow_hyphen_values = true)]
    pass_pipeline: Vec<String>,
    /// Go on through the optimiser and the lowering, down to machine form for WebAssembly
    #[arg(long)]
    lower: bool,
    /// Print the passes that are still needed to run the result, in place of the result
    #[arg(long, conflicts_with = "lower")]
    suggest_pipeline: bool,
    /// Say why passes left things alone
    #[arg(long)]
    remarks: bool,
    /// The program's language
    #[arg(long, value_enum)]
    from: Option<Language>,
    /// Let operations, types and attributes of unknown dialects through
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Treat the parts between lines of `// -----` as separate modules
    #[arg(long)]
    split_input_file: bool,
    /// Check the diagnostics against comments such as `// expected-error @+1 {{text}}`
    #[arg(long)]
    verify_diagnostics: bool,
    /// Verify the IR after each pass
    #[arg(long, action = ArgAction::Set, default_value = "true", default_missing_value = "true", num_args = 0..=1, require_equals = true, value_parser = clap::builder::BoolishValueParser::new())]
    verify_each: bool,
    /// Say how long each pass took, on one thread
    #[arg(long, conflicts_with = "DumpFlags")]
    mlir_timing: bool,
    /// Use one thread
    #[arg(long)]
    mlir_disable_threading: bool,
    #[command(flatten)]
    print: PrintFlags,
    #[command(flatten)]
    dump: DumpFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Printing")]
struct PrintFlags {
    /// Print every operation in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Print `{...}` for each region
    #[arg(long)]
    mlir_print_skip_regions: bool,
    /// Leave out the contents of attributes with more elements than this
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Leave out resources that are longer than this
    #[arg(long, value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<usize>,
}

impl Opt {
    pub fn run(self) -> Outcome {
        let pipeline = files::read_pipeline(&self.pass_pipeline.join(", "))?;
        let (text, mut ctx) = (Text::read(&self.file)?, terrace::context());
        ctx.allow_unregistered_dialects = self.allow_unregistered_dialect;
        let (mut outputs, mut is_failure) = (Vec::new(), false);
        for source in if self.split_input_file { split(text.source()) } else { vec![text.source()] } {
            let mut diagnostics = Vec::new();
            outputs.push(self.process(&ctx, source, &pipeline, &mut diagnostics).unwrap_or_default());
            if self.verify_diagnostics {
                diagnostics = expected::mismatches(source, diagnostics);
            }
            files::report(&text.render(&diagnostics));
            is_failure |= diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        }
        if !is_failure || self.output.as_os_str() == "-" {
            let joined =
                if outputs.len() == 1 { outputs.remove(0) } else { outputs.join(&format!("{SPLIT_MARKER}\n")) };
            files::write(&self.output, joined.as_bytes())?;
        }
        if is_failure { Err(Failure(String::new())) } else { Ok(()) }
    }

    fn process(
        &self,
        ctx: &Context,
        source: Source,
        pipeline: &Pipeline,
        diagnostics: &mut Vec<Error>,
    ) -> Option<String> {
        let (mut module, remarks) = Module::read(ctx, source, &Language::options(self.from))
            .map_err(|errors| diagnostics.extend(errors))
            .ok()?;
        diagnostics.extend(remarks);
        let options = self.print.options();
        let (mut dumper, mut timer) = (Dumper::new(&self.dump, &options), self.mlir_timing.then(Timer::default));
        let mut manager = PassManager {
            verify_each: self.verify_each,
            threads: if self.mlir_disable_threading { 1 } else { terrace::all_cores() },
            observer: dumper.as_mut().map(|dumper| dumper as _).or(timer.as_mut().map(|timer| timer as _)),
            ..lowering_manager()
        };
        let outcome = module
            .transform(pipeline, &mut manager)
            .and_then(|()| if self.lower { module.lower(Target::Wasm, &mut manager).map(drop) } else { Ok(()) });
        diagnostics
            .extend(manager.remarks.into_iter().filter(|remark| self.remarks || remark.severity != Severity::Remark));
        files::report(&timer.map(Timer::report).unwrap_or_default());
        outcome.map_err(|error| diagnostics.push(error)).ok()?;
        let text =
            if self.suggest_pipeline { module.suggest_pipeline(Target::Wasm) } else { Ok(module.print(&options)) };
        text.map(|text| text + "\n").map_err(|error| diagnostics.push(error)).ok()
    }
}

impl PrintFlags {
    fn options(&self) -> PrintOptions {
        PrintOptions {
            generic: self.mlir_print_op_generic,
            debug_info: self.mlir_print_debuginfo,
            local_scope: self.mlir_print_local_scope,
            skip_regions: self.mlir_print_skip_regions,
            elide_elements_over: self.mlir_elide_elementsattrs_if_larger,
            elide_resources_over: self.mlir_elide_resource_strings_if_larger,
        }
    }
}

/// The parts between the markers. A comment of more dashes is not a marker.
fn split(whole: Source<'_>) -> Vec<Source<'_>> {
    let markers = whole.text.match_indices(SPLIT_MARKER).map(|(start, _)| start..start + SPLIT_MARKER.len());
    let markers = markers.filter(|marker| !whole.text[marker.end..].starts_with('-'));
    let (mut start, mut first_line) = (0, whole.first_line);
    let part = |marker: std::ops::Range<usize>| {
        let source = Source { text: &whole.text[start..marker.start], first_line, ..whole };
        (start, first_line) = (marker.end, first_line + source.text.matches('\n').count() as u32);
        source
    };
    markers.chain(std::iter::once(whole.text.len()..whole.text.len())).map(part).collect()
}
