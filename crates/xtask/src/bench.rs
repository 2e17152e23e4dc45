//! The parts of `cargo xtask bench`, which together give every figure in `docs/performance.md`.

use std::path::{Path, PathBuf};

use xshell::{Shell, cmd};

use crate::{Result, site, target_folder, tools};

/// The side-by-side suite and the corpus, which hold other projects' programs and so are kept beside the checkout.
const SUITE: &str = "../shared/bench";
const CORPUS: &str = "../shared/corpus";

const PYTHON_PEERS: [&str; 8] = [
    "jax==0.10.2",
    "onnx",
    "iree-base-compiler",
    "iree-base-runtime",
    "loopy==2025.2",
    "islpy==2025.2.5",
    "pyopencl",
    "apache-tvm==0.27.0.post1",
];
const DEBIAN_PEERS: [(&str, &str); 4] =
    [("mlir-opt-22", "mlir-22-tools"), ("clang-22", "clang-22"), ("wasm-ld-22", "lld-22"), ("time", "time")];

type Part = fn(&Bench) -> Result;

const PARTS: [(&str, Part); 7] = [
    ("ir", ir),
    ("polybench", polybench),
    ("browser", browser),
    ("native", native),
    ("wide", wide),
    ("scripts", scripts),
    ("page", page),
];

/// The names by which parts are chosen.
pub fn names() -> [&'static str; PARTS.len()] {
    PARTS.map(|(name, _)| name)
}

/// Runs the chosen parts, or all if none is chosen. `SEED` moves the sizes.
pub fn run(shell: &Shell, chosen: &[&str]) -> Result {
    cmd!(shell, "cargo build --locked --release --workspace --bin terrace --example compile_times").run()?;
    let terrace = target_folder(shell).join("release/terrace");
    let bench = Bench { shell, terrace, seed: shell.var("SEED").unwrap_or_else(|_| "7".into()) };
    for (name, part) in PARTS.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.contains(name)) {
        eprintln!("\n== {name}");
        part(&bench)?;
    }
    Ok(())
}

struct Bench<'a> {
    shell: &'a Shell,
    terrace: PathBuf,
    seed: String,
}

fn ir(bench @ Bench { shell, terrace, seed }: &Bench) -> Result {
    let python = bench.install_peers()?;
    Ok(cmd!(shell, "{python} {SUITE}/ir_speed.py {terrace} --seed {seed}").run()?)
}

fn polybench(bench @ Bench { shell, terrace, seed }: &Bench) -> Result {
    let python = bench.install_peers()?;
    Ok(cmd!(shell, "{python} {SUITE}/polybench.py {terrace} --seed {seed}").run()?)
}

fn browser(bench: &Bench) -> Result {
    let folder = bench.generate(&format!("{SUITE}/workloads.py"), "workloads", &[])?;
    bench.in_browser(&folder, "0")?;
    bench.in_browser(&folder, "0,1")
}

fn native(bench @ Bench { shell, terrace, .. }: &Bench) -> Result {
    let (python, folder) =
        (bench.install_peers()?, bench.generate(&format!("{SUITE}/workloads.py"), "workloads", &[])?);
    Ok(cmd!(shell, "{python} {SUITE}/native.py {folder} {terrace}").run()?)
}

fn wide(bench @ Bench { shell, terrace, .. }: &Bench) -> Result {
    let python = bench.install_peers()?;
    for (name, scale) in [("large", "1"), ("small", "0.125")] {
        let folder = bench.generate("bench/programs.py", name, &["--scale", scale])?;
        bench.in_browser(&folder, "0")?;
        cmd!(shell, "{python} bench/engines.py {folder} {terrace}").run()?;
    }
    site::build(shell)?;
    Ok(cmd!(shell, "node web/bench/main.js kernels").env("PROGRAMS", target_folder(shell).join("bench/large")).run()?)
}

fn scripts(bench @ Bench { shell, terrace, .. }: &Bench) -> Result {
    let (python, example) = (bench.install_peers()?, terrace.with_file_name("examples/compile_times"));
    Ok(cmd!(shell, "{python} bench/scripts.py {CORPUS} {terrace} {example}").run()?)
}

fn page(Bench { shell, .. }: &Bench) -> Result {
    tools::ensure_browser(shell, tools::CHROMIUM)?;
    site::build(shell)?;
    Ok(cmd!(shell, "node web/bench/main.js download edits typing").run()?)
}

impl Bench<'_> {
    /// Gives the Python that has them.
    fn install_peers(&self) -> Result<PathBuf> {
        if !self.shell.path_exists(SUITE) {
            return Err(format!("this part needs the benchmark suite in {SUITE}").into());
        }
        for (program, package) in DEBIAN_PEERS {
            tools::ensure_debian(self.shell, &[program], package)?;
        }
        let prefix = self.shell.current_dir().join(".tools/peers");
        if !self.shell.path_exists(&prefix) {
            tools::conda_create(self.shell, &prefix, &["python=3.12", "pip", "pocl"].map(String::from))?;
        }
        let python = prefix.join("bin/python");
        cmd!(self.shell, "{python} -m pip install --quiet {PYTHON_PEERS...}").quiet().run()?;
        Ok(python)
    }

    /// Has a script write its programs and their inputs, and gives the folder.
    fn generate(&self, script: &str, name: &str, flags: &[&str]) -> Result<PathBuf> {
        let (Self { shell, seed, .. }, python) = (self, self.install_peers()?);
        let folder = shell.create_dir(target_folder(shell).join("bench").join(name))?;
        cmd!(shell, "{python} {script} {folder} --seed {seed} {flags...}").run()?;
        Ok(folder)
    }

    /// Every engine gets a thread for each of the cores.
    fn in_browser(&self, folder: &Path, cores: &str) -> Result {
        let (Self { shell, terrace, .. }, packages) = (self, ".tools/browser-peers");
        tools::ensure_browser(shell, tools::CHROMIUM)?;
        shell.copy_file(format!("{SUITE}/package.json"), shell.create_dir(packages)?)?;
        cmd!(shell, "npm install --silent --prefix {packages}").quiet().run()?;
        Ok(cmd!(shell, "taskset -c {cores} node {SUITE}/browser.mjs {folder} {packages}/node_modules {terrace}")
            .run()?)
    }
}
