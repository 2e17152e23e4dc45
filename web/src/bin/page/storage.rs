//! The browser's local storage, which may be full or switched off.

use web_sys::Storage;

pub fn read(key: &str) -> Option<String> {
    storage()?.get_item(key).ok()?
}

/// Stores text under `key`, and says whether that worked.
pub fn write(key: &str, text: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, text).is_ok())
}

pub fn remove(key: &str) {
    _ = storage().map(|storage| storage.remove_item(key));
}

pub fn keys() -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
}

fn storage() -> Option<Storage> {
    crate::window().local_storage().ok()?
}
