//! The messages between the page and its workers. Every request is complete in itself, so a worker can be
//! replaced at any moment.

use serde::{Deserialize, Serialize};
use terrace::Stage;
use terrace::host::{Manifest, Signature, Trap};

use crate::span::Span;

/// Asks the compiler for a program's stages, and for the text of one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompileRequest {
    /// Changes whenever the source or the pipeline does. The compiler keeps its work until then.
    pub revision: u32,
    /// The program.
    pub source: String,
    /// The user's passes.
    pub pipeline: String,
    /// What to list. By default, that is the first stage that changed anything.
    pub selection: Option<Selection>,
    /// Whether to list a stage as a diff against the one before.
    pub compare: bool,
}

/// The compiler's answer to a [`CompileRequest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompileReply {
    /// The request's revision.
    pub revision: u32,
    /// What became of the program.
    pub compilation: Compilation,
    /// The text that was asked for, unless there are no stages.
    pub listing: Option<Listing>,
}

/// What became of a program.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// Errors and warnings.
    pub problems: Vec<Problem>,
    /// The stages that were reached, starting with the input.
    pub stages: Vec<Stage>,
    /// The compiled program, if every stage succeeded.
    pub kernel: Option<Kernel>,
    /// How long compiling took.
    pub milliseconds: f64,
}

/// A diagnostic, ready to be shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where it is.
    pub place: Place,
}

/// How bad a [`Problem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Severity {
    /// The program cannot be compiled or run.
    Error,
    /// The program may not do what was meant.
    Warning,
    /// A remark.
    Info,
}

/// Where a [`Problem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// In the source.
    Source(Span),
    /// In the pipeline.
    Pipeline,
    /// Nowhere that can be pointed at.
    Unknown,
}

/// Something that can be listed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Selection {
    /// The stage with this index. In a request, an index past the last stage stands for the WebAssembly.
    Stage(usize),
    /// The final WebAssembly.
    Wasm,
}

/// The text of a stage or of the WebAssembly, perhaps as a diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// What is listed.
    pub selection: Selection,
    /// The text. In a diff, it has the removed lines too.
    pub text: String,
    /// The zero-based lines that the stage added.
    pub added: Vec<usize>,
    /// The zero-based lines that the stage removed.
    pub removed: Vec<usize>,
}

/// A compiled program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The WebAssembly module.
    #[serde(with = "serde_bytes")]
    pub wasm: Vec<u8>,
    /// Its entry points, and the texts that its code refers to.
    pub manifest: Manifest,
}

/// Asks the runner to call a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRequest {
    /// The program.
    pub kernel: Kernel,
    /// The function.
    pub entry: Signature,
    /// A literal for each argument. A blank or missing one is generated.
    pub arguments: Vec<String>,
}

/// What the runner reports: any amount of printed text, then the end of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunReply {
    /// The program printed this.
    Printed(String),
    /// The function returned.
    Returned(Returned),
    /// The function could not be called, or it trapped.
    Failed(Trap),
}

/// The outcome of a call that returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Returned {
    /// The results, and the final contents of the buffers that it may have written.
    pub values: Vec<Value>,
    /// How long the call took.
    pub milliseconds: f64,
}

/// A result, as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// Which result or argument it is.
    pub name: String,
    /// Its type.
    pub type_name: String,
    /// Its elements.
    pub text: String,
}
