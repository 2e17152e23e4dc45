//! The controls that go through a pass one rewrite at a time.

use terrace::session::{Rewrite, Rewrites};
use yew::prelude::*;

use super::{changes, go_to};
use crate::app::App;
use crate::view::controls::{icon_button, menu};
use crate::view::icons;

pub fn controls(app: &App, rewrites: &Rewrites) -> Html {
    let (shown, last) = (rewrites.shown as u64, rewrites.count as u64 - 1);
    let choice = |Rewrite { number, name, subject }: &Rewrite| {
        (*number, format!("{name}{}", subject.as_ref().map_or(String::new(), |subject| format!(" on {subject}"))))
    };
    let choose = app.on(|app, number: usize| app.document.view.position = number as u64);
    html! {
        <>
            { icon_button("Previous rewrite", icons::BACK, go_to(app, shown.checked_sub(1))) }
            { icon_button("Next rewrite", icons::ON, go_to(app, (shown < last).then_some(shown + 1))) }
            <span class="muted" role="status">{ format!("{} of {}", shown + 1, rewrites.count) }</span>
            { menu("Rewrite", &mut rewrites.nearby.iter().map(choice), rewrites.shown, choose) }
            { changes(&rewrites.listing) }
        </>
    }
}
