//! Two pipelines timed side by side: the user's, and a rival.

use std::rc::Rc;

use terrace::ir::counted;
use terrace_web::protocol::Race;
use yew::prelude::*;

use crate::app::App;
use crate::view::controls::field;

pub fn rival(app: &App) -> Html {
    let edit = Rc::new(|app: &mut App, text| app.document.view.rival = text);
    html! {
        <div class="rival">
            <span class="muted">{ "Rival" }</span>
            { field(app, "Rival pipeline", &app.document.view.rival, "no passes but Terrace's own", false, edit) }
        </div>
    }
}

pub fn chart(Race { times, threads, agree }: &Race) -> Html {
    let [own, other] = times.each_ref().map(|times| times[times.len() / 2]);
    // A stray slow lap should not squeeze the bars.
    let scale = times.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max).min(1.5 * own.max(other));
    let percent = |time: f64| (100.0 * time / scale).min(100.0);
    let lane = |name: &str, times: &[f64], median: f64| {
        html! {
            <div class="lane">
                <span>{ name }</span>
                <span class="track">
                    <b style={format!("width: {}%", percent(median))} />
                    { for times.iter().map(|&time| html! { <i style={format!("left: {}%", percent(time))} /> }) }
                </span>
                <code>{ precise(median) }</code>
            </div>
        }
    };
    // They are told apart only if the middle halves of their laps do not overlap.
    let is_faster =
        |[fast, slow]: [&Vec<f64>; 2]| fast[fast.len() * 3 / 4] < slow[slow.len() / 4] && fast[fast.len() / 2] > 0.0;
    let verdict = match () {
        () if is_faster([&times[0], &times[1]]) => format!("Your pipeline is {:.2} times as fast.", other / own),
        () if is_faster([&times[1], &times[0]]) => format!("The rival is {:.2} times as fast.", own / other),
        () => "They are too close to tell apart.".into(),
    };
    html! {
        <div class="race">
            { lane("Yours", &times[0], own) }
            { lane("Rival", &times[1], other) }
            <p><strong>{ verdict }</strong>{ if *agree { " Their results are the same." } else { " Their results differ." } }</p>
            if *threads != [1, 1] {
                <p>{ format!("Yours has {}, and the rival {}.", counted(threads[0], "thread"), threads[1]) }</p>
            }
            <p class="muted">{ "A bar is the median time of a call, and each tick is one lap." }</p>
        </div>
    }
}

fn precise(milliseconds: f64) -> String {
    if milliseconds < 1.0 { format!("{:.1} µs", 1000.0 * milliseconds) } else { format!("{milliseconds:.2} ms") }
}
