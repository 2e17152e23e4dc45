//! Draws the page, with a file for each panel. Text from the user only ever becomes text nodes.

mod icons;
mod listing;
mod result;
mod source;
mod stages;
mod toolbar;

use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Message};

/// The whole page.
pub fn page(app: &App, link: &Scope<App>) -> Html {
    html! {
        <>
            { toolbar::view(app, link) }
            <div role="alert">
                if let Some(notice) = &app.notice {
                    <p class="notice">
                        <span>{ notice }</span>
                        <button class="quiet" aria-label="Dismiss" onclick={link.callback(|_| Message::Notice(None))}>
                            { icons::close() }
                        </button>
                    </p>
                }
            </div>
            <main aria-busy={app.is_busy().to_string()}>
                { source::view(app, link) }
                { result::view(app, link) }
                { stages::view(app, link) }
                { listing::view(app, link) }
            </main>
        </>
    }
}

/// A time, to no more digits than a browser's clock gives.
fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.1 => "under 0.1 ms".into(),
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.2} s", milliseconds / 1000.0),
    }
}

/// The text of the field that an event is about.
fn field_text(event: &InputEvent) -> String {
    event.target_unchecked_into::<web_sys::HtmlInputElement>().value()
}

/// An option of a menu.
fn menu_option(value: String, title: String, selected: bool) -> Html {
    // An option that the user has touched ignores its `selected` attribute, so the key replaces it instead.
    let key = format!("{value} {selected}");
    html! { <option {key} {value} {selected}>{ title }</option> }
}

/// The value of the chosen option in the menu that an event is about.
fn chosen_option(event: &Event) -> String {
    event.target_unchecked_into::<web_sys::HtmlSelectElement>().value()
}
