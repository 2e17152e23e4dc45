//! The panel that is edited: the source, its problems and the pipeline.

use terrace_web::protocol::{Place, Problem};
use yew::html::Scope;
use yew::prelude::*;

use super::field_text;
use crate::app::{App, Edit, Message};
use crate::codemirror::severity_name;

/// The source panel.
pub fn view(app: &App, link: &Scope<App>) -> Html {
    let problems = &app.output.problems;
    html! {
        <section class="panel source" aria-label="Program">
            <header><h2>{ "Source" }</h2><span class="muted">{ "MLIR" }</span></header>
            <div class="code" ref={&app.nodes.source} />
            <div class="problems" role="status">{ for problems.iter().map(|problem| problem_row(problem, link)) }</div>
            <label class="pipeline">
                { "Pipeline" }
                <input
                    ref={&app.nodes.pipeline}
                    value={app.document.pipeline.clone()}
                    placeholder="passes to run first, such as: canonicalize, cse"
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                    aria-invalid={problems.iter().any(|problem| problem.place == Place::Pipeline).to_string()}
                    oninput={link.callback(|event| Message::Edit(Edit::Pipeline(field_text(&event))))}
                />
            </label>
        </section>
    }
}

fn problem_row(problem: &Problem, link: &Scope<App>) -> Html {
    let place = problem.place;
    html! {
        <button class={severity_name(problem.severity)} onclick={link.callback(move |_| Message::Reveal(place))}>
            {
                match place {
                    Place::Source(span) => html! { <code>{ format!("{}:{}", span.line, span.column) }</code> },
                    Place::Pipeline => html! { <code>{ "pipeline" }</code> },
                    Place::Unknown => html! {},
                }
            }
            <span>{ &problem.message }</span>
        </button>
    }
}
