//! The `terrace` command: flags, files and terminal output. The work is the `terrace` library's.

mod bench;
mod build;
mod files;
mod inputs;
mod opt;
mod program;
mod run;
mod share;
mod stages;
mod test;
mod tirx;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Deeply nested input recurses further than some systems let the main thread.
const STACK_BYTES: usize = 64 << 20;

/// Transforms MLIR, JAX, TVM and Loopy programs, and runs them as WebAssembly or natively.
#[derive(Parser)]
#[command(
    name = "terrace",
    version,
    after_help = "Exit status: 0 for success, 1 for bad input, a trap or a failed check, 2 for bad usage."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Opt(opt::Opt),
    Run(run::Run),
    Test(test::Test),
    Build(build::Build),
    Bench(bench::Bench),
    Share(share::Share),
    Stages(stages::Stages),
    #[command(subcommand)]
    Tirx(tirx::Tirx),
}

/// What goes to standard error when a command fails, ready to print.
#[derive(Debug)]
pub struct Failure(String);

/// The outcome of a command or of a step of one.
type Outcome<T = ()> = Result<T, Failure>;

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(format!("error: {message}\n"))
    }
}

fn main() -> ExitCode {
    let command = Arguments::parse_from(opt::gather_passes(std::env::args_os().collect())).command;
    let work = || match command {
        Command::Opt(opt) => opt.run(),
        Command::Run(run) => run.run(),
        Command::Test(test) => test.run(),
        Command::Build(build) => build.run(),
        Command::Bench(bench) => bench.run(),
        Command::Share(share) => share.run(),
        Command::Stages(stages) => stages.run(),
        Command::Tirx(tirx) => tirx.run(),
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread can be started");
    match thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure(text)) => {
            files::report(&text);
            ExitCode::FAILURE
        }
    }
}
