//! What the page wants to know, worked out from its state, and what it knows so far.

use std::rc::Rc;

use terrace::Stage;
use terrace::host::Signature;
use terrace::link::{Panel, Runs, Tab};
use terrace::pictures::Kind;
use terrace::session::{Counterpart, Family};
use terrace_web::lesson::{Exercise, Lesson};
use terrace_web::protocol::{Answer, Aspect, Call, Compilation, Kernel, Question};

use crate::app::App;
use crate::workers::{Ask, Inquiry};

macro_rules! topics {
    ($($(#[$doc:meta])* $topic:ident,)*) => {
        /// What a question is for. A worker takes them in this order.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Topic {
            $($(#[$doc])* $topic),*
        }

        impl Topic {
            pub const ALL: [Self; [$(Topic::$topic),*].len()] = [$(Self::$topic),*];
        }
    };
}

topics! {
    Completion,
    Compilation,
    Lesson,
    /// The code of the selected stage, if that is what is run.
    Kernel,
    Result,
    NativeForm,
    /// What the stage's panel shows.
    Content,
    Family,
    Items,
    Explanation,
    References,
    Download,
    Arrays,
    Verdicts,
    /// The check of the passes, or the race.
    Trial,
    Offers,
}

impl App {
    /// Brings the questions up to date with the document. One that depends on an awaited answer stays as it is.
    pub fn ask_questions(&mut self) {
        let view = self.document.view.clone();
        self.want_of_any_program(Topic::Lesson, view.lesson.map(Question::Lesson));
        self.want(Topic::Compilation, Some(Question::Compile));
        if self.workers[Topic::Compilation].is_open {
            return;
        }
        self.want(Topic::Items, view.shows_list.then_some(Question::Items));
        self.want(Topic::Verdicts, self.exercise().map(Question::Judge));
        // Text is often unreadable halfway through an edit, and then the old stages stay on show.
        let (is_readable, stage) = (!self.is_stale(), self.stage());
        let is_compiled = self.kernel().is_some();
        self.want(Topic::Offers, (is_readable && view.shows_list).then_some(Question::Offers));
        self.want(Topic::Family, view.focus.filter(|_| is_readable).map(Question::Family));
        self.want(Topic::Kernel, (is_readable && view.runs == Runs::Stage).then_some(Question::Kernel(stage)));
        let trial = match view.panel {
            Panel::Result => None,
            Panel::Check => Some(Question::Check(self.call())),
            Panel::Race => Some(Question::Race(view.rival, self.call())),
        };
        self.want(Topic::Trial, trial.filter(|_| is_compiled));
        if view.runs == Runs::Interpreter {
            self.want(Topic::Result, is_readable.then(|| Question::Interpret(stage, self.call())));
        } else if !self.workers[Topic::Kernel].is_open {
            let code =
                self.kernel_to_run().filter(|kernel| !kernel.entries.is_empty()).map(|kernel| kernel.code.clone());
            // An edit that leaves the code as it was, such as one to a comment, needs no new run.
            self.want_of_any_program(Topic::Result, code.map(|code| Question::Run(code, self.call())));
        }
        if is_readable {
            self.ask_for_content(stage);
        }
    }

    fn ask_for_content(&mut self, stage: usize) {
        let (tab, view) = (self.tab(), &self.document.view);
        let (position, aspect) = (view.position, |aspect| Question::Aspect(stage, aspect));
        let number = usize::try_from(position).unwrap_or(usize::MAX);
        let picture = |kind| Question::Picture { kind, stage, subject: number, call: self.call() };
        let question = match tab {
            Tab::Diff => Question::Listing { stage, against: Some(self.against()) },
            Tab::Ir => Question::Listing { stage, against: None },
            Tab::Tree => aspect(Aspect::Tree(view.selectors.clone())),
            Tab::Json => aspect(Aspect::Json),
            Tab::Equality => aspect(Aspect::Equality(match view.counterpart.trim() {
                "" => Counterpart::Stage(self.against()),
                _ => Counterpart::Text(view.counterpart.clone()),
            })),
            Tab::Dependencies => aspect(Aspect::Dependencies),
            Tab::Arguments => aspect(Aspect::Arguments),
            Tab::Rewrites => Question::Rewrites { stage, number },
            Tab::ControlFlow => picture(Kind::ControlFlow),
            Tab::Dataflow => picture(Kind::Dataflow),
            Tab::Iterations => picture(Kind::Iterations),
            Tab::Step => Question::Pause { stage, at: position, call: self.call() },
            Tab::Wasm => Question::Wasm,
            Tab::Native | Tab::X86 | Tab::Aarch64 | Tab::Riscv => {
                self.want(Topic::NativeForm, Some(Question::NativeForm));
                let form = &self.workers[Topic::NativeForm];
                return match form.answer() {
                    _ if form.is_open => {}
                    Some(Answer::Listing(form)) => {
                        self.want_of_any_program(Topic::Content, Some(Question::Native(form.clone(), tab)))
                    }
                    _ => self.want(Topic::Content, Some(Question::NativeForm)),
                };
            }
        };
        self.want(Topic::NativeForm, None);
        self.want(Topic::Content, Some(question));
    }

    /// Sets a topic's question about the program.
    pub fn want(&mut self, topic: Topic, question: Option<Question>) {
        self.workers.want(topic, question.map(|question| Ask { question, task: Some(self.document.task()) }));
    }

    /// Sets a topic's question, whose answer does not depend on the program.
    pub fn want_of_any_program(&mut self, topic: Topic, question: Option<Question>) {
        self.workers.want(topic, question.map(|question| Ask { question, task: None }));
    }

    /// What became of the program, when it was last compiled.
    pub fn compilation(&self) -> Option<&Rc<Compilation>> {
        if let Answer::Compilation(compilation) = self.workers[Topic::Compilation].answer()? {
            Some(compilation)
        } else {
            None
        }
    }

    /// Whether the stages are those of an earlier text, because the latest has none.
    pub fn is_stale(&self) -> bool {
        self.compilation().is_none_or(|compilation| compilation.stages.is_empty())
    }

    /// Whether a topic's answer is about to be replaced.
    pub fn is_outdated(&self, topic: Topic) -> bool {
        [topic, Topic::Compilation].iter().any(|&topic| self.workers[topic].is_open)
    }

    pub fn stages(&self) -> &[Stage] {
        &self.last_readable.stages
    }

    /// The selected stage.
    pub fn stage(&self) -> usize {
        self.document.stage.unwrap_or(self.last_readable.opening_stage).min(self.stages().len().saturating_sub(1))
    }

    /// The stage that the selected one is compared with. By default that is the one before, if it is in the same notation.
    pub fn against(&self) -> usize {
        let (stage, before) = (self.stage(), self.stage().saturating_sub(1));
        let is_alike = !self.kind(before).is_of_script() || self.kind(before) == self.kind(stage);
        let chosen = self.document.view.against.filter(|&against| against < self.stages().len());
        chosen.unwrap_or(if is_alike { before } else { stage })
    }

    /// The code of the whole program.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.compilation()?.kernel.as_ref()
    }

    fn kernel_to_run(&self) -> Option<&Kernel> {
        match (self.document.view.runs, self.workers[Topic::Kernel].answer()) {
            (Runs::Stage, Some(Answer::Kernel(kernel))) => Some(kernel),
            (Runs::Stage, _) => None,
            _ => self.kernel(),
        }
    }

    /// The functions that can be run.
    pub fn entries(&self) -> &[Signature] {
        self.kernel_to_run().or(self.last_readable.kernel.as_ref()).map_or(&[], |kernel| &kernel.entries)
    }

    /// The function to run: the chosen one, or else `main`, or else the first.
    pub fn entry(&self) -> Option<&Signature> {
        let named = |name: &str| self.entries().iter().find(|entry| entry.name == name);
        self.document.call.entry.as_deref().and_then(named).or_else(|| named("main")).or(self.entries().first())
    }

    /// The call, with its function named.
    pub fn call(&self) -> Call {
        Call { entry: self.entry().map(|entry| entry.name.clone()), ..self.document.call.clone() }
    }

    /// The inquiry that has the result, or the reason why there is none.
    pub fn result(&self) -> &Inquiry {
        &self.workers[if self.workers[Topic::Kernel].failure().is_some() { Topic::Kernel } else { Topic::Result }]
    }

    pub fn family(&self) -> Option<&Family> {
        if let Answer::Family(family) = self.workers[Topic::Family].answer()? { Some(family) } else { None }
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        if let Answer::Lesson(lesson) = self.workers[Topic::Lesson].answer()? { Some(lesson) } else { None }
    }

    fn exercise(&self) -> Option<Rc<Exercise>> {
        crate::view::lesson::exercises(&self.lesson()?.nodes)
            .get(self.document.view.exercise?)
            .map(|&exercise| exercise.clone().into())
    }
}
