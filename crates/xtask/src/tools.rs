//! Finds the tools that the tasks need, and installs missing ones into `.tools/` at pinned versions.

use std::env;
use std::path::{Path, PathBuf};

use xshell::{Shell, cmd};

use crate::{Result, target_folder};

/// The Rust that is taken from conda-forge, which has the wasm32 target for only some versions.
const CONDA_RUST: &str = "1.96.0";
const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
/// Must be the version of the crate in `web/Cargo.toml`.
const WASM_BINDGEN: &str = "0.2.132";
const PYTHON_CHECKERS: [&str; 3] = ["ruff==0.17.8", "mypy==2.5.0", "numpy==2.2.6"];

/// The target that the playground is built for.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// The folders under `.tools/` that hold programs.
const PROGRAM_FOLDERS: [&str; 4] = ["wasm-bindgen/bin", "trunk/bin", "binaryen/node_modules/.bin", "conda/bin"];

/// A shell whose `cargo` can build for wasm32.
///
/// That may be another toolchain than the native one, so it has a target folder of its own: in a shared
/// one, each would rebuild the other's work.
pub fn wasm_shell(native: &Shell) -> Result<Shell> {
    let shell = native.clone();
    let tools = shell.current_dir().join(".tools");
    let inherited = shell.var_os("PATH").unwrap_or_default();
    let folders = PROGRAM_FOLDERS.iter().map(|folder| tools.join(folder)).chain(env::split_paths(&inherited));
    shell.set_var("PATH", env::join_paths(folders)?);
    shell.set_var("CARGO_TARGET_DIR", target_folder(native).join("playground"));

    if !has_wasm_target(&shell) {
        eprintln!("Adding the {WASM_TARGET} target");
        let added = cmd!(shell, "rustup target add {WASM_TARGET}").quiet().ignore_stderr().run().is_ok();
        if !added {
            install_from_conda(&shell, &tools.join("conda"))?;
        }
    }
    Ok(shell)
}

/// Makes Trunk, and the programs that it calls, available in a [`wasm_shell`].
pub fn ensure_site_builders(shell: &Shell) -> Result {
    ensure_npm_packages(shell)?;
    if !has_version(shell, "trunk", TRUNK) {
        cmd!(shell, "cargo install trunk --version {TRUNK} --locked --debug --root .tools/trunk")
            .env_remove("CARGO_TARGET_DIR")
            .run()?;
    }
    if !has_version(shell, "wasm-bindgen", WASM_BINDGEN) {
        cmd!(shell, "cargo install wasm-bindgen-cli --version {WASM_BINDGEN} --bin wasm-bindgen")
            .args(["--locked", "--debug", "--root", ".tools/wasm-bindgen"])
            .env_remove("CARGO_TARGET_DIR")
            .run()?;
    }
    if !has_version(shell, "wasm-opt", BINARYEN) {
        cmd!(shell, "npm install --prefix .tools/binaryen binaryen@{BINARYEN}.0.0").run()?;
    }
    Ok(())
}

/// Installs the packages of `web/package-lock.json`, unless exactly those are there.
pub fn ensure_npm_packages(shell: &Shell) -> Result {
    let _in_web = shell.push_dir("web");
    let wanted = shell.read_file("package-lock.json")?;
    let record = "node_modules/.installed-lock.json";
    if shell.read_file(record).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    find_program(shell, &["npm"]).ok_or("npm is missing: install Node.js 20.19 or later")?;
    cmd!(shell, "npm ci").run()?;
    Ok(shell.write_file(record, wanted)?)
}

/// A browser that the tests drive.
pub struct Browser {
    /// The environment variable that gives its path, to xtask and to the tests.
    variable: &'static str,
    /// What its program may be called. The first is Debian's package.
    names: &'static [&'static str],
}

pub const CHROMIUM: Browser =
    Browser { variable: "CHROMIUM", names: &["chromium", "chromium-browser", "google-chrome"] };
pub const FIREFOX: Browser = Browser { variable: "FIREFOX", names: &["firefox-esr", "firefox"] };

/// Sets a browser's variable, unless it is set: to one on `PATH`, or else to Debian's, which is installed.
pub fn ensure_browser(shell: &Shell, Browser { variable, names }: Browser) -> Result {
    if shell.var_os(variable).is_none() {
        let found = ensure_debian(shell, names, &format!("{} fonts-dejavu-core", names[0]));
        shell.set_var(variable, found.map_err(|error| format!("{error}, or set {variable} to its path"))?);
    }
    Ok(())
}

/// Finds a program by one of its names. If there is none and this is root on Debian, its packages are installed.
pub fn ensure_debian(shell: &Shell, names: &[&str], packages: &str) -> Result<PathBuf> {
    let is_root = cmd!(shell, "id -u").read().is_ok_and(|user| user == "0");
    if find_program(shell, names).is_none() && is_root && find_program(shell, &["apt-get"]).is_some() {
        cmd!(shell, "apt-get update").run()?;
        cmd!(shell, "apt-get install --yes --no-install-recommends")
            .args(packages.split(' '))
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()?;
    }
    let advice = format!("{} is missing: install it (on Debian, `sudo apt-get install {packages}`)", names[0]);
    Ok(find_program(shell, names).ok_or(advice)?)
}

/// Gives a Python that has the linter and the type checker.
pub fn ensure_python_checkers(shell: &Shell) -> Result<PathBuf> {
    let python = shell.current_dir().join(".tools/python/bin/python");
    if !shell.path_exists(&python) {
        cmd!(shell, "python3 -m venv .tools/python").run()?;
    }
    cmd!(shell, "{python} -m pip install --quiet {PYTHON_CHECKERS...}").run()?;
    Ok(python)
}

/// Makes an environment of packages from conda-forge.
pub fn conda_create(shell: &Shell, prefix: &Path, packages: &[String]) -> Result {
    let conda = find_program(shell, &["micromamba", "mamba", "conda"]).ok_or("micromamba is missing")?;
    Ok(cmd!(shell, "{conda} create --yes --quiet --prefix {prefix} --channel conda-forge {packages...}").run()?)
}

fn install_from_conda(shell: &Shell, prefix: &Path) -> Result {
    let packages = [
        format!("rust={CONDA_RUST}"),
        format!("rust-std-{WASM_TARGET}={CONDA_RUST}"),
        format!("trunk={TRUNK}"),
        format!("binaryen={BINARYEN}"),
    ];
    let advice = |error| {
        format!("neither rustup nor conda-forge gave the {WASM_TARGET} target ({error}): add it to your Rust toolchain")
    };
    Ok(conda_create(shell, prefix, &packages).map_err(advice)?)
}

fn has_wasm_target(shell: &Shell) -> bool {
    let libraries = cmd!(shell, "rustc --print target-libdir --target {WASM_TARGET}").ignore_stderr().read();
    libraries.is_ok_and(|folder| shell.path_exists(folder))
}

fn has_version(shell: &Shell, program: &str, version: &str) -> bool {
    let banner = cmd!(shell, "{program} --version").ignore_stderr().read();
    banner.is_ok_and(|banner| banner.split_whitespace().any(|word| word == version))
}

/// The first of `names` that is on the shell's `PATH`.
fn find_program(shell: &Shell, names: &[&str]) -> Option<PathBuf> {
    let path = shell.var_os("PATH")?;
    names.iter().find_map(|name| env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_wasm_bindgen_command_matches_the_crate() {
        let requirement = format!("wasm-bindgen = {{ version = \"={}\"", super::WASM_BINDGEN);
        assert!(include_str!("../../../web/Cargo.toml").contains(&requirement));
    }
}
