//! Light and dark. The page follows the system until the user chooses the other one.

use crate::{storage, window};

const KEY: &str = "terrace.theme";
const ATTRIBUTE: &str = "data-theme";

/// Applies the stored choice.
pub fn restore() {
    apply(&storage::read(KEY).unwrap_or_default());
}

/// Switches between light and dark. Switching to the system's theme goes back to following the system.
pub fn toggle() {
    let query = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    let other = if query.is_some_and(|query| query.matches()) { "light" } else { "dark" };
    let theme = if root().get_attribute(ATTRIBUTE).as_deref() == Some(other) { "" } else { other };
    apply(theme);
    storage::write(KEY, theme);
}

fn apply(theme: &str) {
    root().set_attribute(ATTRIBUTE, theme).expect("the attribute's name is valid");
}

fn root() -> web_sys::Element {
    crate::dom().document_element().expect("the page has a root element")
}
