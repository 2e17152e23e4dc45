//! Keeps drafts in the browser's local storage, which may be full or switched off.

use terrace_web::document::{self, Draft};
use web_sys::Storage;

const DRAFTS: &str = "terrace.drafts";

/// The stored drafts, latest first.
pub fn drafts() -> Vec<Draft> {
    read(DRAFTS).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// Stores a draft, and returns all of them. They are read afresh because another tab may have added one.
pub fn keep(draft: Draft) -> Option<Vec<Draft>> {
    let mut drafts = drafts();
    document::keep(&mut drafts, draft);
    write(DRAFTS, &serde_json::to_string(&drafts).ok()?).then_some(drafts)
}

/// The text stored under `key`.
pub fn read(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// Stores text under `key`, and says whether that worked.
pub fn write(key: &str, text: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

fn storage() -> Option<Storage> {
    crate::window().local_storage().ok()?
}
