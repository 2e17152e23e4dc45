//! The page's end of the runner worker, and the state of the latest run.

use terrace::host::Trap;
use terrace_web::protocol::{Returned, RunReply, RunRequest};
use terrace_web::worker::Worker;
use yew::Callback;

/// A reply from the worker, or the reason why it broke down: something for [`Runner::handle`].
pub type Event = Result<RunReply, String>;

/// How a run ended.
pub enum Ending {
    /// The function returned.
    Returned(Returned),
    /// It could not be called, or it trapped.
    Failed(Trap),
    /// The user stopped it.
    Stopped,
}

/// What there is to show of a run.
#[derive(Default)]
pub struct Run {
    /// What it has printed so far.
    pub printed: String,
    /// How it ended, once it has.
    pub ending: Option<Ending>,
}

/// Runs kernels, one at a time.
pub struct Runner {
    events: Callback<Event>,
    worker: Option<Worker<RunRequest>>,
    running: bool,
    /// The latest run that has reported anything. It stays up until the next one does, to avoid a flicker.
    pub run: Run,
}

impl Runner {
    /// A runner whose `events` must be passed back to [`Runner::handle`].
    pub fn new(events: Callback<Event>) -> Runner {
        let mut runner = Runner { events, worker: None, running: false, run: Run::default() };
        // The worker loads while the compiler does.
        runner.worker();
        runner
    }

    /// Whether a kernel is running.
    pub fn is_running(&self) -> bool {
        self.running
    }

    /// Starts a run, in place of any that is going on.
    pub fn start(&mut self, request: &RunRequest) {
        if self.running {
            self.clear();
        }
        self.worker().send(request);
        self.running = true;
    }

    /// Ends the run that is going on, and keeps what it has printed.
    pub fn stop(&mut self) {
        if self.running {
            self.worker = None;
            self.end(Ending::Stopped);
        }
    }

    /// Ends the run that is going on, and forgets the latest one.
    pub fn clear(&mut self) {
        self.stop();
        self.run = Run::default();
    }

    /// Takes in an event.
    pub fn handle(&mut self, event: Event) {
        match event {
            Ok(RunReply::Printed(text)) => self.current().printed.push_str(&text),
            Ok(RunReply::Returned(returned)) => self.end(Ending::Returned(returned)),
            Ok(RunReply::Failed(trap)) => self.end(Ending::Failed(trap)),
            Err(reason) => {
                self.worker = None;
                self.end(Ending::Failed(format!("the runner broke down: {reason}").into()));
            }
        }
    }

    fn worker(&mut self) -> &Worker<RunRequest> {
        let events = self.events.clone();
        self.worker.get_or_insert_with(|| Worker::spawn("runner", move |event| events.emit(event)))
    }

    /// The run that is going on, which now takes the place of the one before.
    fn current(&mut self) -> &mut Run {
        if self.run.ending.is_some() {
            self.run = Run::default();
        }
        &mut self.run
    }

    fn end(&mut self, ending: Ending) {
        self.current().ending = Some(ending);
        self.running = false;
    }
}
