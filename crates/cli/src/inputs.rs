//! Where a run's arguments come from.

use std::path::{Path, PathBuf};

use clap::Args;
use terrace::arrays::{as_arguments, read_npy, read_npz};
use terrace::host::{Array, Signature};

use crate::Outcome;
use crate::files::{cannot, report};
use crate::program::Program;

#[derive(Args)]
pub struct InputFlags {
    /// The arguments, by position (arr_0, arr_1, …) or by name; scalars are 0-d arrays
    #[arg(long, value_name = "FILE.npz", conflicts_with = "arguments")]
    inputs: Option<PathBuf>,
    /// The next argument: a literal such as 3 or [[1, 2], [3, 4]], or a .npy file
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// The arguments, and the key that each came in by.
pub struct Inputs {
    pub keys: Vec<String>,
    pub arrays: Vec<Array>,
}

impl InputFlags {
    /// If the flags give nothing, the arguments are those of the link that the program came from.
    pub fn read(&self, signature: &Signature, program: &Program) -> Outcome<Inputs> {
        let keys = signature.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        if let Some(path) = &self.inputs {
            return from_archive(path, signature);
        }
        if self.arguments.is_empty() {
            if program.arguments.is_empty() && program.attachments.is_empty() && !signature.parameters.is_empty() {
                report("note: no inputs were given, so they are generated from seed 0\n");
            }
            return Ok(Inputs {
                keys,
                arrays: terrace::link::inputs(signature, &program.arguments, &program.attachments)?,
            });
        }
        signature.check_count(self.arguments.len())?;
        let read = |(text, parameter): (&String, &terrace::host::Parameter)| match text.ends_with(".npy") {
            true => {
                std::fs::File::open(text).and_then(read_npy).map_err(|error| cannot("read", Path::new(text), error))
            }
            false => Ok(parameter.parse(text)?),
        };
        let arrays: Vec<_> = self.arguments.iter().zip(&signature.parameters).map(read).collect::<Outcome<_>>()?;
        signature.check(&arrays)?;
        Ok(Inputs { keys, arrays })
    }
}

fn from_archive(path: &Path, signature: &Signature) -> Outcome<Inputs> {
    let stored = std::fs::read(path).and_then(|bytes| read_npz(&bytes)).map_err(|error| cannot("read", path, error))?;
    let (keys, arrays) = as_arguments(stored, signature).map_err(|message| format!("{}: {message}", path.display()))?;
    Ok(Inputs { keys, arrays })
}
