//! `cargo xtask`: builds, serves, measures and checks Terrace, first installing whatever tools are missing.

mod bench;
mod checks;
mod release;
mod site;
mod size;
mod tools;

use std::path::Path;
use std::process::ExitCode;

use xshell::Shell;

/// The outcome of a task. Errors are only ever shown, so they need no type of their own.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo xtask serve [FLAG...]    serve the playground; the flags are Trunk's, such as --port 8000
       cargo xtask dist               write the static site to dist/
       cargo xtask bench [PART...]    measure everything beside its peers, or the parts named
       cargo xtask test [CHECK...]    run every check, or those named";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments.as_slice() {
        ["serve", flags @ ..] => workspace().and_then(|shell| site::serve(&shell, flags)),
        ["dist"] => workspace().and_then(|shell| site::build(&shell)),
        ["bench", names @ ..] if names.iter().all(|name| bench::names().contains(name)) => {
            workspace().and_then(|shell| bench::run(&shell, names))
        }
        ["test", names @ ..] if names.iter().all(|name| checks::names().contains(name)) => {
            workspace().and_then(|shell| checks::run(&shell, names))
        }
        _ => {
            eprintln!("{USAGE}\n\nparts: {}\nchecks: {}", bench::names().join(", "), checks::names().join(", "));
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// A shell at the top of the workspace.
fn workspace() -> Result<Shell> {
    let shell = Shell::new()?;
    // Read when run rather than when built, so that a copied target folder works on its own checkout.
    let package = shell.var("CARGO_MANIFEST_DIR").map_err(|_| "run this as `cargo xtask`")?;
    shell.change_dir(Path::new(&package).ancestors().nth(2).ok_or("xtask is not in crates/")?);
    Ok(shell)
}

/// Where Cargo puts what it builds.
fn target_folder(shell: &Shell) -> std::path::PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
