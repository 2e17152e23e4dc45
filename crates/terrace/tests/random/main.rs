//! Seeded random programs give the same results, output and traps on every engine, whatever passes
//! ran first. `TERRACE_SEEDS=0..100000` chooses other seeds.

mod arithmetic;
mod graphs;
mod loops;
mod text;

use std::sync::{Arc, Mutex};

use terrace::host::{Array, Element};
use terrace::ir::pass::PassManager;
use terrace::{Engine, Kernel, Module, Source};

use self::text::Program;

const PASSES: [&str; 5] =
    ["canonicalize", "cse", "loop-invariant-code-motion", "lower-affine", "lower-affine, convert-scf-to-cf"];

#[test]
fn arithmetic_agrees() {
    compare_all(arithmetic::program);
}

#[test]
fn loop_nests_agree() {
    compare_all(loops::program);
}

#[test]
fn control_flow_graphs_agree() {
    compare_all(graphs::program);
}

fn compare_all(generate: fn(&mut Program)) {
    let seeds = std::env::var("TERRACE_SEEDS").unwrap_or("0..60".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    let (seeds, mut finished) = (first.parse::<u64>().unwrap()..end.parse().unwrap(), 0);
    for seed in seeds.clone() {
        let mut program = Program::new(seed);
        generate(&mut program);
        let pipeline: Vec<_> = (0..program.random.usize(0..3)).map(|_| program.pick(&PASSES)).collect();
        let expected = run(&program.text, "", Engine::Interpreter);
        for engine in [Engine::Interpreter, Engine::Wasm, Engine::Native] {
            // The user's passes may erase an unused operation that would have trapped.
            let pipeline = if expected.1.is_ok() { pipeline.join(",") } else { String::new() };
            assert_eq!(
                run(&program.text, &pipeline, engine),
                expected,
                "seed {seed}, {engine:?}, `{pipeline}`:\n{}",
                program.text
            );
        }
        finished += usize::from(expected.1.is_ok());
    }
    assert!(2 * finished >= seeds.count(), "most programs should run to their end");
}

/// What a run printed, and then its arrays or its trap.
fn run(text: &str, pipeline: &str, engine: Engine) -> (String, Result<Vec<String>, String>) {
    let (ctx, printed) = (terrace::context(), Arc::new(Mutex::new(String::new())));
    let mut module =
        Module::parse(&ctx, Source::new("random.mlir", text)).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0]));
    let sink = printed.clone();
    let transformed = module.transform(&terrace::parse_pipeline(pipeline).unwrap(), &mut PassManager::default());
    let kernel = transformed
        .and_then(|()| Kernel::compile(module, None, engine, Arc::new(move |text| *sink.lock().unwrap() += text)));
    let mut kernel = kernel.unwrap_or_else(|error| panic!("{engine:?}, `{pipeline}`: {error}\n{text}"));
    let outputs = kernel.call(&kernel.signature().generate(1).unwrap());
    let arrays = outputs.map(|outputs| outputs.results.iter().chain(&outputs.arguments).map(exact_text).collect());
    (printed.lock().unwrap().clone(), arrays.map_err(|error| error.to_string()))
}

/// Every element, in text that tells all numbers apart but not the payloads of NaNs.
fn exact_text(array: &Array) -> String {
    (0..array.count()).map(|position| Element::text(array.element, array.bits(position)) + " ").collect()
}
