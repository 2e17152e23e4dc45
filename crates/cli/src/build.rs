//! `terrace build`.

use std::path::PathBuf;

use clap::Args;
use terrace::ir::Severity;
use terrace::wasm::{loader_script, loader_types};
use terrace::{all_cores, lowering_manager};

use crate::program::ProgramFlags;
use crate::{Outcome, files};

/// Compiles a program's public functions to a kernel that runs without Terrace
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    program: ProgramFlags,
    /// OUT.wasm, or OUT.mjs for a JavaScript loader with its .wasm and its .d.mts beside it
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    output: PathBuf,
}

impl Build {
    pub fn run(self) -> Outcome {
        let (program, ctx) = (self.program.read()?, crate::program::context());
        let mut module = program.transform(program.parse(&ctx)?, all_cores())?;
        if program.entry.is_some() || module.public_functions().is_empty() {
            module.select_entry(program.entry.as_deref()).map_err(|error| program.text.blame(error))?;
        }
        let mut manager = lowering_manager();
        let (bytes, manifest) = module.into_wasm(&mut manager).map_err(|error| program.text.blame(error))?;
        files::report(
            &program.text.render(manager.remarks.iter().filter(|remark| remark.severity != Severity::Remark)),
        );
        manifest.entries.first().ok_or_else(|| "there is no function that a host can call".to_string())?;
        let wasm = self.output.with_extension("wasm");
        files::write(&wasm, &bytes)?;
        if wasm != self.output {
            files::write(&self.output.with_extension("d.mts"), loader_types(&manifest).as_bytes())?;
            files::write(
                &self.output,
                loader_script(&wasm.file_name().unwrap_or_default().to_string_lossy()).as_bytes(),
            )?;
        }
        Ok(())
    }
}

fn output_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "wasm" || extension == "mjs");
    Some(text.into()).filter(is_known).ok_or("it must end in .wasm or .mjs")
}
