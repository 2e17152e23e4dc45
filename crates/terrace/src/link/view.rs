//! What the playground was showing when a link was made.

use serde::{Deserialize, Serialize};

use crate::session::{Focus, Selectors};

/// The state of the playground's panels.
#[derive(Clone, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    /// How the selected stage is shown.
    pub tab: Tab,
    /// The stage that it is compared with, if not the one before.
    pub against: Option<usize>,
    /// Which rewrite, function, loop nest or step the tab shows, from 0.
    pub position: u64,
    /// Whether a picture keeps its size, even if it does not fit.
    pub is_full_size: bool,
    /// Which fields of a tree are shown, and how.
    pub selectors: Selectors,
    /// The script that a tree is compared with, if it is not another stage.
    pub counterpart: String,
    /// The operation whose family is lit.
    pub focus: Option<Focus>,
    /// Whether the timeline has the passes that changed nothing.
    pub shows_unchanged: bool,
    /// Whether the pipeline is shown as a list too.
    pub shows_list: bool,
    /// What is shown about running.
    pub panel: Panel,
    /// What is run.
    pub runs: Runs,
    /// How arrays are shown, if not as suits their sizes.
    pub layout: Option<Layout>,
    /// The pipeline that the user's is timed against.
    pub rival: String,
    /// The lesson that is open.
    pub lesson: Option<LessonSource>,
    /// The number of the exercise that is being worked on, from 0.
    pub exercise: Option<usize>,
}

/// A way to show a stage, or what the last one becomes.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tab {
    /// Its text against that of another stage.
    #[default]
    Diff,
    /// Its text.
    Ir,
    /// A TIRx tree, whose nodes fold.
    Tree,
    /// That tree as JSON.
    Json,
    /// Where that tree first differs from another.
    Equality,
    /// The graph of a Loopy kernel's instructions.
    Dependencies,
    /// The table of that kernel's arguments.
    Arguments,
    /// Each rewrite of its pass.
    Rewrites,
    /// A function's control-flow graph.
    ControlFlow,
    /// A function's dataflow graph.
    Dataflow,
    /// A loop nest's iteration space.
    Iterations,
    /// The interpreter, a step at a time.
    Step,
    /// The WebAssembly.
    Wasm,
    /// Cranelift's IR.
    Native,
    /// Machine code for x86-64.
    X86,
    /// Machine code for AArch64.
    Aarch64,
    /// Machine code for RISC-V.
    Riscv,
}

/// What is shown about running.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Panel {
    /// The inputs and what became of them.
    #[default]
    Result,
    /// Whether each pass keeps the answer.
    Check,
    /// The times of two pipelines.
    Race,
}

/// What is run for the result.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runs {
    /// The program after the whole pipeline, as WebAssembly.
    #[default]
    Program,
    /// The selected stage, as WebAssembly.
    Stage,
    /// The selected stage, in the interpreter.
    Interpreter,
}

/// How arrays are shown.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// In rows and columns.
    Table,
    /// As colours.
    HeatMap,
    /// As literals.
    Text,
}

/// Where a lesson comes from.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LessonSource {
    /// It is the playground's own lesson of this name.
    BuiltIn(String),
    /// It is this Markdown.
    Text(String),
}
