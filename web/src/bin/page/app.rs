//! The page's state, and how each message changes it. The `view` module draws it.

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use terrace::Stage;
use terrace::host::Signature;
use terrace_web::document::{Document, Draft};
use terrace_web::examples::EXAMPLES;
use terrace_web::protocol::{
    CompileReply, CompileRequest, Kernel, Listing, Place, Problem, RunRequest, Selection, Severity,
};
use terrace_web::span::Span;
use wasm_bindgen::JsCast;
use yew::html::Scope;
use yew::prelude::*;

use crate::codemirror::{Editor, Viewer};
use crate::compiler::{self, Compiler};
use crate::runner::{self, Ending, Runner};
use crate::{address, storage, theme, view, window};

/// How long typing must pause before the program is compiled, in milliseconds.
const TYPING_PAUSE: u32 = 150;
/// How long the Share button says that it has copied the link, in milliseconds.
const COPIED_NOTICE: u32 = 2000;

/// Where the open document came from.
#[derive(Clone, Copy, PartialEq)]
pub enum Provenance {
    /// The example with this index, unedited.
    Example(usize),
    /// The draft with this id.
    Draft(u32),
    /// The page's address, unedited.
    Link,
}

/// A change to the document.
pub enum Edit {
    /// New source text.
    Source(String),
    /// A new pipeline.
    Pipeline(String),
    /// Another function to run.
    Entry(String),
    /// A new literal for the argument with this index.
    Argument(usize, String),
}

/// Everything that can happen to the page.
pub enum Message {
    /// The user changed the document.
    Edit(Edit),
    /// The user paused after a change.
    Paused,
    /// The page is about to be left.
    Leaving,
    /// The user, or a new address, asks for another document.
    Open(Provenance),
    /// The user asks for another listing.
    Select(Selection),
    /// The user switched the diff on or off.
    Compare(bool),
    /// The user asks for the place of a problem.
    Reveal(Place),
    /// The user pressed Run.
    Run,
    /// The user pressed Stop.
    Stop,
    /// The user pressed Share.
    Share,
    /// The link has been copied, or that is no longer news.
    Copied(bool),
    /// There is something to tell the user, or they have read it.
    Notice(Option<String>),
    /// News from the compiler.
    Compiler(compiler::Event),
    /// News from the runner.
    Runner(runner::Event),
}

/// The page.
pub struct App {
    /// What is being edited.
    pub document: Document,
    /// Where it came from.
    pub provenance: Provenance,
    /// The stored drafts, latest first.
    pub drafts: Vec<Draft>,
    /// The compiler's latest output.
    pub output: Output,
    /// What the user last asked to have listed.
    selection: Option<Selection>,
    /// Whether stages are listed as diffs.
    pub compare: bool,
    /// A message about the page itself rather than the program.
    pub notice: Option<String>,
    /// Present while the Share button says that it has copied the link.
    pub copied: Option<Timeout>,
    /// The compiler's worker.
    pub compiler: Compiler,
    /// The kernels' worker, and the latest run.
    pub runner: Runner,
    /// The elements that are not drawn by Yew alone.
    pub nodes: Nodes,
    /// Counts the changes to the source and the pipeline.
    revision: u32,
    /// Present from an edit until it is stored and compiled.
    typing: Option<Timeout>,
    /// Present from the first render on.
    editors: Option<(Editor, Viewer)>,
    _listeners: [EventListener; 3],
}

/// What the compiler has made of the document.
#[derive(Default)]
pub struct Output {
    /// The revision that was compiled.
    revision: Option<u32>,
    /// Its errors and warnings.
    pub problems: Vec<Problem>,
    /// Its compiled form.
    pub kernel: Option<Kernel>,
    /// How long compiling it took.
    pub milliseconds: f64,
    /// The stages of the latest revision that had any: text is often unreadable halfway through an edit.
    pub stages: Vec<Stage>,
    /// The listed one of those.
    pub listing: Option<Listing>,
    /// Whether `stages` and `listing` are of an earlier revision.
    pub stale: bool,
}

/// References to elements of the page.
#[derive(Default)]
pub struct Nodes {
    /// Holds the editor.
    pub source: NodeRef,
    /// Holds the viewer.
    pub listing: NodeRef,
    /// The pipeline's field.
    pub pipeline: NodeRef,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        theme::restore();
        let link = context.link();
        App {
            document: Document::default(),
            provenance: Provenance::Link,
            drafts: storage::drafts(),
            output: Output::default(),
            selection: None,
            compare: true,
            notice: None,
            copied: None,
            compiler: Compiler::new(link.callback(Message::Compiler)),
            runner: Runner::new(link.callback(Message::Runner)),
            nodes: Nodes::default(),
            revision: 0,
            typing: None,
            editors: None,
            _listeners: listen_to_window(link),
        }
    }

    fn rendered(&mut self, context: &Context<Self>, first_render: bool) {
        if !first_render {
            return;
        }
        let element = |node: &NodeRef| node.cast().expect("the page has been drawn");
        let link = context.link().clone();
        let on_edit = move |text| link.send_message(Message::Edit(Edit::Source(text)));
        self.editors =
            Some((Editor::new(&element(&self.nodes.source), on_edit), Viewer::new(&element(&self.nodes.listing))));
        context.link().send_message(Message::Open(Provenance::Link));
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let link = context.link();
        match message {
            Message::Edit(edit) => self.edit(edit, link),
            Message::Paused | Message::Run => {
                self.store();
                self.bring_up_to_date();
            }
            Message::Leaving => self.store(),
            Message::Open(provenance) => self.open(provenance),
            Message::Select(selection) => {
                self.selection = Some(selection);
                self.ask_compiler();
            }
            Message::Compare(compare) => {
                self.compare = compare;
                self.ask_compiler();
            }
            Message::Reveal(place) => self.reveal(place),
            Message::Stop => self.stop(),
            Message::Share => self.share(link),
            Message::Copied(copied) => {
                let link = link.clone();
                self.copied =
                    copied.then(|| Timeout::new(COPIED_NOTICE, move || link.send_message(Message::Copied(false))));
            }
            Message::Notice(notice) => self.notice = notice,
            Message::Compiler(event) => match self.compiler.handle(event) {
                Some(Ok(reply)) if reply.revision == self.revision => self.show(reply),
                Some(Err(reason)) => self.abandon(format!("the compiler broke down: {reason}")),
                _ => {}
            },
            Message::Runner(event) => {
                self.runner.handle(event);
                if !self.runner.is_running() {
                    self.mark_problems();
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }
}

impl App {
    /// Whether what is shown is about to change.
    pub fn is_busy(&self) -> bool {
        self.revision == 0 || self.typing.is_some() || self.compiler.is_busy() || self.runner.is_running()
    }

    /// The function to run: the chosen one, or else `main`, or else the first.
    pub fn entry(&self) -> Option<&Signature> {
        let entries = &self.output.kernel.as_ref()?.manifest.entries;
        let named = |name: &str| entries.iter().find(|entry| entry.name == name);
        self.document.entry.as_deref().and_then(named).or_else(|| named("main")).or(entries.first())
    }

    fn edit(&mut self, edit: Edit, link: &Scope<App>) {
        let document = &mut self.document;
        match edit {
            Edit::Source(source) => (document.source, self.revision) = (source, self.revision + 1),
            Edit::Pipeline(pipeline) => (document.pipeline, self.revision) = (pipeline, self.revision + 1),
            Edit::Entry(name) => (document.entry, document.arguments) = (Some(name), Vec::new()),
            Edit::Argument(index, literal) => {
                document.arguments.resize(document.arguments.len().max(index + 1), String::new());
                document.arguments[index] = literal;
            }
        }
        let link = link.clone();
        self.typing = Some(Timeout::new(TYPING_PAUSE, move || link.send_message(Message::Paused)));
    }

    /// Stores any edits as a draft.
    fn store(&mut self) {
        if self.typing.take().is_none() {
            return;
        }
        let id = match self.provenance {
            Provenance::Draft(id) => id,
            _ => (js_sys::Math::random() * f64::from(u32::MAX)) as u32,
        };
        self.provenance = Provenance::Draft(id);
        match storage::keep(Draft { id, document: self.document.clone() }) {
            Some(drafts) => self.drafts = drafts,
            None => {
                self.notice = Some("This browser will not store your draft. Use Share to keep it as a link.".into())
            }
        }
        // With a link still in the address, a reload would go back to the text before the edits.
        address::clear();
    }

    fn open(&mut self, provenance: Provenance) {
        // Storing a draft clears the address, so that is read first.
        let linked = (provenance == Provenance::Link).then(address::read).flatten();
        self.store();
        let (document, selection) = match (provenance, linked) {
            (Provenance::Link, Some(Ok(view))) => view,
            (Provenance::Link, unreadable) => {
                if self.revision == 0 {
                    self.open(self.drafts.first().map_or(Provenance::Example(0), |draft| Provenance::Draft(draft.id)));
                }
                if let Some(Err(reason)) = unreadable {
                    self.notice = Some(format!("The link could not be opened: {reason}. Your own text is untouched."));
                }
                return;
            }
            (Provenance::Example(index), _) => (EXAMPLES[index].document(), None),
            (Provenance::Draft(id), _) => match self.drafts.iter().find(|draft| draft.id == id) {
                Some(draft) => (draft.document.clone(), None),
                None => return,
            },
        };
        if provenance != Provenance::Link {
            address::clear();
        }
        // The editor has one kind of line break, and positions in it must be positions in the source.
        self.document = Document { source: document.source.replace("\r\n", "\n").replace('\r', "\n"), ..document };
        (self.provenance, self.selection, self.notice, self.output) = (provenance, selection, None, Output::default());
        self.revision += 1;
        self.runner.clear();
        if let Some((editor, viewer)) = &self.editors {
            editor.open(&self.document.source);
            viewer.clear();
        }
        self.ask_compiler();
    }

    /// Runs the program, first compiling it if it has changed.
    fn bring_up_to_date(&mut self) {
        if self.output.revision == Some(self.revision) { self.run() } else { self.ask_compiler() }
    }

    fn ask_compiler(&mut self) {
        self.compiler.ask(CompileRequest {
            revision: self.revision,
            source: self.document.source.clone(),
            pipeline: self.document.pipeline.clone(),
            selection: self.selection,
            compare: self.compare,
        });
    }

    fn show(&mut self, CompileReply { revision, compilation, listing }: CompileReply) {
        let output = &mut self.output;
        output.stale = listing.is_none();
        if let (Some(listing), Some((_, viewer))) = (listing, &self.editors) {
            viewer.show(&listing, output.listing.as_ref());
            (output.stages, output.listing) = (compilation.stages, Some(listing));
        }
        if output.revision.replace(revision) != Some(revision) {
            (output.problems, output.kernel) = (compilation.problems, compilation.kernel);
            output.milliseconds = compilation.milliseconds;
            self.run();
            self.mark_problems();
        }
    }

    /// Shows that compiling came to nothing, for a reason other than an error in the program.
    fn abandon(&mut self, message: String) {
        self.output.problems = vec![Problem { severity: Severity::Error, message, place: Place::Unknown }];
        (self.output.revision, self.output.kernel, self.output.stale) = (None, None, true);
        self.runner.clear();
        self.mark_problems();
    }

    fn run(&mut self) {
        let (Some(kernel), Some(entry)) = (&self.output.kernel, self.entry()) else { return self.runner.clear() };
        let request = RunRequest { kernel: kernel.clone(), entry: entry.clone(), arguments: self.arguments(entry) };
        self.runner.start(&request);
    }

    /// A literal, perhaps blank, for each parameter of `entry`; or none at all if every one is blank.
    fn arguments(&self, entry: &Signature) -> Vec<String> {
        let mut literals = self.document.arguments.clone();
        // Edits to the source may have changed the number of parameters since the literals were typed.
        literals.resize(entry.parameters.len(), String::new());
        if literals.iter().all(|literal| literal.trim().is_empty()) { Vec::new() } else { literals }
    }

    fn stop(&mut self) {
        self.runner.stop();
        if self.compiler.is_busy() {
            self.compiler.stop();
            self.abandon("compiling was stopped".into());
        }
    }

    /// Underlines the compiler's problems, and the operation at which the run trapped.
    fn mark_problems(&self) {
        // Positions in an earlier revision would point at the wrong text.
        if self.output.revision.is_some_and(|revision| revision != self.revision) {
            return;
        }
        let mut problems = self.output.problems.clone();
        if !self.runner.is_running()
            && let Some(Ending::Failed(trap)) = &self.runner.run.ending
            && let Some(terrace::host::Place(_, line, column)) = trap.place
        {
            let place = Place::Source(Span::of_token(&self.document.source, line, column));
            problems.push(Problem { severity: Severity::Error, message: trap.message.clone(), place });
        }
        if let Some((editor, _)) = &self.editors {
            editor.mark(&problems);
        }
    }

    fn reveal(&self, place: Place) {
        match (place, &self.editors, self.nodes.pipeline.cast::<web_sys::HtmlElement>()) {
            (Place::Source(span), Some((editor, _)), _) => editor.reveal(span.from),
            (Place::Pipeline, _, Some(field)) => drop(field.focus()),
            _ => {}
        }
    }

    fn share(&mut self, link: &Scope<App>) {
        if self.typing.is_some() {
            self.store();
            self.bring_up_to_date();
        }
        let mut document = self.document.clone();
        if let Some(entry) = self.entry() {
            (document.entry, document.arguments) = (Some(entry.name.clone()), self.arguments(entry));
        }
        let stage = self.selection.map(|selection| match selection {
            Selection::Stage(index) => index,
            Selection::Wasm => self.output.stages.len(),
        });
        let shared = address::share(document, stage);
        link.send_future(async {
            shared.await.map_or_else(|notice| Message::Notice(Some(notice)), |()| Message::Copied(true))
        });
    }
}

fn listen_to_window(link: &Scope<App>) -> [EventListener; 3] {
    let forward = |name, message: fn() -> Message| {
        let link = link.clone();
        EventListener::new(&window(), name, move |_| link.send_message(message()))
    };
    let link = link.clone();
    let on_key = move |event: &Event| {
        let key = event.dyn_ref::<KeyboardEvent>();
        if key.is_some_and(|key| key.key() == "Enter" && (key.ctrl_key() || key.meta_key())) {
            event.prevent_default();
            link.send_message(Message::Run);
        }
    };
    [
        forward("hashchange", || Message::Open(Provenance::Link)),
        forward("pagehide", || Message::Leaving),
        EventListener::new_with_options(&window(), "keydown", EventListenerOptions::enable_prevent_default(), on_key),
    ]
}
