//! `terrace share`.

use clap::Args;
use terrace::Link;

use crate::inputs::split_name;
use crate::program::{Program, ProgramFlags};
use crate::{Outcome, files};

/// Prints a permalink that opens a program in the playground. The link holds it all; nothing is uploaded
#[derive(Args)]
pub struct Share {
    #[command(flatten)]
    program: ProgramFlags,
    /// The next argument, or the one with a name, as a literal such as 3 or [[1, 2], [3, 4]]
    #[arg(long = "arg", value_name = "[NAME=]VALUE", allow_hyphen_values = true)]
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
            (in_order(&self.arguments, &program)?, Vec::new())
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

/// A literal for each parameter, as a link has them. Those without names stay as they are if they cannot be placed.
fn in_order(arguments: &[String], program: &Program) -> Outcome<Vec<String>> {
    let (names, literals): (Vec<_>, Vec<_>) = arguments.iter().map(|text| split_name(text)).unzip();
    let signature =
        program.signature().ok_or_else(|| "an argument can only be named if the program can be read".into());
    let positions = match signature.and_then(|signature| signature.place(&names)) {
        Err(_) if names.iter().all(Option::is_none) => return Ok(arguments.into()),
        positions => positions?,
    };
    let mut ordered = vec![String::new(); positions.iter().max().map_or(0, |last| last + 1)];
    positions.into_iter().zip(literals).for_each(|(position, literal)| ordered[position] = literal.into());
    Ok(ordered)
}
