//! The ways to see a script's stage that the IR has no counterpart of.

use serde::{Deserialize, Serialize};
use terrace_frontends::tirx::passes::{LOWER_BLOCKS, run_passes};
use terrace_frontends::tirx::tree::{Field, Loc, Module};
use terrace_frontends::tirx::{self, Difference, Registry, TreeOptions};
use terrace_frontends::{Form, loopy};
use terrace_ir::parse::Source;
use terrace_ir::{Diagnostic, Result};
use terrace_pictures::{Instruction, Picture, draw_instructions};

use super::script::line_operation;
use super::{Listing, Session};

/// Which fields of a tree are shown, and how. Each has selectors, with commas or spaces between them.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Selectors {
    /// The fields to write on their node's line.
    pub fold: String,
    /// The fields to give lines of their own.
    pub expand: String,
    /// The fields to leave out.
    pub hide: String,
}

/// What a tree is compared with.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Counterpart {
    /// The tree of this stage.
    Stage(usize),
    /// That of this script, or this JSON, as it is read.
    Text(String),
}

/// Texts in rows and columns.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    /// A sentence about them.
    pub caption: String,
    /// The headings, and then the rest.
    pub rows: Vec<Vec<String>>,
}

impl Session {
    /// A stage's tree, with a field to a line.
    pub fn tree_listing(&self, stage: usize, selectors: &Selectors) -> Result<Listing> {
        let words = |text: &str| text.replace(',', " ").split_whitespace().map(String::from).collect();
        let [fold, expand, hide] = [&selectors.fold, &selectors.expand, &selectors.hide].map(|text| words(text));
        let options = TreeOptions { fold, expand, hide, ..TreeOptions::default() };
        Ok(tirx::format_tree(&self.tree(stage)?.reflect(), &options).into())
    }

    /// A stage's tree as TIRx saves it. TIRx has no blocks, so those are lowered first.
    pub fn json_listing(&self, stage: usize) -> Result<Listing> {
        let json = tirx::save_json(&run_passes(self.tree(stage)?, &[&LOWER_BLOCKS])?.reflect());
        Ok(json.lines().map(|line| (line.into(), None)).collect())
    }

    /// Whether a stage's tree is structurally equal to another, and if not, what each has where they first differ.
    pub fn equality(&self, stage: usize, other: &Counterpart) -> Result<Table> {
        let (name, other) = match other {
            Counterpart::Stage(other) => (format!("Stage {other}"), self.tree(*other)?.reflect()),
            Counterpart::Text(text) => {
                ("The other".into(), tirx::read(Source::new("other", text), &Registry::standard())?.0.reflect())
            }
        };
        let Some(Difference { path, sides, locations }) = tirx::first_difference(&self.tree(stage)?.reflect(), &other)
        else {
            let caption = "They are structurally equal: at most the names of variables differ.".into();
            return Ok(Table { caption, rows: Vec::new() });
        };
        let line = |loc: &Loc| loc.position().map_or(String::new(), |position| position.line.to_string());
        let names = ["This stage".into(), name].into_iter();
        let rows = names.zip(&locations).zip(sides).map(|((name, loc), side)| vec![name, line(loc), side]);
        let headings = ["Tree", "Line", "What it has there"].map(String::from).into();
        Ok(Table {
            caption: format!("They first differ at `{path}`."),
            rows: [headings].into_iter().chain(rows).collect(),
        })
    }

    /// The graph of a stage's instructions.
    pub fn dependency_picture(&self, stage: usize) -> Result<Picture> {
        let instruction = |loopy::Node { id, text, line, dependencies }| Instruction {
            id,
            text,
            operation: line.map(line_operation),
            dependencies,
        };
        draw_instructions(&self.kernel(stage)?.dependency_graph().into_iter().map(instruction).collect::<Vec<_>>())
    }

    /// The arguments of a stage's kernel.
    pub fn argument_table(&self, stage: usize) -> Result<Table> {
        let caption =
            "What the script does not declare is inferred. Types that are still open are settled by `preprocess`."
                .into();
        Ok(Table { caption, rows: self.kernel(stage)?.argument_table() })
    }

    fn kernel(&self, stage: usize) -> Result<&loopy::Kernel> {
        match self.form(stage) {
            Ok(Form::Kernel(program)) => Ok(program.entry()),
            _ => Err(Diagnostic::error(format_args!("stage {stage} is not a Loopy kernel"))),
        }
    }

    fn tree(&self, stage: usize) -> Result<&Module> {
        let tree = self.form(stage).ok().and_then(Form::tree);
        tree.ok_or_else(|| Diagnostic::error(format_args!("stage {stage} is not a TIRx tree")))
    }
}
