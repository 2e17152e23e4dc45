//! The playground's page: a Yew application that edits a document and shows what the workers make of it.

mod address;
mod app;
mod codemirror;
mod drafts;
mod editors;
mod files;
mod listeners;
mod questions;
mod storage;
mod tabs;
mod theme;
mod view;
mod workers;

fn main() {
    yew::Renderer::<app::App>::new().render();
}

fn window() -> web_sys::Window {
    web_sys::window().expect("the page runs in a window")
}

fn dom() -> web_sys::Document {
    window().document().expect("a window has a document")
}
