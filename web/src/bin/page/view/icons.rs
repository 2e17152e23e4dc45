//! The page's icons, as paths on a grid of 16. They take the colour of the text around them.

use yew::prelude::*;

pub const RUN: &str = "M5 3.5v9l7-4.5zM6.5 6v4l3-2z";
pub const STOP: &str = "M4.5 4.5h7v7h-7z";
pub const SHARE: &str = "M8 10V2.5M5.3 5L8 2.3 10.7 5M3 9v4.5h10V9";
pub const SAVE: &str = "M8 2.5V10M5.3 7.5L8 10.2l2.7-2.7M3 10.5v3h10v-3";
pub const DONE: &str = "M3 8.5l3.2 3.2L13 4.8";
pub const THEME: &str = "M13.7 9.6A6 6 0 1 1 6.4 2.3a5.3 5.3 0 0 0 7.3 7.3z";
pub const CLOSE: &str = "M4.5 4.5l7 7M11.5 4.5l-7 7";
pub const FILE: &str = "M4 2h5l3 3v9H4zM9 2v3h3";
pub const UP: &str = "M4 10l4-4 4 4";
pub const DOWN: &str = "M4 6l4 4 4-4";
pub const BACK: &str = "M10 4L6 8l4 4";
pub const ON: &str = "M6 4l4 4-4 4";
pub const FIRST: &str = "M11 4L7 8l4 4M4.5 4v8";
pub const LAST: &str = "M5 4l4 4-4 4M11.5 4v8";
pub const OVER: &str = "M2.5 9a5.5 5.5 0 0 1 10.7-1M13.5 4v4h-4M8 12.5h.01";

/// Terrace's mark: three steps down.
pub fn logo() -> Html {
    let step = |(y, width, opacity): (&'static str, &'static str, &'static str)| html! { <rect x="2" {y} {width} height="5" rx="1.5" {opacity} /> };
    html! {
        <svg viewBox="0 0 24 24" fill="currentColor" aria-hidden="true">
            { for [("3", "8", ".5"), ("9.5", "14", ".75"), ("16", "20", "1")].map(step) }
        </svg>
    }
}

pub fn icon(path: &'static str) -> Html {
    html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path} /></svg> }
}
