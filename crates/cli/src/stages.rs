//! `terrace stages`.

use std::path::PathBuf;

use clap::Args;
use terrace::frontends::{History, Step};

use crate::inputs::InputFlags;
use crate::program::{Language, Program};
use crate::{Failure, Outcome, files};

/// Lists or prints the forms that a TVM or Loopy script's program takes before it is IR
#[derive(Args)]
pub struct Stages {
    /// The script: a file, `-` for standard input, or a permalink
    file: PathBuf,
    /// Print the stage with this number, or those with this name
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// Print every stage
    #[arg(long, conflicts_with = "stage")]
    all: bool,
    /// The script's language
    #[arg(long, value_enum)]
    from: Option<Language>,
    #[command(flatten)]
    inputs: InputFlags,
}

impl Stages {
    /// The stages of a script that fails are shown as far as it got, since they often say why.
    pub fn run(self) -> Outcome {
        let mut program = Program::open(&self.file, self.from)?;
        self.inputs.read()?.settle_types(&mut program);
        let history = follow(&program);
        let chosen = match &self.stage {
            Some(name) => named(&history, name, &program)?,
            None => history.steps.iter().enumerate().collect(),
        };
        let width = chosen.iter().map(|(_, step)| step.name.chars().count()).max().unwrap_or(0);
        let show = |&(number, Step { name, summary, line, form }): &(usize, &Step)| {
            let line = line.map_or(String::new(), |line| format!(" (line {line})"));
            match self.stage {
                None if !self.all => format!("{number:>2}  {name:width$}  {summary}{line}\n"),
                Some(_) if chosen.len() == 1 => form.listing().text,
                _ => format!("# Stage {number}: {name}{line}\n{}\n", form.listing().text),
            }
        };
        files::print(chosen.iter().map(show).collect::<String>())?;
        history.failure.map_or(Ok(()), |error| Err(program.text.blame(error)))
    }
}

/// A script's history. Its remarks go to standard error.
pub fn follow(program: &Program) -> History {
    let history = terrace::history(program.text.source(), &program.options);
    files::report(&program.text.render(&history.remarks));
    history
}

/// The stages that have a name or a number, with their numbers. There is at least one.
pub fn named<'h>(history: &'h History, name: &str, program: &Program) -> Outcome<Vec<(usize, &'h Step)>> {
    let is_meant = |&(number, step): &(usize, &Step)| step.name == name || name.parse() == Ok(number);
    let found: Vec<_> = history.steps.iter().enumerate().filter(is_meant).collect();
    if found.is_empty() { Err(lacking(history, &format!("stage `{name}`"), program)) } else { Ok(found) }
}

/// Why a history has no such thing: the script failed first, or it only has other stages.
pub fn lacking(history: &History, what: &str, program: &Program) -> Failure {
    let names: Vec<_> = history.steps.iter().map(|step| step.name.as_str()).collect();
    match &history.failure {
        Some(error) => program.text.blame(error.clone()),
        None => format!("{} has no {what}: its stages are `{}`", program.text.name, names.join("`, `")).into(),
    }
}
