//! The bar at the top: the menu of examples and drafts, Run, Stop, Share and the theme.

use terrace_web::examples::EXAMPLES;
use yew::html::Scope;
use yew::prelude::*;

use super::{chosen_option, icons, menu_option};
use crate::app::{App, Message, Provenance};
use crate::theme;

/// The toolbar.
pub fn view(app: &App, link: &Scope<App>) -> Html {
    let working = app.runner.is_running() || app.compiler.is_busy();
    html! {
        <header class="toolbar">
            <h1>{ icons::logo() }{ "Terrace" }</h1>
            { menu(app, link) }
            <span class="spacer" />
            <button class="primary" title="Ctrl+Enter" onclick={link.callback(|_| Message::Run)}>
                { icons::run() }{ "Run" }
            </button>
            <button class="stop" disabled={!working} onclick={link.callback(|_| Message::Stop)}>
                { icons::stop() }{ "Stop" }
            </button>
            <button class="share" title="Copy a link to this program" onclick={link.callback(|_| Message::Share)}>
                if app.copied.is_some() {
                    { icons::done() }{ "Copied" }
                } else {
                    { icons::share() }{ "Share" }
                }
            </button>
            <button class="quiet" aria-label="Switch theme" title="Switch theme" onclick={|_| theme::toggle()}>
                { icons::theme() }
            </button>
        </header>
    }
}

fn menu(app: &App, link: &Scope<App>) -> Html {
    let option = |provenance, title: String| menu_option(option_value(provenance), title, app.provenance == provenance);
    let examples =
        EXAMPLES.iter().enumerate().map(|(index, example)| option(Provenance::Example(index), example.title.into()));
    let drafts = app.drafts.iter().map(|draft| option(Provenance::Draft(draft.id), draft.document.title()));
    let on_change = link.batch_callback(|event| parse_option_value(&chosen_option(&event)).map(Message::Open));
    html! {
        <select aria-label="Examples and drafts" onchange={on_change}>
            if app.provenance == Provenance::Link {
                { option(Provenance::Link, "Shared program".into()) }
            }
            <optgroup label="Examples">{ for examples }</optgroup>
            if !app.drafts.is_empty() {
                <optgroup label="Your drafts">{ for drafts }</optgroup>
            }
        </select>
    }
}

fn option_value(provenance: Provenance) -> String {
    match provenance {
        Provenance::Example(index) => format!("example {index}"),
        Provenance::Draft(id) => format!("draft {id}"),
        Provenance::Link => "link".into(),
    }
}

fn parse_option_value(value: &str) -> Option<Provenance> {
    match value.split_once(' ')? {
        ("example", index) => index.parse().ok().map(Provenance::Example),
        (_, id) => id.parse().ok().map(Provenance::Draft),
    }
}
