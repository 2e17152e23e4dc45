//! The page's end of the compiler worker. Only the latest request matters, so requests do not queue up.

use gloo_timers::callback::Timeout;
use terrace_web::protocol::{CompileReply, CompileRequest};
use terrace_web::worker::Worker;
use yew::Callback;

/// How long a request that is no longer wanted may hold up the one that is, in milliseconds.
const PATIENCE: u32 = 1500;

/// Something for [`Compiler::handle`].
pub enum Event {
    /// The worker answered, or found the request beyond its edition, or broke down.
    Answered(Result<Option<CompileReply>, String>),
    /// The worker is still on a request that is no longer wanted.
    Overdue,
}

/// The compiler, as the page sees it.
pub struct Compiler {
    events: Callback<Event>,
    worker: Option<Worker<CompileRequest>>,
    /// The name of the edition that is in use.
    edition: &'static str,
    /// The request that the worker is busy with.
    working_on: Option<CompileRequest>,
    /// The request to send when the worker is free, and the timer that ends the wait.
    next: Option<(CompileRequest, Timeout)>,
}

impl Compiler {
    /// A compiler whose `events` must be passed back to [`Compiler::handle`].
    pub fn new(events: Callback<Event>) -> Compiler {
        Compiler { events, worker: None, edition: "compiler", working_on: None, next: None }
    }

    /// Whether an answer is awaited.
    pub fn is_busy(&self) -> bool {
        self.working_on.is_some()
    }

    /// Asks for `request` in place of whatever was asked before.
    pub fn ask(&mut self, request: CompileRequest) {
        let events = self.events.clone();
        if self.is_busy() {
            self.next = Some((request, Timeout::new(PATIENCE, move || events.emit(Event::Overdue))));
            return;
        }
        let spawn = || Worker::spawn(self.edition, move |answer| events.emit(Event::Answered(answer)));
        self.worker.get_or_insert_with(spawn).send(&request);
        self.working_on = Some(request);
    }

    /// Abandons the work in hand.
    pub fn stop(&mut self) {
        if self.is_busy() {
            (self.worker, self.working_on, self.next) = (None, None, None);
        }
    }

    /// Takes in an event, and returns the answer to the latest request if that is what it was.
    pub fn handle(&mut self, event: Event) -> Option<Result<CompileReply, String>> {
        let mut next = self.next.take().map(|(request, _)| request);
        let answer = match event {
            Event::Answered(Ok(None)) => {
                (self.worker, self.edition, next) = (None, "full_compiler", next.or(self.working_on.take()));
                None
            }
            Event::Answered(answer) => {
                self.working_on = None;
                if answer.is_err() {
                    self.worker = None;
                }
                answer.transpose()
            }
            Event::Overdue => {
                // A replacement would be no quicker if the worker is still loading, or is compiling the
                // very program that the next request is about.
                let outdated = next
                    .as_ref()
                    .zip(self.working_on.as_ref())
                    .is_some_and(|(next, own)| next.revision != own.revision);
                if outdated && self.worker.as_ref().is_some_and(Worker::is_ready) {
                    self.stop();
                }
                None
            }
        };
        match next {
            Some(request) => {
                self.ask(request);
                None
            }
            None => answer,
        }
    }
}
