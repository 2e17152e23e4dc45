//! Seeded random programs give the same results, output and traps on every engine, whatever passes ran first.
//!
//! Each seed is one program. `TERRACE_SEEDS=0..100000` chooses other seeds, and `TERRACE_FAMILY=vectors`
//! keeps only those of one [family](families).

mod affine;
mod arithmetic;
mod families;
mod graphs;
mod identities;
mod loops;
mod nests;
mod regions;
mod stablehlo;
mod tensors;
mod text;
mod vectors;
mod views;

use std::sync::{Arc, Mutex};
use std::{env, panic, thread};

use terrace::check::Check;
use terrace::host::{Array, Element};
use terrace::ir::pass::PassManager;
use terrace::passes::{REGISTRY, Target, lower, optimize};
use terrace::{Engine, Kernel, Module, Source, lowering_manager, parse_pipeline};

use self::families::{BUFFERIZE, COMMON, FAMILIES, Family, LEFT_OUT};
use self::text::{Program, SIZE};

/// What a run printed, and then its arrays or its trap.
type Answer = (String, Result<Vec<String>, String>);

#[test]
fn engines_agree_after_any_pipeline() {
    let wanted = env::var("TERRACE_FAMILY").ok();
    for_each_seed("0..320", |seed| {
        let family = &FAMILIES[seed as usize % FAMILIES.len()];
        wanted.as_ref().is_some_and(|name| name != family.name) || passes(family, seed)
    });
}

/// These would take the interpreter too long, so the judge is code that was compiled without the optimiser.
#[test]
fn large_nests_give_the_same_when_optimised() {
    for_each_seed("0..100", |seed| {
        let program = Program::new(seed);
        nests::program(&program);
        let text = program.text.take();
        let outcome = panic::catch_unwind(|| compare_with_plain(&text)).unwrap_or(Err("it panics".into()));
        outcome.map_err(|failure| eprintln!("seed {seed}: {failure}\n{text}")).is_ok()
    });
}

fn for_each_seed(usual: &str, passes: impl Fn(u64) -> bool + Sync) {
    let range = env::var("TERRACE_SEEDS").unwrap_or(usual.into());
    let (first, end) = range.split_once("..").expect("a range of seeds");
    let (seeds, failed) = (Mutex::new(first.parse::<u64>().unwrap()..end.parse().unwrap()), Mutex::new(Vec::new()));
    let next = || seeds.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next() {
            if !passes(seed) {
                failed.lock().unwrap().push(seed);
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| drop(scope.spawn(work)))
    });
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "these seeds failed");
}

#[test]
fn every_pass_is_in_some_pipeline() {
    let steps =
        FAMILIES.iter().flat_map(|family| family.steps).chain(COMMON).chain(LEFT_OUT).chain([&BUFFERIZE]).copied();
    let mut covered: Vec<_> = steps.flat_map(|step| step.split([',', ' ', '{'])).collect();
    covered.extend([lower::FAMILY, optimize::FAMILY].iter().flat_map(|family| family.passes).map(|pass| pass.name));
    let missing: Vec<_> = REGISTRY.passes().map(|pass| pass.name).filter(|name| !covered.contains(name)).collect();
    assert_eq!(missing, [""; 0], "each needs a place in `families.rs`");
}

/// Tries the program of one seed, and shows it if it fails.
fn passes(family: &Family, seed: u64) -> bool {
    let program = Program::new(seed);
    (family.generate)(&program);
    let step = |_| program.pick(program.pick(&[COMMON, family.steps, family.steps])).replace("BUFFERIZE", BUFFERIZE);
    let steps: Vec<_> = (0..program.random().u8(0..=5)).map(step).collect();
    let (text, may_stop) = (program.text.take(), program.may_stop.get());
    let outcome = panic::catch_unwind(|| compare(&text, &steps, may_stop)).unwrap_or(Err("it panics".into()));
    let report = |failure| {
        eprintln!("seed {seed} of {}: {failure}\n// --pass-pipeline='{}'\n{text}", family.name, steps.join(", "))
    };
    outcome.map_err(report).is_ok()
}

fn compare(text: &str, steps: &[String], may_stop: bool) -> Result<(), String> {
    let ctx = terrace::context();
    let input = Module::parse(&ctx, Source::new("random.mlir", text)).map_err(|errors| errors[0].to_string())?;
    let (inputs, expected) = run(&input, Engine::Interpreter)?;
    let (module, pipeline) = match &expected.1 {
        Ok(_) => transform(input.clone(), steps)?,
        // The user's passes may erase an unused operation that would have trapped.
        Err(_) if may_stop => (input.clone(), String::new()),
        Err(trap) => return Err(format!("the input stops: {trap}")),
    };
    for engine in [Engine::Interpreter, Engine::Wasm, Engine::Native].into_iter().skip(pipeline.is_empty().into()) {
        let (_, answer) = run(&module, engine)?;
        if answer != expected {
            let check = Check { entry: None, pipeline: &parse_pipeline(&pipeline).unwrap(), engine, inputs: &inputs };
            let culprit = check.run(input).ok().and_then(|mut stages| stages.pop()).map(|stage| stage.to_string());
            return Err(format!("{}\n{engine:?} gives {answer:?}\nand not {expected:?}", culprit.unwrap_or_default()));
        }
    }
    Ok(())
}

fn compare_with_plain(text: &str) -> Result<(), String> {
    let ctx = terrace::context();
    let input = Module::parse(&ctx, Source::new("random.mlir", text)).map_err(|errors| errors[0].to_string())?;
    let plain = transform(input.clone(), &["insert-checks, export-entries".into()])?.0;
    let (_, expected) = run(&plain, Engine::Wasm)?;
    expected.1.as_ref().map_err(|trap| format!("the input stops: {trap}"))?;
    // This has the tiles that a browser gets.
    let mut portable = input.clone();
    portable.lower(Target::Wasm, &mut lowering_manager()).map_err(|error| error.to_string())?;
    for (module, engine) in [(&input, Engine::Native), (&input, Engine::Wasm), (&portable, Engine::Wasm)] {
        if run(module, engine)?.1 != expected {
            return Err(format!("{engine:?} gives another result"));
        }
    }
    Ok(())
}

/// Runs steps until a pass refuses the program. Gives the result, and the pipeline that made it.
fn transform<'c>(mut module: Module<'c>, steps: &[String]) -> Result<(Module<'c>, String), String> {
    let mut done = Vec::new();
    for step in parse_pipeline(&steps.join(",")).unwrap().steps.iter().map(ToString::to_string) {
        let (mut next, mut manager) = (module.clone(), PassManager { verify_each: false, ..PassManager::default() });
        if next.transform(&parse_pipeline(&step).unwrap(), &mut manager).is_err() {
            break;
        }
        terrace::ir::verify(&next.ir, next.root)
            .map_err(|errors| format!("`{step}` leaves invalid IR: {}", errors[0]))?;
        if next.ir.revision() != module.ir.revision() {
            done.push(step);
        }
        module = next;
    }
    Ok((module, done.join(",")))
}

/// The generated inputs, and the answer for them.
fn run(module: &Module, engine: Engine) -> Result<(Vec<Array>, Answer), String> {
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = printed.clone();
    let kernel = Kernel::compile(module.clone(), None, engine, Arc::new(move |text| *sink.lock().unwrap() += text));
    let mut kernel = kernel.map_err(|error| format!("{engine:?} refuses it: {error}"))?;
    let mut inputs = kernel.signature().generate(1)?;
    for input in inputs.iter_mut().filter(|input| input.shape.is_empty() && input.element == Element::I64) {
        input.bytes = SIZE.to_le_bytes().into();
    }
    let arrays =
        kernel.call(&inputs).map(|outputs| outputs.results.iter().chain(&outputs.arguments).map(exact_text).collect());
    Ok((inputs, (printed.lock().unwrap().clone(), arrays.map_err(|error| error.to_string()))))
}

/// Every element, in text that tells all numbers apart but not the payloads of NaNs.
fn exact_text(array: &Array) -> String {
    let numbers = 0..array.count() * array.element.parts();
    let elements = numbers.map(|position| array.element.part().text(array.bits(position)) + " ");
    format!("{:?} {}", array.shape, elements.collect::<String>())
}
