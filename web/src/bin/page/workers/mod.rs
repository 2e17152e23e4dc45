//! Puts the page's questions to its workers.
//!
//! The page has one question at a time on each [`Topic`], and only the latest matters, so nothing queues up.
//! An answer stays until the next one on its topic comes, to avoid a flicker.

mod desk;

use std::rc::Rc;

use terrace_web::protocol::{Answer, Failure, Outcome, Question, Report, Task};
use yew::Callback;

use self::desk::{Desk, Role};
use crate::questions::Topic;

/// Something for [`Workers::handle`].
pub struct Event(Role, desk::Event);

/// A question, and the program that it is about.
#[derive(Clone, PartialEq)]
pub struct Ask {
    pub question: Question,
    pub task: Option<Task>,
}

/// What came of a question.
pub struct Answered {
    pub question: Question,
    pub outcome: Outcome,
    /// What the program printed on the way.
    pub printed: String,
    /// Tells it from every other.
    pub serial: u32,
}

impl PartialEq for Answered {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

/// Where things stand on one topic.
#[derive(Default)]
pub struct Inquiry {
    ask: Option<Ask>,
    /// Whether the question has yet to be answered.
    pub is_open: bool,
    /// The answer to it, or to an earlier one if it is open.
    pub answered: Option<Rc<Answered>>,
    /// What has been printed since it was put.
    pub printed: String,
}

impl Inquiry {
    pub fn answer(&self) -> Option<&Answer> {
        self.answered.as_ref()?.outcome.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.answered.as_ref()?.outcome.as_ref().err()
    }

    pub fn serial(&self) -> u32 {
        self.answered.as_ref().map_or(0, |answered| answered.serial)
    }
}

pub struct Workers {
    desks: [Desk; Role::ALL.len()],
    inquiries: [Inquiry; Topic::ALL.len()],
    serial: u32,
    /// Whether the user has asked for this run, so that it may go on for as long as it needs.
    pub is_patient: bool,
}

impl Workers {
    /// Workers whose `events` must be passed back to [`Workers::handle`].
    pub fn new(events: &Callback<Event>) -> Self {
        let desks = Role::ALL.map(|role| Desk::new(role, events.reform(move |event| Event(role, event))));
        Self { desks, inquiries: std::array::from_fn(|_| Inquiry::default()), serial: 0, is_patient: false }
    }

    /// Whether any answer is awaited.
    pub fn is_busy(&self) -> bool {
        self.inquiries.iter().any(|inquiry| inquiry.is_open)
    }

    /// Sets the question on a topic. With none, its answer is forgotten too.
    pub fn want(&mut self, topic: Topic, ask: Option<Ask>) {
        let inquiry = &mut self.inquiries[topic as usize];
        if inquiry.ask != ask {
            let answered = inquiry.answered.take().filter(|_| ask.is_some());
            *inquiry = Inquiry { is_open: ask.is_some(), ask, answered, printed: String::new() };
            self.desks.iter_mut().for_each(|desk| desk.disown(topic));
        }
    }

    /// Puts the question on a topic again, unless it is still open.
    pub fn reopen(&mut self, topic: Topic) {
        let inquiry = &mut self.inquiries[topic as usize];
        inquiry.is_open = inquiry.ask.is_some();
    }

    /// Answers the question on a topic without a worker.
    pub fn settle(&mut self, topic: Topic, outcome: Outcome) {
        let inquiry = &mut self.inquiries[topic as usize];
        let Some(Ask { question, .. }) = inquiry.ask.clone() else { return };
        self.serial += 1;
        let answered =
            Answered { question, outcome, printed: std::mem::take(&mut inquiry.printed), serial: self.serial };
        (inquiry.answered, inquiry.is_open) = (Some(answered.into()), false);
    }

    /// Gives up on every open question.
    pub fn stop(&mut self) {
        self.desks.iter_mut().for_each(Desk::interrupt);
        for topic in Topic::ALL {
            if self[topic].is_open {
                self.settle(topic, Err("Stopped.".to_string().into()));
            }
        }
    }

    /// Gives each idle worker the first open question that is for it.
    pub fn dispatch(&mut self) {
        for (topic, inquiry) in Topic::ALL.into_iter().zip(&self.inquiries) {
            if let Some(ask) = inquiry.ask.as_ref().filter(|_| inquiry.is_open) {
                self.desks[Role::of(&ask.question) as usize].offer(topic, ask);
            }
        }
    }

    /// Takes in an event, and returns the topic that it settled.
    pub fn handle(&mut self, Event(role, event): Event) -> Option<Topic> {
        // What one compiler needs, the other soon will, and then it need not fetch an edition in between.
        if let desk::Event::Reported(Report::Beyond(edition)) = event {
            self.desks.iter_mut().for_each(|desk| desk.require(edition));
        }
        let (topic, report) = self.desks[role as usize].handle(event, self.is_patient)?;
        let outcome = match report {
            Report::Printed(text) => {
                self.inquiries[topic as usize].printed += &text;
                return None;
            }
            Report::Done(outcome) => outcome,
            Report::Broken(reason) => Err(format!("The {} broke down: {reason}", role.name()).into()),
            Report::Ready | Report::Spent | Report::Beyond(_) => return None,
        };
        self.settle(topic, outcome);
        Some(topic)
    }
}

impl std::ops::Index<Topic> for Workers {
    type Output = Inquiry;

    fn index(&self, topic: Topic) -> &Inquiry {
        &self.inquiries[topic as usize]
    }
}
