//! The list of stages, from the source down to WebAssembly.

use terrace::StageKind;
use terrace_web::protocol::Selection;
use yew::html::Scope;
use yew::prelude::*;

use super::duration;
use crate::app::{App, Message};

/// The stages panel.
pub fn view(app: &App, link: &Scope<App>) -> Html {
    let output = &app.output;
    let listed = output.listing.as_ref().map(|listing| listing.selection);
    let row = |selection, name: &str, summary: &str, changed: bool| {
        html! {
            <button
                class={classes!((!changed).then_some("unchanged"))}
                title={format!("{name}: {summary}{}", if changed { "" } else { " Here it changed nothing." })}
                aria-current={(listed == Some(selection)).to_string()}
                onclick={link.callback(move |_| Message::Select(selection))}
            >
                <span>{ name }</span>
            </button>
        }
    };
    let group = |kind, heading: Option<&str>| {
        let stages = output.stages.iter().enumerate().filter(|(_, stage)| stage.kind == kind);
        let rows: Vec<Html> = stages
            .map(|(index, stage)| row(Selection::Stage(index), &stage.name, &stage.summary, stage.is_changed))
            .collect();
        html! {
            <>
                if let Some(heading) = heading.filter(|_| !rows.is_empty()) {
                    <h3>{ heading }</h3>
                }
                { for rows }
            </>
        }
    };
    html! {
        <section class="panel stages">
            <header>
                <h2>{ "Stages" }</h2>
                <span class="spacer" />
                if output.kernel.is_some() {
                    <span class="muted" title="Time to compile">{ duration(output.milliseconds) }</span>
                }
            </header>
            <nav aria-label="Stages" class={classes!(output.stale.then_some("stale"))} inert={output.stale}>
                <div class="passes">
                    { group(StageKind::Source, None) }
                    { group(StageKind::User, Some("Your pipeline")) }
                    { group(StageKind::Lowering, Some("Terrace's passes")) }
                </div>
                if output.kernel.is_some() {
                    <div class="output">
                        { row(Selection::Wasm, "WebAssembly", "The module that the browser runs.", true) }
                    </div>
                }
            </nav>
        </section>
    }
}
