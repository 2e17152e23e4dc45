//! Builds and serves the playground with Trunk, which `Trunk.toml` and `index.html` configure.

use xshell::{Shell, cmd};

use crate::{Result, release, target_folder, tools};

/// Where [`build`] writes the site.
pub const FOLDER: &str = "dist";

/// Writes the static site to [`FOLDER`].
pub fn build(shell: &Shell) -> Result {
    let shell = trunk_shell(shell)?;
    let built = target_folder(&shell).join("built");
    shell.create_dir(&built)?;
    cmd!(shell, "trunk build --dist {built}").run()?;
    release::assemble(&shell, &built, FOLDER.as_ref())
}

/// Serves the playground until interrupted, rebuilding it when a source changes.
pub fn serve(shell: &Shell, flags: &[&str]) -> Result {
    let shell = trunk_shell(shell)?;
    // A served page carries Trunk's reloading script, which must not end up in a published site.
    let folder = target_folder(&shell).join("served");
    shell.create_dir(&folder)?;
    Ok(cmd!(shell, "trunk serve --dist {folder} --public-url / {flags...}").run()?)
}

fn trunk_shell(shell: &Shell) -> Result<Shell> {
    let shell = tools::wasm_shell(shell)?;
    tools::ensure_site_builders(&shell)?;
    // Trunk refuses to start when this has its customary value, 1.
    if shell.var_os("NO_COLOR").is_some() {
        shell.set_var("NO_COLOR", "true");
    }
    Ok(shell)
}
