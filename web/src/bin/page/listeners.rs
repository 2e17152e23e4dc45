//! What the page listens for on its window: the address, leaving, shortcuts and dropped files.

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{Action, App, Message};
use crate::view::timeline;

/// Says what to do about an event.
type Hear = fn(&Event) -> Option<Action>;

pub fn listen(link: &Scope<App>) -> Vec<EventListener> {
    // The window hears first, so the editors do not take these for their own.
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    let listener = |(name, hear): (&'static str, Hear)| {
        let link = link.clone();
        EventListener::new_with_options(&crate::window(), name, options, move |event| {
            hear(event).into_iter().for_each(|action| link.send_message(Message::Action(action)));
        })
    };
    let kinds: [(_, Hear); 6] = [
        ("hashchange", |_| Some(Box::new(|app| _ = app.follow_address()))),
        ("pagehide", |_| Some(Box::new(App::pause))),
        ("visibilitychange", |_| Some(Box::new(App::pause))),
        ("keydown", shortcut),
        ("dragover", |event| dragged_files(event).and(None)),
        ("drop", |event| {
            dragged_files(event).map(|files| Box::new(|app: &mut App| app.open_files(files, None)) as Action)
        }),
    ];
    kinds.map(listener).into()
}

/// Gives the focus to the first element that matches a selector.
pub fn focus(selector: &str) {
    if let Ok(Some(element)) = crate::dom().query_selector(selector) {
        _ = element.unchecked_into::<HtmlElement>().focus();
    }
}

fn shortcut(event: &Event) -> Option<Action> {
    let key = event.dyn_ref::<KeyboardEvent>()?;
    let action: Action = match (key.ctrl_key() || key.meta_key(), key.key().as_str()) {
        (false, "Escape") => return Some(Box::new(|app| app.document.view.focus = None)),
        (true, "Enter") => Box::new(App::run),
        (true, ",") => Box::new(|app| timeline::go(app, -1)),
        (true, ".") => Box::new(|app| timeline::go(app, 1)),
        _ => return None,
    };
    claim(event);
    Some(action)
}

/// Claims an event if what is dragged is files, and not text. Their list is only there once they are dropped.
fn dragged_files(event: &Event) -> Option<Option<web_sys::FileList>> {
    let transfer = event
        .dyn_ref::<DragEvent>()?
        .data_transfer()
        .filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
    claim(event);
    Some(transfer.files())
}

fn claim(event: &Event) {
    event.prevent_default();
    event.stop_propagation();
}
