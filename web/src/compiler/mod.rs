//! The compiler worker: keeps a [`Session`] for the latest program, and answers questions about it.
//!
//! It comes in three [editions](Edition). The page starts with the one that is quickest to download, which answers
//! only what this file does, and changes to another when a question is beyond that.

mod inspect;
mod scripts;
mod trial;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use serde_bytes::ByteBuf;
use terrace::assist::{Assistant, Explanation};
use terrace::host::{Element, Manifest};
use terrace::session::{Message, Settings};
use terrace::wasm::{Encoding, Features, loader_script, loader_types};
use terrace::{Language, Session, Source, is_essential};

use crate::machine::{Code, MEMORY_LIMIT};
use crate::protocol::{
    Advice, Answer, Compilation, Download, Edition, FILE, Help, Kernel, Outcome, Problem, Program, Question, Report,
    Request, Task,
};
use crate::span::{Span, Units, byte_after};
use crate::{threads, worker};

/// Serves the page with the dialects of loops over buffers, and the commonest passes.
pub fn serve_essentials() {
    serve(Settings::essential(), |compiler, question| {
        let Program { source, pipeline } = &compiler.program;
        let needed = match &question {
            Question::Assist(_, text, _) if edition_for(text) == Edition::Full => Edition::Full,
            Question::Assist(..) => Edition::Essential,
            _ if compiler.session.get().is_some() => Edition::Essential,
            _ if compiler.settings.items(pipeline).is_err() => edition_for(source).max(Edition::Full),
            _ => edition_for(source),
        };
        if needed == Edition::Essential { compiler.answer(&question).ok_or(Edition::Full) } else { Err(needed) }
    });
}

/// Serves the page with everything but the Python front ends.
pub fn serve_without_python() {
    serve(Settings::without_python(), |compiler, question| {
        let needs_python = match &question {
            Question::Aspect(..) => true,
            Question::Judge(exercise) if edition_for(&exercise.starter.source) == Edition::Python => true,
            _ => compiler.session.get().is_none() && edition_for(&compiler.program.source) == Edition::Python,
        };
        if needs_python { Err(Edition::Python) } else { Ok(inspect::answer(compiler, question)) }
    });
}

/// Serves the page with everything.
pub fn serve_all() {
    serve(Settings::full(), |compiler, question| {
        Ok(match question {
            Question::Aspect(stage, aspect) => scripts::show(compiler.session(), stage, &aspect),
            _ => inspect::answer(compiler, question),
        })
    });
}

/// The first edition that reads a text.
fn edition_for(text: &str) -> Edition {
    match Language::detect(text) {
        Language::Mlir if is_essential(text) => Edition::Essential,
        Language::Mlir | Language::StableHlo | Language::Jaxpr => Edition::Full,
        Language::Tirx | Language::Loopy => Edition::Python,
    }
}

fn serve(settings: Settings, answer: fn(&Compiler, Question) -> Result<Outcome, Edition>) {
    let features = Features { shared: threads::are_available(), ..settings.features };
    let settings = Settings { clock: worker::now, memory: MEMORY_LIMIT, features, ..settings };
    let mut compiler = Compiler { settings, program: Program::default(), types: Vec::new(), session: OnceCell::new() };
    let is_race = |question: &Question| matches!(question, Question::Race(..));
    worker::serve(is_race, move |Request { task, question }| {
        if let Some(Task { program, types }) = task {
            compiler = Compiler { settings, program, types, session: OnceCell::new() };
        }
        answer(&compiler, question).map_or_else(Report::Beyond, Report::Done)
    });
}

struct Compiler {
    settings: Settings,
    program: Program,
    types: Vec<(String, Element)>,
    session: OnceCell<Session>,
}

impl Compiler {
    fn session_with(&self, pipeline: &str) -> Session {
        Session::with(self.settings, Source::new(FILE, &self.program.source), &self.types, pipeline)
    }

    fn session(&self) -> &Session {
        self.session.get_or_init(|| self.session_with(&self.program.pipeline))
    }

    fn answer(&self, question: &Question) -> Option<Outcome> {
        let answer = match *question {
            Question::Compile => Ok(Answer::Compilation(Rc::new(self.compile()))),
            Question::Listing { stage, against } => self
                .session()
                .comparison(against.unwrap_or(stage), stage)
                .map(|listing| Answer::Listing(listing.into())),
            Question::Rewrites { stage, number } => self.session().rewrites(stage, number).map(Answer::Rewrites),
            Question::Family(focus) => Ok(Answer::Family(self.session().family(focus))),
            Question::Kernel(stage) => {
                self.session().compile_stage(stage, MEMORY_LIMIT).map(|code| Answer::Kernel(self.kernel(&code)))
            }
            Question::Items => self.settings.items(&self.program.pipeline).map(Answer::Items),
            Question::Assist(help, ref text, offset) => Ok(Answer::Advice(self.advise(help, text, offset))),
            Question::Download(download) => self.file(download),
            _ => return None,
        };
        Some(answer.map_err(Into::into))
    }

    fn compile(&self) -> Compilation {
        let (start, session, source) = (worker::now(), self.session(), &self.program.source);
        let problem = |Message { severity, message, is_in_pipeline, position }| {
            let span = position.filter(|_| !is_in_pipeline).map(|position| Span::of_token(source, position));
            Problem { severity, message, span, is_in_pipeline }
        };
        Compilation {
            milliseconds: worker::now() - start,
            language: Language::detect(source),
            problems: session.messages.iter().cloned().map(problem).collect(),
            stages: session.stages.clone(),
            opening_stage: session.opening_stage(),
            kernel: session.wasm.as_ref().map(|code| self.kernel(code)),
        }
    }

    fn kernel(&self, compiled: &(Encoding, Manifest)) -> Kernel {
        let mut code = Code::new(compiled);
        self.session().name_parameters(&mut code.manifest.entries);
        Kernel { code: Rc::new(worker::encode(&code).into()), size: code.wasm.len(), entries: code.manifest.entries }
    }

    fn advise(&self, help: Help, text: &str, offset: usize) -> Advice {
        let text = if Language::detect(text).is_mlir() { text } else { return Advice::Explanation(None) };
        let (ctx, offset, mut units) = (self.settings.context(), byte_after(text, offset), Units::new(text));
        let (assistant, mut place) =
            (Assistant::new(&ctx, text), |bytes: Range<usize>| units.before(bytes.start)..units.before(bytes.end));
        match help {
            Help::Explain => {
                Advice::Explanation(assistant.explain(offset).map(|own| Explanation { place: place(own.place), ..own }))
            }
            Help::Refer => Advice::References(assistant.references(offset).into_iter().map(place).collect()),
            Help::Complete => Advice::Completions(assistant.complete(offset)),
        }
    }

    fn file(&self, download: Download) -> terrace::Result<Answer> {
        const WASM: &str = "kernel.wasm";
        let session = self.session();
        let kernel = || session.build_stage(session.last_user_stage());
        let (name, bytes) = match download {
            Download::Stage(stage) => {
                let text = session.listing(stage)?.text;
                (format!("stage-{stage}.{}", session.stages[stage].kind.extension()), text.into())
            }
            Download::Wasm => (WASM.into(), kernel()?.0),
            Download::Loader => ("kernel.mjs".into(), loader_script(WASM).into()),
            Download::Types => ("kernel.d.mts".into(), loader_types(&kernel()?.1).into()),
        };
        Ok(Answer::File(name, ByteBuf::from(bytes)))
    }
}
