//! Permalinks in the page's address.

use terrace::Link;
use terrace_web::document::Document;
use terrace_web::protocol::Selection;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::window;

/// The document and the selection of the link in the address, or why it cannot be read; `None` if there is no link.
pub fn read() -> Option<Result<(Document, Option<Selection>), String>> {
    let fragment = window().location().hash().ok().filter(|fragment| !fragment.is_empty())?;
    Some(match Link::from_url(&fragment) {
        Ok(Link { source, pipeline, entry, arguments, stage, .. }) => {
            Ok((Document { source, pipeline, entry, arguments }, stage.map(Selection::Stage)))
        }
        Err(error) => {
            Err(error.notes.iter().fold(error.message.clone(), |text, note| format!("{text}; {}", note.message)))
        }
    })
}

/// Takes any link out of the address.
pub fn clear() {
    if let Some((site, _)) = address().split_once('#') {
        replace(site);
    }
}

/// Puts a link in the address and on the clipboard. The future gives a notice for the user if that fails.
pub fn share(document: Document, stage: Option<usize>) -> impl Future<Output = Result<(), String>> {
    let Document { source, pipeline, entry, arguments } = document;
    let url = Link { source, pipeline, entry, arguments, stage, ..Link::default() }.to_url(&address());
    // Browsers allow copying only while the click is being handled, so it cannot wait for the future to be polled.
    let copying = url.inspect(|url| replace(url)).map(|url| {
        let clipboard = window().navigator().clipboard();
        // A page that is served without HTTPS has no clipboard.
        (!clipboard.is_undefined()).then(|| JsFuture::from(clipboard.write_text(&url)))
    });
    async move {
        if let Some(copy) = copying.map_err(|error| format!("No link could be made: {}.", error.message))?
            && copy.await.is_ok()
        {
            return Ok(());
        }
        Err("The link could not be copied, but it is in the address bar.".into())
    }
}

fn address() -> String {
    window().location().href().unwrap_or_default()
}

/// Changes the address without a reload, a `hashchange` event or a new entry in the history.
fn replace(url: &str) {
    // Browsers refuse addresses of several megabytes. Such a link is still copied.
    _ = window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(url)));
}
