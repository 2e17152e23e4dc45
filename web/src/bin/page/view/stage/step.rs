//! The interpreter, a step at a time: its controls, and the values that are live.

use terrace::interpreter::LiveValue;
use terrace_web::protocol::Paused;
use yew::prelude::*;

use super::go_to;
use crate::app::App;
use crate::view::controls::icon_button;
use crate::view::{icons, prose};

pub fn controls(app: &App, Paused { pause, .. }: &Paused) -> Html {
    let onwards = |step: Option<u64>| go_to(app, step.filter(|_| !pause.is_last));
    let calls: Vec<_> =
        pause.calls.iter().rev().take(4).map(|name| format!("@{}", name.trim_start_matches('@'))).collect();
    html! {
        <>
            { icon_button("First step", icons::FIRST, go_to(app, (pause.at > 0).then_some(0))) }
            { icon_button("Step back", icons::BACK, go_to(app, pause.at.checked_sub(1))) }
            { icon_button("Step on", icons::ON, onwards(Some(pause.at + 1))) }
            { icon_button("Step over", icons::OVER, onwards(pause.over)) }
            { icon_button("Last step", icons::LAST, onwards(Some(u64::MAX))) }
            <span class="muted" role="status">
                { format!("Step {}{} in {}", pause.at + 1, if pause.is_last { ", the last," } else { "" }, calls.join(" ‹ ")) }
            </span>
        </>
    }
}

pub fn values(Paused { pause, names, .. }: &Paused) -> Html {
    let row = |(name, LiveValue { type_name, text, .. }): (&String, &LiveValue)| {
        html! { <tr><th>{ name }</th><td class="type">{ type_name }</td><td>{ text }</td></tr> }
    };
    html! {
        <div class="live" role="group" aria-label="Live values" tabindex="0">
            { for pause.failure.iter().map(|failure| html! { <p class="failure">{ prose(failure) }</p> }) }
            <table><tbody>{ for names.iter().zip(&pause.values).map(row) }</tbody></table>
            if !pause.printed.is_empty() {
                <pre class="printed">{ &pause.printed }</pre>
            }
        </div>
    }
}
