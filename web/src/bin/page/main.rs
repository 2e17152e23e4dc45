//! The playground's page: a Yew application that edits a document and shows what the workers make of it.

mod address;
mod app;
mod codemirror;
mod compiler;
mod runner;
mod storage;
mod theme;
mod view;

fn main() {
    yew::Renderer::<app::App>::new().render();
}

fn window() -> web_sys::Window {
    web_sys::window().expect("the page runs in a window")
}
