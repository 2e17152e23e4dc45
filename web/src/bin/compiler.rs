//! The compiler worker: keeps a [`Session`] for the latest revision, and prints its stages when asked.

use terrace::{Message, Session, Source};
use terrace_web::diff::{self, Diff};
use terrace_web::protocol::{
    Compilation, CompileReply, CompileRequest, Kernel, Listing, Place, Problem, Selection, Severity,
};
use terrace_web::span::Span;
use terrace_web::worker;

/// What messages call the program.
const FILE: &str = "source";

fn main() {
    let mut latest: Option<Compiled> = None;
    worker::serve(move |request: CompileRequest| {
        latest.take_if(|compiled| compiled.revision != request.revision);
        let Compiled { revision, session, compilation } = latest.get_or_insert_with(|| compile(&request));
        let listing = list(session, &request);
        worker::reply(&CompileReply { revision: *revision, compilation: compilation.clone(), listing });
    });
}

struct Compiled {
    revision: u32,
    session: Session,
    compilation: Compilation,
}

fn compile(request: &CompileRequest) -> Compiled {
    let start = worker::now();
    let session = Session::new(Source::new(FILE, &request.source), &request.pipeline);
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

fn list(session: &Session, request: &CompileRequest) -> Option<Listing> {
    let stages = &session.stages;
    let last = stages.len().checked_sub(1)?;
    let selection = match request.selection {
        None => Selection::Stage((1..=last).find(|&index| stages[index].is_changed).unwrap_or(0)),
        Some(Selection::Stage(index)) if index <= last => Selection::Stage(index),
        Some(_) if session.wasm.is_some() => Selection::Wasm,
        Some(_) => Selection::Stage(last),
    };
    let plain = |text| Diff { text, ..Diff::default() };
    let Diff { text, added, removed } = match selection {
        Selection::Stage(index @ 1..) if request.compare && stages[index].is_changed => {
            diff::compare(&session.stage_text(index - 1)?, &session.stage_text(index)?)
        }
        Selection::Stage(index) => plain(session.stage_text(index)?),
        Selection::Wasm => plain(session.wasm_text()?),
    };
    Some(Listing { selection, text, added, removed })
}
