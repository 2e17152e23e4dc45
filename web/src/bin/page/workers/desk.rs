//! One worker, which is started when it is needed, and replaced when it breaks down or takes too long.

use gloo_events::EventListener;
use gloo_timers::callback::Timeout;
use terrace_web::protocol::{Edition, Question, Report, Request, Task};
use terrace_web::worker::{pack, unpack};
use wasm_bindgen::JsCast;
use yew::Callback;

use super::Ask;
use crate::questions::Topic;

/// How many seconds a run may take unless the user has asked for it.
const TIME_LIMIT: u32 = 5;

/// What a worker is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Compiles, and answers what is quick to answer after that.
    Compiler,
    /// A second compiler, for what runs the program or tries out every pass, so that the first stays free.
    Laboratory,
    /// Runs compiled kernels.
    Runner,
    /// Holds Cranelift.
    Native,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Compiler, Self::Laboratory, Self::Runner, Self::Native];

    pub fn of(question: &Question) -> Self {
        use Question::*;
        match question {
            Run(..) => Self::Runner,
            Native(..) => Self::Native,
            Offers
            | Picture { .. }
            | Pause { .. }
            | Interpret(..)
            | Check(_)
            | Race(..)
            | Judge(_)
            | Lesson(_)
            | Arrays { .. } => Self::Laboratory,
            _ => Self::Compiler,
        }
    }

    pub fn name(self) -> &'static str {
        ["compiler", "compiler", "runner", "code generator"][self as usize]
    }

    /// For how many milliseconds it may go on with a question that is no longer wanted. Replacing the compiler
    /// costs the most, as that loses the stages too.
    fn patience(self) -> u32 {
        [1500, 300, 50, 300][self as usize]
    }
}

/// Something for [`Desk::handle`].
pub enum Event {
    Reported(Report),
    /// The worker is still on a question that is no longer wanted.
    Overdue,
    /// It has been on one question for [`TIME_LIMIT`].
    TimeUp,
}

pub struct Desk {
    role: Role,
    events: Callback<Event>,
    /// The edition that a compiler is started in.
    edition: Edition,
    worker: Option<Worker>,
    job: Option<Job>,
}

/// Dropping this ends the worker, whatever that is doing, and nothing more is heard from it.
struct Worker {
    handle: web_sys::Worker,
    is_ready: bool,
    /// Whether its next answer is its last.
    is_spent: bool,
    /// What it was last sent to compile.
    task: Option<Task>,
    _listeners: [EventListener; 2],
}

struct Job {
    /// `None` once the question is no longer wanted.
    topic: Option<Topic>,
    /// Ends in [`Event::TimeUp`] while the question is wanted, and then in [`Event::Overdue`].
    timer: Option<Timeout>,
}

impl Desk {
    pub fn new(role: Role, events: Callback<Event>) -> Self {
        let edition = if role == Role::Compiler { Edition::Essential } else { Edition::Full };
        let mut desk = Self { role, events, edition, worker: None, job: None };
        // These two load side by side, since the first result needs both.
        if matches!(role, Role::Compiler | Role::Runner) {
            desk.worker();
        }
        desk
    }

    /// Starts on a question if the worker is free. If it is busy with one that is no longer wanted, it is given notice.
    pub fn offer(&mut self, topic: Topic, ask: &Ask) {
        let is_news = |worker: &Worker| ask.task.is_some() && worker.task != ask.task;
        if let Some(job) = &self.job {
            // A new compiler would be no quicker if it had to compile the very program that this one has.
            let is_worth_it = self.role == Role::Compiler && self.worker.as_ref().is_some_and(is_news);
            if job.topic.is_none() && job.timer.is_none() && is_worth_it {
                self.give_notice();
            }
            return;
        }
        let worker = self.worker();
        if !worker.is_ready {
            // The question waits as the job, so that it fails if the worker does not load.
            self.job = Some(Job { topic: Some(topic), timer: None });
            return;
        }
        let task = ask.task.clone().filter(|_| is_news(worker));
        worker.task = task.clone().or(worker.task.take());
        worker
            .handle
            .post_message(&pack(&Request { task, question: ask.question.clone() }))
            .expect("bytes can be posted");
        let is_limited = matches!(self.role, Role::Laboratory | Role::Runner);
        self.job = Some(Job {
            topic: Some(topic),
            timer: is_limited.then(|| self.after(1000 * TIME_LIMIT, || Event::TimeUp)),
        });
    }

    /// Notes that the question on a topic has changed.
    pub fn disown(&mut self, topic: Topic) {
        if self.job.as_ref().is_some_and(|job| job.topic == Some(topic)) {
            self.job =
                self.worker.as_ref().is_some_and(|worker| worker.is_ready).then_some(Job { topic: None, timer: None });
            if self.job.is_some() && self.role != Role::Compiler {
                self.give_notice();
            }
        }
    }

    /// Has the next worker start in an edition, or a later one.
    pub fn require(&mut self, edition: Edition) {
        self.edition = self.edition.max(edition);
    }

    /// Ends the work in hand.
    pub fn interrupt(&mut self) {
        if self.job.take().is_some() {
            self.worker = None;
        }
    }

    /// Takes in an event, and returns what it means for the question that is being worked on.
    pub fn handle(&mut self, event: Event, is_patient: bool) -> Option<(Topic, Report)> {
        let topic = self.job.as_ref().and_then(|job| job.topic);
        let report = match event {
            Event::TimeUp if is_patient => return None,
            Event::TimeUp | Event::Overdue => {
                self.interrupt();
                let advice = "Press Run to let it go on for as long as it needs.";
                Report::Done(Err(format!("Stopped after {TIME_LIMIT} seconds. {advice}").into()))
            }
            Event::Reported(report) => {
                match report {
                    Report::Ready => (self.worker().is_ready, self.job) = (true, None),
                    Report::Printed(_) => {}
                    Report::Spent => self.worker().is_spent = true,
                    Report::Done(_) => (self.worker, self.job) = (self.worker.take().filter(|own| !own.is_spent), None),
                    Report::Beyond(_) | Report::Broken(_) => (self.worker, self.job) = (None, None),
                }
                report
            }
        };
        Some((topic?, report))
    }

    fn give_notice(&mut self) {
        self.job = Some(Job { topic: None, timer: Some(self.after(self.role.patience(), || Event::Overdue)) });
    }

    fn after(&self, milliseconds: u32, event: fn() -> Event) -> Timeout {
        let events = self.events.clone();
        Timeout::new(milliseconds, move || events.emit(event()))
    }

    fn worker(&mut self) -> &mut Worker {
        self.worker.get_or_insert_with(|| {
            let compiler = ["compiler", "full_compiler", "python_compiler"][self.edition as usize];
            let script = [compiler, compiler, "runner", "native"][self.role as usize];
            let handle = web_sys::Worker::new(&format!("./worker.js?{script}")).expect("the address is well formed");
            let [on_message, on_error] = [self.events.clone(), self.events.clone()];
            let reason = |event: &web_sys::Event| {
                event.dyn_ref().map_or("it could not be loaded".into(), web_sys::ErrorEvent::message)
            };
            let _listeners = [
                EventListener::new(&handle, "message", move |event| on_message.emit(Event::Reported(unpack(event)))),
                EventListener::new(&handle, "error", move |event| {
                    on_error.emit(Event::Reported(Report::Broken(reason(event))))
                }),
            ];
            Worker { handle, is_ready: false, is_spent: false, task: None, _listeners }
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.handle.terminate();
    }
}
