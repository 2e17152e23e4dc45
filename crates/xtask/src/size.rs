//! Keeps the playground's first download within its budget.

use miniz_oxide::deflate::compress_to_vec;
use xshell::Shell;

use crate::{Result, site};

/// The most that a first visit may fetch, in gzipped bytes.
const BUDGET: usize = 1_500_000;
/// gzip's default, which is what static hosts tend to use.
const LEVEL: u8 = 6;
/// What gzip's header and trailer add to a deflate stream.
const FRAMING: usize = 18;

/// How the names start of the files that are not fetched before the first result. A browser test holds the page to that.
const LATER: [&str; 3] = ["full_compiler", "python_compiler", "native"];

/// Prints the gzipped size of each file of the built site, and fails if those that a first visit fetches
/// are over the budget.
pub fn check(shell: &Shell) -> Result {
    let mut total = 0;
    let mut pending = shell.read_dir(site::FOLDER)?;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(shell.read_dir(&path)?);
            continue;
        }
        let size = compress_to_vec(&shell.read_binary_file(&path)?, LEVEL).len() + FRAMING;
        let is_later =
            path.file_name().is_some_and(|name| LATER.iter().any(|start| name.to_string_lossy().starts_with(start)));
        let note = if is_later { ", later" } else { "" };
        eprintln!("{size:>9}  {}{note}", path.strip_prefix(shell.current_dir())?.display());
        total += if is_later { 0 } else { size };
    }
    eprintln!("{total:>9}  bytes gzipped, of {BUDGET} allowed");
    if total > BUDGET {
        return Err(format!("the first download is {} bytes over its budget", total - BUDGET).into());
    }
    Ok(())
}
