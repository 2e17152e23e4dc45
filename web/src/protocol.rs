//! The messages between the page and its workers. A question needs nothing but the program that it is about,
//! so a worker can be replaced at any moment.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use terrace::assist::{Completion, Explanation};
use terrace::check::Checked;
use terrace::host::{Element, Signature, Trap};
use terrace::interpreter::Pause;
use terrace::link::{Attachment, LessonSource, Tab};
use terrace::pictures::{Kind, Picture, Subject};
use terrace::session::{Counterpart, Family, Focus, Listing, Offer, PipelineItem, Rewrites, Selectors, Table};
use terrace::{Error, Language, Stage};

use crate::lesson::{Exercise, Lesson};
use crate::sheet::Sheet;
use crate::span::Span;

/// What messages call the program.
pub const FILE: &str = "source";

/// What is compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// The text.
    pub source: Rc<String>,
    /// The passes to run before Terrace's own.
    pub pipeline: String,
}

/// A program, and what else its compilation depends on.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    /// The program.
    pub program: Program,
    /// The type of each argument that came from a file, for a script that leaves its types open.
    pub types: Vec<(String, Element)>,
}

/// What is called, and with what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The function, if it is not the default.
    pub entry: Option<String>,
    /// A literal for each argument. A blank or missing one is generated.
    pub literals: Vec<String>,
    /// The arguments that came from files.
    pub attachments: Rc<Vec<Attachment>>,
}

impl Call {
    /// A call of `to` with the arguments that this gives, under the same names, to `from`.
    pub fn moved(&self, from: &Signature, to: &Signature) -> Self {
        let literal = |name| self.literals.get(from.position(name)?).cloned();
        let attachment = |file: &Attachment| {
            Some(Attachment { position: to.position(&from.parameters.get(file.position)?.name)?, ..file.clone() })
        };
        Self {
            entry: self.entry.clone(),
            literals: to.parameters.iter().map(|own| literal(&own.name).unwrap_or_default()).collect(),
            attachments: Rc::new(self.attachments.iter().filter_map(attachment).collect()),
        }
    }
}

/// What the page sends.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// What to compile, unless that is as in an earlier request or is not needed.
    pub task: Option<Task>,
    /// What the page wants to know.
    pub question: Question,
}

/// Something to find out. A number is that of a stage.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "a variant's comment covers its fields")]
pub enum Question {
    /// What becomes of the program?
    Compile,
    /// What is the text of a stage, perhaps against that of another?
    Listing { stage: usize, against: Option<usize> },
    /// What is this aspect of a script's stage?
    Aspect(usize, Aspect),
    /// What does one rewrite of a stage's pass do?
    Rewrites { stage: usize, number: usize },
    /// Who are the relatives of an operation?
    Family(Focus),
    /// What does a stage compile to, without the user's later passes?
    Kernel(usize),
    /// What are the passes in the pipeline?
    Items,
    /// What can be said about this place, in UTF-16 code units, of an editor's text?
    Assist(Help, String, usize),
    /// What is in this file for the user to keep?
    Download(Download),
    /// What is the WebAssembly, as text?
    Wasm,
    /// What would Cranelift be given?
    NativeForm,
    /// What does this lesson say?
    Lesson(LessonSource),
    /// Which arguments does this NumPy file hold? A lone array is for the first of the `free` positions that it fits.
    /// If it `sets_types`, only its shape has to fit.
    Arrays { name: String, bytes: ByteBuf, signature: Signature, free: Vec<usize>, sets_types: bool },
    /// Which passes would change the last stage of the user's pipeline?
    Offers,
    /// What does one function or loop nest of a stage look like?
    Picture { kind: Kind, stage: usize, subject: usize, call: Call },
    /// What values are there after this many steps of the interpreter?
    Pause { stage: usize, at: u64, call: Call },
    /// What does the interpreter make of a stage?
    Interpret(usize, Call),
    /// Does each pass keep the answer?
    Check(Call),
    /// How fast is the program, and how fast with this other pipeline?
    Race(String, Call),
    /// Which goals of an exercise does the program meet?
    Judge(Rc<Exercise>),
    /// What does a [`Kernel`]'s code return?
    Run(Rc<ByteBuf>, Call),
    /// What does Cranelift make of the answer to [`Question::NativeForm`]?
    Native(Rc<Listing>, Tab),
}

/// A way to see a script's stage.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aspect {
    /// Its tree.
    Tree(Selectors),
    /// That tree as JSON.
    Json,
    /// Where that tree first differs from another.
    Equality(Counterpart),
    /// The graph of its kernel's instructions.
    Dependencies,
    /// The table of that kernel's arguments.
    Arguments,
}

/// An edition of the compiler worker. Each can do all that those before it can, and takes longer to download.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Edition {
    /// It has the dialects of loops over buffers, and the commonest passes.
    Essential,
    /// It has all but the Python front ends.
    Full,
    /// It has those too.
    Python,
}

/// What an editor asks about a place.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Help {
    /// What is here?
    Explain,
    /// Where is it defined and used?
    Refer,
    /// What could be typed here?
    Complete,
}

/// A file that the user can keep.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Download {
    /// The text of a stage.
    Stage(usize),
    /// The WebAssembly module.
    Wasm,
    /// The JavaScript that loads it.
    Loader,
    /// The loader's TypeScript declarations.
    Types,
}

/// What a worker sends.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// It has loaded. Until then it would miss requests.
    Ready,
    /// The program printed this.
    Printed(String),
    /// The question is dealt with.
    Done(Outcome),
    /// The question is for this edition of the compiler.
    Beyond(Edition),
    /// It should be replaced once it has dealt with the question, to free its memory.
    Spent,
    /// It has to be replaced, for this reason.
    Broken(String),
}

/// An answer, or why there is none.
pub type Outcome = Result<Answer, Failure>;

/// The answer to a [`Question`].
#[derive(Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is named after its question, or after what it holds")]
pub enum Answer {
    Compilation(Rc<Compilation>),
    Listing(Rc<Listing>),
    Table(Table),
    Rewrites(Rewrites),
    Family(Family),
    Kernel(Kernel),
    Items(Vec<PipelineItem>),
    Advice(Advice),
    File(String, ByteBuf),
    Lesson(Lesson),
    Attachments(Vec<Attachment>),
    Offers(Vec<Offer>),
    Picture(Drawing),
    Pause(Box<Paused>),
    Returned(Returned),
    Checked(Vec<Checked>),
    Race(Race),
    Verdicts(Vec<Result<(), String>>),
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// The line of the source, and the byte within it.
    pub position: Option<(u32, u32)>,
}

/// What became of a program.
#[derive(Default, Serialize, Deserialize)]
pub struct Compilation {
    /// What its source is written in.
    pub language: Language,
    /// Errors, warnings and remarks.
    pub problems: Vec<Problem>,
    /// The stages that were reached, starting with the source.
    pub stages: Vec<Stage>,
    /// The one to show unless another is chosen.
    pub opening_stage: usize,
    /// Its code, if every stage succeeded.
    pub kernel: Option<Kernel>,
    /// How long all that took.
    pub milliseconds: f64,
}

/// A diagnostic, ready to be shown.
#[derive(Clone, Serialize, Deserialize)]
pub struct Problem {
    /// `error`, `warning` or `remark`.
    pub severity: String,
    /// What is wrong.
    pub message: String,
    /// Where it is in the source.
    pub span: Option<Span>,
    /// Whether it is in the pipeline instead.
    pub is_in_pipeline: bool,
}

/// A compiled program.
#[derive(Serialize, Deserialize)]
pub struct Kernel {
    /// Its entry points.
    pub entries: Vec<Signature>,
    /// The size of its WebAssembly module.
    pub size: usize,
    /// That module and what it takes to call it, encoded, since the page only passes them on.
    pub code: Rc<ByteBuf>,
}

/// The answer to a [`Help`], whose places count UTF-16 code units.
#[derive(Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is named after what it holds")]
pub enum Advice {
    Explanation(Option<Explanation>),
    References(Vec<std::ops::Range<usize>>),
    Completions(Vec<Completion>),
}

/// A picture, and what else could be drawn.
#[derive(Serialize, Deserialize)]
pub struct Drawing {
    /// The functions, or the loop nests.
    pub subjects: Vec<Subject>,
    /// The position of the one that is drawn.
    pub shown: usize,
    /// Its picture, or why it has none.
    pub picture: Result<Picture, String>,
}

/// The interpreter between two steps.
#[derive(Serialize, Deserialize)]
pub struct Paused {
    /// Its state.
    pub pause: Pause,
    /// The name of each of its values.
    pub names: Vec<String>,
    /// The IR that it runs.
    pub listing: Listing,
    /// The line of that, from 0, which comes next.
    pub line: Option<usize>,
}

/// The outcome of a call that returned.
#[derive(Serialize, Deserialize)]
pub struct Returned {
    /// The start of each argument, by which the user sees what was generated.
    pub arguments: Vec<String>,
    /// The results, and the final contents of the buffers that it may have written.
    pub sheets: Vec<Rc<Sheet>>,
    /// How many more of those there are.
    pub omitted: usize,
    /// How long the call took.
    pub milliseconds: f64,
    /// How many threads it had.
    pub threads: usize,
}

/// Two pipelines, timed by turns.
#[derive(Serialize, Deserialize)]
pub struct Race {
    /// For each, several measurements of one call in milliseconds, in ascending order.
    pub times: [Vec<f64>; 2],
    /// How many threads each had.
    pub threads: [usize; 2],
    /// Whether both gave the same values, to the bit.
    pub agree: bool,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, position: None }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let terrace::session::Message { message, position, is_in_pipeline, .. } =
            terrace::session::Message::new(&error, FILE);
        Self { message, position: position.filter(|_| !is_in_pipeline) }
    }
}

impl From<Trap> for Failure {
    fn from(trap: Trap) -> Self {
        terrace::diagnose(trap).into()
    }
}
