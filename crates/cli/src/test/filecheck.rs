//! The `FileCheck` command of a `RUN:` line.

use std::path::Path;

use terrace_filecheck::{Checks, Options};

use crate::files::Text;
use crate::{Failure, Outcome};

/// Checks `input` as `FileCheck` with these arguments does, and explains the first mismatch.
pub fn run(arguments: &[&str], input: &str) -> Outcome<Option<String>> {
    let (options, path) = Options::parse(arguments)?;
    let file = Text::read(Path::new(path))?;
    let checks = Checks::parse(&file.text, &options).map_err(|error| Failure(error.render(&file.name)))?;
    // `not FileCheck` expects a mismatch, which an empty input must not pass for.
    if input.is_empty() && !options.allow_empty {
        return Err("FileCheck's input is empty; pass --allow-empty if it should be".to_string().into());
    }
    Ok(checks.verify(input).err().map(|mismatch| mismatch.render(&file.name)))
}
