//! The bar at the top: the gallery, Run, Stop, Share, the downloads and the theme.

use terrace::Language;
use terrace_web::protocol::{Download, Question};
use yew::prelude::*;

use super::controls::{Click, icon_button};
use super::{gallery, icons};
use crate::app::App;
use crate::questions::Topic;
use crate::{address, files, theme};

pub fn view(app: &App) -> Html {
    let stop = app.on(|app, _| {
        app.workers.stop();
        Topic::ALL.into_iter().for_each(|topic| app.receive(topic));
    });
    html! {
        <header class="toolbar">
            <h1>{ icons::logo() }{ "Terrace" }</h1>
            if !app.is_embedded {
                <button class="opener" popovertarget="gallery" title="Examples, lessons and drafts">
                    <span>{ &app.title }</span>{ icons::icon(icons::DOWN) }
                </button>
                { gallery::view(app) }
            }
            <span class="spacer" />
            <button class="primary" title="Ctrl+Enter" onclick={app.on(|app, _| app.run())}>{ icons::icon(icons::RUN) }{ "Run" }</button>
            <button class="stop" disabled={!app.workers.is_busy()} onclick={stop}>{ icons::icon(icons::STOP) }{ "Stop" }</button>
            if app.is_embedded {
                <button onclick={app.on(|app, _| open_elsewhere(app))}>{ "Open in Terrace" }</button>
            } else {
                <button class="share" title="Copy a link to this view" onclick={app.on(|app, _| share(app))}>
                    { icons::icon(if app.copied.is_some() { icons::DONE } else { icons::SHARE }) }
                    { if app.copied.is_some() { "Copied" } else { "Share" } }
                </button>
                <button class="quiet" popovertarget="export" aria-label="Export" title="Export">{ icons::icon(icons::SAVE) }</button>
                { export(app) }
                { icon_button("Switch theme", icons::THEME, Some(Callback::from(|_| theme::toggle()))) }
            }
        </header>
    }
}

fn export(app: &App) -> Html {
    let item = |label: &str, detail: &str, onclick: Click| {
        html! { <button popovertarget="export" {onclick}>{ label }<span class="muted">{ detail }</span></button> }
    };
    let download = |file| {
        app.on(move |app, _| {
            app.pause();
            app.send_for(Topic::Download, Question::Download(file));
        })
    };
    let source = match app.compilation().map(|compilation| compilation.language) {
        Some(Language::Jaxpr) => "source.jaxpr",
        Some(Language::Tirx) if app.document.program.source.trim_start().starts_with('{') => "source.tir.json",
        Some(Language::Tirx) => "source.tir.py",
        Some(Language::Loopy) => "source.loopy.py",
        _ => "source.mlir",
    };
    let stage = format!("stage-{}.{}", app.stage(), app.kind(app.stage()).extension());
    html! {
        <div id="export" class="menu" popover="auto">
            { item("Source", source, app.on(move |app, _| files::save(source, app.editors.source.text().as_bytes()))) }
            { item("Selected stage", &stage, download(Download::Stage(app.stage()))) }
            { item("WebAssembly", "kernel.wasm", download(Download::Wasm)) }
            { item("Its loader", "kernel.mjs", download(Download::Loader)) }
            { item("The loader's types", "kernel.d.mts", download(Download::Types)) }
            { item("Copy HTML to embed this", "<iframe>", app.on(|app, _| embed(app))) }
        </div>
    }
}

fn share(app: &mut App) {
    if let Some(url) = app.permalink(&address::site()) {
        address::replace(&url);
        app.copy(&url, "The link could not be copied, but it is in the address bar.".into());
    }
}

fn embed(app: &mut App) {
    // A browser escapes the quotes in a site's address, and a link has none.
    if let Some(url) = app.permalink(&(address::site() + address::EMBED)) {
        let html = format!(
            r#"<iframe src="{}" title="Terrace" width="100%" height="560" loading="lazy"></iframe>"#,
            url.replace('&', "&amp;")
        );
        app.copy(&html, format!("This could not be copied: {html}"));
    }
}

fn open_elsewhere(app: &mut App) {
    _ = app
        .permalink(&address::site())
        .map(|url| crate::window().open_with_url_and_target_and_features(&url, "_blank", "noopener"));
}
