//! The controls and tables of a script's stages, which come before the IR.

use terrace::StageKind;
use terrace::link::Tab;
use terrace::session::{Selectors, Table};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::app::App;
use crate::files;
use crate::view::controls::{button, field, menu};
use crate::view::prose;

/// What stands above a stage, whatever has come of the question about it.
pub fn controls(app: &App, tab: Tab, kind: StageKind) -> Option<Html> {
    let extension = match tab {
        Tab::Tree => "txt",
        Tab::Json => "tir.json",
        Tab::Ir if kind.is_of_script() => kind.extension(),
        Tab::Equality => return Some(counterpart(app)),
        _ => return None,
    };
    let text = |app: &App| app.listing().map_or(String::new(), |listing| listing.text.clone());
    let copy = app.on(move |app, _| app.copy(&text(app), "The text could not be copied.".into()));
    let save = app.on(move |app, _| files::save(&format!("stage-{}.{extension}", app.stage()), text(app).as_bytes()));
    let has_text = app.listing().is_some();
    Some(html! {
        <>
            if tab == Tab::Tree {
                { selector(app, "Fold", "e.g. value", |own| &mut own.fold) }
                { selector(app, "Expand", "e.g. indices", |own| &mut own.expand) }
                { selector(app, "Hide", "e.g. params", |own| &mut own.hide) }
            } else {
                <span class="spacer" />
            }
            { button("Copy", has_text.then_some(copy)) }
            { button("Save", has_text.then_some(save)) }
        </>
    })
}

/// Where the script to compare with is pasted.
pub fn other_script(app: &App) -> Html {
    let on_input = app.on(|app, event: InputEvent| {
        app.document.view.counterpart = event.target_unchecked_into::<HtmlInputElement>().value();
        app.wait_for_pause();
    });
    html! {
        <textarea
            aria-label="Script to compare with"
            placeholder="Or paste another script, or its JSON, to compare with."
            value={app.document.view.counterpart.clone()}
            spellcheck="false"
            oninput={on_input}
        />
    }
}

pub fn table(Table { caption, rows }: &Table) -> Html {
    let row = |(index, cells): (usize, &Vec<String>)| {
        html! { <tr>{ for cells.iter().map(|cell| html! { <@{if index == 0 { "th" } else { "td" }}>{ cell }</@> }) }</tr> }
    };
    html! {
        <figure class="table" tabindex="0">
            <figcaption aria-live="polite">{ prose(caption) }</figcaption>
            <table>{ for rows.iter().enumerate().map(row) }</table>
        </figure>
    }
}

fn selector(app: &App, label: &str, example: &str, part: fn(&mut Selectors) -> &mut String) -> Html {
    let edit = move |app: &mut App, text| *part(&mut app.document.view.selectors) = text;
    html! {
        <label class="selector" title="Fields, such as `indices` or `For.step`, with commas between them">
            <span class="muted">{ label }</span>
            { field(app, label, part(&mut app.document.view.selectors.clone()), example, false, std::rc::Rc::new(edit)) }
        </label>
    }
}

fn counterpart(app: &App) -> Html {
    if !app.document.view.counterpart.trim().is_empty() {
        return html! { <span class="muted">{ "Against the pasted script" }</span> };
    }
    let trees = app.stages().iter().enumerate().filter(|(_, stage)| stage.kind == StageKind::Tree);
    let choices = &mut trees.map(|(index, stage)| (index, format!("{index}: {}", stage.name)));
    let choose = app.on(|app, choice| app.document.view.against = Some(choice));
    html! { <><span class="muted">{ "Against" }</span>{ menu("Stage to compare with", choices, app.against(), choose) }</> }
}
