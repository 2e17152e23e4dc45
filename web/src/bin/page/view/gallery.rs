//! The menu of all that can be opened: lessons, examples, drafts and files.

use terrace::link::LessonSource;
use terrace_web::document::Document;
use terrace_web::examples::{Example, GROUPS};
use terrace_web::lesson::TITLES;
use yew::prelude::*;

use super::controls::{Click, file_button, icon_button};
use super::icons;
use crate::address;
use crate::app::App;
use crate::drafts::Label;

/// How many drafts are listed. Deleting one brings an older one up.
const MOST_DRAFTS: usize = 50;

pub fn view(app: &App) -> Html {
    let lesson = |&(name, title): &(&'static str, &str)| {
        item(title, app.on(move |app, _| app.open_lesson(Some(LessonSource::BuiltIn(name.into())))))
    };
    let example = |example: &'static Example| {
        item(example.title, app.on(|app, _| app.choose(example.title, example.program().into())))
    };
    let own = [
        item("New program", app.on(|app, _| app.choose("Untitled", Document::default()))),
        file_button(app, "Open a program, a lesson or arrays", "Open a file…".into(), "", None),
    ];
    html! {
        <nav id="gallery" class="menu" popover="auto" aria-label="Examples, lessons and drafts">
            <div class="groups">
                { group("Lessons", TITLES.iter().map(lesson).collect()) }
                { for GROUPS.iter().map(|own| group(own.title, own.examples.iter().map(example).collect())) }
                { group("Your own", own.into_iter().chain(app.drafts.labels.iter().take(MOST_DRAFTS).map(|label| draft(app, label))).collect()) }
            </div>
        </nav>
    }
}

fn group(title: &'static str, items: Html) -> Html {
    html! { <div role="group" aria-label={title}><h2>{ title }</h2>{ items }</div> }
}

fn item(title: &str, onclick: Click) -> Html {
    html! { <button popovertarget="gallery" {onclick}>{ title }</button> }
}

fn draft(app: &App, &Label { id, ref title, .. }: &Label) -> Html {
    let open = app.on(move |app, _| {
        app.notice = (!app.open_draft(id)).then(|| "That draft is no longer there.".into());
        address::clear();
    });
    let delete = app.on(move |app, _| {
        if crate::window().confirm_with_message("Delete this draft for good?") == Ok(true) {
            app.drafts.delete(id);
        }
    });
    html! { <div class="draft">{ item(title, open) }{ icon_button(&format!("Delete {title}"), icons::CLOSE, Some(delete)) }</div> }
}
