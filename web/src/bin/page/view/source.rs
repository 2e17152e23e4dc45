//! The panel that is edited: the source, its problems and the pipeline.

use terrace_web::protocol::Problem;
use yew::prelude::*;

use super::{pipeline, prose};
use crate::app::App;
use crate::questions::Topic;

pub fn view(app: &App) -> Html {
    let compilation = app.compilation();
    let problems = compilation.map_or(&[][..], |compilation| &compilation.problems);
    // A remark on a line is shown at that line.
    let listed = problems.iter().filter(|problem| problem.severity != "remark" || problem.span.is_none());
    let failure = app.workers[Topic::Compilation].failure().map(|failure| Problem {
        severity: "error".into(),
        message: failure.message.clone(),
        span: None,
        is_in_pipeline: false,
    });
    html! {
        <section class="panel source" aria-label="Program">
            <header>
                <h2>{ "Source" }</h2>
                <span class="muted language">{ compilation.map(|compilation| compilation.language.name()) }</span>
            </header>
            <div class="code">{ Html::VRef(app.editors.source.element().into()) }</div>
            if let Some(family) = app.family().filter(|family| !family.facts.is_empty()) {
                <dl class="facts" tabindex="0">
                    { for family.facts.iter().map(|(heading, text)| html! { <><dt>{ heading }</dt><dd>{ prose(text) }</dd></> }) }
                </dl>
            }
            <div class="problems" role="status">{ for listed.chain(&failure).map(|problem| row(app, problem)) }</div>
            { pipeline::view(app, problems.iter().any(|problem| problem.is_in_pipeline)) }
        </section>
    }
}

fn row(app: &App, &Problem { ref severity, ref message, span, is_in_pipeline }: &Problem) -> Html {
    let reveal = app.on(move |app, _| match span {
        Some(span) => app.editors.source.reveal(span.line, span.from),
        None => app.focus_next = is_in_pipeline.then(|| ".pipeline input".into()),
    });
    let place =
        span.map(|span| format!("{}:{}", span.line, span.from + 1)).or(is_in_pipeline.then(|| "pipeline".into()));
    html! {
        <button class={severity.clone()} onclick={reveal}>
            { for place.map(|place| html! { <code class="place">{ place }</code> }) }
            <span>{ prose(message) }</span>
        </button>
    }
}
