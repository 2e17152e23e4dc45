//! Seeded TVM scripts: each is written once plainly and once as a schedule would have it, and must give the same results.

mod scripts;

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use terrace::tirx::tree::Field;
use terrace::tirx::{self, Registry};
use terrace::{Engine, Kernel, Module, Source};

fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

/// The tensors that a script leaves, from generated inputs.
fn run(script: &str, engine: Engine) -> String {
    let ctx = terrace::context();
    let module = Module::parse(&ctx, Source::new("random.tir.py", script))
        .unwrap_or_else(|errors| panic!("{} in\n{script}", errors[0]));
    let mut kernel = Kernel::compile(module, None, engine, Arc::new(|_| {})).unwrap();
    let inputs = kernel.signature().generate(1).unwrap();
    let outputs = kernel.call(&inputs).unwrap_or_else(|error| panic!("{error} in\n{script}"));
    outputs.arguments.iter().map(|buffer| format!("{buffer:?}\n")).collect()
}

/// Each stage of the scheduled script reads back from its text and its JSON, and gives the plain script's results.
fn check(seed: u64, [plain, scheduled]: [String; 2]) {
    let (expected, registry) = (run(&plain, Engine::Interpreter), Registry::standard());
    let engine = [Engine::Wasm, Engine::Native][seed as usize % 2];
    assert!(run(&scheduled, engine) == expected, "seed {seed} differs on {engine:?}:\n{scheduled}");
    for step in tirx::history(Source::new("random.tir.py", &scheduled), &registry).steps {
        let (tree, script) = (step.form.tree().unwrap().reflect(), step.form.listing().text);
        for text in [&script, &tirx::save_json(&tree)] {
            let (again, _) =
                tirx::read(Source::new("again", text), &registry).unwrap_or_else(|error| panic!("{error} in\n{text}"));
            if let Some(difference) = tirx::first_difference(&tree, &again.reflect()) {
                panic!("seed {seed} reads back differently {difference}:\n{script}");
            }
        }
        assert!(run(&script, Engine::Interpreter) == expected, "seed {seed} differs after {}:\n{scheduled}", step.name);
    }
}

#[test]
fn vectorizing_and_unrolling_keep_results() {
    let mut vectorized = 0;
    for seed in seeds(80) {
        let scripts = scripts::loops(&mut Rng::with_seed(seed));
        let history = tirx::history(Source::new("random.tir.py", &scripts[1]), &Registry::standard());
        vectorized += usize::from(history.steps.last().unwrap().form.listing().text.contains("T.Ramp"));
        check(seed, scripts);
    }
    assert!(vectorized >= 20, "only {vectorized} were vectorized");
}

#[test]
fn placing_the_caches_of_blocks_keeps_results() {
    seeds(30).for_each(|seed| check(seed, scripts::blocks(&mut Rng::with_seed(seed))));
}

#[test]
fn threads_that_share_memory_keep_results() {
    seeds(30).for_each(|seed| check(seed, scripts::threads(&mut Rng::with_seed(seed))));
}
