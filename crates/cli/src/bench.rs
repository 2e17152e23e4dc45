//! `terrace bench`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;

use crate::inputs::InputFlags;
use crate::program::{EngineFlags, ProgramFlags};
use crate::{Outcome, files};

/// Calls go on for about this long, within a range of counts.
const DURATION: Duration = Duration::from_millis(300);
const CALLS: std::ops::Range<usize> = 5..1000;

/// Times compiling a program, from its text to callable code, and then calling it
#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    program: ProgramFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    inputs: InputFlags,
    /// Print {"compile_ms": …, "median_ms": …, "fastest_ms": …, "calls": …}
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let (mut program, given) = (self.program.read()?, self.inputs.read()?);
        given.settle_types(&mut program);
        let (start, ctx) = (Instant::now(), crate::program::context());
        let mut kernel = program.compile(program.parse(&ctx)?, self.engine, Arc::new(|_| {}))?;
        let compile_ms = start.elapsed().as_secs_f64() * 1e3;
        let (inputs, start) = (given.complete(kernel.signature(), &program)?, Instant::now());
        let again =
            |times: &[Duration]| times.len() < CALLS.start || times.len() < CALLS.end && start.elapsed() < DURATION;
        let mut times = kernel.time(&inputs.arrays, again).map_err(|error| program.text.blame(error))?;
        times.sort_unstable();
        let (calls, [median_ms, fastest_ms]) =
            (times.len(), [times.len() / 2, 0].map(|own| times[own].as_secs_f64() * 1e3));
        files::print(match self.json {
            true => {
                format!(
                    "{}\n",
                    serde_json::json!({ "compile_ms": compile_ms, "median_ms": median_ms, "fastest_ms": fastest_ms, "calls": calls })
                )
            }
            false => format!("compile  {compile_ms:.3} ms\nrun      {median_ms:.3} ms, the median of {calls} calls\n"),
        })
    }
}
