//! `terrace run`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use terrace::Module;
use terrace::arrays::write_npz;
use terrace::check::{Check, Verdict};

use crate::Outcome;
use crate::files::{self, cannot};
use crate::inputs::{Given, InputFlags, Inputs};
use crate::program::{EngineFlags, Program, ProgramFlags};

/// Lowers whatever is left of a program, runs it, and prints its results
#[derive(Args)]
#[command(
    after_help = "Examples:\n  terrace run dot.mlir --arg '[1, 2]' --arg '[3, 4]'\n  terrace run softmax.tir.py --arg rows=2 --arg cols=5\n  terrace run gemm.mlir --engine native --inputs in.npz --outputs out.npz"
)]
pub struct Run {
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    inputs: InputFlags,
    /// Write the results and each buffer's final contents here, and print only what the program does
    #[arg(long, value_name = "FILE.npz")]
    outputs: Option<PathBuf>,
    /// Run the program after every pass too, and name the first that changes its answer
    #[arg(long)]
    check_passes: bool,
}

impl Run {
    pub fn run(self) -> Outcome {
        let (mut program, given, ctx) = (self.program.read()?, self.inputs.read()?, crate::program::context());
        given.settle_types(&mut program);
        let module = program.parse(&ctx)?;
        let checked = self.check_passes.then(|| check(&program, &module, given.clone(), self.engine)).transpose()?;
        let mut kernel = program.compile(module, self.engine, Arc::new(|text| _ = files::print(text)))?;
        let checked = checked.filter(|inputs| kernel.signature().check(&inputs.arrays).is_ok());
        let inputs = checked.map_or_else(|| given.complete(kernel.signature(), &program), Ok)?;
        let (outputs, signature) =
            (kernel.call(&inputs.arrays).map_err(|error| program.text.blame(error))?, kernel.signature());
        let Some(path) = &self.outputs else {
            let show = |(name, array): (&str, &terrace::host::Array)| {
                files::print(format!(
                    "{name}: {} ={}{array}\n",
                    array.type_name(),
                    if array.shape.len() > 1 { "\n" } else { " " }
                ))
            };
            return outputs.shown(signature).try_for_each(show);
        };
        let result_keys: Vec<_> = (0..outputs.results.len()).map(|position| format!("result_{position}")).collect();
        let buffers = inputs
            .keys
            .iter()
            .zip(&outputs.arguments)
            .zip(&signature.parameters)
            .filter(|(_, parameter)| parameter.shape.is_some());
        let arrays = result_keys.iter().zip(&outputs.results).chain(buffers.map(|(entry, _)| entry));
        files::write(
            path,
            &write_npz(arrays.map(|(key, array)| (key.as_str(), array)))
                .map_err(|error| cannot("write", path, error))?,
        )
    }
}

/// Reports on each stage, and returns the inputs that it used.
fn check(program: &Program, module: &Module, given: Given, engine: EngineFlags) -> Outcome<Inputs> {
    let (pipeline, entry) = (files::read_pipeline(&program.pipeline)?, program.entry.as_deref());
    let (_, signature) = module.clone().select_entry(entry).map_err(|error| program.text.blame(error))?;
    let inputs = given.complete(&signature, program)?;
    let check = Check { entry, pipeline: &pipeline, engine: engine.engine(), inputs: &inputs.arrays };
    for stage in check.run_on(module.clone(), engine.threads()).map_err(|error| program.text.blame(error))? {
        if let Verdict::Changed(_) = stage.verdict {
            return Err(stage.to_string().into());
        }
        files::report(&format!("note: {stage}\n"));
    }
    Ok(inputs)
}
