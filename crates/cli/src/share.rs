//! `terrace share`.

use clap::Args;
use terrace::Link;

use crate::program::ProgramFlags;
use crate::{Outcome, files};

/// Prints a permalink that opens a program in the playground. The link holds it all; nothing is uploaded
#[derive(Args)]
pub struct Share {
    #[command(flatten)]
    program: ProgramFlags,
    /// The next argument, as a literal such as 3 or [[1, 2], [3, 4]]
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    arguments: Vec<String>,
    /// The playground's address
    #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
    base: String,
}

impl Share {
    /// The program is not checked, since one with an error is often just what people want to show.
    pub fn run(self) -> Outcome {
        let program = self.program.read()?;
        files::read_pipeline(&program.pipeline)?;
        let (arguments, attachments) = if self.arguments.is_empty() {
            (program.arguments, program.attachments)
        } else {
            (self.arguments, Vec::new())
        };
        let link = Link {
            source: program.text.text.clone(),
            pipeline: program.pipeline,
            entry: program.entry,
            arguments,
            attachments,
            ..Link::default()
        };
        files::print(link.to_url(&self.base).map_err(|error| program.text.blame(error))? + "\n")
    }
}
