//! The panel about the run: the function and its arguments, what it printed, and what it returned.

use terrace::host::{Parameter, Signature};
use terrace_web::protocol::{Place, Value};
use terrace_web::span::Span;
use yew::html::Scope;
use yew::prelude::*;

use super::{chosen_option, duration, field_text, menu_option};
use crate::app::{App, Edit, Message};
use crate::runner::{Ending, Run};

/// The result panel.
pub fn view(app: &App, link: &Scope<App>) -> Html {
    let entry = app.entry();
    let run = &app.runner.run;
    let superseded = app.runner.is_running() && run.ending.is_some();
    html! {
        <section class="panel result" aria-label="Result">
            <header>
                <h2>{ "Result" }</h2>
                { for entry.map(|entry| entry_menu(app, entry, link)) }
                <span class="spacer" />
                <span class="muted status" role="status">{ status(app) }</span>
            </header>
            <div class="body" tabindex="0">
                if let Some(entry) = entry {
                    { arguments(app, entry, link) }
                    <div class={classes!("outcome", superseded.then_some("stale"))}>{ outcome(app, run, link) }</div>
                } else if app.output.kernel.is_some() {
                    <p class="muted">{ "There is no public function to run." }</p>
                } else if !app.output.problems.is_empty() {
                    <p class="muted">{ "The program will run as soon as it compiles." }</p>
                }
            </div>
        </section>
    }
}

fn status(app: &App) -> String {
    match &app.runner.run.ending {
        _ if app.runner.is_running() => "Running…".into(),
        Some(Ending::Returned(returned)) => format!("Ran in {}", duration(returned.milliseconds)),
        Some(Ending::Failed(_)) => "Failed".into(),
        Some(Ending::Stopped) => "Stopped".into(),
        None if app.compiler.is_busy() => "Compiling…".into(),
        None => String::new(),
    }
}

fn entry_menu(app: &App, chosen: &Signature, link: &Scope<App>) -> Html {
    let entries = app.output.kernel.as_ref().map_or(&[][..], |kernel| &kernel.manifest.entries);
    if entries.len() == 1 {
        return html! { <span class="muted">{ format!("@{}", chosen.name) }</span> };
    }
    let option =
        |Signature { name, .. }: &Signature| menu_option(name.clone(), format!("@{name}"), *name == chosen.name);
    let on_change = link.callback(|event| Message::Edit(Edit::Entry(chosen_option(&event))));
    html! { <select aria-label="Function to run" onchange={on_change}>{ for entries.iter().map(option) }</select> }
}

fn arguments(app: &App, entry: &Signature, link: &Scope<App>) -> Html {
    let field = |(index, parameter): (usize, &Parameter)| {
        html! {
            <label title="A number, or nested lists such as [[1, 2], [3, 4]]. Leave it blank for a seeded value.">
                <span class="muted">{ &parameter.name }<code>{ parameter.to_string() }</code></span>
                <input
                    value={app.document.arguments.get(index).cloned().unwrap_or_default()}
                    placeholder="generated"
                    spellcheck="false"
                    oninput={link.callback(move |event| Message::Edit(Edit::Argument(index, field_text(&event))))}
                />
            </label>
        }
    };
    html! {
        if !entry.parameters.is_empty() {
            <div class="arguments">{ for entry.parameters.iter().enumerate().map(field) }</div>
        }
    }
}

fn outcome(app: &App, run: &Run, link: &Scope<App>) -> Html {
    let ending = match &run.ending {
        Some(Ending::Returned(returned)) if returned.values.is_empty() && run.printed.is_empty() => {
            html! { <p class="muted">{ "The function returned nothing and printed nothing." }</p> }
        }
        Some(Ending::Returned(returned)) => html! { <dl>{ for returned.values.iter().map(value) }</dl> },
        Some(Ending::Failed(trap)) => {
            let place = trap.place.as_ref().map(|&terrace::host::Place(_, line, column)| {
                let place = Place::Source(Span::of_token(&app.document.source, line, column));
                html! { <button onclick={link.callback(move |_| Message::Reveal(place))}>{ format!("{line}:{column}") }</button> }
            });
            html! { <p class="failure">{ place }{ &trap.message }</p> }
        }
        Some(Ending::Stopped) | None => html! {},
    };
    html! {
        <>
            { ending }
            if !run.printed.is_empty() {
                <dl><dt>{ "printed" }</dt><dd><pre class="printed">{ &run.printed }</pre></dd></dl>
            }
        </>
    }
}

fn value(value: &Value) -> Html {
    html! {
        <>
            <dt>{ &value.name }<code>{ &value.type_name }</code></dt>
            <dd><pre class={classes!("value", value.text.contains('\n').then_some("rows"))}>{ &value.text }</pre></dd>
        </>
    }
}
