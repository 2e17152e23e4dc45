//! The panel that shows the selected stage, or the WebAssembly.

use terrace::StageKind;
use terrace_web::protocol::{Listing, Selection};
use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Message};

/// The listing panel.
pub fn view(app: &App, link: &Scope<App>) -> Html {
    html! {
        <section class="panel listing" aria-label="Selected stage">
            <header>{ for app.output.listing.iter().map(|listing| heading(app, listing, link)) }</header>
            <div class={classes!("code", app.output.stale.then_some("stale"))} ref={&app.nodes.listing} />
        </section>
    }
}

fn heading(app: &App, listing: &Listing, link: &Scope<App>) -> Html {
    let Selection::Stage(index) = listing.selection else {
        let size = app.output.kernel.as_ref().map(|kernel| format!("{} bytes", kernel.wasm.len()));
        return html! { <><h2>{ "WebAssembly" }</h2><span class="muted">{ size }</span></> };
    };
    let stage = &app.output.stages[index];
    if stage.kind == StageKind::Source {
        return html! { <><h2>{ "Source" }</h2><span class="muted">{ "as the compiler read it" }</span></> };
    }
    let choice = |compare: bool, label: &str| {
        let on_click = link.callback(move |_| Message::Compare(compare));
        html! { <button aria-pressed={(app.compare == compare).to_string()} onclick={on_click}>{ label }</button> }
    };
    html! {
        <>
            <h2 title={stage.summary.clone()}>{ format!("After {}", stage.name) }</h2>
            if !stage.is_changed {
                <span class="muted">{ "no change" }</span>
            } else if app.compare {
                <span class="count-added">{ format!("+{}", listing.added.len()) }</span>
                <span class="count-removed">{ format!("−{}", listing.removed.len()) }</span>
            }
            <span class="spacer" />
            <div class="switch">{ choice(true, "Diff") }{ choice(false, "IR") }</div>
        </>
    }
}
