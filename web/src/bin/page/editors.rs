//! The source's editor and the stage's viewer. Yew does not draw them, so they are told what has changed.

use js_sys::Function;
use terrace::session::{Focus, Listing};
use terrace::{Language, StageKind};
use terrace_web::protocol::{Answer, Aspect, Help, Outcome, Problem, Question};
use terrace_web::span::Span;
use wasm_bindgen::prelude::*;
use yew::html::Scope;

use crate::app::{App, Message};
use crate::codemirror::{ADDED, CURRENT, Code, LIT, REMOVED};
use crate::questions::Topic;

/// What the editors may ask, in the order of their numbers in `editor.js`.
const HELP: [(Help, Topic); 3] =
    [(Help::Explain, Topic::Explanation), (Help::Refer, Topic::References), (Help::Complete, Topic::Completion)];

pub struct Editors {
    pub source: Code,
    pub viewer: Code,
    /// What each kind of help is to be given to.
    replies: [Option<Function>; HELP.len()],
    /// The question whose answer the viewer shows.
    viewed: Option<Question>,
    /// The serial numbers of the answers that they reflect: the listing, the family, and the two with problems.
    serials: [u32; 4],
}

impl Editors {
    pub fn new(link: &Scope<App>) -> Self {
        let code = |label, on_edit, pick: fn(&App, u32) -> Option<Focus>| {
            let [picked, asked] = [link.clone(), link.clone()];
            let on_pick =
                move |line| picked.send_message(Message::Action(Box::new(move |app| app.pick(pick(app, line)))));
            let on_question = move |kind, text, offset, reply| {
                asked.send_message(Message::Action(Box::new(move |app| app.seek_help(kind, text, offset, reply))));
            };
            let on_question = Closure::<dyn Fn(usize, String, usize, Function)>::new(on_question).into_js_value();
            Code::new(label, on_edit, Closure::<dyn Fn(u32)>::new(on_pick).into_js_value().into(), on_question.into())
        };
        let typed = link.clone();
        let on_edit = Closure::<dyn Fn()>::new(move || typed.send_message(Message::Typed)).into_js_value();
        let operation =
            |app: &App, line: u32| (*app.listing()?.operations.get(line as usize - 1)?).map(Focus::Operation);
        Self {
            source: code("Source", Some(on_edit.into()), |_, line| Some(Focus::Line(line))),
            viewer: code("Listing", None, operation),
            replies: Default::default(),
            viewed: None,
            serials: [0; 4],
        }
    }

    /// Answers the editor's question on a topic.
    pub fn advise(&mut self, topic: Topic, outcome: &Outcome) {
        let reply = HELP.iter().position(|&(_, own)| own == topic).and_then(|kind| self.replies[kind].take());
        let advice = if let Ok(Answer::Advice(advice)) = outcome { serde_json::to_string(advice).ok() } else { None };
        _ = reply.map(|reply| reply.call1(&JsValue::NULL, &advice.into()));
    }
}

impl App {
    /// The text that the stage's panel shows.
    pub fn listing(&self) -> Option<&Listing> {
        match self.workers[Topic::Content].answer()? {
            Answer::Listing(listing) => Some(listing),
            Answer::Rewrites(rewrites) => Some(&rewrites.listing),
            Answer::Pause(paused) => Some(&paused.listing),
            _ => None,
        }
    }

    /// Lights up a family, unless the operation is that of a text that has been edited since.
    pub fn pick(&mut self, focus: Option<Focus>) {
        let is_current = !self.is_stale() && !self.workers[Topic::Compilation].is_open;
        self.document.view.focus = focus.filter(|focus| is_current || matches!(focus, Focus::Line(_)));
    }

    /// Brings both up to date with the answers.
    pub fn update_editors(&mut self) {
        let serials = [
            &self.workers[Topic::Content],
            &self.workers[Topic::Family],
            &self.workers[Topic::Compilation],
            self.result(),
        ]
        .map(|inquiry| inquiry.serial());
        let old = std::mem::replace(&mut self.editors.serials, serials);
        let [is_new_text, is_new_family] = [0, 1].map(|index| serials[index] != old[index]);
        let mut has_moved = false;
        if is_new_text {
            let question = self.workers[Topic::Content].answered.as_ref().map(|answered| answered.question.clone());
            let language = match question {
                Some(Question::Wasm | Question::Native(..)) => "assembly",
                Some(Question::Aspect(_, Aspect::Tree(_))) => "tree",
                Some(Question::Aspect(_, Aspect::Json)) => "json",
                Some(Question::Listing { stage, .. }) if self.kind(stage) == StageKind::Tree => "python",
                Some(Question::Listing { stage, .. }) if self.kind(stage) == StageKind::Kernel => "loopy",
                _ => "mlir",
            };
            // A new version of the same stage keeps the reader's place, and so does the next step through it.
            has_moved = question != self.editors.viewed;
            let from_top = has_moved && !matches!(question, Some(Question::Pause { .. } | Question::Rewrites { .. }));
            self.editors.viewer.show(self.listing().map_or("", |listing| &listing.text), language, from_top);
            self.editors.viewed = question;
        }
        if is_new_text || is_new_family {
            let is_from_source = matches!(self.document.view.focus, Some(Focus::Line(_)));
            self.paint_listing(has_moved, is_new_family && is_from_source);
        }
        if is_new_family {
            let line = self.family().and_then(|family| family.line).map(|line| line as usize - 1);
            self.editors.source.paint(&line.map_or(Vec::new(), |line| [vec![0; line], vec![LIT]].concat()));
            line.into_iter().for_each(|line| self.editors.source.scroll(line));
        }
        if let Some(compilation) = self.compilation().filter(|_| serials[2] != old[2]) {
            self.editors.source.colour(match compilation.language {
                Language::Mlir | Language::StableHlo => "mlir",
                Language::Jaxpr => "jaxpr",
                Language::Tirx => "python",
                Language::Loopy => "loopy",
            });
        }
        if serials[2..] != old[2..] {
            self.mark_problems();
        }
    }

    fn paint_listing(&self, has_moved: bool, seeks_family: bool) {
        let Some(listing) = self.listing() else { return };
        let members = self.family().map_or(&[][..], |family| &family.operations);
        let lit = |op: &Option<u32>| if op.is_some_and(|op| members.binary_search(&op).is_ok()) { LIT } else { 0 };
        let mut lines: Vec<_> = listing.operations.iter().map(lit).collect();
        listing.added.iter().for_each(|&line| lines[line as usize] |= ADDED);
        listing.removed.iter().for_each(|&line| lines[line as usize] |= REMOVED);
        let answer = self.workers[Topic::Content].answer();
        if let Some(Answer::Pause(paused)) = answer {
            paused.line.into_iter().for_each(|line| lines[line] |= CURRENT);
        }
        self.editors.viewer.paint(&lines);
        let sought: &[u8] = match answer {
            _ if seeks_family => &[LIT],
            _ if !has_moved => &[],
            Some(Answer::Listing(_)) => &[LIT, ADDED | REMOVED],
            _ => &[CURRENT | ADDED | REMOVED],
        };
        let first = sought.iter().find_map(|bits| lines.iter().position(|line| line & bits != 0));
        first.into_iter().for_each(|line| self.editors.viewer.scroll(line));
    }

    /// Underlines the compiler's problems, and the operation at which the run trapped.
    fn mark_problems(&self) {
        let mut problems = self.compilation().map_or(Vec::new(), |compilation| compilation.problems.clone());
        if let Some(failure) = self.result().failure().filter(|_| !self.result().is_open) {
            let span = failure.position.map(|position| Span::of_token(&self.document.program.source, position));
            problems.push(Problem {
                severity: "error".into(),
                message: failure.message.clone(),
                span,
                is_in_pipeline: false,
            });
        }
        self.editors.source.mark(&serde_json::to_string(&problems).expect("problems are plain data"));
    }

    fn seek_help(&mut self, kind: usize, text: String, offset: usize, reply: Function) {
        let (help, topic) = HELP[kind];
        _ = self.editors.replies[kind].replace(reply).map(|unanswered| unanswered.call0(&JsValue::NULL));
        self.send_for(topic, Question::Assist(help, text, offset));
    }
}
