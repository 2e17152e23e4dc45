//! The panel about running: the arguments, and then the result, the check of the passes or a race.

mod check;
mod inputs;
mod race;
mod sheet;

use terrace::ir::counted;
use terrace::link::{Layout, Panel, Runs};
use terrace_web::protocol::{Answer, Failure, Returned};
use terrace_web::span::Span;
use yew::prelude::*;

use self::sheet::SheetView;
use super::controls::{button, menu, tabs};
use super::{duration, prose, remark};
use crate::app::App;
use crate::questions::Topic;

const PANELS: [(Panel, &str); 3] = [(Panel::Result, "Result"), (Panel::Check, "Check passes"), (Panel::Race, "Race")];
const RUNS: [(Runs, &str); 3] =
    [(Runs::Program, "Whole pipeline"), (Runs::Stage, "Selected stage"), (Runs::Interpreter, "Stage, interpreted")];
const LAYOUTS: [(Layout, &str); 3] = [(Layout::Table, "Table"), (Layout::HeatMap, "Heat map"), (Layout::Text, "Text")];

pub fn view(app: &App) -> Html {
    let view = &app.document.view;
    let (inquiry, topic) = if view.panel == Panel::Result {
        (app.result(), Topic::Result)
    } else {
        (&app.workers[Topic::Trial], Topic::Trial)
    };
    // What a run prints takes the place of the run before.
    let answered = inquiry.answered.as_ref().filter(|_| inquiry.printed.is_empty());
    let printed = answered.map_or(&inquiry.printed, |answered| &answered.printed);
    let outcome = match answered.map(|answered| &answered.outcome) {
        Some(Ok(Answer::Returned(own))) => returned(app, own, printed),
        Some(Ok(Answer::Checked(stages))) => check::view(stages),
        Some(Ok(Answer::Race(race))) => race::chart(race),
        Some(Err(own)) => failure(app, own),
        _ if app.is_outdated(topic) => Html::default(),
        _ if app.kernel().is_some() => remark("There is no public function to run."),
        _ => remark("The program will run as soon as it compiles."),
    };
    let status = match inquiry.answer() {
        _ if app.workers[Topic::Compilation].is_open => "Compiling…".into(),
        _ if inquiry.is_open => "Running…".into(),
        Some(Answer::Returned(Returned { milliseconds, threads: 1, .. })) => {
            format!("Ran in {}", duration(*milliseconds))
        }
        Some(Answer::Returned(own)) => format!("Ran in {}, {} threads", duration(own.milliseconds), own.threads),
        _ => String::new(),
    };
    let choose = app.on(|app, choice: usize| app.document.view.runs = RUNS[choice].0);
    html! {
        <section class="panel result" aria-label="Running">
            <header>
                { tabs(app, &PANELS, view.panel, |app, panel| (app.document.view.panel, _) = (panel, app.want(Topic::Trial, None))) }
                <span class="spacer" />
                <span class="muted status" role="status">{ status }</span>
                if view.panel == Panel::Result {
                    { menu("What to run", &mut RUNS.iter().map(|&(_, label)| label.into()).enumerate(), view.runs as usize, choose) }
                }
            </header>
            <div class="body" tabindex="0">
                { for app.entry().map(|entry| inputs::view(app, entry)) }
                if view.panel == Panel::Race {
                    { race::rival(app) }
                }
                <div class={classes!("outcome", (answered.is_some() && app.is_outdated(topic)).then_some("stale"))}>
                    { outcome }
                    if !printed.is_empty() {
                        <h3>{ "printed" }</h3>
                        <pre class="printed">{ printed }</pre>
                    }
                </div>
            </div>
        </section>
    }
}

fn returned(app: &App, Returned { sheets, omitted, .. }: &Returned, printed: &str) -> Html {
    let is_small = |sheet: &&std::rc::Rc<terrace_web::sheet::Sheet>| sheet.is_whole && sheet.rows.len() <= 16;
    let layout = app.document.view.layout.unwrap_or(if sheets.iter().all(|sheet| is_small(&sheet)) {
        Layout::Table
    } else {
        Layout::HeatMap
    });
    html! {
        <>
            if sheets.iter().any(|sheet| sheet.heat.is_some()) {
                { tabs(app, &LAYOUTS, layout, |app, layout| app.document.view.layout = Some(layout)) }
            }
            { for sheets.iter().map(|sheet| html! { <SheetView sheet={sheet.clone()} {layout} /> }) }
            if *omitted > 0 {
                { remark(&format!("{} not shown.", counted(*omitted, "more array"))) }
            } else if sheets.is_empty() && printed.is_empty() {
                { remark("The function returned nothing and printed nothing.") }
            }
        </>
    }
}

fn failure(app: &App, Failure { message, position }: &Failure) -> Html {
    let place = position.map(|position| {
        let reveal = app.on(move |app, _| {
            let span = Span::of_token(&app.document.program.source, position);
            app.editors.source.reveal(span.line, span.from);
        });
        button(&format!("Line {}", position.0), Some(reveal))
    });
    html! { <p class="failure">{ place }{ prose(message) }</p> }
}
