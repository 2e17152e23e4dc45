//! The panel that shows the selected stage in one of several ways, or the code that the last one becomes.

mod picture;
mod rewrites;
mod script;
mod step;

use terrace::link::Tab;
use terrace::session::Listing;
use terrace_web::protocol::Answer;
use yew::prelude::*;

use super::controls::{Click, menu, tabs};
use super::timeline::hue;
use super::{duration, prose, remark};
use crate::app::App;
use crate::questions::Topic;
use crate::tabs::{PROCESSORS, is_output};

pub fn view(app: &App) -> Html {
    let (inquiry, tab) = (&app.workers[Topic::Content], app.tab());
    let choose = |app: &mut App, tab| (app.document.view.tab, app.document.view.position) = (tab, 0);
    let is_of_stage = !is_output(tab);
    let stage = app.stages().get(app.stage()).filter(|_| is_of_stage);
    let (heading, choices): (_, &[_]) = match (stage, tab) {
        (Some(_), _) if app.stage() == 0 => ("As it was read".into(), app.tabs()),
        (Some(stage), _) => (format!("After {}", stage.name), app.tabs()),
        _ if is_of_stage => ("Stage".into(), &[]),
        (_, Tab::Wasm) => (
            format!("WebAssembly{}", app.kernel().map_or(String::new(), |kernel| format!(", {} bytes", kernel.size))),
            &[],
        ),
        _ => ("Native code".into(), PROCESSORS),
    };
    let (controls, extra) = match (inquiry.answer(), inquiry.failure()) {
        (Some(Answer::Listing(listing)), _) if tab == Tab::Diff => (comparison(app, listing), Html::default()),
        (Some(Answer::Rewrites(rewrites)), _) => (rewrites::controls(app, rewrites), Html::default()),
        (Some(Answer::Picture(drawing)), _) => (picture::controls(app, drawing), picture::view(app, drawing)),
        (Some(Answer::Pause(paused)), _) => (step::controls(app, paused), step::values(paused)),
        (Some(Answer::Table(table)), _) => (Html::default(), script::table(table)),
        (Some(_), _) => Default::default(),
        (_, Some(failure)) => (Html::default(), remark(&failure.message)),
        _ => (Html::default(), if app.is_outdated(Topic::Content) { remark("Loading…") } else { Html::default() }),
    };
    let controls = stage.and_then(|stage| script::controls(app, tab, stage.kind)).unwrap_or(controls);
    let is_stale = app.is_stale() || app.is_outdated(Topic::Content) || app.workers[Topic::NativeForm].is_open;
    html! {
        <section class="panel stage" aria-label="Selected stage">
            <header>
                <h2 title={stage.map(|stage| format!("{}\n{}", stage.name, stage.summary))}>{ heading }</h2>
                { tabs(app, choices, tab, choose) }
            </header>
            <div class="controls">{ controls }</div>
            <div class={classes!("content", is_stale.then_some("stale"))}>
                <div class="code" hidden={app.listing().is_none()}>{ Html::VRef(app.editors.viewer.element().into()) }</div>
                { extra }
                { (tab == Tab::Equality).then(|| script::other_script(app)) }
            </div>
            if let Some(stage) = stage.filter(|stage| stage.kind.is_of_script()) {
                <footer class="summary muted">{ prose(&stage.summary) }</footer>
            } else if stage.is_some() {
                { counts(app) }
            }
        </section>
    }
}

/// Makes a button go to a position in the tab, if there is one.
fn go_to(app: &App, position: Option<u64>) -> Option<Click> {
    position.map(|position| app.on(move |app, _| app.document.view.position = position))
}

fn changes(listing: &Listing) -> Html {
    html! {
        <>
            <span class="spacer" />
            if listing.added.is_empty() && listing.removed.is_empty() {
                <span class="muted">{ "no change" }</span>
            } else {
                <span class="count-added">{ format!("+{}", listing.added.len()) }</span>
                <span class="count-removed">{ format!("−{}", listing.removed.len()) }</span>
            }
        </>
    }
}

fn comparison(app: &App, listing: &Listing) -> Html {
    let stages = app
        .stages()
        .iter()
        .enumerate()
        .filter(|&(index, stage)| stage.is_changed || app.document.view.against == Some(index));
    let choices = &mut [(0, "the stage before".into())]
        .into_iter()
        .chain(stages.map(|(index, stage)| (index + 1, format!("{index}: {}", stage.name))));
    let choose = app.on(|app, choice: usize| app.document.view.against = choice.checked_sub(1));
    html! {
        <>
            <span class="muted">{ "Against" }</span>
            { menu("Stage to compare with", choices, app.document.view.against.map_or(0, |index| index + 1), choose) }
            { changes(listing) }
        </>
    }
}

/// The operations of each dialect, and how that differs from the stage that it is compared with.
fn counts(app: &App) -> Html {
    let [new, old] = [app.stage(), app.against()].map(|index| &app.stages()[index]);
    let count = |counts: &[(String, usize)], dialect: &str| {
        counts.iter().find(|(own, _)| own == dialect).map_or(0, |&(_, count)| count as isize)
    };
    let gone = old.counts.iter().filter(|(dialect, _)| count(&new.counts, dialect) == 0);
    let chip = |(dialect, _): &(String, usize)| {
        let (now, growth) = (count(&new.counts, dialect), count(&new.counts, dialect) - count(&old.counts, dialect));
        html! { <span><i style={hue(dialect)} />{ format!("{dialect} {now}") }<span class="muted">{ (growth != 0).then(|| format!("{growth:+}")) }</span></span> }
    };
    html! {
        <footer>
            { for new.counts.iter().chain(gone).map(chip) }
            <span class="spacer" />
            <span class="muted">{ duration(new.milliseconds) }</span>
        </footer>
    }
}
