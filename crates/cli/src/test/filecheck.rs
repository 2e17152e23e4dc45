//! `FileCheck`.

use crate::Outcome;

/// Checks `input` as `FileCheck` with these arguments does, and explains the first mismatch.
pub fn run(arguments: &[&str], input: &str) -> Outcome<Option<String>> {
    let _ = (arguments, input);
    Err("FileCheck is not available".to_string().into())
}
