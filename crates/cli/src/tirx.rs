//! `terrace tirx`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use terrace::ir::Severity;
use terrace::tirx::passes::LOWER_BLOCKS;
use terrace::tirx::tree::{Field, Module};
use terrace::tirx::{Difference, TreeOptions, first_difference, format_tree, print_script, save_json};
use terrace::{Diagnostic, Error};

use crate::files::{self, Text};
use crate::program::{Language, Program};
use crate::{Failure, Outcome, stages};

/// Prints, saves, draws and compares the TIRx trees of TVM and Loopy scripts
#[derive(Subcommand)]
pub enum Tirx {
    /// Prints a program as a TIRx script
    Script(Conversion),
    /// Saves a program as TIRx's JSON
    Json(Conversion),
    /// Draws a program's tree
    Tree {
        #[command(flatten)]
        conversion: Conversion,
        #[command(flatten)]
        fields: FieldFlags,
    },
    /// Checks that two programs are the same up to renaming, or gives the path of their first difference
    Equal {
        /// One program: a file, `-` for standard input, or a permalink
        left: PathBuf,
        /// The other
        right: PathBuf,
        #[command(flatten)]
        tree: TreeFlags,
    },
}

#[derive(Args)]
pub struct Conversion {
    /// The program: a file, `-` for standard input, or a permalink
    file: PathBuf,
    /// Where the result goes
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    tree: TreeFlags,
}

#[derive(Args)]
pub struct TreeFlags {
    /// The stage to take, as `terrace stages` numbers or names it [default: the first tree]
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// The language to read
    #[arg(long, value_enum)]
    from: Option<Language>,
}

#[derive(Args)]
pub struct FieldFlags {
    /// Fields to write on their node's line, such as `indices` or `For.step`
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    fold: Vec<String>,
    /// Fields to give lines of their own
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    expand: Vec<String>,
    /// Fields to leave out
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    hide: Vec<String>,
    /// How many levels to show
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Show the fields that have their usual value too
    #[arg(long)]
    show_defaults: bool,
}

impl Tirx {
    pub fn run(self) -> Outcome {
        let (text, conversion) = match self {
            Self::Script(conversion) => (print_script(&conversion.for_tirx()?).text, conversion),
            Self::Json(conversion) => (save_json(&conversion.for_tirx()?.reflect()), conversion),
            Self::Tree { conversion, fields: FieldFlags { fold, expand, hide, max_depth, show_defaults } } => {
                let (_, module) = conversion.tree.read(&conversion.file)?;
                let options = TreeOptions { fold, expand, hide, max_depth, show_defaults };
                (format_tree(&module.reflect(), &options).text, conversion)
            }
            Self::Equal { left, right, tree } => return compare([tree.read(&left)?, tree.read(&right)?]),
        };
        files::write(&conversion.output, text.as_bytes())
    }
}

impl Conversion {
    /// The tree for TIRx itself to read. That has no blocks, so they are lowered unless a stage was chosen.
    fn for_tirx(&self) -> Outcome<Module> {
        let (text, module) = self.tree.read(&self.file)?;
        let lowered = if self.tree.stage.is_none() { LOWER_BLOCKS.apply(&module) } else { Ok(None) };
        let Some(lowered) = lowered.map_err(|error| text.blame(error))? else { return Ok(module) };
        files::report("note: TIRx has no blocks, so they are lowered; `--stage tree` keeps them\n");
        Ok(lowered)
    }
}

impl TreeFlags {
    /// A tree that is reached is given even if the script cannot be taken further.
    fn read(&self, file: &Path) -> Outcome<(Text, Module)> {
        let program = Program::open(file, self.from)?;
        let history = stages::follow(&program);
        let module = match &self.stage {
            Some(name) => (stages::named(&history, name, &program)?.into_iter().find_map(|(_, step)| step.form.tree()))
                .ok_or_else(|| format!("the stage `{name}` of {} is not a TIRx tree", program.text.name))?,
            None => history
                .steps
                .iter()
                .find_map(|step| step.form.tree())
                .ok_or_else(|| stages::lacking(&history, "tree", &program))?,
        };
        Ok((program.text, module.clone()))
    }
}

fn compare([(left_text, left), (right_text, right)]: [(Text, Module); 2]) -> Outcome {
    let Some(Difference { path, sides, locations }) = first_difference(&left.reflect(), &right.reflect()) else {
        return files::print("equal\n");
    };
    let mut failure = Failure::from(format!("the trees differ at {path}"));
    for ((text, side), location) in [left_text, right_text].iter().zip(sides).zip(locations) {
        let remark = Diagnostic::error(format_args!("{} has {side}", text.name)).at(location.position());
        failure.0 += &text.render([&Error::new(Diagnostic { severity: Severity::Remark, ..*remark })]);
    }
    Err(failure)
}
