//! The page's address, and the permalinks in it.

use terrace::Link;
use terrace::session::Message;
use terrace_web::document::Document;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::window;

/// The query that makes the page fit a frame.
pub const EMBED: &str = "?embed";

pub fn is_embedded() -> bool {
    window().location().search().is_ok_and(|query| query.starts_with(EMBED))
}

/// The address without its query or its link.
pub fn site() -> String {
    address().split(['?', '#']).next().unwrap_or_default().into()
}

/// The document of the link in the address, or why it cannot be read; `None` if there is no link.
pub fn read() -> Option<Result<Document, String>> {
    let fragment = window().location().hash().ok().filter(|fragment| !fragment.is_empty())?;
    Some(
        Link::from_url(&fragment)
            .map(Document::from)
            .map_err(|error| Message::new(&error, "").message.replace('\n', "; ")),
    )
}

/// Takes any link out of the address.
pub fn clear() {
    if let Some((site, _)) = address().split_once('#') {
        replace(site);
    }
}

/// Changes the address without a reload, a `hashchange` event or a new entry in the history.
pub fn replace(url: &str) {
    // Browsers refuse addresses of several megabytes. Such a link is still copied.
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(url)));
}

/// Puts a text on the clipboard. The future says whether that worked.
pub fn copy(text: &str) -> impl Future<Output = bool> + use<> {
    let clipboard = window().navigator().clipboard();
    // A page that is served without HTTPS has no clipboard. And browsers allow copying only while a click is
    // being handled, so this cannot wait for the future to be polled.
    let copying = (!clipboard.is_undefined()).then(|| JsFuture::from(clipboard.write_text(text)));
    async move { if let Some(copying) = copying { copying.await.is_ok() } else { false } }
}

fn address() -> String {
    window().location().href().unwrap_or_default()
}
