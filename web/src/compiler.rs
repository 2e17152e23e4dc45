//! The compiler worker: keeps a [`Session`] for the latest revision, and prints its stages when asked.
//!
//! It comes in two editions. The page starts with the one that is quicker to download, and changes to the
//! full one when a request is beyond that.

use terrace::ir::pass::{Pipeline, Registry};
use terrace::{Message, Session, Source};

use crate::diff::{self, Diff};
use crate::protocol::{
    Compilation, CompileReply, CompileRequest, Kernel, Listing, Place, Problem, Selection, Severity,
};
use crate::span::Span;
use crate::worker;

/// What messages call the program.
const FILE: &str = "source";

/// What an edition can do. The linker leaves out what it does not name.
#[derive(Clone, Copy)]
pub struct Edition {
    /// The passes that a pipeline may have.
    pub passes: &'static Registry,
    /// Prints WebAssembly. Only the full edition has this.
    pub wasm_text: Option<fn(&Session) -> Option<String>>,
}

/// Answers each request, with `None` if it is beyond this edition.
pub fn serve(edition: Edition) {
    let mut latest: Option<Compiled> = None;
    worker::serve(move |request: CompileRequest| {
        let is_full = edition.wasm_text.is_some();
        if !is_full && Pipeline::parse(&request.pipeline, edition.passes).is_err() {
            return worker::reply(&None::<CompileReply>);
        }
        latest.take_if(|compiled| compiled.revision != request.revision);
        let Compiled { revision, session, compilation } = latest.get_or_insert_with(|| compile(&request, edition));
        let selection = select(session, &request);
        let reply = (is_full || selection != Some(Selection::Wasm)).then(|| {
            let listing = selection.and_then(|selection| list(session, selection, request.compare, edition));
            CompileReply { revision: *revision, compilation: compilation.clone(), listing }
        });
        worker::reply(&reply);
    });
}

struct Compiled {
    revision: u32,
    session: Session,
    compilation: Compilation,
}

fn compile(request: &CompileRequest, edition: Edition) -> Compiled {
    let start = worker::now();
    let session = Session::with_passes(Source::new(FILE, &request.source), &request.pipeline, edition.passes);
    let compilation = Compilation {
        milliseconds: worker::now() - start,
        problems: session.messages.iter().map(|message| problem(message, &request.source)).collect(),
        stages: session.stages.clone(),
        kernel: session.wasm.clone().map(|(wasm, manifest)| Kernel { wasm, manifest }),
    };
    Compiled { revision: request.revision, session, compilation }
}

fn problem(message: &Message, source: &str) -> Problem {
    let severity = match message.severity.as_str() {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        _ => Severity::Info,
    };
    let place = match message.position {
        _ if message.is_in_pipeline => Place::Pipeline,
        Some((line, column)) => Place::Source(Span::of_token(source, line, column)),
        None => Place::Unknown,
    };
    // The editor takes the place of the rendered excerpts, which are the indented lines.
    let notes = message.rendered.lines().skip(message.message.lines().count()).filter(|line| !line.starts_with(' '));
    Problem { severity, place, message: notes.fold(message.message.clone(), |text, note| format!("{text}\n{note}")) }
}

fn select(session: &Session, request: &CompileRequest) -> Option<Selection> {
    let stages = &session.stages;
    let last = stages.len().checked_sub(1)?;
    Some(match request.selection {
        None => Selection::Stage((1..=last).find(|&index| stages[index].is_changed).unwrap_or(0)),
        Some(Selection::Stage(index)) if index <= last => Selection::Stage(index),
        Some(_) if session.wasm.is_some() => Selection::Wasm,
        Some(_) => Selection::Stage(last),
    })
}

fn list(session: &Session, selection: Selection, compare: bool, edition: Edition) -> Option<Listing> {
    let plain = |text| Diff { text, ..Diff::default() };
    let Diff { text, added, removed } = match selection {
        Selection::Stage(index @ 1..) if compare && session.stages[index].is_changed => {
            diff::compare(&session.stage_text(index - 1)?, &session.stage_text(index)?)
        }
        Selection::Stage(index) => plain(session.stage_text(index)?),
        Selection::Wasm => plain(edition.wasm_text?(session)?),
    };
    Some(Listing { selection, text, added, removed })
}
