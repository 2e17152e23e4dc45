//! The checks of `cargo xtask test`, quickest first.

use std::env::consts::EXE_SUFFIX;
use std::sync::atomic::{AtomicBool, Ordering};

use xshell::{Shell, cmd};

use crate::tools::{self, WASM_TARGET};
use crate::{Result, site, size, target_folder};

type Check = fn(&Shell) -> Result;

const CHECKS: [(&str, Check); 7] = [
    ("format", format),
    ("javascript", javascript),
    ("python", python),
    ("clippy", clippy),
    ("rust", rust),
    ("size", download_size),
    ("browser", browser),
];

/// The names by which checks are chosen.
pub fn names() -> [&'static str; CHECKS.len()] {
    CHECKS.map(|(name, _)| name)
}

/// Runs the chosen checks, or all if none is chosen. A failure does not stop the rest, so one run shows
/// everything that is wrong.
pub fn run(shell: &Shell, chosen: &[&str]) -> Result {
    let mut failed = Vec::new();
    for (name, check) in CHECKS.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.contains(name)) {
        eprintln!("\n== {name}");
        if let Err(error) = check(shell) {
            eprintln!("error: {error}");
            failed.push(name);
        }
    }
    if !failed.is_empty() {
        return Err(format!("these checks failed: {}", failed.join(", ")).into());
    }
    eprintln!("\nThe checks passed.");
    Ok(())
}

fn format(shell: &Shell) -> Result {
    Ok(cmd!(shell, "cargo fmt --all --check").run()?)
}

fn javascript(shell: &Shell) -> Result {
    tools::ensure_npm_packages(shell)?;
    let programs = shell.current_dir().join("web/node_modules/.bin");
    cmd!(shell, "{programs}/eslint --config web/eslint.config.js --max-warnings 0 .").run()?;
    Ok(cmd!(shell, "{programs}/tsc --project web").run()?)
}

fn python(shell: &Shell) -> Result {
    let python = tools::ensure_python_checkers(shell)?;
    cmd!(shell, "{python} -m ruff format --check bench").run()?;
    cmd!(shell, "{python} -m ruff check").run()?;
    Ok(cmd!(shell, "{python} -m mypy").run()?)
}

fn clippy(shell: &Shell) -> Result {
    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let shell = tools::wasm_shell(shell)?;
    cmd!(shell, "cargo clippy --locked --package terrace-web --features browser --target {WASM_TARGET}")
        .args(["--profile", "web", "--", "--deny", "warnings"])
        .run()?;
    Ok(())
}

fn rust(shell: &Shell) -> Result {
    Ok(cmd!(shell, "cargo test --locked --workspace").run()?)
}

fn download_size(shell: &Shell) -> Result {
    build_site_once(shell)?;
    size::check(shell)
}

fn browser(shell: &Shell) -> Result {
    tools::ensure_browser(shell, tools::CHROMIUM)?;
    tools::ensure_browser(shell, tools::FIREFOX)?;
    build_site_once(shell)?;
    // With --workspace the dependencies get the features that `cargo test` built them with.
    cmd!(shell, "cargo build --locked --workspace --bin terrace").run()?;
    let terrace = target_folder(shell).join(format!("debug/terrace{EXE_SUFFIX}"));
    Ok(cmd!(shell, "npm test --prefix web").env("TERRACE", terrace).run()?)
}

/// Trunk optimises the WebAssembly afresh each time, which takes a minute.
fn build_site_once(shell: &Shell) -> Result {
    static IS_BUILT: AtomicBool = AtomicBool::new(false);
    if !IS_BUILT.load(Ordering::Relaxed) {
        site::build(shell)?;
        IS_BUILT.store(true, Ordering::Relaxed);
    }
    Ok(())
}
