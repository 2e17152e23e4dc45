//! `terrace test`.

mod filecheck;
mod functions;
mod script;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;

use crate::files::{self, cannot};
use crate::inputs::{Given, InputFlags};
use crate::program::{EngineFlags, Language, Program};
use crate::{Failure, Outcome};

/// Runs test files: their `// RUN:` or `# RUN:` lines, or else `main`, or else every public function without arguments
#[derive(Args)]
pub struct Test {
    /// Files, folders to search for programs (.mlir, .jaxpr, .tir.py, .tir.json, .loopy.py), or `-` for standard input
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Passes to run first, in a file with no RUN line
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    pipeline: String,
    /// The language of a file with no RUN line
    #[arg(long, value_enum)]
    from: Option<Language>,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    inputs: InputFlags,
}

impl Test {
    pub fn run(self) -> Outcome {
        files::read_pipeline(&self.pipeline)?;
        let (given, mut paths) = (self.inputs.read()?, Vec::new());
        self.paths.iter().try_for_each(|path| find(path, &mut paths))?;
        if paths.is_empty() {
            return Err("there is no program to test".to_string().into());
        }
        let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let jobs = self.engine.threads().min(paths.len());
        let engine = self.engine.shared_among(jobs);
        let work = || {
            while let Some(path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
                if let Err(Failure(explanation)) = self.file(path, &given, engine) {
                    failures.fetch_add(1, Ordering::Relaxed);
                    files::report(&format!("FAILED {}\n{explanation}\n", path.display()));
                }
            }
        };
        std::thread::scope(|scope| {
            // If no more threads can be started, this one does all the work.
            (1..jobs)
                .for_each(|_| _ = std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, work));
            work();
        });
        let failures = failures.into_inner();
        files::print(format!("{} passed, {failures} failed\n", paths.len() - failures))?;
        if failures == 0 { Ok(()) } else { Err(Failure(String::new())) }
    }

    fn file(&self, path: &Path, given: &Given, engine: EngineFlags) -> Outcome {
        let mut program = Program { pipeline: self.pipeline.clone(), ..Program::open(path, self.from)? };
        let lines = script::run_lines(&program.text.text);
        if !lines.is_empty() {
            return script::run(&lines, &program.text, path, engine);
        }
        given.settle_types(&mut program);
        functions::run(&program, given, engine)
    }
}

fn find(path: &Path, found: &mut Vec<PathBuf>) -> Outcome {
    if !path.is_dir() {
        found.push(path.into());
        return Ok(());
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>());
    let mut entries = entries.map_err(|error| cannot("read", path, error))?;
    entries.retain(|entry| {
        if entry.is_dir() {
            !entry.is_symlink()
        } else {
            terrace::Language::of_name(&entry.to_string_lossy()).is_some()
        }
    });
    entries.sort();
    entries.iter().try_for_each(|entry| find(entry, found))
}
