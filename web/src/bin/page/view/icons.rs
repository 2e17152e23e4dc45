//! The page's icons. They take the colour of the text around them.

use yew::prelude::*;

/// Terrace's mark: three steps down.
pub fn logo() -> Html {
    html! {
        <svg viewBox="0 0 24 24" fill="currentColor" aria-hidden="true">
            <rect x="2" y="3" width="8" height="5" rx="1.5" opacity=".5" />
            <rect x="2" y="9.5" width="14" height="5" rx="1.5" opacity=".75" />
            <rect x="2" y="16" width="20" height="5" rx="1.5" />
        </svg>
    }
}

/// A triangle.
pub fn run() -> Html {
    icon("M5 3.5v9l7-4.5z", "currentColor")
}

/// A square.
pub fn stop() -> Html {
    icon("M4.5 4.5h7v7h-7z", "currentColor")
}

/// An arrow out of a tray.
pub fn share() -> Html {
    icon("M8 10V2.5M5.3 5L8 2.3 10.7 5M3 9v4.5h10V9", "none")
}

/// A tick.
pub fn done() -> Html {
    icon("M3 8.5l3.2 3.2L13 4.8", "none")
}

/// A crescent.
pub fn theme() -> Html {
    icon("M13.7 9.6A6 6 0 1 1 6.4 2.3a5.3 5.3 0 0 0 7.3 7.3z", "none")
}

/// A cross.
pub fn close() -> Html {
    icon("M4 4l8 8M12 4l-8 8", "none")
}

fn icon(path: &'static str, fill: &'static str) -> Html {
    html! {
        <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d={path} {fill} stroke="currentColor" stroke-width="1.4" stroke-linecap="round" stroke-linejoin="round" />
        </svg>
    }
}
