//! The panel with a lesson: its text, its programs, and how far an exercise has got.

use terrace::link::{LessonSource, View};
use terrace_web::document::Document;
use terrace_web::examples::Program;
use terrace_web::lesson::{Exercise, Goal, Node, TITLES};
use terrace_web::protocol::Answer;
use yew::prelude::*;

use super::controls::{button, icon_button};
use super::{icons, prose, remark};
use crate::app::App;
use crate::questions::Topic;

pub fn view(app: &App) -> Html {
    let (lesson, close) = (app.lesson(), app.on(|app, _| app.open_lesson(None)));
    let is_open = |name: &str| matches!(&app.document.view.lesson, Some(LessonSource::BuiltIn(open)) if open == name);
    let next = TITLES.iter().skip_while(|(name, _)| !is_open(name)).nth(1).filter(|_| lesson.is_some()).map(
        |&(name, title)| {
            button(
                &format!("Next: {title}"),
                Some(app.on(move |app, _| app.open_lesson(Some(LessonSource::BuiltIn(name.into()))))),
            )
        },
    );
    let body = match (lesson, app.workers[Topic::Lesson].failure()) {
        (Some(lesson), _) => nodes(app, &lesson.nodes, &mut 0),
        (_, Some(failure)) => html! { <p class="failure">{ prose(&failure.message) }</p> },
        _ => remark("Loading…"),
    };
    html! {
        <aside class="panel lesson" aria-label="Lesson">
            <header>
                <h2>{ lesson.map_or("Lesson", |lesson| &lesson.title) }</h2>
                <span class="spacer" />
                { icon_button("Close the lesson", icons::CLOSE, Some(close)) }
            </header>
            <article tabindex="0">{ body }{ for next }</article>
        </aside>
    }
}

/// The exercises of a lesson, in the order of their numbers.
pub fn exercises<'a>(nodes: &'a [Node]) -> Vec<&'a Exercise> {
    let within = |node: &'a Node| match node {
        Node::Exercise(exercise) => vec![exercise],
        Node::Element(_, children) | Node::Link(_, children) => exercises(children),
        _ => Vec::new(),
    };
    nodes.iter().flat_map(within).collect()
}

fn nodes(app: &App, nodes: &[Node], count: &mut usize) -> Html {
    nodes.iter().map(|node| self::node(app, node, count)).collect()
}

fn node(app: &App, node: &Node, count: &mut usize) -> Html {
    match node {
        Node::Text(text) => text.into(),
        Node::Element(tag, children) if children.is_empty() => html! { <@{tag.name()} /> },
        Node::Element(tag, children) => html! { <@{tag.name()}>{ nodes(app, children, count) }</@> },
        Node::Link(url, children) => {
            html! { <a href={url.clone()} target="_blank" rel="noreferrer">{ nodes(app, children, count) }</a> }
        }
        Node::Code(code) => html! { <pre tabindex="0">{ code }</pre> },
        Node::Example(program) => html! {
            <div class="program"><pre tabindex="0">{ &program.source }</pre>{ opener(app, "Open this", program, None) }</div>
        },
        Node::Exercise(own) => exercise(app, own, std::mem::replace(count, *count + 1)),
    }
}

fn exercise(app: &App, exercise: &Exercise, number: usize) -> Html {
    let is_begun = app.document.view.exercise == Some(number);
    let verdicts = match app.workers[Topic::Verdicts].answer() {
        Some(Answer::Verdicts(verdicts)) if is_begun => &verdicts[..],
        _ => &[],
    };
    let goal = |(index, goal): (usize, &Goal)| {
        let (class, amiss) = match verdicts.get(index) {
            Some(Ok(())) => ("met", None),
            Some(Err(amiss)) => ("unmet", Some(html! { <small>{ prose(amiss) }</small> })),
            None => ("", None),
        };
        html! { <li {class}>{ prose(&goal.sentence()) }{ amiss }</li> }
    };
    let is_solved = !verdicts.is_empty() && verdicts.iter().all(Result::is_ok);
    let failure = app.workers[Topic::Verdicts].failure().filter(|_| is_begun);
    html! {
        <div class={classes!("exercise", is_begun.then_some("begun"), is_solved.then_some("solved"))}>
            <strong role="status">{ format!("Exercise {}{}", number + 1, if is_solved { ": solved" } else { "" }) }</strong>
            <ul>{ for exercise.goals.iter().enumerate().map(goal) }</ul>
            { for failure.map(|failure| remark(&failure.message)) }
            { opener(app, if is_begun { "Start again" } else { "Start" }, &exercise.starter, Some(number)) }
            { for exercise.solution.iter().filter(|_| is_begun).map(|solution| opener(app, "Show a solution", solution, Some(number))) }
        </div>
    }
}

/// A button that opens a program beside the lesson.
fn opener(app: &App, label: &str, program: &Program, exercise: Option<usize>) -> Html {
    let program = program.clone();
    let open = app.on(move |app, _| {
        let (document, title) = (Document::from(program.clone()), app.lesson().map(|lesson| lesson.title.clone()));
        let view = View { lesson: app.document.view.lesson.clone(), exercise, ..document.view };
        app.choose(&title.unwrap_or_default(), Document { view, ..document });
    });
    button(label, Some(open))
}
