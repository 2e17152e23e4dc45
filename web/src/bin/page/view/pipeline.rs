//! The pipeline, as text and as a list. The text is what counts: each change to the list writes it anew.

use std::rc::Rc;

use terrace::StageKind;
use terrace::session::{Offer, OptionInfo, PipelineItem};
use terrace_web::protocol::{Answer, Question};
use yew::prelude::*;

use super::controls::{button, field, icon_button, menu, toggle};
use super::{icons, prose, remark};
use crate::app::App;
use crate::questions::Topic;

pub fn view(app: &App, is_invalid: bool) -> Html {
    let is_listed = app.document.view.shows_list;
    let edit = Rc::new(|app: &mut App, text| app.document.program.pipeline = text);
    html! {
        <>
            <div class="pipeline">
                <h2>{ "Pipeline" }</h2>
                { field(app, "Pipeline", &app.document.program.pipeline, "passes to run first, such as: canonicalize, cse", is_invalid, edit) }
                { toggle("Passes", is_listed, app.on(|app, _| app.document.view.shows_list ^= true)) }
            </div>
            if is_listed {
                <div class="passes">{ list(app) }</div>
            }
        </>
    }
}

fn list(app: &App) -> Html {
    let inquiry = &app.workers[Topic::Items];
    let Some(Answer::Items(items)) = inquiry.answer() else {
        return remark(if inquiry.failure().is_some() {
            "The list comes back when the pipeline can be read."
        } else {
            "Loading…"
        });
    };
    let rest = app.stages().iter().filter(|stage| stage.kind == StageKind::Lowering && stage.is_changed);
    let rest: Vec<_> = rest.map(|stage| stage.name.as_str()).collect();
    let (can_finish, rest) = (!rest.is_empty() && app.kernel().is_some(), rest.join(", "));
    html! {
        <>
            <ol>{ for items.iter().enumerate().map(|(index, item)| row(app, item, index, items.len())) }</ol>
            <div class="offers">
                <h3>{ "Would change the IR next" }</h3>
                { button("Finish lowering", can_finish.then(|| app.on(move |app, _| append(app, &rest)))) }
            </div>
            { offers(app) }
        </>
    }
}

fn row(app: &App, item: &PipelineItem, index: usize, count: usize) -> Html {
    let name = &item.pass.name;
    let mover = |label: &str, icon, to: Option<usize>, place: usize| {
        let shift = |to| {
            app.on(move |app, _| {
                rewrite(app, &|items| items.swap(index, to));
                app.focus_next = Some(format!(".passes li:nth-child({}) > button:nth-of-type({place})", to + 1));
            })
        };
        icon_button(&format!("Move {name} {label}"), icon, to.map(shift))
    };
    let on_drag = Callback::from(move |event: DragEvent| {
        _ = event.data_transfer().map(|data| data.set_data(DRAGGED, &index.to_string()))
    });
    let on_drop = app.link.batch_callback(move |event: DragEvent| {
        let from: usize = event.data_transfer()?.get_data(DRAGGED).ok()?.parse().ok().filter(|&from| from < count)?;
        let shift = move |items: &mut Vec<PipelineItem>| {
            let item = items.remove(from);
            items.insert(index, item);
        };
        Some(crate::app::Message::Action(Box::new(move |app| rewrite(app, &shift))))
    });
    let switch = app.on(move |app, _| rewrite(app, &|items| items[index].is_on ^= true));
    html! {
        <li class={classes!((!item.is_on).then_some("off"))} ondragover={|event: DragEvent| event.prevent_default()} ondrop={on_drop}>
            <input type="checkbox" aria-label={format!("Run {name}")} checked={item.is_on} onchange={switch} />
            <details>
                <summary draggable="true" ondragstart={on_drag}>{ item.to_string().trim_start_matches('!') }</summary>
                <p class="muted">{ prose(&item.pass.summary) }</p>
                { for item.pass.options.iter().map(|own| option(app, item, index, own)) }
            </details>
            { mover("up", icons::UP, index.checked_sub(1), 1) }
            { mover("down", icons::DOWN, Some(index + 1).filter(|&next| next < count), 2) }
            { icon_button(&format!("Remove {name}"), icons::CLOSE, Some(app.on(move |app, _| rewrite(app, &|items| _ = items.remove(index))))) }
        </li>
    }
}

/// The type of the data that a dragged pass carries, which is its position.
const DRAGGED: &str = "application/x-terrace-pass";

fn option(app: &App, item: &PipelineItem, index: usize, option: &OptionInfo) -> Html {
    let given = item.options.iter().rfind(|(name, _)| *name == option.name).map(|(_, value)| value);
    let own = Rc::new(option.clone());
    let set = move |app: &mut App, own: &OptionInfo, value: &str| {
        rewrite(app, &|items| {
            items[index].options.retain(|(name, _)| *name != own.name);
            items[index]
                .options
                .extend((!value.is_empty() && value != own.default).then(|| (own.name.clone(), value.into())));
        });
    };
    let control = if option.choices.is_empty() {
        // A number is often unreadable while it is being typed, so it counts once it is entered.
        let enter = app.on(move |app, event: Event| {
            set(app, &own, event.target_unchecked_into::<web_sys::HtmlInputElement>().value().trim())
        });
        html! {
            <input key={given.cloned().unwrap_or_default()} aria-label={option.name.clone()} defaultvalue={given.cloned()} placeholder={option.default.clone()} onchange={enter} />
        }
    } else {
        let current = option.choices.iter().position(|choice| choice == given.unwrap_or(&option.default)).unwrap_or(0);
        menu(
            &option.name,
            &mut option.choices.iter().cloned().enumerate(),
            current,
            app.on(move |app, choice: usize| set(app, &own, &own.choices[choice])),
        )
    };
    html! { <div class="option"><code>{ &option.name }</code>{ control }<small class="muted">{ prose(&option.summary) }</small></div> }
}

fn offers(app: &App) -> Html {
    let offer = |Offer { name, summary, growth, .. }: &Offer| {
        let pass = name.clone();
        html! {
            <button title={summary.clone()} onclick={app.on(move |app, _| append(app, &pass))}>
                { name }<span class="muted">{ (*growth != 0).then(|| format!("{growth:+}")) }</span>
            </button>
        }
    };
    let family = |offers: &[Offer]| html! { <p><span class="muted">{ &offers[0].family }</span>{ for offers.iter().map(offer) }</p> };
    let inquiry = &app.workers[Topic::Offers];
    match (inquiry.answer(), inquiry.failure()) {
        (Some(Answer::Offers(offers)), _) if offers.is_empty() => remark("No pass would."),
        (Some(Answer::Offers(offers)), _) => html! {
            <div class={classes!("chips", app.is_outdated(Topic::Offers).then_some("stale"))}>{ for offers.chunk_by(|a, b| a.family == b.family).map(family) }</div>
        },
        (_, Some(failure)) => remark(&failure.message),
        _ if inquiry.is_open => remark("Trying every pass…"),
        _ => Html::default(),
    }
}

/// Adds passes to the end, and selects the stage of the first.
fn append(app: &mut App, passes: &str) {
    let own = app.stages().iter().filter(|stage| stage.kind == StageKind::User).count();
    let pipeline = &mut app.document.program.pipeline;
    let old = pipeline.trim_end_matches([' ', ',']);
    *pipeline = format!("{old}{}{passes}", if old.is_empty() { "" } else { ", " });
    app.document.stage = Some(own + 1);
}

fn rewrite(app: &mut App, change: &dyn Fn(&mut Vec<PipelineItem>)) {
    let Some(Answer::Items(items)) = app.workers[Topic::Items].answer() else { return };
    let mut items = items.clone();
    change(&mut items);
    app.document.program.pipeline = items.iter().map(PipelineItem::to_string).collect::<Vec<_>>().join(", ");
    // The list is known without asking, so the next change need not wait; and a wrong option leaves it there to be mended.
    app.want(Topic::Items, Some(Question::Items));
    app.workers.settle(Topic::Items, Ok(Answer::Items(items)));
}
