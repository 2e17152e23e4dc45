//! The page's state, and how each message changes it. The `view` module draws it.

use std::rc::Rc;

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use terrace::link::{Attachment, LessonSource, View};
use terrace_web::document::Document;
use terrace_web::examples::{Example, GROUPS};
use terrace_web::protocol::{Answer, Compilation, Question};
use yew::html::Scope;
use yew::prelude::*;

use crate::drafts::Drafts;
use crate::editors::Editors;
use crate::questions::Topic;
use crate::workers::{self, Workers};
use crate::{address, files, listeners, theme, view};

/// How long typing must pause before the program is compiled, in milliseconds.
pub const TYPING_PAUSE: u32 = 120;
/// How long an answer waits for the others before it is drawn, in milliseconds. Most come within that, and are drawn together.
const GATHERING: u32 = 40;
/// How long the Share button says that it has copied the link, in milliseconds.
const COPIED_NOTICE: u32 = 2000;

/// A change to the page.
pub type Action = Box<dyn FnOnce(&mut App)>;

/// Everything that can happen to the page.
pub enum Message {
    /// The user changed the source. Its text is only fetched from the editor when they pause.
    Typed,
    /// The user paused after typing, or is about to leave.
    Paused,
    /// The user did something else, which this carries out.
    Action(Action),
    /// News from a worker.
    Worker(workers::Event),
}

/// The page.
pub struct App {
    pub link: Scope<App>,
    /// What is being edited.
    pub document: Document,
    /// What to call it, until it is edited and becomes a draft.
    pub title: String,
    pub drafts: Drafts,
    pub workers: Workers,
    pub editors: Editors,
    /// The latest compilation that had any stages.
    pub last_readable: Rc<Compilation>,
    /// A message about the page itself rather than the program.
    pub notice: Option<String>,
    /// Present while the Share button says that it has copied the link.
    pub copied: Option<Timeout>,
    /// Whether the page is a frame in someone else's. Then it has fewer controls, and stores nothing.
    pub is_embedded: bool,
    /// The selector of an element to give the focus to, once it is drawn.
    pub focus_next: Option<String>,
    /// What waits for the NumPy file that is being read.
    pub after_arrays: Vec<Action>,
    /// Present from a keystroke until the pause after it.
    typing: Option<Timeout>,
    /// Present while there are answers that have not been drawn.
    gathering: Option<Timeout>,
    /// Whether the editor's text is newer than the document's.
    is_source_ahead: bool,
    /// The document as it was opened or last stored.
    kept: Document,
    /// The stage that was selected when the page was last drawn.
    drawn_stage: usize,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        theme::restore();
        let (link, is_embedded) = (context.link().clone(), address::is_embedded());
        let mut app = App {
            document: Document::default(),
            title: String::new(),
            drafts: Drafts::new(!is_embedded),
            workers: Workers::new(&link.callback(Message::Worker)),
            editors: Editors::new(&link),
            last_readable: Rc::default(),
            notice: None,
            copied: None,
            is_embedded,
            focus_next: None,
            after_arrays: Vec::new(),
            typing: None,
            gathering: None,
            is_source_ahead: false,
            kept: Document::default(),
            drawn_stage: 0,
            _listeners: listeners::listen(&link),
            link,
        };
        match app.drafts.labels.first().map(|label| label.id) {
            _ if app.follow_address() => {}
            Some(id) if app.open_draft(id) => {}
            _ => app.open_example(&GROUPS[0].examples[0]),
        }
        app.ask_questions();
        app.workers.dispatch();
        app
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        let can_wait = matches!(message, Message::Paused | Message::Worker(_));
        match message {
            Message::Typed => {
                let was_typing = std::mem::replace(&mut self.is_source_ahead, true);
                self.wait_for_pause();
                return !was_typing;
            }
            Message::Paused => self.pause(),
            Message::Action(action) => action(self),
            Message::Worker(event) => self.workers.handle(event).into_iter().for_each(|topic| self.receive(topic)),
        }
        if self.typing.is_none() {
            self.keep();
            self.ask_questions();
        }
        self.workers.dispatch();
        if can_wait && self.workers.is_busy() {
            let link = self.link.clone();
            let draw = move || link.send_message(Message::Action(Box::new(|_| {})));
            self.gathering.get_or_insert_with(|| Timeout::new(GATHERING, draw));
            return false;
        }
        self.gathering = None;
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        view::page(self)
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        if self.typing.is_none() {
            self.update_editors();
        }
        let stage = self.stage();
        if std::mem::replace(&mut self.drawn_stage, stage) != stage {
            view::timeline::reveal();
        }
        self.focus_next.take().into_iter().for_each(|selector| listeners::focus(&selector));
    }
}

impl App {
    /// A callback that carries out an action.
    pub fn on<Event: 'static>(&self, action: impl Fn(&mut App, Event) + Clone + 'static) -> Callback<Event> {
        self.link.callback(move |event| {
            let action = action.clone();
            Message::Action(Box::new(move |app| action(app, event)))
        })
    }

    /// Whether what is shown is about to change.
    pub fn is_busy(&self) -> bool {
        self.typing.is_some() || self.workers.is_busy()
    }

    /// Puts off storing and compiling until typing pauses.
    pub fn wait_for_pause(&mut self) {
        let link = self.link.clone();
        self.typing = Some(Timeout::new(TYPING_PAUSE, move || link.send_message(Message::Paused)));
    }

    /// Brings the document up to date with what has been typed, and stores it.
    pub fn pause(&mut self) {
        self.typing = None;
        if std::mem::take(&mut self.is_source_ahead) {
            self.document.program.source = self.editors.source.text().into();
        }
        self.keep();
    }

    /// Stores any edits as a draft. Merely looking around makes none.
    fn keep(&mut self) {
        let (new, old) = (&mut self.document, &self.kept);
        if (&new.program, &new.call) == (&old.program, &old.call) {
            return;
        }
        if new.program != old.program {
            new.view.focus = None;
        }
        (self.kept, self.workers.is_patient) = (new.clone(), false);
        if !self.is_embedded {
            self.title = self.document.title();
            self.notice = self.drafts.keep(&self.document, &self.title).err().or(self.notice.take());
            // With a link still in the address, a reload would go back to the text before the edits.
            address::clear();
        }
    }

    /// Starts on another document. The first edit to it makes a new draft, so nothing is ever overwritten.
    pub fn open(&mut self, title: &str, document: Document) {
        self.pause();
        self.drafts.leave();
        self.editors.source.show(&document.program.source, "mlir", true);
        Topic::ALL.into_iter().filter(|&topic| topic != Topic::Lesson).for_each(|topic| self.want(topic, None));
        (self.title, self.kept, self.document) = (title.into(), document.clone(), document);
        (self.last_readable, self.workers.is_patient) = Default::default();
    }

    /// Like [`App::open`], for a document that the user has chosen in the page.
    pub fn choose(&mut self, title: &str, document: Document) {
        self.open(title, document);
        self.notice = None;
        if !self.is_embedded {
            address::clear();
        }
    }

    pub fn open_example(&mut self, example: &Example) {
        self.open(example.title, example.program().into());
    }

    /// Opens a draft to go on with it, and says whether it could be read.
    pub fn open_draft(&mut self, id: u32) -> bool {
        self.pause();
        let Some(document) = Drafts::read(id) else { return false };
        self.open(&document.title(), document);
        self.drafts.resume(id);
        true
    }

    pub fn open_lesson(&mut self, lesson: Option<LessonSource>) {
        self.document.view = View { lesson, exercise: None, ..self.document.view.clone() };
        self.want(Topic::Lesson, None);
        // The button that was pressed is about to go.
        self.focus_next = Some(if self.document.view.lesson.is_some() { ".lesson article" } else { ".opener" }.into());
    }

    /// Opens the link in the address, and says whether there was one that could be read.
    pub fn follow_address(&mut self) -> bool {
        // Storing a draft clears the address, so that is read first.
        match address::read() {
            Some(Ok(document)) => {
                self.open("Shared program", document);
                self.notice = None;
                return true;
            }
            Some(Err(reason)) => {
                self.notice = Some(format!("The link could not be opened: {reason}. Your own text is untouched."))
            }
            None => {}
        }
        false
    }

    /// Runs the program again, and tries again whatever had failed.
    pub fn run(&mut self) {
        self.pause();
        for topic in Topic::ALL {
            if matches!(topic, Topic::Result | Topic::Trial) || self.workers[topic].failure().is_some() {
                self.workers.reopen(topic);
            }
        }
        self.workers.is_patient = true;
    }

    /// The permalink to what is shown, on the site at `base`.
    pub fn permalink(&mut self, base: &str) -> Option<String> {
        self.pause();
        let mut call = self.call();
        call.literals.truncate(self.entry().map_or(usize::MAX, |entry| entry.parameters.len()));
        call.entry = call.entry.or_else(|| self.document.call.entry.clone());
        let url = terrace::Link::from(Document { call, ..self.document.clone() }).to_url(base);
        url.map_err(|error| self.notice = Some(format!("No link could be made: {}.", error.message))).ok()
    }

    /// Puts a text on the clipboard, or else says `otherwise`.
    pub fn copy(&mut self, text: &str, otherwise: String) {
        let (copying, link) = (address::copy(text), self.link.clone());
        let forget = move || link.send_message(Message::Action(Box::new(|app| app.copied = None)));
        self.link.send_future(async {
            let is_copied = copying.await;
            Message::Action(Box::new(move |app| match is_copied {
                true => app.copied = Some(Timeout::new(COPIED_NOTICE, forget)),
                false => app.notice = Some(otherwise),
            }))
        });
    }

    /// Asks for something to be done once.
    pub fn send_for(&mut self, topic: Topic, question: Question) {
        self.want(topic, None);
        match question {
            Question::Download(_) => self.want(topic, Some(question)),
            _ => self.want_of_any_program(topic, Some(question)),
        }
    }

    /// Acts on an answer that has just come.
    pub fn receive(&mut self, topic: Topic) {
        let Some(answered) = self.workers[topic].answered.clone() else { return };
        match (topic, &answered.outcome) {
            (_, Ok(Answer::Compilation(compilation))) if !compilation.stages.is_empty() => {
                return self.last_readable = compilation.clone();
            }
            (_, Ok(Answer::File(name, bytes))) => files::save(name, bytes),
            (_, Ok(Answer::Attachments(new))) => self.attach(new),
            (Topic::Download | Topic::Arrays, Err(failure)) => self.notice = Some(failure.message.clone()),
            (Topic::Completion | Topic::Explanation | Topic::References, outcome) => {
                self.editors.advise(topic, outcome)
            }
            _ => return,
        }
        self.want(topic, None);
        std::mem::take(&mut self.after_arrays).into_iter().for_each(|action| action(self));
    }

    fn attach(&mut self, new: &[Attachment]) {
        let attachments = Rc::make_mut(&mut self.document.call.attachments);
        attachments.retain(|old| new.iter().all(|new| new.position != old.position));
        attachments.extend_from_slice(new);
        self.notice = None;
    }
}
