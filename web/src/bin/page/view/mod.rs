//! Draws the page, with a file for each panel. Text from the user only ever becomes text nodes.

mod controls;
mod gallery;
mod icons;
pub mod lesson;
mod pipeline;
mod result;
mod source;
mod stage;
pub mod timeline;
mod toolbar;

use yew::prelude::*;

use self::controls::icon_button;
use crate::app::App;

/// The whole page.
pub fn page(app: &App) -> Html {
    let has_lesson = app.document.view.lesson.is_some();
    html! {
        <>
            { toolbar::view(app) }
            <div role="alert">
                if let Some(notice) = &app.notice {
                    <p class="notice">
                        <span>{ notice }</span>
                        { icon_button("Dismiss", icons::CLOSE, Some(app.on(|app, _| app.notice = None))) }
                    </p>
                }
            </div>
            <main
                class={classes!(has_lesson.then_some("with-lesson"), app.is_embedded.then_some("embedded"))}
                aria-busy={app.is_busy().to_string()}
            >
                if has_lesson {
                    { lesson::view(app) }
                }
                <div class="left">{ source::view(app) }{ result::view(app) }</div>
                { timeline::view(app) }
                { stage::view(app) }
            </main>
        </>
    }
}

/// A time, to no more digits than are worth reading.
fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.1 => "<0.1 ms".into(),
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.2} s", milliseconds / 1000.0),
    }
}

/// A sentence in place of what a panel would show.
fn remark(text: &str) -> Html {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    html! { <p class="muted remark">{ prose(&(first.to_ascii_uppercase() + rest)) }</p> }
}

/// A message, with what it has between backticks as code.
fn prose(text: &str) -> Html {
    let piece = |(piece, is_code)| {
        if is_code {
            html! { <code>{ piece }</code> }
        } else {
            Html::from(piece)
        }
    };
    text.split('`').zip([false, true].into_iter().cycle()).map(piece).collect()
}
