//! Times the way from text to code in a process that is already warm, as the playground's and a library user's are.
//!
//!     cargo run --release --example compile_times -- examples/*.loopy.py
//!
//! For each file it prints the median milliseconds to a WebAssembly module, to the JIT's code, and to an instance on wasmtime.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use terrace::{Engine, Kernel, Module, Source};

const REPEATS: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    for file in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&file)?;
        print!("{file}");
        for engine in [None, Some(Engine::Native), Some(Engine::Wasm)] {
            let times = (0..REPEATS).map(|_| milliseconds(Source::new(&file, &text), engine));
            let mut times = times.collect::<Result<Vec<_>, _>>()?;
            times.sort_by(f64::total_cmp);
            print!(" {:.3}", times[REPEATS / 2]);
        }
        println!();
    }
    Ok(())
}

/// Nothing is kept from one time to the next.
fn milliseconds(source: Source, engine: Option<Engine>) -> Result<f64, Box<dyn Error>> {
    let (start, ctx) = (Instant::now(), terrace::context());
    let module = Module::parse(&ctx, source).map_err(|mut errors| errors.swap_remove(0))?;
    let elapsed = match engine {
        None => module.into_wasm(&mut terrace::lowering_manager()).map(|_| start.elapsed())?,
        Some(engine) => Kernel::compile(module, None, engine, Arc::new(|_| {})).map(|_| start.elapsed())?,
    };
    Ok(elapsed.as_secs_f64() * 1e3)
}
