//! The timeline: every stage from the source down, and what the last one becomes.

use terrace::ir::counted;
use terrace::link::Tab;
use terrace::{Stage, StageKind};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::controls::toggle;
use super::duration;
use crate::app::App;

/// A row of the timeline.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Stage(usize),
    Output(Tab),
}

const OUTPUTS: [(Tab, &str); 2] = [(Tab::Wasm, "WebAssembly"), (Tab::Native, "Native code")];

pub fn view(app: &App) -> Html {
    let (stages, stops) = (app.stages(), stops(app));
    let largest = stages.iter().map(Stage::operations).max().unwrap_or(0);
    let group = |kind, heading: &str| {
        let own = stops.iter().filter_map(|&stop| if let Stop::Stage(index) = stop { Some(index) } else { None });
        let rows: Vec<_> =
            own.filter(|&index| stages[index].kind == kind).map(|index| stage(app, index, largest)).collect();
        html! { <>if !rows.is_empty() && !heading.is_empty() { <h3>{ heading }</h3> }{ for rows }</> }
    };
    let folded = stages.iter().filter(|stage| is_foldable(stage)).count();
    let outputs = OUTPUTS.iter().filter(|(tab, _)| stops.contains(&Stop::Output(*tab)));
    let on_key = app.link.batch_callback(|event: KeyboardEvent| {
        let keys = [("ArrowUp", -1), ("ArrowDown", 1), ("Home", isize::MIN), ("End", isize::MAX)];
        let (_, distance) = keys.into_iter().find(|&(key, _)| key == event.key())?;
        event.prevent_default();
        Some(crate::app::Message::Action(Box::new(move |app| {
            go(app, distance);
            app.focus_next = Some(".timeline [aria-current=true]".into());
        })))
    });
    html! {
        <section class="panel timeline" aria-label="Timeline">
            <header>
                <h2>{ "Stages" }</h2>
                <span class="spacer" />
                <span class="muted" title="Time to compile">{ (!stages.is_empty()).then(|| duration(app.last_readable.milliseconds)) }</span>
            </header>
            <nav aria-label="Stages" class={classes!(app.is_stale().then_some("stale"))} inert={app.is_stale()} onkeydown={on_key}>
                <div class="rows">
                    { group(StageKind::Kernel, "Kernel") }
                    { group(StageKind::Tree, "TIRx") }
                    { group(StageKind::Source, if app.kind(0).is_of_script() { "IR" } else { "" }) }
                    { group(StageKind::User, "Your pipeline") }
                    { group(StageKind::Lowering, "Terrace's passes") }
                    if folded > 0 {
                        { toggle(&format!("{folded} changed nothing"), app.document.view.shows_unchanged, app.on(|app, _| app.document.view.shows_unchanged ^= true)) }
                    }
                </div>
                <div class="outputs">
                    { for outputs.map(|&(tab, name)| row(app, Stop::Output(tab), name, None, Html::default())) }
                </div>
            </nav>
        </section>
    }
}

/// Selects the row that is some distance away, or the one at that end.
pub fn go(app: &mut App, distance: isize) {
    let stops = stops(app);
    let position = stops.iter().position(|&stop| stop == current(app)).unwrap_or(0).saturating_add_signed(distance);
    stops.get(position).or(stops.last()).into_iter().for_each(|&stop| select(app, stop));
}

/// Scrolls the rows, and nothing around them, so that the selected stage is in sight.
pub fn reveal() -> Option<()> {
    let find = |selector| crate::dom().query_selector(selector).ok()?;
    let (rows, row) = (find(".timeline .rows")?, find(".rows [aria-current=true]")?.unchecked_into::<HtmlElement>());
    let (top, bottom) = (row.offset_top(), row.offset_top() + row.offset_height());
    rows.set_scroll_top(rows.scroll_top().max(bottom - rows.client_height()).min(top));
    Some(())
}

/// The colour of a dialect, as a style.
pub fn hue(dialect: &str) -> String {
    const HUES: [(&str, u32); 11] = [
        ("arith", 290),
        ("func", 350),
        ("affine", 60),
        ("scf", 170),
        ("cf", 200),
        ("memref", 245),
        ("vector", 135),
        ("linalg", 25),
        ("tensor", 95),
        ("machine", 225),
        ("stablehlo", 320),
    ];
    let known = HUES.iter().find(|&&(name, _)| name == dialect).map(|&(_, hue)| hue);
    format!(
        "--hue: {}",
        known.unwrap_or_else(|| dialect.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte)) % 360))
    )
}

/// The user's own passes stay in sight, since it is news that one did nothing.
fn is_foldable(stage: &Stage) -> bool {
    !stage.is_changed && stage.kind == StageKind::Lowering
}

fn stops(app: &App) -> Vec<Stop> {
    let is_shown = |&index: &usize| {
        app.document.view.shows_unchanged || index == app.stage() || !is_foldable(&app.stages()[index])
    };
    let outputs = OUTPUTS.iter().filter(|_| app.last_readable.kernel.is_some()).map(|&(tab, _)| Stop::Output(tab));
    (0..app.stages().len()).filter(is_shown).map(Stop::Stage).chain(outputs).collect()
}

fn current(app: &App) -> Stop {
    match app.document.view.tab {
        Tab::Wasm => Stop::Output(Tab::Wasm),
        Tab::Native | Tab::X86 | Tab::Aarch64 | Tab::Riscv => Stop::Output(Tab::Native),
        _ => Stop::Stage(app.stage()),
    }
}

fn select(app: &mut App, stop: Stop) {
    let was = current(app);
    let view = &mut app.document.view;
    match (stop, was) {
        _ if stop == was => {}
        (Stop::Output(tab), _) => view.tab = tab,
        (Stop::Stage(index), _) => {
            app.document.stage = Some(index);
            view.tab = if let Stop::Output(_) = was { Tab::Diff } else { view.tab };
            // A function or a loop nest is worth following from stage to stage, but a step's number is not.
            view.position = if matches!(view.tab, Tab::Rewrites | Tab::Step) { 0 } else { view.position };
        }
    }
}

fn stage(app: &App, index: usize, largest: usize) -> Html {
    let stage = &app.stages()[index];
    let relatives = app.family().and_then(|family| family.counts.get(index)).filter(|&&count| count > 0);
    let relatives = relatives
        .map_or_else(Html::default, |count| html! { <mark title={counted(*count, "relative")}>{ count }</mark> });
    if stage.kind.is_of_script() {
        return row(
            app,
            Stop::Stage(index),
            &stage.name,
            Some(format!("{}\n{}", stage.name, stage.summary)),
            relatives,
        );
    }
    let counts: Vec<_> = stage.counts.iter().map(|(dialect, count)| format!("{count} {dialect}")).collect();
    let title =
        format!("{}\n{}\n{}, in {}", stage.name, stage.summary, counts.join(", "), duration(stage.milliseconds));
    let bar = |(dialect, count): &(String, usize)| html! { <i style={format!("{}; width: {}%", hue(dialect), 100.0 * *count as f32 / largest as f32)} /> };
    let details = html! {
        <>
            { relatives }
            <span class="count">{ if stage.is_changed { stage.operations().to_string() } else { "=".into() } }</span>
            <span class="time">{ duration(stage.milliseconds) }</span>
            if stage.is_changed {
                <span class="bar">{ for stage.counts.iter().map(bar) }</span>
            }
        </>
    };
    // The options and the nesting are in the tooltip, and in the heading once it is selected.
    let name = stage.name.split(['{', ')']).next().and_then(|name| name.rsplit('(').next()).unwrap_or_default();
    row(app, Stop::Stage(index), name, Some(title), details)
}

fn row(app: &App, stop: Stop, name: &str, title: Option<String>, details: Html) -> Html {
    let (is_current, view) = (stop == current(app), &app.document.view);
    let index = if let Stop::Stage(index) = stop { Some(index) } else { None };
    let is_unchanged = index.is_some_and(|index| !app.stages()[index].is_changed);
    let is_base = index.is_some() && view.tab == Tab::Diff && view.against == index;
    let on_click = app.on(move |app, event: MouseEvent| match index.filter(|_| event.shift_key()) {
        Some(index) => (app.document.view.against, app.document.view.tab) = (Some(index), Tab::Diff),
        None => select(app, stop),
    });
    html! {
        <button
            class={classes!("row", is_unchanged.then_some("unchanged"), is_base.then_some("base"))}
            {title}
            tabindex={if is_current { "0" } else { "-1" }}
            aria-current={is_current.to_string()}
            onclick={on_click}
        >
            <span class="name">{ name }</span>{ details }
        </button>
    }
}
